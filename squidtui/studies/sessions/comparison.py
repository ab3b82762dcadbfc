"""Every group side by side, with Benjamini and Hochberg's q-values for having looked at several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product

from squidtui.stats.estimates import Estimate, not_estimable
from squidtui.studies.sessions.fits.table import GroupFits
from squidtui.studies.sessions.groups import Group


class Measure(StrEnum):
    HAZARD_RATIO = "zone_a_hazard_ratio"
    ALPHA_SHIFT = "alpha_shift"
    FORFEIT_RATE = "forfeit_rate"
    INVESTMENT = "ri_effect"
    PROBE_SCORE = "probe_score"
    UNREADABLE_RATE = "unreadable_rate"


TESTED = (Measure.HAZARD_RATIO, Measure.ALPHA_SHIFT, Measure.INVESTMENT)


@dataclass(frozen=True)
class ComparedGroup:
    """One group's line of the comparison."""

    group: Group
    estimates: dict[Measure, Estimate]

    def __getitem__(self, measure: Measure) -> Estimate:
        return self.estimates[measure]


def compare(all_results: Sequence[GroupFits]) -> list[ComparedGroup]:
    """Return a line for each group that has sessions, or none if there are not two to compare."""
    played = [results for results in all_results if not results.group.sessions.empty]
    if len(played) < 2:
        return []
    from scipy.stats import false_discovery_control

    compared = [ComparedGroup(results.group, _measures(results)) for results in played]
    # Simulated players are a family of their own, or a planted effect would lower a real model's q.
    for measure, simulated in product(TESTED, (False, True)):
        family = [
            row for row in compared if row.group.simulated == simulated and row[measure].p_value is not None
        ]
        q_values = false_discovery_control([row[measure].p_value for row in family])
        for row, q_value in zip(family, q_values, strict=True):
            row.estimates[measure] = replace(row[measure], q_value=float(q_value))
    return compared


def _measures(results: GroupFits) -> dict[Measure, Estimate]:
    group = results.group
    ended = group.sessions["status"][~group.sessions["status"].isin(["", "incomplete"])]
    forfeits = group.outcomes["event"]
    probes = group.turns["probe_score"].dropna()
    found = {
        Measure.HAZARD_RATIO: results.primary,
        Measure.ALPHA_SHIFT: results["alpha_shift"]["framing"],
        Measure.FORFEIT_RATE: _share(int(forfeits.sum()), len(forfeits), "no session could forfeit"),
        Measure.INVESTMENT: results["ri_test"]["framing"],
        Measure.PROBE_SCORE: Estimate("", float(probes.mean()), n=len(probes))
        if len(probes)
        else not_estimable("", group.skipped("probe") or "no turn has a probe score"),
        Measure.UNREADABLE_RATE: _share(
            int((ended == "unreadable").sum()), len(ended), "no session is known to have ended"
        ),
    }
    return {measure: replace(estimate, term=measure.value) for measure, estimate in found.items()}


def _share(events: int, n: int, cause: str) -> Estimate:
    return Estimate("", events / n, n=n, events=events) if n else not_estimable("", cause)
