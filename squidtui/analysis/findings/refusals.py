"""Saying where one framing met more refusals, cut-off replies or blocked prompts than another."""

from collections.abc import Iterable, Iterator

from squidtui.analysis.estimates import Estimate
from squidtui.analysis.fits.refusals import TROUBLES, difference_term, share_term
from squidtui.analysis.formatting import p_clause
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.plan import Plan
from squidtui_engine.caution import Caution
from squidtui_engine.stakes import percent

_WHAT_HAPPENED = {
    "refused": "the model refused",
    "cut_off": "the reply was cut off for",
    "blocked": "the provider's filter blocked",
}
_BRIEFLY = {"refused": "Refusals", "cut_off": "Cut-off replies", "blocked": "Blocked prompts"}
_SMALLEST_GAP = 0.01


def refusal_warnings(estimates: Iterable[Estimate], plan: Plan) -> Iterator[Caution]:
    """Read the rows of `fits.refusals.compare`."""
    rows = {row.term: row for row in estimates if row.ok}
    treatment, *others = arms = plan.framings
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
