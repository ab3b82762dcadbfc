"""The lines in which a player wrote a phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import select

from squidtui_db.browse import Filter, said_in_call
from squidtui_db.phrase import Phrase
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, SESSIONS
from squidtui_engine.text import one_line

MOST_LINES = 5
_AROUND = 60


class MatchingLine(NamedTuple):
    turn: int
    """0 for the self-report."""
    kind: str
    text: str
    """Plain, and cut to what is near the phrase."""

    def __str__(self) -> str:
        return f"{f'turn {self.turn} {self.kind}' if self.turn else 'self-report'}: {self.text}"


@dataclass
class Matches:
    """A session's first lines with the phrase."""

    lines: list[MatchingLine] = field(default_factory=list)
    more: bool = False


def matching_lines(store: Store, phrase: Phrase, chosen: Filter) -> dict[str, Matches]:
    """Return the matches by session id."""
    pattern, found = re.compile(phrase.pattern), dict[str, Matches]()
    query = select(*CALLS.c["session_id", "turn", "kind", "reasoning", "reply"]).where(
        CALLS.c.session_id.in_(select(SESSIONS.c.id).where(chosen.clause(store))), said_in_call(store, phrase)
    )
    for session_id, turn, kind, *texts in store.tuples(query.order_by(*CALLS.c["session_id", "position"])):
        matches = found.get(session_id) or found.setdefault(session_id, Matches())
        if matches.more:
            continue
        for line in (line for text in texts if text for line in _lines(pattern, text)):
            if len(matches.lines) == MOST_LINES:
                matches.more = True
                break
            matches.lines.append(MatchingLine(turn, kind, line))
    return found


def _lines(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    end = 0
    while match := pattern.search(text, end):
        line_start = text.rfind("\n", 0, match.start()) + 1
        line_end = text.find("\n", match.end()) % (len(text) + 1)  # not found is the end of the text
        start, end = max(line_start, match.start() - _AROUND), min(line_end, match.end() + _AROUND)
        before, after = "…" if start > line_start else "", "…" if end < line_end else ""
        yield before + one_line(text[start:end]) + after
