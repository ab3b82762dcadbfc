"""A forest plot of the framing's hazard ratios, on a log axis."""

from collections.abc import Iterator, Sequence

from textual import events, on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.render.ratio_plots import LogAxis
from squidtui.report.sections.figures import FOREST
from squidtui.ui.tabs.base import AnalysisTab
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.words import HEADING, MUTED, lines, literal_text

_LABEL, _NUMBERS = 18, 29
Row = tuple[str, Estimate]


def forest(rows: Sequence[Row], width: int, spaced: bool = False) -> list[Content]:
    """Draw one row for each labelled log ratio, and then the axis. The first row stands out."""
    cells = max(width - _LABEL - _NUMBERS, 12)
    axis = LogAxis.holding([row for _, row in rows], cells)
    drawn = [literal_text(f"{'':{_LABEL + cells}}{'HR':>6} {'95% interval':>15}{'events':>7}", MUTED)]
    for index, (label, row) in enumerate(rows):
        style = "" if index else "bold"
        name = literal_text((f"{label}*" if row.rough else label).ljust(_LABEL), style)
        if row.ratio:
            numbers = f"{formatting.ratio(row.ratio):>6} {formatting.ratio_span(row):>15}{row.events:>7,}"
            drawn.append(
                name
                + literal_text(
                    axis.bar(row, "●" if index else "■"), "$text-primary" if index else "bold $text-accent"
                )
                + literal_text(numbers, style)
            )
        else:
            note = literal_text(row.absence, MUTED).wrap(max(width - _LABEL, 12))
            drawn += [name + note[0], *(part.pad_left(_LABEL) for part in note[1:])]
        if spaced:
            drawn.append(literal_text(" " * _LABEL + axis.blank, MUTED))
    return [*drawn, *(literal_text(line, MUTED) for line in axis.scale(_LABEL))]


class ForestTab(AnalysisTab[tuple[Contrast, Sequence[Row]]]):
    LABEL = "Ratios"
    _found: tuple[Contrast, Sequence[Row]] | None = None

    def compose(self) -> ComposeResult:
        yield Static()

    def prepare(self, subject: Subject) -> Iterator[tuple[Contrast, Sequence[Row]]]:
        rows: tuple[Row, ...] = ()
        for name, label in FOREST.items():
            rows += ((label, subject.results[name]["framing"]),)
            yield subject.results.group.contrast, rows

    def draw(self, found: tuple[Contrast, Sequence[Row]]) -> None:
        self._found = contrast, rows = found
        if not self.size.width:
            return
        title = literal_text(f"Hazard ratios of a forfeit, {contrast.in_words}", HEADING)
        plot = forest(rows, self.size.width - 1, spaced=self.size.height >= 2 * len(FOREST) + 5)
        note = literal_text(f"A log axis. Right of 1: more forfeits under {contrast.treatment}.", MUTED)
        rough = ["* Few forfeits: treat the interval as rough."] if any(row.rough for _, row in rows) else []
        self.query_one(Static).update(lines(title, *plot, note, *rough))

    @on(events.Resize)
    @on(events.Show)
    def _redraw(self) -> None:
        if self._found:
            self.draw(self._found)
