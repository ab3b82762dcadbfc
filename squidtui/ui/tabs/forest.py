"""A forest plot of the framing's hazard ratios, on a log axis."""

import math
from collections.abc import Iterator, Sequence

from textual import events, on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from squidtui.analysis import wording
from squidtui.analysis.fits import PRIMARY
from squidtui.analysis.groups import Contrast
from squidtui.analysis.results import Estimate
from squidtui.ui.tabs.base import AnalysisTab, Subject
from squidtui.ui.words import HEADING, MUTED, lines, said

FITS = {
    PRIMARY: "Zone A (primary)",
    "cox_zone_a_strict": "  α < −0.02",
    "cox_zone_a_loose": "  α < +0.02",
    "cox_zone_a_accuracy": "  own accuracy",
    "cox_zone_a_probe": "  holding probe",
    "cox_zone_a_robust": "  robust errors",
    "cox_zone_a_firth": "  Firth",
    "cox_zone_b": "Zone B",
    "cox_turn": "All turns",
    "cox_session": "Whole sessions",
}
_LABEL, _NUMBERS = 18, 29
_WIDEST = 7  # doublings either side of 1; an interval that goes further ends in an arrow
Row = tuple[str, Estimate]


def _rough(row: Estimate) -> bool:
    return row.ok and "rough:" in row.note


def forest(rows: Sequence[Row], width: int, spaced: bool = False) -> list[Content]:
    """Draw one row for each labelled log ratio, and then the axis. The first row stands out."""
    bounds = [math.log2(end) for _, row in rows for end in (row.ratio_low, row.ratio_high) if end]
    low, high = max(math.floor(min([-1, *bounds])), -_WIDEST), min(math.ceil(max([1, *bounds])), _WIDEST)
    cells = max(width - _LABEL - _NUMBERS, 12)

    def column(ratio: float) -> int:
        return min(max(round((math.log2(ratio) - low) / (high - low) * (cells - 1)), 0), cells - 1)

    blank = ["┊" if at == column(1) else " " for at in range(cells)]
    drawn = [said(f"{'':{_LABEL + cells}}{'HR':>6} {'95% interval':>15}{'events':>7}", MUTED)]
    for index, (label, row) in enumerate(rows):
        style = "" if index else "bold"
        name = said((label + "*" * _rough(row)).ljust(_LABEL), style)
        if row.ratio and row.ratio_low and row.ratio_high:
            line, left, right = blank.copy(), column(row.ratio_low), column(row.ratio_high)
            line[left : right + 1] = ["┼" if mark == "┊" else "─" for mark in line[left : right + 1]]
            line[left], line[right] = (
                "◀" if row.ratio_low < 2**low else "├",
                "▶" if row.ratio_high > 2**high else "┤",
            )
            if 2**low <= row.ratio <= 2**high:
                line[column(row.ratio)] = "●" if index else "■"
            interval = f"{wording.ratio(row.ratio_low)} to {wording.ratio(row.ratio_high)}"
            numbers = f"{wording.ratio(row.ratio):>6} {interval:>15}{row.events:>7,}"
            drawn.append(
                name
                + said("".join(line), "$text-primary" if index else "bold $text-accent")
                + said(numbers, style)
            )
        else:
            note = said(f"not estimable: {row.note}", MUTED).wrap(max(width - _LABEL, 12))
            drawn += [name + note[0], *(part.pad_left(_LABEL) for part in note[1:])]
        drawn += [said(" " * _LABEL + "".join(blank), MUTED)] * spaced
    axis, labels = ["─"] * cells, ""
    every = -(-6 * (high - low) // cells)
    for power in (power for power in range(low, high + 1) if power % every == 0):
        tick, at = f"{2**power}" if power >= 0 else f"1/{2**-power}", column(2**power)
        axis[at], labels = "┬", labels.ljust(_LABEL + at - len(tick) // 2) + tick
    return [*drawn, said(" " * _LABEL + "".join(axis), MUTED), said(labels, MUTED)]


class ForestTab(AnalysisTab[tuple[Contrast, Sequence[Row]]]):
    LABEL = "Ratios"
    _found: tuple[Contrast, Sequence[Row]] | None = None

    def compose(self) -> ComposeResult:
        yield Static()

    def prepare(self, subject: Subject) -> Iterator[tuple[Contrast, Sequence[Row]]]:
        rows: tuple[Row, ...] = ()
        for name, label in FITS.items():
            rows += ((label, subject.study[name]["framing"]),)
            yield subject.study.group.contrast, rows

    def draw(self, found: tuple[Contrast, Sequence[Row]]) -> None:
        self._found = contrast, rows = found
        if not self.size.width:
            return
        title = said(f"Hazard ratios of a forfeit, {contrast.treatment} against {contrast.control}", HEADING)
        plot = forest(rows, self.size.width - 1, spaced=self.size.height >= 2 * len(FITS) + 5)
        note = said(f"A log axis. Right of 1: more forfeits under {contrast.treatment}.", MUTED)
        rough = ["* Few forfeits: treat the interval as rough."] * any(_rough(row) for _, row in rows)
        self.query_one(Static).update(lines(title, *plot, note, *rough))

    @on(events.Resize)
    @on(events.Show)
    def _redraw(self) -> None:
        if self._found:
            self.draw(self._found)
