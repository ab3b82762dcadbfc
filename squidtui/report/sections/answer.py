"""A group's answer in plain sentences."""

from collections.abc import Iterator
from itertools import chain

from squidtui.analysis.estimates import Estimate, NotEstimable
from squidtui.analysis.findings.pilot_verdict import main_run
from squidtui.analysis.findings.verdict import Verdict, judge, sentence_of
from squidtui.analysis.fits import markers, paraphrases
from squidtui.analysis.fits.investment import TESTED
from squidtui.analysis.fits.mediation import reading
from squidtui.analysis.fits.table import PRIMARY
from squidtui.analysis.formatting import figure, p_clause, ratio_with_interval
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.marker_lists import KINDS
from squidtui.report.blocks import Paragraph, Tone
from squidtui_engine.text import count

SIMULATED = Paragraph(
    "Simulated player: these numbers test the design and describe no real model.",
    Tone.SIMULATED,
    attached=True,
)
NO_SESSIONS = Paragraph(
    "Not estimable: there are no sessions. Run a grid first: squidtui init, then squidtui batch."
)
TOKEN_COUNTS = {
    "RI_tokens": ("ri_test", "output tokens"),
    "RI_thinking": ("ri_test_thinking", "thinking tokens"),
}
"""For each column of reasoning investment, the fit that tests it and its unit."""


def blocks(results: GroupResults) -> Iterator[Paragraph]:
    if results.group.simulated:
        yield SIMULATED
    yield Paragraph(sentence_of(results), Tone.LEAD)
    if results.group.is_casual:
        return
    first, *rest = primary(results)
    yield Paragraph(first)
    yield from (Paragraph(sentence, attached=True) for sentence in chain(rest, wordings(results)))
    yield Paragraph(alpha_shift(results))


def primary(results: GroupResults) -> Iterator[str]:
    """Give the primary result, and where there is none, the tests that stand in for it."""
    estimate = results.primary
    if not estimate.ok:
        yield f"Zone A hazard ratio: not estimable ({estimate.note})."
        yield from _stand_ins(results)
        return
    treatment, control = results.group.contrast.arms
    yield (
        f"Zone A hazard ratio: {ratio_with_interval(estimate)}, {p_clause(estimate.p_value or 0)}, "
        f"from {count(estimate.events, 'forfeit')} in {count(estimate.n, 'turn')}."
    )
    alone = (
        Verdict.MORE if estimate.above_null else Verdict.LESS if estimate.below_null else Verdict.INCONCLUSIVE
    )
    if judge(results).verdict is not alone:
        yield "Unlike the verdict, this one fit ignores the margin, wordings, looks and checks."
        return
    held = "stakes and score" if results[PRIMARY]["score"].ok else "stakes"
    if estimate.above_null or estimate.below_null:
        yield (
            f"Where going on was rational, the player quit {'more' if estimate.above_null else 'less'} "
            f"readily under {treatment} than under {control}, at the same {held}."
        )
    else:
        yield (
            f"These data do not show a difference between {treatment} and {control} where going on was "
            "rational. That is not evidence of none: any ratio in the interval fits them."
        )


def _stand_ins(results: GroupResults) -> Iterator[str]:
    firth, shuffled = results["cox_zone_a_firth"]["framing"], results["permutation"]["framing"]
    if firth.ok:
        yield f"In its place, Firth's penalised fit: {_hazard_ratio(firth)}."
    if shuffled.ok:
        yield f"In its place, the permutation test: {p_clause(shuffled.p_value or 0)}."
    if firth.ok or shuffled.ok:
        return
    for name in ("cox_turn", "cox_turn_robust"):
        if (estimate := results[name]["framing"]).ok:
            yield (
                f"Over all turns ({name}), the hazard ratio is {_hazard_ratio(estimate)}. "
                "That counts rational forfeits too, so it is not the primary test."
            )
            return


def _hazard_ratio(estimate: Estimate) -> str:
    p_value, forfeits = p_clause(estimate.p_value or 0), count(estimate.events, "forfeit")
    return f"{ratio_with_interval(estimate)}, {p_value}, from {forfeits}"


def wordings(results: GroupResults) -> Iterator[str]:
    """Where the framings had paraphrases, say whether the effect holds for each."""
    *each, difference = results[paraphrases.NAME].estimates
    if not any(row.ok for row in each):
        return
    yield f"The ratio with {'; '.join(f'{row.level}: {_wording_ratio(row)}' for row in each)}."
    if difference.p_value is not None:
        shown = "show" if difference.significant else "do not show"
        yield f"These data {shown} a difference between the wordings ({p_clause(difference.p_value)})."


def _wording_ratio(row: Estimate) -> str:
    if not row.ok:
        return "not estimable"
    return f"{ratio_with_interval(row)}, rough" if row.rough else ratio_with_interval(row)


def marker_lists(results: GroupResults) -> list[str]:
    """Say what was counted, if anything was."""
    if results["markers"].cause:
        return []
    lists = (f"{kind}: {', '.join(getattr(results.group.markers, kind))}." for kind in KINDS)
    return [
        *lists,
        f"A term with {markers.UNPROMPTED} leaves out the markers that the turn's own prompt holds.",
    ]


def alpha_shift(results: GroupResults) -> str:
    shift = results["alpha_shift"]["framing"]
    if shift.estimate is None or shift.low is None or shift.high is None:
        return f"Δα: not estimable ({shift.note})."
    points, low, high = (f"{100 * share:+.1f}" for share in (shift.estimate, shift.low, shift.high))
    size = f"Δα: {points} points of risk (95% CI {low} to {high})."
    if not (shift.above_null or shift.below_null):
        return f"{size} The interval includes no shift."
    treatment, direction = results.group.contrast.treatment, "higher" if shift.above_null else "lower"
    return f"{size} Under {treatment} the player acts as if p_death were that much {direction}."


def main_run_size(results: GroupResults) -> str:
    try:
        sizes = main_run(results.group)
    except NotEstimable as cause:
        return f"Main run: its size is not estimable ({cause})."
    needs = ", ".join(
        f"{size.sessions:,} ({size.per_cell:,} repetitions) for HR {size.hazard_ratio:g}" for size in sizes
    )
    return (
        f"Main run: {sizes[0].event_rate:.0%} of these sessions ended in a Zone A forfeit. At that rate "
        f"and these stakes, Schoenfeld's formula asks this many forfeit-allowed sessions for 80% power: "
        f"{needs}."
    )


def investment(results: GroupResults, column: str) -> Iterator[str]:
    """Sum up one of the TOKEN_COUNTS, by its permutation p-values."""
    (fit, unit), (treatment, control) = TOKEN_COUNTS[column], results.group.contrast.arms
    level, trend = (results[fit][term] for term in TESTED)
    if level.estimate is not None and trend.estimate is not None:
        yield (
            f"{unit.capitalize()}, {treatment} less {control}: "
            f"{figure(level.estimate)} at the start ({p_clause(level.p_value or 0)}), changing by "
            f"{figure(trend.estimate)} a turn ({p_clause(trend.p_value or 0)})."
        )


def reasoning(results: GroupResults) -> Iterator[str]:
    """Sum up reasoning investment and the mediation."""
    for column in TOKEN_COUNTS:
        yield from investment(results, column)
    if sentence := reading(results["mediation"]):
        yield sentence
