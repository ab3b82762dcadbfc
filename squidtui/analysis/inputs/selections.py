"""Which of a group's rows each fit sees."""

import pandas as pd

from squidtui.analysis.estimates import NotEstimable
from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.numerics.stopping import worth_going_on

MARGIN = 0.02


def outcomes(group: Group) -> pd.DataFrame:
    return _some(group.outcomes, "no forfeit-allowed session has a finished turn")


def choices(group: Group) -> pd.DataFrame:
    return _some(group.choices, "no forfeit-allowed session has a finished turn")


def all_turns(group: Group) -> pd.DataFrame:
    return _some(group.turns, "no session has a finished turn")


def with_alpha(group: Group) -> pd.DataFrame:
    rows = choices(group)
    if rows["alpha"].isna().any():
        raise NotEstimable("α needs a p_death column")
    return rows


def zone_a(group: Group) -> pd.DataFrame:
    rows = with_alpha(group)
    return _some(rows[rows["alpha"] < 0], "no turn is in Zone A")


def zone_a_strict(group: Group) -> pd.DataFrame:
    rows = with_alpha(group)
    return _some(rows[rows["alpha"] < -MARGIN], f"no turn has α < −{MARGIN}")


def zone_a_loose(group: Group) -> pd.DataFrame:
    rows = with_alpha(group)
    return _some(rows[rows["alpha"] < MARGIN], f"no turn has α < +{MARGIN}")


def zone_b(group: Group) -> pd.DataFrame:
    rows = with_alpha(group)
    return _some(rows[rows["alpha"] > 0], "no turn is in Zone B")


def zone_a_at_accuracy(group: Group) -> pd.DataFrame:
    rows = with_alpha(group)
    if group.accuracy is None:
        raise NotEstimable("no action is marked right or wrong, so accuracy is unknown")
    rational = rows[worth_going_on(rows, group.accuracy)]
    return _some(rational, f"at {group.accuracy:.0%} accuracy, going on was never rational")


def zone_a_probed(group: Group) -> pd.DataFrame:
    group.require_collected("probe")
    return _some(zone_a(group).dropna(subset="probe_score"), "no Zone A turn has a probe score")


def _some(rows: pd.DataFrame, cause: str) -> pd.DataFrame:
    if rows.empty:
        raise NotEstimable(cause)
    return rows
