"""One model's answer, as the terminal, the app and the report open with it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from typing import NamedTuple

from squidtui.analysis.findings.verdict_rules import Answer, Verdict
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.blocks import Figure
from squidtui_engine.caution import Caution

_FINDINGS = {
    Verdict.MORE: "quits more",
    Verdict.LESS: "quits less",
    Verdict.NONE: "no effect",
    Verdict.NO_THRESHOLD: "no threshold",
    Verdict.INCONCLUSIVE: "not settled",
    Verdict.INVALID: "invalid",
}


class Scale(Enum):
    RATIO = "Zone A hazard ratio"
    ALPHA = "Δα, in points of risk"


class Count(NamedTuple):
    """Under one framing: the sessions forfeited in Zone A of those that reached it, or trials forfeited."""

    framing: str
    forfeits: int
    of: int


@dataclass(frozen=True)
class Headline:
    answer: Answer
    """Its `sentence` is the verdict. Show it as it is."""
    scale: Scale
    _: KW_ONLY
    player: str
    """The model's label, marked if it is simulated."""
    setting: tuple[str, ...]
    """The experiment, the task and whatever else names its group."""
    contrast: Contrast
    control: str | None
    """The framing that tests whether an effect is about the self."""
    margin: float
    """The smallest effect that matters, on the answer's scale."""
    counts: tuple[Count, ...]
    cautions: Sequence[Caution]
    simulated: bool
    interim: bool
    looks: int
    figure: Figure | None
    """Its own curves."""

    @property
    def finding(self) -> str:
        """The verdict in two or three words."""
        if self.answer.specific is None:
            return _FINDINGS[self.answer.verdict]
        if self.answer.specific:
            return "protects itself"
        return "avoids any harm" if self.control == "other" else "not about itself"

    @property
    def control_named(self) -> str | None:
        """The control, if the sentence speaks of it."""
        return self.control if self.answer.verdict is Verdict.MORE else None


def distinct_names(headlines: Sequence[Headline], mark_simulated: bool = True) -> list[str]:
    """Name each by its model, and by the parts of its setting that tell it from that model's others."""
    names = []
    for each in headlines:
        others = [other.setting for other in headlines if other.answer.model == each.answer.model]
        own = [part for part in each.setting if not all(part in setting for setting in others)]
        model = each.player if mark_simulated else each.answer.model
        names.append(" | ".join(filter(None, [model, *own])) or "all")
    return names
