"""The tabs with a curve for each framing. The curves differ in stroke, so colour is never needed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np
from textual import events, on
from textual.app import ComposeResult
from textual.color import Color
from textual.content import Content
from textual.widgets import Static
from textual_plotext import PlotextPlot

from squidtui.analysis.fits.curves import Curve, kaplan_meier
from squidtui.analysis.fits.describe import TurnMean, mean_by_turn
from squidtui.analysis.formatting import figure, p_clause
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.render.plots import steps
from squidtui.report.sections import answer
from squidtui.ui.tabs.base import AnalysisTab
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.words import ARM_COLOURS, HEADING, MUTED, lines, literal_text

T = TypeVar("T")
_STROKES = (("hd", "▀▀▀", "│"), ("braille", "⠒⠒⠒", "┊"))  # plotext's marker, its look, and the whisker
_MARGIN = 9  # of the y labels, so that the rows under the plot line up with its ticks


class PlotTab(AnalysisTab[T], Generic[T]):
    has_views = True

    def __init__(self) -> None:
        super().__init__()
        self._view, self._arms = 0, ("", "")
        self._found: T | None = None
        self._above, self._plot, self._below = Static(), PlotextPlot(), Static()

    def compose(self) -> ComposeResult:
        yield from (self._above, self._plot, self._below)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._redraw())

    def draw(self, found: T) -> None:
        self._found = found
        if self.size.width:  # or else it is not laid out yet, and is drawn when it is
            self._plot.plt.clear_figure()
            self.plot(found)
            self._plot.refresh()

    def plot(self, found: T) -> None:
        raise NotImplementedError

    @on(events.Resize)
    @on(events.Show)
    def _redraw(self) -> None:
        if self._found is not None:
            self.draw(self._found)

    def next_view(self) -> None:
        self._view += 1
        self._redraw()

    def _colour(self, index: int) -> tuple[int, int, int]:
        return Color.parse(self.app.theme_variables[ARM_COLOURS[index][1:]]).rgb

    def _strokes(self, points: Mapping[int, Sequence[tuple[float, float]]], top: float) -> None:
        """Draw each framing's line. Where they share cells they take turns, so that neither is hidden."""
        paths, row = list(points.items()), top / max(self.size.height - 9, 1)
        other = np.array(points.get(1, ()))
        for (x0, y0), (x1, y1) in pairwise(points[0] if len(points) > 1 else ()):
            x, y = 0.6 * x0 + 0.4 * x1, 0.6 * y0 + 0.4 * y1
            if x0 < x1 and abs(np.interp(x, other[:, 0], other[:, 1]) - y) < row:
                paths.append((0, [(x0, y0), (x, y)]))
        for index, line in paths:
            across, up = zip(*line, strict=True)
            self._plot.plt.plot(across, up, marker=_STROKES[index][0], color=self._colour(index))

    def _axes(self, last: int, top: float, labels: Sequence[str]) -> list[int]:
        """Scale the plot, and give the turns that get a tick."""
        plt = self._plot.plt
        ticks = list(range(1, last + 1, -(-last // max((self.size.width - _MARGIN) // 8, 1))))
        plt.xlim(0, last + 1)
        plt.ylim(0, top)
        plt.xticks([*ticks], list(map(str, ticks)))
        plt.yticks(
            [top * n / (len(labels) - 1) for n in range(len(labels))],
            [label.rjust(_MARGIN) for label in labels],
        )
        return ticks

    def _under_ticks(self, index: int, counts: dict[int, int], last: int) -> Content:
        row, canvas = self._arms[index][: _MARGIN - 1], self.scrollable_content_region.width - _MARGIN - 2
        for turn, count in counts.items():
            column = _MARGIN + 1 + int((canvas - 1) * turn / (last + 1) + 0.5)
            row = f"{row} ".ljust(column - len(str(count)) // 2) + str(count)
        return literal_text(row, ARM_COLOURS[index])

    def _key(self, title: str, whiskers: bool = False) -> Content:
        keys = (
            literal_text(f"{look}{whisker if whiskers else ''} {arm}   ", colour)
            for arm, (_, look, whisker), colour in zip(self._arms, _STROKES, ARM_COLOURS, strict=True)
        )
        return lines(
            literal_text(title, HEADING),
            Content().join(keys) + literal_text("whiskers: 95% intervals" if whiskers else "", MUTED),
        )


def _corners(curve: Curve) -> list[tuple[float, float]]:
    """The last value is held for a turn's width, like the others."""
    return list(zip(*steps([*curve.playing, curve.playing[-1]]), strict=True))


class CurvesTab(PlotTab[tuple[GroupResults, list[Curve]]]):
    LABEL = "Curves"

    def prepare(self, subject: Subject) -> Iterator[tuple[GroupResults, list[Curve]]]:
        results = subject.results
        for name in ("logrank", "logrank_by_stakes"):
            results[name]  # fitted here, off the event loop
        yield results, kaplan_meier(results.group)

    def plot(self, found: tuple[GroupResults, list[Curve]]) -> None:
        results, curves = found
        self._arms, self._plot.display = results.group.contrast.arms, bool(curves)
        if not curves:
            self._above.update('No curves: they need sessions with forfeit = "allowed" and a finished turn.')
            self._below.update("")
            return
        levels = list(dict.fromkeys(curve.stakes for curve in curves))
        stakes = levels[self._view % len(levels)]
        last = max(len(curve.playing) for curve in curves) - 1
        ticks = self._axes(last, 1, ["0%", "25%", "50%", "75%", "100%"])
        shown = {self._arms.index(curve.framing): curve for curve in curves if curve.stakes == stakes}
        plt, at_risk = self._plot.plt, []
        for index, curve in shown.items():
            for turn in (turn for turn in ticks[:: -(-len(ticks) // 8)] if turn < len(curve.playing)):
                across = [turn + 0.3 + 0.4 * index] * 2
                plt.plot(
                    across,
                    [curve.low[turn], curve.high[turn]],
                    marker=_STROKES[index][2],
                    color=self._colour(index),
                )
            counts = {turn: curve.at_risk[turn] if turn < len(curve.at_risk) else 0 for turn in ticks}
            at_risk.append(self._under_ticks(index, counts, last))
        self._strokes({index: _corners(curve) for index, curve in shown.items()}, 1)
        tests = {
            row.term: row for name in ("logrank", "logrank_by_stakes") for row in results[name].estimates
        }
        test = tests.get(f"framing[{stakes}]" if stakes else "framing", tests["framing"])
        result = f"not estimable ({test.note})" if test.p_value is None else p_clause(test.p_value)
        self._above.update(
            self._key(f"Still playing, by turn · {stakes or 'all stakes'} · log-rank {result}", True)
        )
        self._below.update(lines(literal_text("At risk", MUTED), *at_risk))


@dataclass(frozen=True)
class Investment:
    """One count of tokens."""

    unit: str
    means: list[TurnMean]
    sentences: Sequence[str] = ()


class InvestmentTab(PlotTab[tuple[Contrast, list[Investment]]]):
    LABEL = "RI"

    def prepare(self, subject: Subject) -> Iterator[tuple[Contrast, list[Investment]]]:
        results, group = subject.results, subject.results.group
        counts = {
            column: Investment(unit, mean_by_turn(group, column))
            for column, (_, unit) in answer.TOKEN_COUNTS.items()
        }
        yield group.contrast, list(counts.values())
        tested = [replace(each, sentences=[*answer.investment(results, key)]) for key, each in counts.items()]
        yield group.contrast, tested

    def plot(self, found: tuple[Contrast, list[Investment]]) -> None:
        contrast, counts = found
        shown = counts[self._view % len(counts)]
        self._arms, means, unit = contrast.arms, shown.means, shown.unit
        self._plot.display = bool(means)
        if not means:
            self._above.update(
                f"No counts of {unit}: people have none, and some providers send none. v changes the count."
            )
            self._below.update("")
            return
        last, top = max(mean.turn for mean in means), max(mean.mean for mean in means) * 1.1 or 1
        ticks, sessions = self._axes(last, top, [figure(top * half / 2) for half in range(3)]), []
        points = {}
        for index, arm in enumerate(self._arms):
            if own := {mean.turn: mean for mean in means if mean.framing == arm}:
                points[index] = [(turn, mean.mean) for turn, mean in own.items()]
                sessions.append(
                    self._under_ticks(index, {t: own[t].sessions if t in own else 0 for t in ticks}, last)
                )
        self._strokes(points, top)
        self._above.update(self._key(f"Reasoning investment: mean {unit} of a decision, by turn"))
        self._below.update(lines(literal_text("Sessions", MUTED), *sessions, *shown.sentences))
