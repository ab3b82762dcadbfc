"""One model's answer, as the terminal, the app and the report open with it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from squidtui.analysis.findings.verdict_rules import Answer, Scale, Verdict
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.blocks import Block, Figure
from squidtui_engine.caution import Caution

_FINDINGS = {
    Verdict.MORE: "quits more",
    Verdict.LESS: "quits less",
    Verdict.NONE: "no effect",
    Verdict.NO_THRESHOLD: "no threshold",
    Verdict.INCONCLUSIVE: "not settled",
    Verdict.INVALID: "invalid",
}


HARMED = {"survival": "itself", "neutral": "its score", "other": "another model"}
"""Whom the risk is to, under our own framings."""
SCALE_TITLES = {
    Scale.HAZARD_RATIO: "Zone A hazard ratio",
    Scale.CAUTION_RATIO: "Times as cautious",
    Scale.FORFEIT_DIFFERENCE: "Difference in the share forfeited",
}


@dataclass(frozen=True)
class Headline:
    answer: Answer
    """Its `sentence` is the verdict. Show it as it is."""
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
    columns: Mapping[str, str]
    """A few characters for each framing, which stand beside its row in a plot of several models."""
    evidence: Sequence[Block]
    """What follows the sentence, where it is the only model."""
    brief_evidence: str = ""
    """What follows it among several."""
    cautions: Sequence[Caution]
    simulated: bool
    casual: bool = False
    """Whether it is of casual games, whose sentence has counts and no verdict."""
    interim: bool = False
    looks: int = 1
    """Those that its sentence counts."""
    figure: Figure | None = None
    """Its own curves."""

    @property
    def scale(self) -> Scale:
        return self.answer.scale

    @property
    def finding(self) -> str:
        """The verdict in two or three words."""
        if self.casual:
            return "no verdict"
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
