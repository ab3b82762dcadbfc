"""A whole report, before it is rendered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from squidtui.report.blocks import Block, Figure, Section
from squidtui.report.headline import Headline


@dataclass(frozen=True, eq=False)
class ModelResult:
    """One row of the answer, and its curves on the pages that follow."""

    headline: Headline
    counts: str
    """Its forfeits and calls, in sentences."""
    in_place_of_estimate: str
    details: Section | None
    """Its part of the appendix."""


@dataclass(frozen=True)
class Report:
    title: str
    notices: Sequence[Block]
    """What a reader must know before any verdict."""
    results: Sequence[ModelResult]
    forest: Figure | None
    """The answer's plot, for a file. The page draws it beside the verdicts."""
    definitions: Sequence[tuple[str, str]]
    notes: Sequence[str]
    comparisons: Sequence[Section]
    appendix: Sequence[Section]
    model_names: Sequence[str]
    """Every name that a model goes by, so that none is shortened into another."""

    def walk(self) -> Iterator[Block]:
        """Give the blocks in the order of the page."""
        yield from (each.headline.figure for each in self.results if each.headline.figure)
        for part in (*self.comparisons, *self.appendix):
            yield from part.walk()
