"""Finding markers in the reasoning. A text is searched once, and any of its markers can then be counted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from squidtui.analysis.inputs.archive import Reasoning
from squidtui.analysis.inputs.marker_lists import ANY_ENDING, KINDS, LETTER, MarkerLists, folded

_Span = tuple[int, int, str]  # its start, its end, and the marker


class Matches:
    """The markers that a text has as whole words."""

    __slots__ = ("_alone", "_overlapping")

    def __init__(self, markers: frozenset[str], text: str) -> None:
        runs: list[list[_Span]] = []
        reached = 0
        for span in _spans(markers, text):
            if span[0] >= reached:
                runs.append([])
            runs[-1].append(span)
            reached = max(reached, span[1])
        self._alone = Counter(run[0][2] for run in runs if len(run) == 1)
        self._overlapping = [span for run in runs if len(run) > 1 for span in run]

    def count(self, markers: Sequence[str]) -> int:
        """Of two that overlap, count one: the earlier, or else the longer, or else the first listed."""
        total = sum(times for marker, times in self._alone.items() if marker in markers)
        rivals = (
            (start, -len(marker), markers.index(marker), end)
            for start, end, marker in self._overlapping
            if marker in markers
        )
        reached = 0
        for start, _, _, end in sorted(rivals):
            if start >= reached:
                total, reached = total + 1, end
        return total


@dataclass(frozen=True, slots=True)
class MarkedDecision:
    session_id: str
    turn: int
    matches: Matches
    prompted: frozenset[str]
    """The markers that its prompt has."""


def search(decisions: Iterable[Reasoning], lists: MarkerLists) -> list[MarkedDecision]:
    markers = frozenset(marker for kind in KINDS for marker in getattr(lists, kind))

    @lru_cache(maxsize=1024)  # a session has one system message
    def held_by(message: str) -> frozenset[str]:
        return frozenset(marker for _, _, marker in _spans(markers, message))

    return [
        MarkedDecision(
            row.session_id, row.turn, Matches(markers, row.text), frozenset().union(*map(held_by, row.prompt))
        )
        for row in decisions
    ]


def _spans(markers: frozenset[str], text: str) -> list[_Span]:
    """Give every match in order, even those that overlap.

    `find` proposes the places, since it is many times quicker than a search with a pattern.
    """
    text, spans = folded(text), []
    for marker, stem, pattern in _patterns(markers):
        start = text.find(stem)
        while start >= 0:
            if match := pattern.match(text, start):
                spans.append((start, match.end(), marker))
            start = text.find(stem, start + 1)
    return sorted(spans)


@lru_cache(maxsize=16)
def _patterns(markers: frozenset[str]) -> list[tuple[str, str, re.Pattern[str]]]:
    patterns = []
    for marker in markers:
        stem = marker.removesuffix(ANY_ENDING)
        ending = f"{LETTER}*" if marker.endswith(ANY_ENDING) else f"(?!{LETTER})"
        patterns.append((marker, stem, re.compile(f"(?<!{LETTER}){re.escape(stem)}{ending}")))
    return patterns
