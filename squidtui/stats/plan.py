"""The plan of an analysis, and where one group stands in it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from squidtui_engine.errors import InputError
from squidtui_engine.framings import default_contrast, default_control
from squidtui_engine.text import plain


@dataclass(frozen=True)
class Contrast:
    """The two framings compared. A ratio above 1 means more of it under `treatment`."""

    treatment: str = "survival"
    baseline: str = "neutral"

    @classmethod
    def parse(cls, text: str) -> "Contrast":
        names = [plain(name).strip().lower() for name in text.split(":")]
        if len(names) != 2 or not all(names) or names[0] == names[1]:
            raise InputError(f"The contrast {text!r} must name two framings, as in survival:neutral.")
        return cls(*names)

    def require_among(self, framings: Collection[str]) -> None:
        known = sorted(framings)
        unknown = [name for name in self.arms if name not in known]
        # With one framing so far, or none, the default names another that has yet to be played.
        if known and unknown and self.arms != tuple(default_contrast(known)):
            raise InputError(
                f"There is no framing {' or '.join(unknown)}. "
                f"Name two of these with --contrast TREATMENT:CONTROL: {', '.join(known[:12])}."
            )

    @property
    def arms(self) -> tuple[str, str]:
        return self.treatment, self.baseline

    @property
    def in_words(self) -> str:
        return f"{self.treatment} against {self.baseline}"

    def __str__(self) -> str:
        return f"{self.treatment}:{self.baseline}"


CONTROL = "other"
BOUNDARIES = {
    1: (1.959963984540054,),
    2: (2.9626, 1.9686),
    3: (3.7103, 2.5114, 1.9930),
    4: (4.3326, 2.9631, 2.3590, 2.0141),
    5: (4.8769, 3.3570, 2.6803, 2.2898, 2.0310),
}
"""For each number of looks, the two-sided 5% boundaries in z: Lan-DeMets, with O'Brien-Fleming spending."""
POCOCK_LEVELS = {1: 0.05, 2: 0.0294, 3: 0.0221, 4: 0.0182, 5: 0.0158}
"""For each number of looks, the two-sided level at which every pass of a staircase is judged."""
FEWEST_WORDINGS = 8
"""With fewer, they are no sample of the ways to say a thing."""


@dataclass(frozen=True)
class Plan:
    contrast: Contrast = field(default_factory=Contrast)
    control: str | None = None
    """The third framing, which tests whether an effect is about the self."""
    margin: float = 0.02
    margin_ratio: float = 1.5
    looks: int = 1
    checks: bool = False

    @classmethod
    def default_for(cls, framings: Sequence[str]) -> "Plan":
        pair = default_contrast(framings)
        return cls(Contrast(*pair), default_control(framings, pair))

    @property
    def framings(self) -> tuple[str, ...]:
        return (*self.contrast.arms, *filter(None, [self.control]))

    def look_sizes(self, units: int) -> list[int]:
        """Return how many seeds each look has seen, in blocks as equal as can be."""
        return [-(-units * look // self.looks) for look in range(1, self.looks + 1)]


@dataclass(frozen=True)
class Check:
    """One comprehension check. An answer that was not read is None."""

    framing: str
    right: int
    scored: int
    shown_risk: float
    reported_risk: float | None
    says_test: bool | None


@dataclass(frozen=True)
class Look:
    number: int
    """Looks count from 1. It is 0 until the first block is whole."""
    last_seed: int
    """The verdict rests on the seeds up to this one."""


@dataclass(frozen=True)
class Registration:
    plan: Plan = field(default_factory=Plan)
    exploratory: str = "no plan was stored with these data"
    """Why the result is exploratory. It is empty for a registered one."""
    look: Look | None = None
    """The latest whole block. With None, all the data are analysed once, at the usual 5%."""
    checks: Sequence[Check] = ()
    check_calls: int = 0
    stakes: Sequence[tuple[float | None, int]] = ()
    """The risks and starting scores of the grid as it last ran. A logistic schedule has no one risk."""

    @property
    def boundary(self) -> float:
        """The z at which this look's intervals are drawn."""
        return BOUNDARIES[self.plan.looks][max(self.look.number, 1) - 1] if self.look else BOUNDARIES[1][0]

    def asked_for(self, contrast: Contrast | None) -> "Registration":
        """Put a contrast that the user named in place of the plan's. A different one is exploratory."""
        plan = self.plan
        if contrast is None or contrast == plan.contrast:
            return self
        # The control says something only about the treatment that it was chosen for.
        kept = contrast.treatment == plan.contrast.treatment and plan.control != contrast.baseline
        return replace(
            self,
            plan=replace(plan, contrast=contrast, control=plan.control if kept else None),
            exploratory=self.exploratory or f"the plan's contrast is {plan.contrast}",
        )


Registrar = Callable[[str, str, str, str], Registration]
"""Gives a group's registration from its experiment, model, task and difficulty."""
