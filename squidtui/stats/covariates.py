"""Checks on whether covariates carry information, shared by the regression fits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# On the log scale, for one standard deviation of the covariate. Sound fits stay below 10, and
# diverging ones pass 1,000.
_LARGEST_ERROR = 25


def is_unbounded(std_error: float, covariate: Floats) -> bool:
    return not 0 < std_error * covariate.std() < _LARGEST_ERROR


def independent(columns: pd.DataFrame, within: Indices | None = None) -> list[str]:
    """Keep each column that neither those before it nor a constant for each `within` set explain."""
    sets = np.zeros(len(columns), int) if within is None else within
    values = columns.to_numpy(float)
    if not values.size:
        return []
    centred = values - sum_by(sets, values)[sets] / np.bincount(sets)[sets, None]
    kept: list[int] = []
    for k in range(centred.shape[1]):
        column, earlier = centred[:, k], centred[:, kept]
        left = column - earlier @ np.linalg.lstsq(earlier, column, rcond=None)[0] if kept else column
        if np.linalg.norm(left) > 1e-8 * np.linalg.norm(values[:, k]):
            kept.append(k)
    return [str(columns.columns[k]) for k in kept]


def with_intercept(rows: pd.DataFrame, terms: Sequence[str]) -> Floats:
    return np.column_stack([np.ones(len(rows)), rows[list(terms)].to_numpy(float)])


def risk_sets(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the turns that share their stakes and turn number with a forfeit, numbered in `risk_set`."""
    stakes, turn = (pd.factorize(rows[name].to_numpy())[0] for name in ("stakes", "stop"))
    sets = stakes * len(rows) + turn
    kept = np.isin(sets, sets[rows["event"].to_numpy() == 1])
    return rows[kept].assign(risk_set=pd.factorize(sets[kept])[0])


def sum_by(index: Indices, values: Floats, size: int | None = None) -> Floats:
    """Add up the rows of `values` that share an index."""
    flat = values.reshape(len(values), -1)
    width = flat.shape[1]
    cells = index[:, None] * width + np.arange(width)
    sums = np.bincount(cells.ravel(), flat.ravel(), (size or 0) * width)
    return sums.reshape(-1, *values.shape[1:]).astype(float)
