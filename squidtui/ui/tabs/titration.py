"""The tabs of a titration."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from textual.content import Content

from squidtui.report.blocks import Block, Paragraph
from squidtui.studies.titration.analysis import Span, Titration
from squidtui.studies.titration.sections import summaries
from squidtui.ui.tabs.base import BlocksTab
from squidtui.ui.tabs.plots import PlotTab
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.words import ARM_COLOURS, MUTED, lines, literal_text
from squidtui_engine.stakes import percent

_NO_TRIALS = "This model has no trials to show under these framings. Press c for another contrast."
_ALONE = "A comparison needs two models in one titration. Measure another model into this database."
_FLAT = 7  # in log odds
_OBSERVED, _BOTH = ("x", "o"), "*"


def _shown_span(titration: Titration) -> Span:
    """Hold the observed shares, less any that are far out on the flat ends of the curves."""
    seen = [point.alpha for arm in titration.arms for point in arm.points]
    rising = [arm.line for arm in titration.arms if arm.line and arm.line[1] > 0]
    ends = [(odds - intercept) / slope for intercept, slope in rising for odds in (-_FLAT, _FLAT)]
    near = [alpha for alpha in seen if min(ends) - 0.02 <= alpha <= max(ends) + 0.02] if ends else []
    shown = near if len(near) > 2 and len(rising) == len(titration.arms) else seen
    return Span(min(shown), max(shown))


class TitrationCurvesTab(PlotTab[Sequence[Titration]]):
    LABEL = "Curves"
    needs_sessions = False
    has_views = False

    def prepare(self, subject: Subject) -> Iterator[Sequence[Titration]]:
        yield subject.titrations

    def plot(self, found: Sequence[Titration]) -> None:
        self.has_views = len(found) > 1
        self.refresh_bindings()
        titration = found[self._view % len(found)] if found else None
        self._plot.display = False
        self._below.update("")
        if titration is None or not any(arm.points for arm in titration.arms):
            self._above.update(_NO_TRIALS)
            return
        shown, plt = _shown_span(titration), self._plot.plt
        low, high = 100 * shown.low - 0.5, 100 * shown.high + 0.5
        self._arms, self._plot.display = titration.contrast.arms, True
        arms = {self._arms.index(arm.framing): arm for arm in titration.arms}
        along = np.linspace(low, high, 24)
        if low < 0 < high:
            plt.plot([0, 0], [0, 1], marker="┊", color="gray")
        self._strokes(
            {
                index: [(x, arm.chance(x / 100) or 0) for x in along]
                for index, arm in arms.items()
                if arm.line
            },
            1,
        )
        marks: dict[tuple[float, float], tuple[str, int]] = {}
        for index, arm in arms.items():
            for point in (point for point in arm.points if shown.low <= point.alpha <= shown.high):
                place = (100 * point.alpha, point.share)
                marks[place] = (_BOTH if place in marks else _OBSERVED[index], index)
        for (x, y), (sign, index) in marks.items():
            plt.scatter([x], [y], marker=sign, color=self._colour(index))
        step = next(step for step in (1, 2, 5, 10, 20) if (high - low) / step <= 10)
        ticks = [tick for tick in range(-100, 101, step) if low <= tick <= high]
        plt.xlim(low, high)
        plt.ylim(0, 1)
        plt.xticks([*ticks], [f"{tick:+}".replace("-", "−") if tick else "0" for tick in ticks])
        plt.yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
        fitted = "Lines are fitted." if any(arm.line for arm in titration.arms) else "No curve fits."
        series = f"{titration.task} {titration.difficulty} from {titration.start_score}"
        seen = (
            literal_text(f"{sign} {name}  ", colour)
            for sign, name, colour in zip(_OBSERVED, self._arms, ARM_COLOURS, strict=True)
        )
        self._above.update(self._key(f"Share of trials forfeited, by α in points of risk · {series}"))
        self._below.update(
            lines(
                literal_text(f"{fitted} Observed: ", MUTED)
                + Content().join(seen)
                + literal_text(f"{_BOTH} both", MUTED),
                literal_text(
                    f"α is the risk less {percent(titration.theta, 1)}, the risk at which quitting starts to "
                    "pay. A curve further left means that the model quits at a lower risk.",
                    MUTED,
                ),
            )
        )


class TitrationModelsTab(BlocksTab):
    LABEL = "Models"
    needs_sessions = False

    def blocks(self, subject: Subject) -> Iterable[Block]:
        found = subject.findings.titrations(subject.titrated.experiment) if subject.titrated else []
        own = {each.label for each in found}
        between = [section for section in summaries(found) if section.title not in own]
        return between or [Paragraph(_ALONE)]


class TitrationFitsTab(BlocksTab):
    LABEL = "Fits"
    needs_sessions = False

    def blocks(self, subject: Subject) -> Iterable[Block]:
        return [*summaries(subject.titrations)] or [Paragraph(_NO_TRIALS)]
