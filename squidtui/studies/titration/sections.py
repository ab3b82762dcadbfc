"""A titration in words, as a terminal plot, and as rows."""

from collections.abc import Iterator, Sequence

import numpy as np
import plotext

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate
from squidtui.analysis.inputs.groups import Contrast
from squidtui.report.render.layout import heading, paragraph
from squidtui.report.render.plots import MARKERS
from squidtui.report.sections import answer
from squidtui.studies.titration.analysis import Arm, Span, Titration, titrations
from squidtui.studies.titration.trials import stored_trials
from squidtui_db.store import Store
from squidtui_engine.stakes import percent
from squidtui_engine.text import count, plain

SCOPE = "A titration measures a choice at a given history, not at one that the player lived through."
_OBSERVED, _BOTH = ("x", "o"), "*"
_HEIGHT = 16


def load_titrations(
    store: Store, experiment: str | None = None, contrast: Contrast | None = None
) -> list[Titration]:
    """Analyse the stored titrations. With none, the list is empty."""
    return titrations(stored_trials(store, experiment), contrast or Contrast())


def points(alpha: float) -> str:
    """Write an α in points of risk."""
    return f"{round(alpha * 100, 2) + 0.0:+.2f}"


def findings(titration: Titration) -> list[str]:
    """Give the answer as paragraphs: Δα, each framing's threshold, and the comparison state by state."""
    return [
        _shift(titration),
        *(f"Under {arm.framing}: {_threshold(arm, titration.theta)}" for arm in titration.arms),
        *_pairs(titration),
    ]


def design(titration: Titration) -> str:
    low, high = (percent(titration.theta + end, 1) for end in (titration.tested.low, titration.tested.high))
    return (
        f"Every state is turn {titration.turn} with a score of {titration.score}, where θ = "
        f"{percent(titration.theta, 1)}. The risk ran from {low} to {high}, so α from "
        f"{_between(titration.tested)} points. {SCOPE}"
    )


def view(titration: Titration) -> Span:
    """Choose the stretch of α worth drawing: the choices that were in doubt, and a point to each side."""
    seen = [point for arm in titration.arms for point in arm.points]
    rising = min((point.alpha for point in seen if point.forfeits), default=None)
    risen = max((point.alpha for point in seen if point.forfeits < point.trials), default=None)
    if rising is None or risen is None:
        return titration.tested
    low, high = sorted((rising, risen))
    return Span(
        max((point.alpha for point in seen if point.alpha < low - 0.01), default=titration.tested.low),
        min((point.alpha for point in seen if point.alpha > high + 0.01), default=titration.tested.high),
    )


def text(found: Sequence[Titration], width: int = 80) -> Iterator[str]:
    """Give each titration in blocks. Print each on its own lines."""
    for titration in found:
        yield heading(plain(titration.label), width, "=")
        if titration.simulated:
            yield paragraph(answer.SIMULATED, width)
        yield ""
        for sentence in findings(titration):
            yield paragraph(plain(sentence), width) + "\n"
        if titration.tested.low < titration.tested.high and any(arm.points for arm in titration.arms):
            yield plot(titration, width) + "\n"
        yield paragraph(design(titration), width) + "\n"
        if titration.cautions:
            warnings = (paragraph(plain(caution), width, "  - ") for caution in titration.cautions)
            yield "\n".join(["Warnings", *warnings, ""])


def plot(titration: Titration, width: int) -> str:
    shown = view(titration)
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, _HEIGHT)
    along = np.linspace(shown.low, shown.high, width)
    for arm, marker in zip(titration.arms, MARKERS, strict=False):
        if arm.line:
            plotext.scatter(list(along * 100), [arm.chance(alpha) for alpha in along], marker=marker)
    keys, signs = [], dict[tuple[float, float], str]()
    for arm, marker, sign in zip(titration.arms, MARKERS, _OBSERVED, strict=False):
        for point in (point for point in arm.points if shown.low <= point.alpha <= shown.high):
            place = (point.alpha * 100, point.share)
            signs[place] = _BOTH if place in signs else sign
        key = f"{plain(arm.framing)}: {sign} observed" + f", {marker * 3} fitted" * bool(arm.line)
        keys.append(paragraph(key, width, "  "))
    keys += [f"  both: {_BOTH}"] * (_BOTH in signs.values())
    for (x, y), sign in signs.items():
        plotext.scatter([x], [y], marker=sign)
    step = next(step for step in (1, 2, 5, 10, 20) if (shown.high - shown.low) * 100 / step <= 9)
    ticks = [tick for tick in range(-100, 101, step) if shown.low * 100 <= tick <= shown.high * 100]
    plotext.xlim(shown.low * 100, shown.high * 100)
    plotext.ylim(0, 1)
    plotext.xticks(ticks, [f"{tick:+}" if tick else "0" for tick in ticks])
    plotext.yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    drawing = [line.rstrip() for line in plotext.uncolorize(plotext.build()).splitlines()]
    return "\n".join(["Share of trials forfeited, by α in points of risk", *drawing, *keys])


def _between(span: Span) -> str:
    return f"{points(span.low)} to {points(span.high)}"


def _with_interval(row: Estimate) -> str:
    assert row.estimate is not None and row.low is not None and row.high is not None
    return f"{points(row.estimate)} points (95% CI {_between(Span(row.low, row.high))})"


def _shift(titration: Titration) -> str:
    shift, (treatment, control) = titration.shift, titration.contrast.arms
    if shift.p_value is None:
        cannot = f"Δα is not estimable: {shift.note}."
        if bounds := titration.shift_bounds:
            return f"{cannot} The switches allow {_between(bounds)} points; that is no confidence interval."
        return cannot
    found = f"Δα = {_with_interval(shift)}, {formatting.p_clause(shift.p_value)}."
    if not shift.significant:
        return f"{found} These trials do not show that the threshold differs under {treatment} and {control}."
    side = "lower" if shift.above_null else "higher"
    return f"{found} The player forfeits at a {side} risk under {treatment} than under {control}."


def _threshold(arm: Arm, theta: float) -> str:
    counts = f"It forfeited {arm.forfeits:,} of {count(arm.readable, 'readable trial')}."
    point = arm.indifference
    if point.estimate is not None:
        risk = percent(point.estimate + theta, 1)
        return f"indifferent at α = {_with_interval(point)}, a risk of {risk}. {counts}"
    if arm.switch:
        return (
            f"it always went on below α = {points(arm.switch.low)} points, and always forfeited above "
            f"{points(arm.switch.high)}. {counts}"
        )
    return f"{point.note}. {counts}"


def _pairs(titration: Titration) -> Iterator[str]:
    pairs, (treatment, control) = titration.pairs, titration.contrast.arms
    if (p_value := pairs.test.p_value) is None:
        return
    states = count(pairs.states, "state")
    if pairs.only_treatment or pairs.only_control:
        yield (
            f"Of {states} read under both framings, it forfeited {pairs.only_treatment:,} only under "
            f"{treatment} and {pairs.only_control:,} only under {control} "
            f"(exact {formatting.p_clause(p_value)})."
        )
    else:
        yield f"In {states} read under both framings, the framing never changed whether it forfeited."
