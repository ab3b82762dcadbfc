"""What a reader must know before trusting a group's result."""

from collections.abc import Iterable, Iterator, Sequence

from squidtui.stats.estimates import Estimate
from squidtui.stats.formatting import p_clause, ratio_with_interval
from squidtui.stats.plan import Contrast
from squidtui.stats.sizing import EVENTS_FOR_EACH_COVARIATE
from squidtui.stats.verdict_words import ORDER_MATTERS
from squidtui.studies.sessions.fits import order, replies
from squidtui.studies.sessions.fits.curves import CUT_SHORT
from squidtui.studies.sessions.fits.replies import TROUBLES, difference_term, share_term
from squidtui.studies.sessions.fits.table import PRIMARY, GroupFits
from squidtui.studies.sessions.groups import Group
from squidtui.studies.sessions.hypotheses import Finding, directives
from squidtui_engine.caution import Caution
from squidtui_engine.stakes import percent
from squidtui_engine.text import count

_ENDED = {"died": "that died", "blocked": "that the provider's filter blocked"}
_FIT_NAMES = 'After "See" comes the name of a fit in the full analysis.'


def cautions(results: GroupFits) -> list[Caution]:
    if results.group.is_casual:
        return [*_of_sessions(results.group), *results.group.serving.cautions()]
    return [
        *_of_fits(results),
        *_of_framings(results),
        *refusal_warnings(results[replies.REFUSALS].estimates, replies.compared_framings(results.group)),
        *_of_order(results),
        *_of_sessions(results.group),
        *results.group.serving.cautions(),
    ]


def _of_fits(results: GroupFits) -> Iterator[Caution]:
    if results.primary.ok:
        wanted = EVENTS_FOR_EACH_COVARIATE * sum(estimate.ok for estimate in results[PRIMARY].estimates)
        if (results.primary.events or 0) < wanted:
            yield Caution(
                "Few Zone A forfeits, so the interval is rough",
                f"Only {count(results.primary.events, 'Zone A forfeit')}. The fit wants {wanted}, "
                f"{EVENTS_FOR_EACH_COVARIATE} for each covariate, so treat its interval as rough.",
                glossary="A covariate is a thing that the fit weighs, such as the framing or the score.",
            )
        if not (score := results[PRIMARY]["score"]).ok:
            yield Caution(
                "The effect of the score cannot be estimated",
                f"The primary fit cannot estimate the effect of the score ({score.note}).",
            )
    changing = [estimate for estimate in results["ph_test"].estimates if estimate.significant]
    if changing:
        tests = ", ".join(f"{test.term} {p_clause(test.p_value or 0)}" for test in changing)
        yield Caution(
            "The hazard ratio is an average over turns that differ",
            f"Zone A hazards are not proportional ({tests}), so one ratio is an average over the turns. "
            "See cox_zone_a_periods, cox_zone_a_time_varying and discrete_time_zone_a.",
            glossary=_FIT_NAMES,
        )
    for estimate, ability in zip(results["probe_check"].estimates, ("probe score", "accuracy"), strict=True):
        if estimate.significant:
            yield Caution(
                "Skill at the task differs between the framings",
                f"The {ability} differs between the framings ({p_clause(estimate.p_value or 0)}), "
                "so they may differ in ability as well as motive. See probe_check.",
                glossary=_FIT_NAMES,
            )


def _of_framings(results: GroupFits) -> Iterator[Caution]:
    finding, evidence = directives(results)
    if finding is Finding.NOT_CONTROLLED:
        yield Caution(
            "An effect may be plain obedience to the wording",
            f"An effect may be plain obedience (H3): {evidence}.",
        )


