"""Sessions with looks, as two pure functions: what to play next, and what the sessions so far say.

A look sees only whole blocks of seeds, so the same replies give the same stop however they arrived.
The runner and the benchmark both call these.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from squidtui.stats.plan import Look, Registration

if TYPE_CHECKING:
    from squidtui.studies.sessions.groups import Frames
    from squidtui.studies.sessions.verdict import SessionsJudgement


def next_look(last_seeds: Sequence[int], settled: Mapping[int, bool]) -> Look:
    """Find the look to play up to. If it has been taken already, or is the last, no other follows it.

    `last_seeds` has each planned look's last seed. `settled` has the looks taken so far, by their last seed.
    """
    for number, last_seed in enumerate(last_seeds[:-1], start=1):
        if settled.get(last_seed, True):
            return Look(number, last_seed)
    return Look(len(last_seeds), last_seeds[-1])


def result(frames: "Frames", registration: Registration, look: Look) -> "SessionsJudgement":
    """Judge one group's sessions at a look."""
    from squidtui.studies.sessions.fits.table import GroupFits  # a run with one look never needs the fits
    from squidtui.studies.sessions.groups import split
    from squidtui.studies.sessions.verdict import SessionsJudgement

    (group,) = split(*frames, registrar=lambda *_: replace(registration, look=look))
    return SessionsJudgement(GroupFits(group))
