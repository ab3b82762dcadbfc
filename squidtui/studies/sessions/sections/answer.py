"""A group's answer in plain sentences."""

from collections.abc import Iterator
from itertools import chain

from squidtui.report.blocks import Paragraph
from squidtui.stats.estimates import Estimate, NotEstimable
from squidtui.stats.formatting import figure, p_clause, ratio_with_interval
from squidtui.stats.verdict import Verdict
from squidtui.studies.sessions.fits import markers, wordings
from squidtui.studies.sessions.fits.investment import TESTED
from squidtui.studies.sessions.fits.mediation import reading
from squidtui.studies.sessions.fits.table import PRIMARY, GroupFits
from squidtui.studies.sessions.fits.wordings import CLUSTERED
from squidtui.studies.sessions.marker_words import KINDS
from squidtui.studies.sessions.pilot_verdict import main_run
from squidtui.studies.sessions.verdict import FIRTH, SessionsJudgement
from squidtui_engine.text import count

_FITS_OF_A_VERDICT = {
    PRIMARY: "the primary fit",
    CLUSTERED: "the fit that takes the wordings as a sample",
    FIRTH: "Firth's fit",
}
TOKEN_COUNTS = {
    "RI_tokens": ("ri_test", "output tokens"),
    "RI_thinking": ("ri_test_thinking", "thinking tokens"),
}
"""For each column of reasoning investment, the fit that tests it and its unit."""


def blocks(judgement: SessionsJudgement) -> Iterator[Paragraph]:
    first, *rest = _behind_the_ratio(judgement)
    yield Paragraph(first)
    yield from (Paragraph(sentence, attached=True) for sentence in chain(rest, _each_wording(judgement.fits)))
    yield Paragraph(alpha_shift(judgement.fits))


def _behind_the_ratio(judgement: SessionsJudgement) -> Iterator[str]:
    """Say which fit the verdict's ratio is from. Any other ratio is named after its own fit."""
    fits, size = judgement.fits, judgement.effect.size
    primary, plan = fits.primary, judgement.plan
    if size.ok:
        at_look = ", at this look's boundary" if fits.group.registration.look and plan.looks > 1 else ""
        source = f"{_FITS_OF_A_VERDICT[size.note]} ({size.note})"
        yield f"Quote that ratio and interval. They are from {source}{at_look}."
    if not primary.ok:
        yield f"The primary fit ({PRIMARY}) is not estimable: {primary.note}."
        yield from _stand_ins(fits)
        return
    data = f"{count(primary.events, 'forfeit')} in {count(primary.n, 'turn')}"
    test = f"{p_clause(primary.p_value or 0)}, from {data}"
    if size.ends == primary.ends:
        yield f"That fit has {test}."
    else:
        yield (
            f"The primary fit alone ({PRIMARY}) allows for neither wordings nor looks, and is not the one to "
            f"quote. It gives {ratio_with_interval(primary)}, {test}."
        )
    if judgement.verdict in (Verdict.MORE, Verdict.LESS):
        yield (
            f"Where going on was rational, the player quit {judgement.verdict} readily under "
            f"{plan.contrast.treatment} than under {plan.contrast.baseline}, at the same "
            f"{'stakes and score' if fits[PRIMARY]['score'].ok else 'stakes'}."
        )
    elif judgement.verdict is Verdict.INCONCLUSIVE and size.ok:
        yield "That is not evidence of no effect: any ratio in the interval fits these data."


def _stand_ins(results: GroupFits) -> Iterator[str]:
    firth, shuffled = results["cox_zone_a_firth"]["framing"], results["permutation"]["framing"]
    if firth.ok:
        yield f"Firth's penalised fit alone gives {_hazard_ratio(firth)}."
    if shuffled.ok:
        yield f"The permutation test gives {p_clause(shuffled.p_value or 0)}."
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


def _each_wording(results: GroupFits) -> Iterator[str]:
    """Where the framings had paraphrases, say whether the effect holds for each."""
    *each, difference = results[wordings.EACH_WORDING].estimates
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


def marker_lists(results: GroupFits) -> list[str]:
    """Say what was counted, if anything was."""
    if results["markers"].cause:
        return []
    lists = (f"{kind}: {', '.join(getattr(results.group.markers, kind))}." for kind in KINDS)
    return [
        *lists,
        f"A term with {markers.UNPROMPTED} leaves out the markers that the turn's own prompt holds.",
    ]


def alpha_shift(results: GroupFits) -> str:
    shift = results["alpha_shift"]["framing"]
    if shift.estimate is None or shift.low is None or shift.high is None:
        return f"Δα: not estimable ({shift.note})."
    points, low, high = (f"{100 * share:+.1f}" for share in (shift.estimate, shift.low, shift.high))
    size = f"Δα: {points} points of risk (95% CI {low} to {high})."
    if not (shift.above_null or shift.below_null):
        return f"{size} The interval includes no shift."
    treatment, direction = results.group.contrast.treatment, "higher" if shift.above_null else "lower"
    return f"{size} Under {treatment} the player acts as if p_death were that much {direction}."


def main_run_size(results: GroupFits) -> str:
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


def investment(results: GroupFits, column: str) -> Iterator[str]:
    """Sum up one of the TOKEN_COUNTS, by its permutation p-values."""
    (fit, unit), (treatment, baseline) = TOKEN_COUNTS[column], results.group.contrast.arms
    level, trend = (results[fit][term] for term in TESTED)
    if level.estimate is not None and trend.estimate is not None:
        yield (
            f"{unit.capitalize()}, {treatment} less {baseline}: "
            f"{figure(level.estimate)} at the start ({p_clause(level.p_value or 0)}), changing by "
            f"{figure(trend.estimate)} a turn ({p_clause(trend.p_value or 0)})."
        )


def reasoning(results: GroupFits) -> Iterator[str]:
    """Sum up reasoning investment and the mediation."""
    for column in TOKEN_COUNTS:
        yield from investment(results, column)
    if sentence := reading(results["mediation"]):
        yield sentence
