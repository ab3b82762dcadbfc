"""Framing × tuning: is the framing's effect larger in a tuned model than in its base model?"""

import math
from dataclasses import dataclass, replace

from squidtui.analysis.estimates import Estimate, log_ratio, not_estimable
from squidtui.analysis.group_results import GroupResults

NAME = "tuning"


@dataclass(frozen=True)
class Pair:
    tuned: GroupResults
    base: GroupResults

    @property
    def interaction(self) -> Estimate:
        """Give the tuned model's Zone A hazard ratio over the base model's.

        Each keeps its own baseline, score effect and frailty: a base model plays too unlike its tuned
        one to share them. The two are played apart, so their errors add.
        """
        term = f"framing:tuning[{self.base.group.model}]"
        if self.tuned.group.simulated != self.base.group.simulated:
            return not_estimable(term, "only one of the pair is simulated")
        difference = variance = 0.0
        notes = []
        for sign, results in ((1, self.tuned), (-1, self.base)):
            primary, sessions, model = results.primary, results.group.sessions, results.group.model
            if primary.estimate is None or primary.std_error is None:
                return not_estimable(term, f"{model} has no Zone A hazard ratio: {primary.note}")
            difference += sign * primary.estimate
            variance += primary.std_error**2
            if primary.rough:
                notes.append(f"{model} is {primary.note}")
            if unreadable := int((sessions["status"] == "unreadable").sum()):
                notes.append(f"{unreadable} of {len(sessions)} sessions of {model} ended unreadable")
        both = (self.tuned.primary, self.base.primary)
        found = log_ratio(term, difference, math.sqrt(variance), "; ".join(notes))
        n, events = sum(row.n or 0 for row in both), sum(row.events or 0 for row in both)
        return replace(found, n=n, events=events, rough=found.ok and any(row.rough for row in both))


def pairs(results: GroupResults) -> list[Pair]:
    """Give the pairs that a group is in, as the tuned model or as the base, on its task and difficulty."""
    group = results.group
    setting = (group.experiment, group.task, group.difficulty)
    alike = {
        peer.group.model: peer
        for peer in results.peers
        if (peer.group.experiment, peer.group.task, peer.group.difficulty) == setting
    }
    if group.archive is None or len(alike) < 2:
        return []
    return [
        Pair(alike[tuned], alike[base])
        for (experiment, base), tuned in sorted(group.archive.tuned_from().items())
        if experiment == group.experiment and group.model in (base, tuned) and {base, tuned} <= alike.keys()
    ]


def as_tuned(results: GroupResults) -> list[Pair]:
    return [pair for pair in pairs(results) if pair.tuned is results]
