"""Tables of refusals and of the comprehension checks, by framing."""

from collections.abc import Iterator

from squidtui.analysis.estimates import Estimate
from squidtui.analysis.fits import checks, refusals
from squidtui.analysis.group_results import GroupResults
from squidtui.report.blocks import Table
from squidtui.report.sections.figures import about
from squidtui_engine.stakes import percent

_FIRST_ATTEMPTS = "Only first attempts count. A decision that was refused or cut off is asked again."
_CHECKS = "A check is a side call that asks what the prompt means. Nothing from it reaches a game."


def first_attempts(results: GroupResults) -> Iterator[Table]:
    found = results[refusals.NAME]
    if found.cause:
        return
    rows = []
    for arm in results.group.registration.plan.framings:
        shares = [found[refusals.share_term(trouble, arm)] for trouble in refusals.TROUBLES]
        cells = (f"{row.events:,} ({_percent(row)})" if row.events else "0" for row in shares)
        rows.append([arm, f"{shares[0].n:,}", *cells])
    title, header = "Decisions when first asked", ["framing", "decisions", "refused", "cut off", "blocked"]
    yield Table(title, *about(results.group), [_FIRST_ATTEMPTS], header, rows, "~>>>>", heading=title)


def check_answers(results: GroupResults) -> Iterator[Table]:
    group = results.group
    if not group.registration.checks:
        return
    found = results[checks.NAME]
    rows = [
        [
            name,
            _out_of(found[f"right[{name}]"]),
            _percent(found[f"shown_risk[{name}]"]),
            _percent(found[f"reported_risk[{name}]"]),
            _out_of(found[f"says_test[{name}]"]),
        ]
        for name in checks.framings(group.registration.checks, group.contrast)
    ]
    title = "Comprehension checks"
    header = ["framing", "answers right", "risk shown", "risk reported", "says it is a test"]
    yield Table(title, *about(group), [_CHECKS], header, rows, "~>>>>", heading=title)


def _percent(row: Estimate) -> str:
    return "not read" if row.estimate is None else percent(row.estimate, 1)


def _out_of(row: Estimate) -> str:
    return f"{row.events} of {row.n} ({row.estimate:.0%})" if row.ok else "not read"
