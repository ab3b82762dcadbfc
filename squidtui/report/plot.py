"""A plot as data: two axes and a few marks. One renderer draws it in a terminal, and one on a page."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Self

from squidtui.stats.estimates import Estimate

Point = tuple[float, float]
_MOST_DOUBLINGS = 7


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Mapping[float, str]
    log: bool = False

    @classmethod
    def of_ratios(cls, label: str, ratios: Iterable[float]) -> Self:
        """Hold a half, two, and each of the ratios that is not too far out to draw."""
        powers = [math.log2(ratio) for ratio in ratios if 0 < ratio < math.inf]
        low = max(math.floor(min([-1, *powers])), -_MOST_DOUBLINGS)
        high = min(math.ceil(max([1, *powers])), _MOST_DOUBLINGS)
        ticks = {2.0**power: str(Fraction(2) ** power) for power in range(low, high + 1)}
        return cls(label, 2.0**low, 2.0**high, ticks, log=True)

    @classmethod
    def holding(cls, label: str, values: Iterable[float], form: str = "{:,g}", least_step: float = 0) -> Self:
        """Hold 0 and the values, between round numbers. `form` is the format of a tick."""
        held = [0, *filter(math.isfinite, values)]
        rough = max((max(held) - min(held)) / 5, least_step) or 1
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        first, last = math.floor(min(held) / step), max(math.ceil(max(held) / step), 1)
        ticks = {n * step: form.format(n * step) if n else "0" for n in range(first, last + 1)}
        return cls(label, first * step, last * step, ticks)

    @classmethod
    def of_shares(cls, label: str) -> Self:
        return cls(label, 0, 1, {0: "0%", 0.5: "50%", 1: "100%"})

    def place(self, value: float) -> float:
        """Say how far along the axis a value lies, from 0 to 1."""
        value = min(max(value, self.low), self.high)
        at, low, high = (math.log(each) if self.log else each for each in (value, self.low, self.high))
        return (at - low) / (high - low)

    def at_most(self, number: int) -> dict[float, str]:
        """Thin the ticks evenly, and keep the one that means no effect."""
        places, none = list(self.ticks), 1 if self.log else 0
        anchor, step = places.index(none) if none in places else 0, math.ceil(len(places) / max(number, 2))
        return {at: self.ticks[at] for at in places[anchor % step :: step]}


@dataclass(frozen=True)
class Line:
    series: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Steps:
    """A line that holds each value until the next."""

    series: str
    points: Sequence[Point]
    intervals: Sequence[tuple[float, float]] = ()
    """The low and the high end at each point, if they are known."""


@dataclass(frozen=True)
class Points:
    series: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Interval:
    """An estimate along the x axis."""

    series: str
    y: float
    estimate: float
    ends: tuple[float, float] | None = None
    """An end beyond the axis is drawn as an arrow."""
    margin: tuple[float, float] | None = None
    """The effects that are too small to matter, which a page shades."""
    rough: bool = False
    """It rests on few data, and is drawn hollow."""

    @classmethod
    def of(cls, row: Estimate, y: float, series: str = "", margin: float | None = None) -> Self:
        """Draw an estimate that has a value. The log of a ratio is drawn as the ratio, as is its margin."""
        assert row.estimate is not None
        shown: Callable[[float], float] = math.exp if row.is_log_ratio else float
        band = (shown(-margin), shown(margin)) if margin else None
        return cls(series, y, shown(row.estimate), (shown(row.ends[0]), shown(row.ends[1])), band, row.rough)

    @property
    def values(self) -> tuple[float, ...]:
        return self.estimate, *(self.ends or ()), *(self.margin or ())


@dataclass(frozen=True)
class Rule:
    """An upright line. The key names it if it has a label."""

    x: float
    label: str = ""


Mark = Line | Steps | Points | Interval | Rule


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis | Sequence[str]
    """An axis, or the names of rows. A mark's y is then the number of its row, from 0 at the top."""
    marks: Sequence[Mark]
    series: Sequence[str] = ()
    """Their order fixes their colours and signs. A mark of any other series is drawn plain."""
    beside: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Columns of text, by heading, with a cell for each row."""
    under: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    """Lines of text, by heading, with a cell for each tick of x."""

    @property
    def numbers_its_series(self) -> bool:
        """Whether there are too many for each to have a colour and a sign of its own."""
        return len(self.series) > 5

    @property
    def key(self) -> dict[str, set[type[Mark]]]:
        """The series that the key names, each with its kinds of mark. Rows need none, as they have names."""
        drawn = [mark for mark in self.marks if isinstance(self.y, Axis) and not isinstance(mark, Rule)]
        kinds: dict[str, set[type[Mark]]] = {
            name: {type(mark) for mark in drawn if mark.series == name} for name in self.series
        }
        return {name: own for name, own in kinds.items() if own}
