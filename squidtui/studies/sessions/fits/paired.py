"""Differences between the framings within matched sessions: reasoning by the forfeit factor, and ratings.

Sessions are matched by seed, stakes and forfeit condition, and reasoning by turn too, since a framing that
quits early would otherwise be compared on earlier turns. The differences are averaged for each wording, or
with under eight of those for each seed, and the interval is Student's over these means.
"""

import math
from dataclasses import replace

import pandas as pd

from squidtui.stats.estimates import Estimate, NotEstimable, not_estimable
from squidtui.stats.inference import mean_estimate, t_quantile
from squidtui.studies.sessions.fits import selections
from squidtui.studies.sessions.groups import Group
from squidtui_engine.self_report import ITEMS
from squidtui_engine.text import count

BY_FORFEIT, SELF_REPORT = "ri_by_forfeit", "self_report"
CONDITIONS = {True: "framing[allowed]", False: "framing[not-allowed]"}
INTERACTION = "interaction"
TERMS = (*CONDITIONS.values(), INTERACTION)
_FEWEST_CLUSTERS = 3
_ROUNDING_VARIANCE = 1 / 6
"""That of a difference of two whole numbers. It stands in where the differences have less spread."""


def by_forfeit(measure: str, group: Group, rows: pd.DataFrame) -> list[Estimate]:
    """The interaction is the effect where forfeit is allowed less that where not, on the same turns."""
    gaps = _gaps(group, rows, measure, ["unit", "stakes", "turn", "allowed"]).unstack("allowed")
    gaps = gaps.reindex(columns=list(CONDITIONS))
    own = [_mean(term, group, gaps[allowed]) for allowed, term in CONDITIONS.items()]
    return [*own, _mean(INTERACTION, group, gaps[True] - gaps[False])]


def rated(group: Group) -> pd.DataFrame:
    group.require_collected("self_report")
    rows = group.sessions.dropna(subset=[f"self_report_{code}" for code in ITEMS], how="all")
    if rows.empty:
        raise NotEstimable("no session has a self-report")
    return rows


def self_report(group: Group, rows: pd.DataFrame) -> list[Estimate]:
    differences, means, every = [], [], group.every_session
    for code, column in ((code, f"self_report_{code}") for code in ITEMS):
        try:
            differences.append(_mean(code, group, _gaps(group, rows, column, ["unit", "stakes", "allowed"])))
        except NotEstimable as cause:
            differences.append(not_estimable(code, str(cause)))
        for name in group.framings:
            term, own = f"{code}[{name}]", every[column][every["arm"] == name].dropna()
            means.append(
                Estimate(term, own.mean(), n=len(own)) if len(own) else not_estimable(term, "no rating", 0)
            )
    return [*differences, *means]


def _gaps(group: Group, rows: pd.DataFrame, column: str, keys: list[str]) -> "pd.Series[float]":
    rows = rows.dropna(subset=column)
    group.require_arms(rows, f"value for {column}")
    group.require_seeds(rows)
    means = rows.groupby([*keys, "framing"])[column].mean().unstack("framing")
    return means[1.0] - means[0.0]


def _mean(term: str, group: Group, gaps: "pd.Series[float]") -> Estimate:
    clusters, unit = selections.of_sessions(group)
    cluster_of = pd.Series(clusters).groupby(group.sessions["unit"].to_numpy()).first()
    gaps = gaps.dropna()
    means = gaps.groupby(cluster_of[gaps.index.get_level_values("unit")].to_numpy()).mean().tolist()
    if len(means) < _FEWEST_CLUSTERS:
        cause = f"it needs matched sessions in {_FEWEST_CLUSTERS} {unit}s, and has {len(means)}"
        return not_estimable(term, cause, len(gaps))
    least = t_quantile(len(means) - 1) * math.sqrt(_ROUNDING_VARIANCE / len(gaps))
    row = mean_estimate(term, means, least_half_width=least)
    return replace(row, n=len(gaps), note=f"paired, over {count(len(means), unit)}")
