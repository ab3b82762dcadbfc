"""Which of a group's rows each fit sees, and which of them it may take as independent."""

import numpy as np
import pandas as pd

from squidtui.stats.covariates import Indices
from squidtui.stats.estimates import NotEstimable
from squidtui.stats.plan import FEWEST_WORDINGS
from squidtui.stats.stopping import worth_going_on
from squidtui.studies.sessions.groups import Group

MARGIN = 0.02


def outcomes(group: Group) -> pd.DataFrame:
    return _some(group.outcomes, "no forfeit-allowed session has a finished turn")


def every_outcome(group: Group) -> pd.DataFrame:
    return outcomes(group.under_every_framing)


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


def only_side(rows: pd.DataFrame) -> int:
    """Return `Estimate.only_side` for these rows."""
    if "framing" not in rows or len(set(framing := rows["framing"].to_numpy())) != 2:
        return 0
    sides = set(framing[rows["event"].to_numpy() == 1])
    return int(1 in sides) - int(0 in sides)


def _some(rows: pd.DataFrame, cause: str) -> pd.DataFrame:
    if rows.empty:
        raise NotEstimable(cause)
    return rows


def sampled_wordings(group: Group, rows: pd.DataFrame) -> tuple[int, "pd.Series[str]"]:
    """Return the number of wordings behind these turns, and each turn's wording.

    Where the framings differ in that number, the one with fewer counts, and a seed takes its wording.
    """
    sessions = list(zip(*(group.sessions[name] for name in ("arm", "unit", "wording")), strict=True))
    played = [sessions[at] for at in rows["session"].unique()]
    arms = ([(unit, wording) for own, unit, wording in played if own == arm] for arm in group.contrast.arms)
    fewer = min(arms, key=lambda arm: len({wording for _, wording in arm}))
    of_seed = dict(reversed(fewer))  # a seed's first session counts
    of_session = np.array([of_seed.get(unit, wording) for _, unit, wording in sessions], object)
    return len({wording for _, wording in fewer} - {""}), pd.Series(of_session[rows["session"]], rows.index)


def of_sessions(group: Group) -> tuple[Indices, str]:
    """Number each session's cluster, and say what they are: wordings if there are enough, or else seeds."""
    number, wordings = sampled_wordings(group, pd.DataFrame({"session": group.sessions.index}))
    if number >= FEWEST_WORDINGS:
        return pd.factorize(wordings)[0], "wording"
    return group.sessions["unit"].to_numpy(), "seed" if group.has_seeds else "session"
