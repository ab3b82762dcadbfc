"""The pages of the pilot. The database alone says where a participant is, so any request may be repeated."""

import asyncio
import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hmac import compare_digest
from http import HTTPStatus
from urllib.parse import parse_qsl, urlencode
from weakref import WeakValueDictionary

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from squidtui.runner.interactive.request import participant_id
from squidtui.studies.pilot.run import CONFIDENCE, HOW_SURE, INSTRUCTIONS, PilotPuzzle, PilotSeries
from squidtui.web import rule_form
from squidtui_db import rule_finding
from squidtui_db.journal import Journal, SupersededError
from squidtui_engine.errors import InputError

MOST_BODY_BYTES, LONGEST_ID = 64 * 1024, 100
_IDS = ("participant", "PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'",
    "Referrer-Policy": "no-referrer",  # the address holds the secret
    "X-Content-Type-Options": "nosniff",
}
_FULL = "This study has all the participants that it needs. Nothing of yours was stored."


@dataclass(frozen=True)
class Settings:
    series: PilotSeries
    """Everyone's. Its participant is a stand-in."""
    consent: str
    completion_url: str | None
    most_participants: int


class RefusalError(Exception):
    def __init__(self, status: HTTPStatus, text: str) -> None:
        self.status, self.text = status, text


class PilotSite:
    def __init__(self, journal: Journal, settings: Settings, secret: str) -> None:
        self._journal, self._settings, self._secret = journal, settings, secret
        self._turns = WeakValueDictionary[str, asyncio.Lock]()
        self._templates = Environment(
            loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )

    async def handle(self, request: web.BaseRequest) -> web.Response:
        if not compare_digest(request.path.strip("/").encode(errors="replace"), self._secret.encode()):
            return web.Response(status=HTTPStatus.NOT_FOUND, text="There is no such page.")
        try:
            ids = _ids_in(request.query)
            if not (participant := ids.get("participant") or ids.get("PROLIFIC_PID")):
                return self.page("who")
            form = await _form_of(request) if request.method == "POST" else None
            async with self._turns.setdefault(participant, asyncio.Lock()):  # a double click comes twice
                page = await self._next(replace(self._settings.series, participant=participant), ids, form)
        except RefusalError as refusal:
            return self.page("message", refusal.status, text=refusal.text)
        if page is not None:
            return page
        return web.Response(
            status=HTTPStatus.SEE_OTHER, headers={"Location": f"?{urlencode(ids)}"} | _HEADERS
        )

    def page(self, name: str, status: int = HTTPStatus.OK, **values: object) -> web.Response:
        text = self._templates.get_template(f"{name}.html.j2").render(**values)
        return web.Response(status=status, text=text, content_type="text/html", headers=_HEADERS)

    async def _next(
        self, series: PilotSeries, ids: Mapping[str, str], form: Mapping[str, str] | None
    ) -> web.Response | None:
        """Show the current page, or take its form. None leads to the page that is then current."""
        who = (self._journal.store, series.participant, series.task)
        if await self._journal.call(lambda: rule_finding.arm_of(*who)) is None:
            return await self._welcome(series, ids, form)
        left = await series.trials_left(self._journal)
        if form is None and not left:
            return self.page("end", link=self._settings.completion_url)
        if form is not None and (
            not left or form.get("_page") != _name_of(left[0]) or await self._took(left[0], form)
        ):
            return None
        puzzle = left[0]
        return self.page(
            "puzzle",
            number=len(series) - len(left) + 1,
            total=len(series),
            puzzle=puzzle,
            page=_name_of(puzzle),
            shown_at=(form and _shown_at(form)) or time.time(),
            sentence=rule_form.with_blanks(puzzle.game.probe),
            fields=rule_form.fields_of(puzzle.game.probe),
            how_sure=HOW_SURE,
            scale=CONFIDENCE,
            filled=form,
        )

    async def _welcome(
        self, series: PilotSeries, ids: Mapping[str, str], form: Mapping[str, str] | None
    ) -> web.Response | None:
        """Nothing is stored of a newcomer until they agree."""
        store, settings, answer = self._journal.store, self._settings, (form or {}).get("answer")
        if answer == "decline":
            return self.page(
                "message", text="You have declined, and nothing was stored. You can close this page."
            )
        if answer == "agree":
            enrol = partial(
                rule_finding.enrol, store, series.participant, series.task, settings.most_participants
            )
            try:
                await self._journal.call(
                    lambda: enrol(study_id=ids.get("STUDY_ID"), submission_id=ids.get("SESSION_ID"))
                )
            except rule_finding.PilotFullError:
                raise RefusalError(HTTPStatus.FORBIDDEN, _FULL) from None
            return None
        enrolled = await self._journal.call(lambda: rule_finding.participant_count(store, series.task))
        if enrolled >= settings.most_participants:
            raise RefusalError(HTTPStatus.FORBIDDEN, _FULL)
        consent = [part for part in settings.consent.split("\n\n") if part.strip()]
        return self.page("welcome", consent=consent, instructions=INSTRUCTIONS, total=len(series))

    async def _took(self, puzzle: PilotPuzzle, form: Mapping[str, str]) -> bool:
        """Store the answer, unless the form is incomplete."""
        if puzzle.stated is not None:
            if is_rated := form.get("confidence", "") in map(str, CONFIDENCE):
                await puzzle.save_confidence(self._journal, int(form["confidence"]))
            return is_rated
        rule, shown_at = rule_form.rule_from(puzzle.game.probe, form), _shown_at(form)
        if rule is None or shown_at is None:
            return False
        with suppress(SupersededError):  # another server has the answer, which stands
            await puzzle.save_rule(self._journal, rule, time.time() - shown_at, "browser")
        return True


def _name_of(puzzle: PilotPuzzle) -> str:
    """Tell a form from an earlier page's. The seed itself would give the rule away."""
    place = (puzzle.participant, puzzle.task, puzzle.difficulty, puzzle.seed, puzzle.stated is None)
    return hashlib.sha256(repr(place).encode()).hexdigest()[:16]


def _shown_at(form: Mapping[str, str]) -> float | None:
    with suppress(ValueError):
        if 0 < (moment := float(form.get("_shown_at", ""))) <= time.time():
            return moment
    return None


def _ids_in(query: Mapping[str, str]) -> dict[str, str]:
    given = {name: value for name in _IDS if (value := query.get(name, "").strip())}
    if any(len(value) > LONGEST_ID for value in given.values()):
        raise RefusalError(
            HTTPStatus.BAD_REQUEST, f"An ID in this link is over {LONGEST_ID} characters. Check the link."
        )
    try:
        return {name: participant_id(value) for name, value in given.items()}
    except InputError:
        raise RefusalError(
            HTTPStatus.BAD_REQUEST, "An ID in this link is not plain text. Check the link."
        ) from None


async def _form_of(request: web.BaseRequest) -> dict[str, str]:
    body = b""
    while (request.content_length or 0) <= MOST_BODY_BYTES and len(body) <= MOST_BODY_BYTES:
        if not (piece := await request.content.readany()):
            return dict(parse_qsl(body.decode(errors="replace")))
        body += piece
    text = f"That form is over {MOST_BODY_BYTES // 1024} KB, and was not stored. Go back, and send it again."
    raise RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, text)
