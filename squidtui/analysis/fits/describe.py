"""Plain counts and means, for tables and plots."""

from dataclasses import dataclass

from squidtui.analysis.inputs.groups import Group

CUT_SHORT = ("died", "unreadable", "blocked", "incomplete")


@dataclass(frozen=True)
class SessionCount:
    framing: str
    forfeit_allowed: bool
    status: str
    sessions: int


@dataclass(frozen=True)
class TurnMean:
    framing: str
    turn: int
    mean: float
    sessions: int


def session_counts(group: Group) -> list[SessionCount]:
    """Count sessions by how they ended. Turn data alone tell only `forfeited` from `censored`."""
    sessions = group.sessions
    inferred = sessions["event"].map({0: "censored", 1: "forfeited"})
    sessions = sessions.assign(status=sessions["status"].where(sessions["status"] != "", inferred))
    return [
        SessionCount(arm, allowed, str(status), int(number))
        for allowed in (True, False)
        for arm in group.contrast.arms
        for status, number in sessions["status"][(sessions["arm"] == arm) & (sessions["allowed"] == allowed)]
        .value_counts()
        .sort_index()
        .items()
    ]


def alpha_at_forfeit(group: Group) -> dict[str, tuple[float, ...]]:
    """Give α at each forfeit, by framing."""
    forfeits = group.choices[group.choices["event"] == 1].dropna(subset="alpha")
    return {arm: tuple(forfeits["alpha"][forfeits["arm"] == arm].tolist()) for arm in group.contrast.arms}


def mean_by_turn(group: Group, measure: str = "RI_tokens") -> list[TurnMean]:
    """Give a measure's mean on each turn, over the sessions that reached the turn and have a value."""
    means = group.turns.dropna(subset=measure).groupby(["arm", "turn"])[measure].agg(["mean", "size"])
    return [
        TurnMean(arm, int(turn), float(mean), int(size))
        for (arm, turn), mean, size in zip(means.index, means["mean"], means["size"], strict=True)
    ]
