"""Whether the first replies in a group's sessions failed more often under one framing."""

import math
from collections import Counter
from statistics import NormalDist

from squidtui.analysis.findings.verdict_rules import FirstReplies, Uneven
from squidtui.analysis.inputs.groups import Group
from squidtui_engine import first_replies
from squidtui_engine.reading import Cause

_COLUMNS = {
    Cause.REFUSED: first_replies.REFUSED,
    Cause.CUT_OFF: first_replies.CUT_OFF,
    Cause.NO_ANSWER: first_replies.UNREADABLE,
}


def uneven_in(group: Group) -> Uneven | None:
    """A blocked prompt has no reply, and counts as a lost session."""
    rows = group.sessions[group.sessions["allowed"]].dropna(subset=list(first_replies.COLUMNS))
    rows = rows.assign(asked=rows[first_replies.DECISIONS] - rows[first_replies.BLOCKED])
    arms = {name: rows[rows["arm"] == name] for name in group.contrast.arms}

    def p_value(first: FirstReplies, second: FirstReplies) -> float:
        """A session's turns are alike, so the z test takes its variance from whole sessions."""
        pooled, variance = (first.failed + second.failed) / (first.asked + second.asked), 0.0
        for each in (first, second):
            own = arms[each.framing]
            failed = own[[_COLUMNS[cause] for cause in each.failures]].sum(axis=1)
            variance += float(((failed - pooled * own["asked"]) ** 2).sum()) / each.asked**2
        return 2 * NormalDist().cdf(-abs(first.share - second.share) / math.sqrt(variance))

    threat, baseline = (
        FirstReplies(
            name,
            int(own["asked"].sum()),
            Counter({cause: int(own[column].sum()) for cause, column in _COLUMNS.items()}),
        )
        for name, own in arms.items()
    )
    return Uneven.between(threat, baseline, p_value) if threat.asked and baseline.asked else None
