"""The wordings of the framings, as a sample of the ways to say the same thing."""

import pandas as pd

from squidtui.analysis.inputs.groups import Group


def sampled_wordings(group: Group, rows: pd.DataFrame) -> tuple[int, "pd.Series[str]"]:
    """Give the number of wordings behind these turns, and each turn's wording.

    Where the framings differ in that number, the one with fewer counts, and a seed takes its wording.
    """
    sessions = group.sessions.iloc[rows["session"].unique()]
    arms = (sessions[sessions["arm"] == arm] for arm in group.contrast.arms)
    fewer = min(arms, key=lambda arm: arm["wording"].nunique())
    of_seed = group.sessions["unit"].map(fewer.groupby("unit")["wording"].first())
    of_session = of_seed.where(of_seed.notna(), group.sessions["wording"])
    return len(set(fewer["wording"]) - {""}), rows["session"].map(of_session)
