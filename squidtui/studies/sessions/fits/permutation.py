"""Tests that swap the framing labels of whole sessions, among those that the design made alike."""

import numpy as np
import pandas as pd

from squidtui.stats import regression
from squidtui.stats.covariates import Floats, sum_by
from squidtui.stats.estimates import Estimate, NotEstimable
from squidtui.studies.sessions.fits import cox
from squidtui.studies.sessions.groups import Group

DRAWS = 9_999
_CELLS_AT_ONCE = 2_000_000


def shuffle_test(group: Group, rows: pd.DataFrame, scores: Floats) -> tuple[float, float]:
    """Test whether the `scores` of these turns add up to more under one framing. Give z and two-sided p."""
    sessions = group.sessions
    totals = sum_by(rows["session"].to_numpy(), scores, len(sessions))
    labels = sessions["framing"].to_numpy()
    keys = ["stakes", "allowed", *(["unit"] if group.has_seeds else [])]
    blocks = [
        np.asarray(block) for block in sessions.groupby(keys).indices.values() if np.ptp(labels[block]) > 0
    ]
    if not blocks:
        raise NotEstimable("no seed was played under both framings at the same stakes")
    generator = np.random.default_rng(0)  # the same data give the same p-value
    observed, variance, shuffled = 0.0, 0.0, np.zeros(DRAWS)
    for size in sorted({len(block) for block in blocks}):
        members = np.array([block for block in blocks if len(block) == size])
        score = totals[members] - totals[members].mean(axis=1, keepdims=True)
        label = labels[members]
        observed += float((score * label).sum())
        variance += float((score**2).sum(axis=1) @ label.var(axis=1)) * size / (size - 1)
        step = max(_CELLS_AT_ONCE // members.size, 1)
        for first in range(0, DRAWS, step):
            count = min(step, DRAWS - first)
            draws = generator.permuted(np.broadcast_to(label, (count, *label.shape)), axis=2)
            shuffled[first : first + count] += draws.reshape(count, -1) @ score.ravel()
    spread = variance**0.5
    if spread <= 1e-7 * max(float(np.abs(scores).max()), 1e-3):
        raise NotEstimable("swapping the framings changes nothing: matched sessions are alike")
    as_extreme = int((np.abs(shuffled) >= abs(observed) - 1e-9 * spread).sum())
    return observed / spread, (as_extreme + 1) / (DRAWS + 1)


def zone_a_test(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Refer the Cox score statistic of the framing, adjusted for score and stakes, to its shuffles."""
    group.require_forfeits(rows, in_both_arms=False)
    cox.informative(rows, ["framing"])
    residuals = regression.martingale_residuals(rows, cox.informative(rows, ["score"]))
    z, p_value = shuffle_test(group, rows, residuals)
    note = f"{DRAWS:,} shuffles; z > 0 means more forfeits under {group.contrast.treatment}"
    return [Estimate("framing", statistic=z, p_value=p_value, note=note)]
