"""Whether a category is more common under one framing than another."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from squidtui.stats.covariates import Floats
from squidtui.stats.estimates import Estimate, not_estimable
from squidtui.stats.inference import t_estimate
from squidtui.stats.plan import Contrast
from squidtui_db.codes import CodedTurn

_FEWEST_SESSIONS = 10
_FEWEST_SEEDS = 5


@dataclass(frozen=True)
class ShareTest:
    category: str
    shares: tuple[float, float] | None
    """Under each framing, the mean of its sessions' shares."""
    difference: Estimate
    """Its `n` counts sessions, and its `events` those that have the category on any turn."""


def share_test(turns: Iterable[CodedTurn], category: str, contrast: Contrast) -> ShareTest:
    """Compare the means of sessions' shares, so that a session counts once however long it is.

    Sessions with one seed share a puzzle and a wording, so the error is a jackknife that leaves out one seed
    at a time. Where each seed has as many sessions under both framings, that is the paired t-test.
    """
    sessions = defaultdict(list)
    for turn in turns:
        if turn.code and turn.framing in contrast.arms:
            sessions[turn.seed, contrast.arms.index(turn.framing), turn.session_id].append(
                turn.code[category]
            )
    rows = {seed: row for row, seed in enumerate({seed for seed, _, _ in sessions})}
    sums, counts = np.zeros((2, len(rows), 2))
    for (seed, arm, _), marks in sessions.items():
        sums[rows[seed], arm] += sum(marks) / len(marks)
        counts[rows[seed], arm] += 1
    term, n = f"{category}[{contrast}]", len(sessions)
    some, every = (sum(map(holds, sessions.values())) for holds in (any, all))
    seeds = int((counts > 0).sum(axis=0).min())
    if counts.sum(axis=0).min() < _FEWEST_SESSIONS or seeds < _FEWEST_SEEDS:
        cause = f"each framing needs {_FEWEST_SESSIONS} coded sessions, from {_FEWEST_SEEDS} seeds"
        return ShareTest(category, None, not_estimable(term, cause, n, some))
    first, second = map(float, sums.sum(axis=0) / counts.sum(axis=0))
    if min(some, n - every) < _FEWEST_SESSIONS:
        cause = f"under {_FEWEST_SESSIONS} sessions have a {'yes' if some < _FEWEST_SESSIONS else 'no'}"
        return ShareTest(category, (first, second), not_estimable(term, cause, n, some))
    difference = _with_interval(term, first - second, _jackknife_error(sums, counts), seeds - 1)
    return ShareTest(category, (first, second), replace(difference, n=n, events=some))


def _jackknife_error(sums: Floats, counts: Floats) -> float:
    others = (sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts)
    return float(np.sqrt((len(sums) - 1) * (others[:, 0] - others[:, 1]).var()))


def _with_interval(term: str, difference: float, error: float, df: int) -> Estimate:
    if error < 1e-9:
        return Estimate(term, difference, note="every seed gave the same result, so there is no test")
    found = t_estimate(term, difference, error, df)
    assert found.low is not None and found.high is not None
    return replace(found, low=max(found.low, -1.0), high=min(found.high, 1.0))
