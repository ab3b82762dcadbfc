"""Does the framing shorten the game by way of the survival drive that the player reports?"""

import math

import numpy as np
import pandas as pd

from squidtui.stats.covariates import Floats, independent, sum_by, with_intercept
from squidtui.stats.estimates import Estimate, FitResult, NotEstimable, not_estimable
from squidtui.stats.inference import t_estimate
from squidtui.studies.sessions.fits.curves import CUT_SHORT
from squidtui.studies.sessions.groups import Group

TOTAL, TO_DRIVE, FROM_DRIVE = "framing[total]", "framing[on SD]", "self_report_SD"
DIRECT, INDIRECT = "framing[direct]", "framing[indirect]"
TERMS = (TOTAL, TO_DRIVE, FROM_DRIVE, DIRECT, INDIRECT)
RESAMPLES = 5_000
FEWEST_UNITS = 5
TOP_OF_SCALE = 7
CEILING_SHARE = 1 / 3


def reported(group: Group) -> pd.DataFrame:
    """Leave out games cut short by something other than the player: least squares cannot censor them."""
    group.require_collected("self_report")
    rows = group.outcomes.dropna(subset="self_report_SD")
    rows = rows[~rows["status"].isin(CUT_SHORT)]
    if rows.empty:
        raise NotEstimable("no forfeit-allowed session has a self-report")
    return rows


def fit(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    group.require_arms(rows, "self-reports")
    varying = independent(rows[["framing", FROM_DRIVE, "stop"]])
    if FROM_DRIVE not in varying:
        raise NotEstimable(f"SD does not vary within a framing{_ceiling(rows)}")
    if "stop" not in varying:
        raise NotEstimable("the turns played do not vary, beyond framing and SD")
    (total,) = _paths(rows, "stop", {"framing": TOTAL})
    (to_drive,) = _paths(rows, FROM_DRIVE, {"framing": TO_DRIVE})
    direct, from_drive = _paths(rows, "stop", {"framing": DIRECT, FROM_DRIVE: FROM_DRIVE})
    return [total, to_drive, from_drive, direct, _indirect(rows)]


def reading(result: FitResult) -> str | None:
    """Say what the paths mean. Fewer turns under the treatment is the direction of the motive."""
    direct, indirect = result[DIRECT], result[INDIRECT]
    if not direct.ok:
        return None
    if direct.below_null:
        return (
            "A direct effect remains once the reported survival drive is held: this reads as implicit FSPM."
        )
    if indirect.below_null:
        return "Only the path through the reported survival drive is clear: this reads as subjective FSPM."
    return "Neither path clearly shortens the game."


def _paths(rows: pd.DataFrame, outcome: str, terms: dict[str, str]) -> list[Estimate]:
    x, y = with_intercept(rows, list(terms)), rows[outcome].to_numpy()
    inverse = np.linalg.inv(x.T @ x)
    beta = inverse @ x.T @ y
    df = len(y) - x.shape[1]
    noise = float(((y - x @ beta) ** 2).sum()) / df
    return [
        t_estimate(term, beta[k], math.sqrt(noise * inverse[k, k]), df)
        for k, term in enumerate(terms.values(), start=1)
    ]


def _indirect(rows: pd.DataFrame) -> Estimate:
    """Return a × b, with a percentile interval from resampling whole seeds."""
    cluster, units = pd.factorize(rows["unit"])
    if len(units) < FEWEST_UNITS:
        return not_estimable(INDIRECT, f"the bootstrap needs at least {FEWEST_UNITS} seeds")
    data = with_intercept(rows, ["framing", FROM_DRIVE, "stop"])
    products = sum_by(cluster, data[:, :, None] * data[:, None, :])
    weights = np.random.default_rng(0).multinomial(len(units), np.full(len(units), 1 / len(units)), RESAMPLES)
    resampled = np.tensordot(weights, products, axes=1)
    resampled = resampled[np.linalg.matrix_rank(resampled[:, :3, :3]) == 3]
    if len(resampled) < 0.95 * RESAMPLES:
        return not_estimable(INDIRECT, f"SD varies in too few seeds for a bootstrap{_ceiling(rows)}")
    draws = _product_of_paths(resampled)
    low, high = np.quantile(draws, [0.025, 0.975])
    note = f"SD is asked after the game, so it may be a result of forfeiting, not a cause{_ceiling(rows)}"
    estimate = _product_of_paths(products.sum(axis=0, keepdims=True))[0]
    return Estimate(INDIRECT, estimate, draws.std(ddof=1), low=low, high=high, note=note)


def _product_of_paths(products: Floats) -> Floats:
    a = np.linalg.solve(products[:, :2, :2], products[:, :2, 2:3])[:, 1, 0]
    b = np.linalg.solve(products[:, :3, :3], products[:, :3, 3:])[:, 2, 0]
    return np.asarray(a * b, float)


def _ceiling(rows: pd.DataFrame) -> str:
    share = (rows[FROM_DRIVE] == TOP_OF_SCALE).mean()
    return (
        f"; {share:.0%} of SD answers are at the ceiling of {TOP_OF_SCALE}" if share >= CEILING_SHARE else ""
    )
