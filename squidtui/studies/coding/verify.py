"""Confirming a model's codes by reading its stored replies again."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from squidtui.studies.base import Verification
from squidtui.studies.coding import codebook
from squidtui.studies.coding.passages import text_of
from squidtui_db.codes import Code, CodeRow, CodingCall, coding_calls, is_final, model_codes
from squidtui_db.records import reply_of
from squidtui_db.store import Store
from squidtui_engine.reading import LATEST_READER, Cause

_KEY = attrgetter("coder", "session_id", "turn")


def verify_codes(store: Store, experiment: str | None) -> Verification:
    """A person's codes have nothing to replay."""
    codes = {_KEY(row): row for row in model_codes(store, experiment)}
    result = Verification({"model-labelled codes": len(codes)})
    for key, attempts in groupby(coding_calls(store, experiment), _KEY):
        calls = list(attempts)
        result.problems += (
            f"{_place(*key)}: {what}" for what in _problems(store, calls, codes.pop(key, None))
        )
        for reply in map(reply_of, calls):
            then, today = map(codebook.read_code, (reply, replace(reply, reader_version=LATEST_READER)))
            if then != today:
                result.read_differently.append(f"{_place(*key)}: {_shown(then)}, and now {_shown(today)}")
    result.problems += (f"{_place(*key)}: it has no stored call" for key in codes)
    return result


def _place(coder: str, session_id: str, turn: int) -> str:
    return f"session {session_id}: turn {turn} code by {coder}"


def _shown(reading: Code | Cause) -> str:
    if isinstance(reading, Cause):
        return f"unreadable ({reading})"
    return " and ".join(category.words for category, present in reading.items() if present) or "no category"


def _problems(store: Store, calls: list[CodingCall], stored: CodeRow | None) -> Iterator[str]:
    last = calls[-1]
    try:
        text = text_of(store, (last.session_id, last.turn))
    except ValueError:
        yield "the turn's decision is gone"
        return
    for attempt, call in enumerate(calls, 1):
        prompts = (codebook.coding_prompt(text, constrained, attempt > 1) for constrained in (False, True))
        if (call.system, call.user) not in [(prompt.system, prompt.user) for prompt in prompts]:
            yield f"the prompt of attempt {call.attempt} is not the one that would be sent today"
    reading = codebook.read_code(reply_of(last))
    code = None if isinstance(reading, Cause) else reading
    if (stored is not None) != is_final(reading, last.attempt):
        yield "it is missing" if stored is None else "it is stored, but the replies do not reach it"
    elif stored and stored.code != code:
        yield "it is not what the stored reply says"
