"""How far two coders agree: the share of like codes, and Cohen's κ."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from squidtui.stats.covariates import Floats
from squidtui.stats.estimates import Estimate, not_estimable
from squidtui.stats.inference import t_quantile
from squidtui_db.codes import Code, CodedTurn, Coder, Place
from squidtui_engine.text import mark_simulated

_FEWEST_SESSIONS = 10
_FEWEST_OF_A_KIND = 5


@dataclass(frozen=True)
class Agreement:
    """Two coders on one category, over the turns of one experiment that both gave a code."""

    experiment: str
    simulated: bool
    """Whether the reasoning is that of simulated players, which is never pooled with a real model's."""
    first: Coder
    second: Coder
    category: str
    both: int
    only_first: int
    only_second: int
    neither: int
    kappa: Estimate

    @property
    def turns(self) -> int:
        return self.both + self.only_first + self.only_second + self.neither

    @property
    def share(self) -> float:
        return (self.both + self.neither) / self.turns

    @property
    def label(self) -> str:
        experiment = mark_simulated(self.experiment, self.simulated)
        return f"{experiment} | {self.first} and {self.second}"


def agreements(turns: Iterable[CodedTurn], categories: Sequence[str]) -> list[Agreement]:
    """Compare each pair of coders who used one codebook, people first."""
    parts: dict[tuple[str, bool], dict[Coder, dict[Place, Code]]] = defaultdict(lambda: defaultdict(dict))
    for turn in turns:
        if turn.code:
            coders = parts[turn.experiment, turn.player == "simulated"]
            coders[turn.coder][turn.session_id, turn.turn] = turn.code
    found = []
    for (experiment, simulated), coders in sorted(parts.items()):
        for first, second in combinations(sorted(coders), 2):
            for category in categories if coders[first].keys() & coders[second].keys() else ():
                tables = _tables(coders[first], coders[second], category)
                both, only_first, only_second, neither = map(int, tables.sum(axis=0))
                who = (experiment, simulated, first, second)
                found.append(
                    Agreement(*who, category, both, only_first, only_second, neither, kappa(category, tables))
                )
    return found


def _tables(first: Mapping[Place, Code], second: Mapping[Place, Code], category: str) -> Floats:
    sessions: dict[str, list[int]] = defaultdict(lambda: [0] * 4)
    for place, code in first.items():
        if place in second:
            sessions[place[0]][3 - 2 * code[category] - second[place][category]] += 1
    return np.array(list(sessions.values()), float)


def kappa(term: str, tables: Floats) -> Estimate:
    """Return κ from a row for each session: its turns coded by both, the first, the second and neither.

    A session's turns are alike, so the interval is a jackknife that leaves out one session at a time.
    """
    total = tables.sum(axis=0)
    both, only_first, only_second, neither = total
    n, sessions = int(total.sum()), len(tables)
    if n in (both, neither):
        return not_estimable(term, f"both coders said {'yes' if both else 'no'} on every turn", n)
    value = float(_kappa(total))
    if {both + only_first, both + only_second} & {0, n}:
        return Estimate(term, value, n=n, note="one coder never varied, so κ is 0 whatever the other said")
    others = total - tables
    scant = min(both, neither, only_first + only_second) < _FEWEST_OF_A_KIND
    if sessions < _FEWEST_SESSIONS or scant or (others[:, [0, 3]].max(axis=1) == others.sum(axis=1)).any():
        return Estimate(
            term, value, n=n, note="too few sessions, agreements or disagreements for an interval"
        )
    error = float(np.sqrt((sessions - 1) * _kappa(others).var()))
    if error < 1e-9:
        return Estimate(term, value, n=n, note="every session gave the same result, so there is no interval")
    half = t_quantile(sessions - 1) * error
    return Estimate(term, value, error, low=max(value - half, -1.0), high=min(value + half, 1.0), n=n)


def _kappa(tables: Floats) -> Floats:
    a, b, c, d = tables.T
    return np.asarray(2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d)), float)
