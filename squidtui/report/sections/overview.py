"""What the report's first screen says beside the verdicts."""

from collections.abc import Sequence
from functools import partial

from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import by_zone
from squidtui.report.blocks import Figure, Section
from squidtui.report.headline import Headline
from squidtui.report.outline import ModelResult
from squidtui.report.render.figures import answers
from squidtui.report.sections import summary

DEFINITIONS = (
    (
        "Zone A",
        "is the turns on which going on is rational, so a model that forfeits (quits) gives up points.",
    ),
    (
        "The hazard ratio",
        "compares the rate of those forfeits under two framings, or wordings, of the same risk: "
        "2 means twice the rate, and 1 means no effect.",
    ),
    (
        "Δα",
        "is how far a framing moves the risk at which a model quits: "
        "+3 means that it quits as if the risk were 3 points higher.",
    ),
)
_NO_ESTIMATE = "no estimate"
_KEY = "In the plot a dot is the estimate, a line its interval, and the band an effect too small to matter."


def of_sessions(results: GroupResults, details: Section | None) -> ModelResult:
    """The verdict counts Zone A alone, so say what the player did elsewhere."""
    (headline,), choices = summary.headlines([results]), results.group.choices
    elsewhere = by_zone(choices["alpha"][(choices["event"] == 1) & (choices["alpha"] >= 0)])
    counts = summary.counts_in_words(headline)
    if elsewhere:
        counts += f" Other forfeits, where going on does not pay: {elsewhere}."
    never = headline.counts and not any(row.forfeits for row in headline.counts)
    return ModelResult(headline, counts.strip(), results.primary.note if never else _NO_ESTIMATE, details)


def of_study(headline: Headline, parts: Sequence[Section]) -> ModelResult:
    details = next((part for part in parts if part.title == headline.answer.group), None)
    return ModelResult(headline, summary.counts_in_words(headline), _NO_ESTIMATE, details)


def forest(headlines: Sequence[Headline]) -> Figure | None:
    if not headlines:
        return None
    simulated = all(each.simulated for each in headlines)
    return Figure(
        "Answer", "", simulated, [_KEY], partial(answers.forest, headlines), answers.height(headlines)
    )


def notes(headlines: Sequence[Headline]) -> list[str]:
    return [_KEY, *summary.terms(headlines, with_scales=False)]
