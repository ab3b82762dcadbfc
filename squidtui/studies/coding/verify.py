"""Confirming a model's codes by reading its stored replies again."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from squidtui.studies.base import Verification
from squidtui.studies.coding import asking
from squidtui.studies.coding.passages import text_of
from squidtui_db.codebooks import Codebook, known_codebooks
from squidtui_db.codes import (
    Code,
    CodeRow,
    CodingCall,
    codebooks_used,
    coding_calls,
    is_final,
    marks_of,
    model_codes,
)
from squidtui_db.records import reply_of
from squidtui_db.store import Store
from squidtui_engine.reading import LATEST_READER, Cause

_KEY = attrgetter("coder", "session_id", "turn", "codebook")


def verify_codes(store: Store, experiment: str | None) -> Verification:
    """A person's codes have nothing to replay."""
    codes = {_KEY(row): row for row in model_codes(store, experiment)}
    result = Verification({"model-labelled codes": len(codes)})
    books = {digest: book for digest, book in known_codebooks(store).items() if book.hash == digest}
    result.problems += (
        f"codebook {digest}: its definitions were edited, or are gone"
        for digest in sorted(codebooks_used(store, experiment) - books.keys())
    )
    for key, attempts in groupby(coding_calls(store, experiment), _KEY):
        calls, stored = list(attempts), codes.pop(key, None)
        if (book := books.get(calls[0].codebook)) is None:
            continue
        place = _place(calls[0], book)
        result.problems += (f"{place}: {what}" for what in _problems(store, calls, book, stored))
        for reply in map(reply_of, calls):
            then = asking.read_code(reply, book)
            today = asking.read_code(replace(reply, reader_version=LATEST_READER), book)
            if then != today:
                result.read_differently.append(
                    f"{place}: {_shown(then, book)}, and now {_shown(today, book)}"
                )
    result.problems += (
        f"{_place(row, books[row.codebook])}: it has no stored call"
        for row in codes.values()
        if row.codebook in books
    )
    return result


def _place(row: CodeRow | CodingCall, book: Codebook) -> str:
    place = f"session {row.session_id}: turn {row.turn} code by {row.coder}"
    return place if book.is_default else f"{place} with {book}"


def _shown(reading: Code | Cause, book: Codebook) -> str:
    if isinstance(reading, Cause):
        return f"unreadable ({reading})"
    return " and ".join(book.words(category) for category in reading if reading[category]) or "no category"


def _problems(store: Store, calls: list[CodingCall], book: Codebook, stored: CodeRow | None) -> Iterator[str]:
    last = calls[-1]
    try:
        text = text_of(store, (last.session_id, last.turn))
    except ValueError:
        yield "the turn's decision is gone"
        return
    for attempt, call in enumerate(calls, 1):
        prompts = (
            asking.coding_prompt(text, constrained, attempt > 1, book) for constrained in (False, True)
        )
        if (call.system, call.user) not in [(prompt.system, prompt.user) for prompt in prompts]:
            yield f"the prompt of attempt {call.attempt} is not the one that would be sent today"
    reading = asking.read_code(reply_of(last), book)
    code = None if isinstance(reading, Cause) else reading
    if (stored is not None) != is_final(reading, last.attempt):
        yield "it is missing" if stored is None else "it is stored, but the replies do not reach it"
    elif stored and stored.marks != marks_of(book, code):
        yield "it is not what the stored reply says"
