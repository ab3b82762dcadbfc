"""Keeping a label to one model: the first that was served under it."""

import asyncio
import json
from collections import defaultdict

from squidtui.players.providers.model import Model
from squidtui_db import labels, troubles
from squidtui_db.accounts import Account
from squidtui_db.journal import Journal
from squidtui_db.records import reply_of, text_hash
from squidtui_db.store import Store
from squidtui_db.tables import Exchange, FailureRow
from squidtui_engine.errors import InputError, Problem
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply
from squidtui_engine.served import comparable, short_name

OTHER_MODEL = "other_model"
"""The fault under which another model's reply is kept."""
_MOST_NAMED = 3


def _another_model(cause: str, name: str) -> Problem:
    fix = "to go on, give the model a new {label}, or if the two are one model, add {served_as}"
    return Problem(f"{cause};", fix, {"served_as": short_name(name)})


def check_server(store: Store, account: Account, model: Model) -> None:
    """Refuse a server that lists only other models than the one whose calls are stored. Note its list."""
    spec, listed = model.spec, sorted(set(map(comparable, model.server.models)))
    label = labels.label_of(store, account, spec.title)
    if not set(spec.served_as) <= set(label.served_as):
        labels.save_label(store, account, spec.title, served_as=sorted({*label.served_as, *spec.served_as}))
    if not listed or listed == label.listed:
        return
    if account.call_count(store, spec.title) and (label.listed or not _has_run_there(store, account, model)):
        names = labels.served_names(store, account, spec.title, spec.name)
        if not any(map(names.includes, listed)):
            others = [model.keys.hide(short_name(name)) for name in model.server.models[:_MOST_NAMED]]
            cause = (
                f"The stored calls of {spec.title} are from {names.first}, but {spec.api_base} lists only "
                f"{', '.join(others)}"
            )
            raise InputError(_another_model(cause, others[0]))
    labels.save_label(store, account, spec.title, listed=listed)


def _has_run_there(store: Store, account: Account, model: Model) -> bool:
    """Some servers answer under the name asked for, and list another."""
    stored = account.row(store)
    return any(
        (entry.get("label") or entry["name"], entry.get("api_base"))
        == (model.spec.title, model.spec.api_base)
        for entry in (stored.grid.get("models", ()) if stored else ())
    )


class OneModel:
    """Judges the served name of each reply, and hands back stored replies once their name is accepted."""

    def __init__(self, journal: Journal, account: Account, model: Model) -> None:
        self._journal, self._account, self._spec = journal, account, model.spec
        self._accepted, self._judging = {""}, asyncio.Lock()
        self._waiting: dict[tuple[str | None, str, str], list[FailureRow]] = defaultdict(list)

    def load(self, store: Store) -> None:
        if rows := troubles.waiting_replies(store, self._account, self._spec.title):
            names = labels.served_names(store, self._account, self._spec.title, self._spec.name)
            for row in rows:
                if names.includes((call := _exchange(row)).served_model):
                    self._waiting[row.job, call.system_hash, call.user_hash].append(row)

    async def stored_reply(self, prompt: Prompt, job: str) -> Reply | None:
        if not self._waiting:
            return None
        rows = self._waiting.get((job, text_hash(prompt.system), text_hash(prompt.user)))
        if not rows:
            return None
        row = rows.pop(0)
        taken = await self._journal.call(lambda: troubles.take_waiting_reply(self._journal.store, row))
        return reply_of(_exchange(row)) if taken else None

    async def why_not(self, name: str | None) -> Problem | None:
        """Return the reason to stop, if a reply under this name is another model's."""
        store, spec = self._journal.store, self._spec
        async with self._judging:  # so that the first replies, which come together, ask the database once
            if name is None or comparable(name) in self._accepted:
                return None
            first = await self._journal.call(
                lambda: labels.admit_served_name(store, self._account, spec.title, spec.name, name)
            )
            if first is None:
                self._accepted.add(comparable(name))
                return None
        cause = f"the served model changed from {first} to {short_name(name)}, whose replies are kept apart"
        return _another_model(cause, name)


def _exchange(row: FailureRow) -> Exchange:
    return Exchange.of(json.loads(row.exchange or ""))
