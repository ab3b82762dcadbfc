"""What the analysis screen reads, and what each of its tabs shows of that."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from textual.content import Content
from textual.geometry import Size

from squidtui.api import Analysis
from squidtui.report.answer import NOTHING_LEFT, short_answer
from squidtui.report.between_models import comparisons
from squidtui.report.blocks import Block, Figure, Paragraph, Tone
from squidtui.report.result import GroupResult, View
from squidtui.runner.cell_progress import CellProgress, progress
from squidtui.stats.plan import Contrast
from squidtui.ui.widgets.blocks import render
from squidtui.ui.words import HEADING, MUTED, lines, literal_text, player_of, stakes_of
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.queries import started_sessions
from squidtui_db.records import Design
from squidtui_db.store import Store
from squidtui_engine.exclusions import Exclusion

ANSWER, MODELS, BATCH, PLAN = "Answer", "Models", "Batch", "Plan"
OF_EVERY_GROUP = (ANSWER, MODELS, BATCH, PLAN)
"""The tabs that show the same whichever group is chosen."""
_NO_DATA = (
    "There is nothing to analyse here yet.",
    "Measure, on the home screen, runs the standard study on a model. For a design of your own, "
    "`squidtui init` writes a grid and `squidtui batch GRID` runs it. This screen follows a run as it goes.",
)
_OTHER_FRAMINGS = "Nothing was played under these framings. Press c to choose another contrast."
_ALONE = "A comparison needs two groups in one study. Add a model, a task or a difficulty."
_MOST_ON_A_SCREEN, _WIDEST, _BAR = 3, 110, 20


@dataclass(frozen=True)
class Contents:
    """What is stored. It is quick to read, and while it stays the same so does the analysis."""

    experiments: Sequence[str] = ()
    """All of them, whichever is chosen."""
    cells: Sequence[CellProgress] = ()
    trials: int = 0
    """The finished ones of any titration."""
    excluded: Sequence[Exclusion] = ()
    finished: Sequence[bool | None] = ()
    """Whether each experiment's latest run is. A look can settle an answer after the last call."""


def read_contents(store: Store, experiment: str | None) -> Contents:
    known = store.experiments()
    chosen = known if experiment is None else [store.experiment(experiment)]
    titrations = (row.name for row in chosen if row.design in (Design.STAIRCASE, Design.SCRIPTED_TITRATION))
    return Contents(
        [row.name for row in sorted(known, key=lambda row: row.design != Design.INTERACTIVE)][::-1],
        [cell for row in chosen for cell in progress(store, row)],
        sum(sum(started_sessions(store, name).values()) for name in titrations),
        stored_exclusions(store, experiment),
        [row.finished for row in chosen],
    )


@dataclass(frozen=True)
class Selection:
    """What has been read, and the group that the reader has chosen."""

    contents: Contents
    analysis: Analysis
    chosen: GroupResult | None
    contrast: Contrast | None

    @cached_property
    def views(self) -> dict[str, View]:
        """The study of the chosen group says which tabs it has. Its detail comes after the comparison."""
        views = [View(ANSWER, [self._answer])]
        if self.chosen:
            *first, detail = self.chosen.views()
            views += [*first, View(MODELS, [self._models]), detail]
        if self.contents.cells or not self.contents.trials:
            views += [View(BATCH, []), View(PLAN, [])]
        return {view.label: view for view in views}

    def _answer(self) -> list[Block]:
        if not (results := self.analysis.results):
            if self.analysis.excluded:
                return [Paragraph(NOTHING_LEFT)]
            return [
                *map(
                    Paragraph, [_OTHER_FRAMINGS] if self.contrast and self.contents.experiments else _NO_DATA
                )
            ]
        blocks = list(short_answer(results))
        if len(results) > _MOST_ON_A_SCREEN:  # the plot has a line for each, so it shows them all at once
            blocks.sort(key=lambda block: not isinstance(block, Figure))
        return blocks

    def _models(self) -> Iterable[Block]:
        return list(comparisons(self.analysis.results)) or [Paragraph(_ALONE)]

    def draw(self, label: str, page: int, size: Size) -> Iterator[Content]:
        """Yield each part of a tab as soon as it is worked out, which may take a fit. Call it in a thread."""
        if label == BATCH:
            yield _batch(self.contents.cells)
            return
        pages = self.views[label].pages
        blocks = pages[page % len(pages)]()
        if label != ANSWER:
            blocks = _with_notes(blocks)
        yield from render(blocks, min(max(size.width, 40), _WIDEST), wrapped=True, height=size.height - 1)


def _with_notes(blocks: Iterable[Block]) -> Iterator[Block]:
    """The notes of the figures come last, so that they take no room from the first."""
    notes: list[str] = []
    for block in blocks:
        yield block
        notes += block.notes if isinstance(block, Figure) else ()
    if notes:
        yield Paragraph(" ".join(notes), Tone.NOTE)


def _batch(cells: Sequence[CellProgress]) -> Content:
    if not cells:
        return literal_text("Progress by cell appears here while `squidtui batch GRID` runs.")
    rows = []
    for title, own in groupby(
        cells,
        lambda each: (
            f"{each.cell.experiment} · {player_of(each.cell)} · {each.cell.task} {each.cell.difficulty}"
        ),
    ):
        rows.append(literal_text(title, HEADING))
        for each in own:
            done, begun = (_BAR * count // each.planned for count in (each.finished, each.started))
            rows.append(
                literal_text(f"  {each.cell.framing:<12} {stakes_of(each.cell):<16} ")
                + literal_text("■" * done + "□" * (begun - done), "$primary")
                + literal_text("·" * (_BAR - begun), MUTED)
                + literal_text(f" {each.finished:>4}/{each.planned:<4} {each.forfeited:>3} forfeited")
            )
    return lines(*rows, literal_text("■ finished  □ begun  * forfeit not allowed", MUTED))
