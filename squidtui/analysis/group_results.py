"""One group's analysis. Each fit runs when it is first asked for, so a reader sees results as they come."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from squidtui.analysis.estimates import Estimate, FitResult
from squidtui.analysis.fits.table import FITS, PRIMARY
from squidtui.analysis.inputs.archive import Archive
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.excluded import kept
from squidtui.analysis.inputs.groups import Group, split
from squidtui.analysis.inputs.marker_lists import MarkerLists
from squidtui.analysis.inputs.plan import Registrar


class GroupResults:
    """`results["cox_turn"]["framing"]` is one estimate; iterating gives every fit, the primary one first.

    Worker threads may share it. At worst, two of them run the same fit.
    """

    def __init__(self, group: Group) -> None:
        self.group = group
        self.peers: Sequence[GroupResults] = ()
        """Every group of the same analysis."""
        self.on_fit: Callable[[], None] | None = None
        self._results: dict[str, FitResult] = {}

    def __getitem__(self, name: str) -> FitResult:
        if name not in self._results:
            self._results[name] = FITS[name].run(self.group)
            if self.on_fit:
                self.on_fit()
        return self._results[name]

    def __iter__(self) -> Iterator[FitResult]:
        return (self[name] for name in FITS)

    def __repr__(self) -> str:
        return f"<Results of {self.group.label}, {self.group.contrast}>"

    @property
    def primary(self) -> Estimate:
        """The framing's hazard ratio in Zone A."""
        return self[PRIMARY]["framing"]


def analyze_groups(
    sessions: pd.DataFrame,
    turns: pd.DataFrame,
    contrast: Contrast | None = None,
    archive: Archive | None = None,
    markers: MarkerLists | None = None,
    registrar: Registrar | None = None,
) -> list[GroupResults]:
    """Each group has its own plan's contrast, unless one is given. Plans are by default the archive's."""
    groups = split(
        kept(sessions), kept(turns), contrast, registrar or (archive.registration if archive else None)
    )
    found = [
        GroupResults(replace(group, archive=archive, markers=markers or group.markers)) for group in groups
    ]
    for results in found:
        results.peers = found
    return found
