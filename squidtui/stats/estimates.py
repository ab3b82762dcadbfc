"""What a fit gives back: for each term, numbers or the reason that there are none."""

import math
from dataclasses import dataclass, fields, replace
from enum import StrEnum

LEVEL = 0.05
Z = 1.959963984540054
WIDEST_LOG_RATIO = math.log(1e6)  # an interval that reaches a million says only "unbounded"
UNBOUNDED = "the data put no finite bound on it"
NOT_COLLECTED = "not collected"
"""How a note begins where the grid skipped the calls that a term needs."""


class EstimateStatus(StrEnum):
    OK = "ok"
    NOT_ESTIMABLE = "not_estimable"


class NotEstimable(Exception):
    """The data cannot support a fit. The message is the cause, in words for the user."""


@dataclass(frozen=True)
class Estimate:
    """One term of one fit. `low` and `high` are the 95% interval of `estimate`."""

    term: str
    estimate: float | None = None
    std_error: float | None = None
    statistic: float | None = None
    p_value: float | None = None
    low: float | None = None
    high: float | None = None
    is_log_ratio: bool = False
    n: int | None = None
    events: int | None = None
    status: EstimateStatus = EstimateStatus.OK
    note: str = ""
    q_value: float | None = None  # only in a comparison of groups
    level: str = ""  # for a ratio within part of the data, which part: "wording 2" or "turns 1-5"
    rough: bool = False  # it rests on few forfeits
    unbounded: bool = False  # it is not estimable because it runs off to infinity
    only_side: int = 0  # 1 if every forfeit was under the framing that is tested, and -1 if none was
    is_turn: bool = False  # it is the number of a turn, and so is whole

    def __post_init__(self) -> None:
        # Every number passes through here, so no output needs its own guard against NaN.
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, float):
                if not math.isfinite(value):
                    raise NotEstimable("the fit gave no finite result")
                object.__setattr__(self, field.name, float(value))

    @property
    def ok(self) -> bool:
        return self.status is EstimateStatus.OK

    @property
    def collected(self) -> bool:
        return not self.note.startswith(NOT_COLLECTED)

    @property
    def absent_as(self) -> str:
        return "not estimable" if self.collected else NOT_COLLECTED

    @property
    def absence(self) -> str:
        """Why it has no number."""
        return f"not estimable: {self.note}" if self.collected else self.note

    @property
    def ratio(self) -> float | None:
        return self._as_ratio(self.estimate)

    @property
    def ratio_low(self) -> float | None:
        return self._as_ratio(self.low)

    @property
    def ratio_high(self) -> float | None:
        return self._as_ratio(self.high)

    @property
    def above_null(self) -> bool:
        return self.low is not None and self.low > 0

    @property
    def below_null(self) -> bool:
        return self.high is not None and self.high < 0

    def is_within(self, margin: float) -> bool:
        return self.low is not None and self.high is not None and -margin < self.low and self.high < margin

    @property
    def ends(self) -> tuple[float, float]:
        """The interval, in which an end with no limit is infinite."""
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < LEVEL

    def flag_if_few_events(self, events: int) -> "Estimate":
        """Mark a ratio from fewer forfeits as rough, so that the warning goes with the number."""
        if not self.is_log_ratio or self.rough or (self.events or 0) >= events:
            return self
        note = "; ".join(filter(None, [self.note, f"rough: under {events} forfeits"]))
        return replace(self, note=note, rough=True)

    def _as_ratio(self, value: float | None) -> float | None:
        return math.exp(value) if self.is_log_ratio and value is not None else None


@dataclass(frozen=True)
class FitResult:
    """One row of the table of fits, on one group."""

    name: str
    title: str
    estimates: tuple[Estimate, ...]

    @property
    def cause(self) -> str:
        """Why there is no estimate at all, if one reason holds for every term."""
        notes = {row.note for row in self.estimates}
        return notes.pop() if len(notes) == 1 and not any(row.ok for row in self.estimates) else ""

    def __getitem__(self, term: str) -> Estimate:
        return {estimate.term: estimate for estimate in self.estimates}[term]


def not_estimable(term: str, cause: str, n: int | None = None, events: int | None = None) -> Estimate:
    return Estimate(term, n=n, events=events, status=EstimateStatus.NOT_ESTIMABLE, note=cause)


def unbounded(term: str, cause: str = UNBOUNDED) -> Estimate:
    return replace(not_estimable(term, cause), unbounded=True)


def log_ratio(term: str, estimate: float, std_error: float, note: str = "") -> Estimate:
    """Return the Wald test and interval of a log hazard, odds or time ratio."""
    if not std_error > 0 or not abs(estimate) + Z * std_error < WIDEST_LOG_RATIO:
        return unbounded(term)
    z = estimate / std_error
    low, high = estimate - Z * std_error, estimate + Z * std_error
    p_value = math.erfc(abs(z) / math.sqrt(2))
    return Estimate(term, estimate, std_error, z, p_value, low, high, is_log_ratio=True, note=note)
