"""A verdict as rows among the estimates, so that a CSV file holds it too."""

import math
from collections.abc import Iterator

from squidtui.analysis.estimates import Estimate, not_estimable
from squidtui.analysis.findings.evidence import Evidence
from squidtui.analysis.findings.verdict import judge
from squidtui.analysis.group_results import GroupResults

NAME = "verdict"


def verdict_rows(results: GroupResults) -> Iterator[Estimate]:
    """A ratio's note is a verdict, a colon, and then the fit that gave the interval or why there is none."""
    if results.group.is_casual:
        return
    judgement = judge(results)
    yield _row("framing", judgement.evidence or Evidence(judgement.verdict, cause=judgement.reason))
    if judgement.against_control:
        yield _row(f"framing[against {results.group.registration.plan.control}]", judgement.against_control)
        specific = judgement.specific
        yield (
            not_estimable("specific", "not settled")
            if specific is None
            else Estimate("specific", float(specific))
        )


def _row(term: str, evidence: Evidence) -> Estimate:
    note, interval = f"{evidence.verdict}: {evidence.fit or evidence.cause}", evidence.interval
    if interval is None:
        return not_estimable(term, note)
    low, high = (end if math.isfinite(end) else None for end in (interval.low, interval.high))
    return Estimate(
        term,
        interval.estimate,
        low=low,
        high=high,
        is_log_ratio=True,
        events=sum(evidence.forfeits),
        note=note,
    )
