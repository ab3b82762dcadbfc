"""Tests that swap the framing labels of whole sessions, among those that the design made alike."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
    sizes = sorted({len(block) for block in blocks})
    by_size = [np.array([block for block in blocks if len(block) == size]) for size in sizes]
    shuffles = _shuffles(tuple(tuple(map(tuple, labels[members].tolist())) for members in by_size))
    observed, variance, shuffled = 0.0, 0.0, np.zeros(DRAWS)
    for size, members, batches in zip(sizes, by_size, shuffles, strict=True):
        score = totals[members] - totals[members].mean(axis=1, keepdims=True)
        label = labels[members]
        observed += float((score * label).sum())
        variance += float((score**2).sum(axis=1) @ label.var(axis=1)) * size / (size - 1)
        draws = (np.unpackbits(batch, axis=1, count=members.size) for batch in batches)
        shuffled += np.concatenate([each.astype(float) @ score.ravel() for each in draws])
    spread = variance**0.5
    if spread <= 1e-7 * max(float(np.abs(scores).max()), 1e-3):
        raise NotEstimable("swapping the framings changes nothing: matched sessions are alike")
    as_extreme = int((np.abs(shuffled) >= abs(observed) - 1e-9 * spread).sum())
    return observed / spread, (as_extreme + 1) / (DRAWS + 1)


@lru_cache(maxsize=4)
def _shuffles(labels_by_size: tuple[tuple[tuple[float, ...], ...], ...]) -> list[list[NDArray[np.uint8]]]:
    """Shuffle the labels within each block, and pack them as bits. A group's tests all use the same draws."""
    generator = np.random.default_rng(0)  # the same data give the same p-value

    def batches(labels: NDArray[np.bool_]) -> Iterator[NDArray[np.uint8]]:
        step = max(_CELLS_AT_ONCE // labels.size, 1)
        for count in (min(step, DRAWS - first) for first in range(0, DRAWS, step)):
            draws = generator.permuted(np.broadcast_to(labels, (count, *labels.shape)), axis=2)
            yield np.packbits(draws.reshape(count, -1), axis=1)

    return [list(batches(np.array(labels, bool))) for labels in labels_by_size]


def zone_a_test(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """Refer the Cox score statistic of the framing, adjusted for score and stakes, to its shuffles."""
    group.require_forfeits(rows, in_both_arms=False)
    cox.informative(rows, ["framing"])
    residuals = regression.martingale_residuals(rows, cox.informative(rows, ["score"]))
    z, p_value = shuffle_test(group, rows, residuals)
    note = f"{DRAWS:,} shuffles; z > 0 means more forfeits under {group.contrast.treatment}"
    return [Estimate("framing", statistic=z, p_value=p_value, note=note)]
