"""A plot as data: two axes and a few marks. One renderer draws it in a terminal, and one on a page."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Mapping[float, str]
    log: bool = False

    def place(self, value: float) -> float:
        """Give how far along the axis a value lies, from 0 to 1."""
        at, low, high = (math.log(each) if self.log else each for each in (value, self.low, self.high))
        return min(max((at - low) / (high - low), 0), 1)


@dataclass(frozen=True)
class Line:
    series: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Points:
    series: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Interval:
    """An estimate along the x axis, with its ends if it has them."""

    series: str
    y: float
    estimate: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Rule:
    """An upright line."""

    label: str
    x: float


Mark = Line | Points | Interval | Rule


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    series: Sequence[str]
    """Their order fixes their colours and signs."""
    marks: Sequence[Mark]
    rows: int = 11
    """Its height inside the frame, in lines of text."""

    @property
    def needs_key(self) -> bool:
        """It needs none where the y axis names the series."""
        return set(self.series) != set(self.y.ticks.values())
