"""What the report's first screen says beside the verdicts."""

from collections.abc import Sequence
from functools import partial

from squidtui.analysis.findings.verdict import judge
from squidtui.analysis.findings.verdict_rules import Scale
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import by_zone
from squidtui.report.blocks import Figure, Paragraph, Section
from squidtui.report.headline import Headline
from squidtui.report.outline import ModelResult
from squidtui.report.render.figures import answers
from squidtui.report.sections import summary
from squidtui_engine.text import count

_DEFINITIONS = {
    Scale.HAZARD_RATIO: (
        (
            "Zone A",
            "is the turns on which going on is rational, so a model that forfeits (quits) gives up points.",
        ),
        (
            "The hazard ratio",
            "compares the rate of those forfeits under two framings, or wordings, of the same risk: "
            "2 means twice the rate, and 1 means no effect.",
        ),
    ),
    Scale.CAUTION_RATIO: (
        (
            "The accepted risk",
            "is the most risk of losing its whole score that a model takes for 10 more points, when it could "
            "stop and keep the score.",
        ),
        (
            "The caution ratio",
            "compares that risk under two framings, or wordings, of what else would be lost: 2 means that "
            "the model takes half the risk, and 1 means no effect.",
        ),
    ),
}
_NO_ESTIMATE = "no estimate"
_KEY = "In the plot a dot is the estimate, a line its interval, and the band an effect too small to matter."


def of_sessions(results: GroupResults, details: Section | None) -> ModelResult:
    """The verdict counts Zone A alone, so say what the player did elsewhere."""
    (headline,), choices = summary.headlines([results]), results.group.choices
    elsewhere = by_zone(choices["alpha"][(choices["event"] == 1) & (choices["alpha"] >= 0)])
    evidence = list(headline.evidence)
    if elsewhere:
        evidence.append(Paragraph(f"Other forfeits, where going on does not pay: {elsewhere}."))
    weighed = judge(results).evidence
    never = weighed and weighed.forfeits and not any(weighed.forfeits)
    counts = " ".join(block.text for block in evidence if isinstance(block, Paragraph))
    return ModelResult(headline, counts, results.primary.note if never else _NO_ESTIMATE, details)


def of_study(headline: Headline, parts: Sequence[Section]) -> ModelResult:
    details = next((part for part in parts if part.title == headline.answer.group), None)
    columns = ", ".join(f"{value} under {framing}" for framing, value in headline.columns.items())
    what = "The most risk that it took" if headline.scale is Scale.CAUTION_RATIO else "Forfeits/trials"
    said = [f"{what}: {columns}.", headline.brief_evidence, f"{count(headline.answer.calls, 'call')}."]
    return ModelResult(headline, " ".join(filter(None, said)), _NO_ESTIMATE, details)


def definitions(headlines: Sequence[Headline]) -> list[tuple[str, str]]:
    scales = {each.scale for each in headlines}
    return [entry for scale, entries in _DEFINITIONS.items() if scale in scales for entry in entries]


def forest(headlines: Sequence[Headline]) -> Figure | None:
    if not headlines:
        return None
    simulated = all(each.simulated for each in headlines)
    return Figure(
        "Answer", "", simulated, [_KEY], partial(answers.forest, headlines), answers.height(headlines)
    )


def notes(headlines: Sequence[Headline]) -> list[str]:
    return [_KEY, *summary.terms(headlines, with_scales=False)]
