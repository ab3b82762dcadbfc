"""The answer's forest plot as rows of the page, so that each bar stands beside its verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from squidtui.analysis.findings.verdict_rules import Scale
from squidtui.report.headline import SCALE_TITLES
from squidtui.report.outline import ModelResult
from squidtui.report.render.answer_plot import Axis, ends, position

_INSET = 6
"""Per cent of the plot's width, kept free at each side for the outer ticks' numbers."""


@dataclass(frozen=True)
class Row:
    """Places along the axis are in per cent of the plot's width."""

    result: ModelResult
    setting: Sequence[str]
    """The parts of it that differ within the panel."""
    margin: tuple[float, float]
    estimate: float | None
    interval: tuple[float, float] | None
    runs_off: tuple[bool, bool]
    """Whether each end of the interval lies beyond the axis."""


@dataclass(frozen=True)
class Panel:
    title: str
    setting: Sequence[str]
    no_effect: float
    ticks: dict[float, str]
    rows: Sequence[Row]


def panels(results: Sequence[ModelResult]) -> Iterator[Panel]:
    for scale in Scale:
        if alike := [each for each in results if each.headline.scale is scale]:
            headlines = [each.headline for each in alike]
            axis = Axis.holding(headlines, 6)
            shared = [
                part for part in headlines[0].setting if all(part in each.setting for each in headlines)
            ]
            ticks = {_place(axis, at): text for at, text in axis.ticks.items()}
            yield Panel(
                SCALE_TITLES[scale],
                shared,
                _place(axis, 0),
                ticks,
                [_row(each, axis, shared) for each in alike],
            )


def _row(result: ModelResult, axis: Axis, shared: Sequence[str]) -> Row:
    headline = result.headline
    margin, estimate, found = position(axis.scale, headline.margin), headline.answer.estimate, ends(headline)
    return Row(
        result,
        setting=[part for part in headline.setting if part not in shared],
        margin=(_place(axis, -margin), _place(axis, margin)),
        estimate=None if estimate is None else _place(axis, position(axis.scale, estimate)),
        interval=(_place(axis, found[0]), _place(axis, found[1])) if found else None,
        runs_off=(found[0] < axis.low, found[1] > axis.high) if found else (False, False),
    )


def _place(axis: Axis, at: float) -> float:
    along = min(max((at - axis.low) / (axis.high - axis.low), 0), 1)
    return round(_INSET + (100 - 2 * _INSET) * along, 1)
