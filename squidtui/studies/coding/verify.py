"""Confirming a model's codes by reading its stored replies again."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from squidtui.studies.coding import codebook
from squidtui.studies.coding.passages import text_of
from squidtui_db.codes import CoderKind, code_of, code_rows, coding_call_records
from squidtui_db.records import reply_of
from squidtui_db.store import Record, Store
from squidtui_engine.reading import Cause
from squidtui_engine.session import MOST_ATTEMPTS

_KEY = itemgetter("coder", "session_id", "turn")


def verify_codes(store: Store, experiment: str | None) -> tuple[int, list[str]]:
    """Give the number of model-labelled codes, and what is wrong. A person's codes have nothing to replay."""
    codes = {_KEY(row): row for row in code_rows(store, experiment) if row["coder_kind"] == CoderKind.MODEL}
    count, found = len(codes), []
    for key, calls in groupby(coding_call_records(store, experiment), _KEY):
        found += [(key, problem) for problem in _problems(store, list(calls), codes.pop(key, None))]
    found += [(key, "it has no stored call") for key in codes]
    return count, [
        f"session {id_}: turn {turn} code by {coder}: {what}" for (coder, id_, turn), what in found
    ]


def _problems(store: Store, calls: list[Record], stored: Record | None) -> Iterator[str]:
    last = calls[-1]
    try:
        text = text_of(store, (last["session_id"], last["turn"]))
    except ValueError:
        yield "the turn's decision is gone"
        return
    for attempt, call in enumerate(calls, 1):
        prompts = (codebook.coding_prompt(text, constrained, attempt > 1) for constrained in (False, True))
        if (call["system"], call["user"]) not in [(prompt.system, prompt.user) for prompt in prompts]:
            yield f"the prompt of attempt {call['attempt']} is not the one that would be sent today"
    reading = codebook.read_code(reply_of(last))
    code = None if isinstance(reading, Cause) else reading
    if (stored is not None) != (code is not None or last["attempt"] == MOST_ATTEMPTS):
        yield "it is missing" if stored is None else "it is stored, but the replies do not reach it"
    elif stored and code_of(stored) != code:
        yield "it is not what the stored reply says"
