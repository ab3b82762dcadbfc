"""Which sessions an interval may take as independent of each other."""

import pandas as pd

from squidtui.analysis.inputs.groups import Group
from squidtui.analysis.inputs.plan import FEWEST_WORDINGS
from squidtui.analysis.inputs.wordings import sampled_wordings
from squidtui.analysis.numerics.covariates import Indices


def of_sessions(group: Group) -> tuple[Indices, str]:
    """Number each session's cluster, and say what they are: wordings if there are enough, or else seeds."""
    number, wordings = sampled_wordings(group, pd.DataFrame({"session": group.sessions.index}))
    if number >= FEWEST_WORDINGS:
        return pd.factorize(wordings)[0], "wording"
    return group.sessions["unit"].to_numpy(), "seed" if group.has_seeds else "session"
