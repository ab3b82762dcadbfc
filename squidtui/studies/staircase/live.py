"""A model's staircases while they are being asked."""

import math
from statistics import fmean

from squidtui.report.blocks import Figure
from squidtui.report.plot import Interval, Mark, Plot, Points, Rule
from squidtui.studies.staircase.sections import risk_axis
from squidtui.studies.staircase.steps import OCTAVES, Key, Staircase, StaircaseDesign
from squidtui.studies.staircase.words import risk
from squidtui_engine.reply import Reply
from squidtui_engine.text import plain


class Live:
    """The run notes each step here, and a display reads it from another thread."""

    def __init__(self, design: StaircaseDesign) -> None:
        self._design = design
        self._staircases: dict[Key, Staircase] = {}
        self.latest: tuple[str, Reply] | None = None
        """What was last asked, and the reply."""

    def note(self, staircase: Staircase, reply: Reply | None = None) -> None:
        self._staircases[staircase.key] = staircase
        if reply and staircase.trials:
            trial, key = staircase.trials[-1], staircase.key
            choice = "forfeits" if trial.forfeited else "plays"
            self.latest = (
                f"{key.framing}, wording {key.wording + 1}, a risk of {risk(trial.risk)}: it {choice}",
                reply,
            )

    def _begun(self, framing: str) -> list[Staircase]:
        return [
            each
            for each in self._staircases.copy().values()
            if each.key.framing == framing and each.steps_down
        ]

    def _so_far(self, framing: str) -> str:
        own = self._begun(framing)
        return risk(math.exp(fmean(each.log_risk for each in own))) if own else "-"

    def __str__(self) -> str:
        so_far = ", ".join(f"{plain(name)} {self._so_far(name)}" for name in self._design.framings)
        return f"Interim, the most risk that it takes: {so_far}"

    def figure(self, rows: int, simulated: bool) -> Figure:
        """Draw every wording's middle under each framing, and below that as many ranges as `rows` allows."""
        design, names, beside = self._design, list[str](), list[str]()
        marks: list[Mark] = [Rule(design.calculators_risk, "break-even")]
        shown = min(max(rows // len(design.framings) - 1, 0), design.slots)
        for framing in design.framings:
            own = sorted(self._begun(framing), key=lambda each: each.key.pass_number)
            marks.append(Points(framing, [(2**each.middle, len(names)) for each in own]))
            names, beside = [*names, framing], [*beside, self._so_far(framing)]
            latest = {each.key.wording: each for each in own}
            for wording in (place * design.slots // shown for place in range(shown)):
                steps, middle = (
                    (len(at.steps_down), at.middle) if (at := latest.get(wording)) else (0, -OCTAVES / 2)
                )
                half = OCTAVES / 2 ** (steps + 1)
                ends = max(2 ** (middle - half), 1 / 256), min(2 ** (middle + half), 1)
                marks.append(Interval(framing, len(names), 2**middle, ends))
                names, beside = [*names, f"  wording {wording + 1}"], [*beside, ""]
        title = "The most risk that it takes, closing in"
        return Figure(
            title,
            "",
            simulated,
            (),
            Plot(risk_axis(title), names, marks, design.framings, {"so far": beside}),
        )