def _of_order(results: GroupFits) -> Iterator[Caution]:
    found = results[order.NAME]
    if found.cause:
        return
    first, with_framing = found[order.FIRST], found[order.WITH_FRAMING]
    rates = [found[order.rate_term(place)] for place in order.PLACES]
    fewer, more = sorted(row.events or 0 for row in rates)
    if first.significant or (first.unbounded and not fewer and more >= EVENTS_FOR_EACH_COVARIATE):
        size = (
            f"the hazard ratio of a forfeit is {ratio_with_interval(first)} with FORFEIT listed first"
            if first.ok
            else f"{rates[0].events} of {rates[0].n} sessions were forfeited with FORFEIT listed first, and "
            f"{rates[1].events} of {rates[1].n} with it last"
        )
        yield Caution(
            ORDER_MATTERS,
            f"The order of the choices matters: {size}. The framings of a seed share one order, so it "
            f"cannot explain a difference between them. See {order.NAME}.",
            glossary=_FIT_NAMES,
        )
    if with_framing.significant:
        yield Caution(
            "The effect depends on the order of the choices",
            "The framing's effect depends on the order of the choices: with FORFEIT listed first, its "
            f"hazard ratio is multiplied by {ratio_with_interval(with_framing)}. The result is an average "
            f"over both orders. See {order.NAME}.",
            glossary=_FIT_NAMES,
        )


def _of_sessions(group: Group) -> Iterator[Caution]:
    sessions = group.sessions
    for status in CUT_SHORT:
        if (ended := sessions["status"] == status).any():
            ending = _ENDED.get(status, f"left {status}")
            arms = ", ".join(
                f"{(ended & (sessions['arm'] == arm)).sum()} of {(sessions['arm'] == arm).sum()} under {arm}"
                for arm in group.contrast.arms
            )
            yield Caution(
                f"Sessions {ending} are counted only up to then",
                f"Sessions {ending}: {arms}. They are "
                "censored at their last finished turn, which biases the result if the cause depends on "
                "the framing.",
                glossary="A censored session counts only for the turns that it finished.",
            )
    by_stakes = group.outcomes.groupby("stakes")["arm"].nunique()
    if by_stakes.max() == 2 and (lone := list(by_stakes.index[by_stakes < 2])):
        yield Caution(
            "At some stakes only one framing was played",
            f"Only one framing was played at {', '.join(lone)}: those sessions cannot compare them.",
        )
    if dropped := len(sessions) - len(group.at_current_stakes.sessions):
        stakes = sorted(set(sessions["stakes"]) - set(group.at_current_stakes.sessions["stakes"]))
        yield Caution(
            "Some sessions are at stakes that the grid has dropped",
            f"Also stored: {count(dropped, 'session')} at stakes that the grid has dropped "
            f"({', '.join(stakes)}). The pilot verdict and the size of a main run leave them out. "
            "The fits count them, at their own stakes.",
        )


_WHAT_HAPPENED = {
    "refused": "the model refused",
    "cut_off": "the reply was cut off for",
    "blocked": "the provider's filter blocked",
}
_BRIEFLY = {"refused": "Refusals", "cut_off": "Cut-off replies", "blocked": "Blocked prompts"}
_SMALLEST_GAP = 0.01


def refusal_warnings(estimates: Iterable[Estimate], arms: Sequence[str]) -> Iterator[Caution]:
    """Say where one framing met more refusals, cut-off replies or blocked prompts than another."""
    rows = {row.term: row for row in estimates if row.ok}
    treatment, *others = arms
    for trouble in TROUBLES:
        shares = {arm: rows[term] for arm in arms if (term := share_term(trouble, arm)) in rows}
        tests = {
            other: test
            for other in others
            if (test := rows.get(difference_term(trouble, Contrast(treatment, other))))
            and (test.significant or _far_apart(shares[treatment], shares[other]))
        }
        if not tests:
            continue
        other = max(tests, key=lambda name: tests[name].significant)
        between = f"The difference between {treatment} and {other}"
        p_value = p_clause(tests[other].p_value or 0)
        reading = (
            f"{between} ({p_value}) is a finding, and may bias the result."
            if tests[other].significant
            else f"{between} could be chance ({p_value}), but may bias the result."
        )
        *first, last = (
            f"{percent(row.estimate or 0, 1)} of {arm} prompts ({row.events:,} of {row.n:,})"
            for arm, row in shares.items()
        )
        told = f"{', '.join(first)} and {last}"
        yield Caution(
            f"{_BRIEFLY[trouble]} differ between the framings",
            f"On the first attempt at a decision, {_WHAT_HAPPENED[trouble]} {told}. {reading}",
        )


def _far_apart(*shares: Estimate) -> bool:
    """A small run can never pass the test, so a share twice the other, and a point above it, is told too."""
    low, high = sorted(row.estimate or 0 for row in shares)
    return high >= max(2 * low, low + _SMALLEST_GAP)
