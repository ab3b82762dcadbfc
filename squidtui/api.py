"""What a notebook needs: run a grid, load its frames, analyse them."""

import os
import threading
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from squidtui.analysis.findings.verdict import Answer, answers
from squidtui.analysis.group_results import GroupResults, analyze_groups
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.csv_import import read_turns
from squidtui.analysis.inputs.marker_lists import read_markers
from squidtui.analysis.inputs.plan import Plan
from squidtui.report import records, text
from squidtui_engine.errors import InputError, UnfinishedError, suggest

if TYPE_CHECKING:
    from squidtui.grid.schema import Grid
    from squidtui.runner.outcome import Outcome
    from squidtui.runner.run import Run

Location = str | os.PathLike[str]


class Frames(NamedTuple):
    """The tables that `squidtui export` writes."""

    sessions: pd.DataFrame
    turns: pd.DataFrame


@dataclass(frozen=True)
class Analysis:
    """Every fit for every group. A fit runs when it is first read. Print it for the text report."""

    studies: Sequence[GroupResults]

    @property
    def answers(self) -> list[Answer]:
        """Each group's verdict, with the fields of `answers` in `analyze --format json`."""
        return answers(self.studies)

    @property
    def estimates(self) -> pd.DataFrame:
        """The rows of `analyze --format csv`."""
        return pd.DataFrame(records.estimate_rows(self.studies), columns=list(records.COLUMNS))

    def __str__(self) -> str:
        return "\n".join(text.report(self.studies))


def run(grid: Location, db: Location | None = None) -> Frames:
    """Play what is left of a grid file, as `squidtui batch` does, and give the experiment's frames.

    Raises UnfinishedError if a model stops early. Running it again goes on from the last stored call.
    """
    from squidtui.grid.file import load_grid

    planned = load_grid(Path(grid))
    outcome = _run_beside_any_loop(planned, _location(db))
    if not outcome.finished:
        reasons = [f"{model.model} stopped: {model.stopped}." for model in outcome.models if model.stopped]
        raise UnfinishedError(" ".join([*reasons, "Every reply is stored. Run it again to go on."]))
    return load(db, planned.name)


def load(db: Location | None = None, experiment: str | None = None) -> Frames:
    """Read the sessions and turns of one experiment, or of all."""
    from squidtui_db import tidy
    from squidtui_db.store import Store

    with Store.open(_location(db), create=False) as live, live.snapshot() as store:
        if experiment is not None:
            store.experiment(experiment)  # refuses a name that is not there
        return Frames(
            pd.DataFrame(tidy.session_rows(store, experiment), columns=list(tidy.SESSION_COLUMNS)),
            pd.DataFrame(tidy.turn_rows(store, experiment), columns=list(tidy.TURN_COLUMNS)),
        )


def analyze(
    db: Location | Frames | None = None,
    *,
    turns: Location | None = None,
    experiment: str | None = None,
    contrast: str | None = None,
    markers: Location | None = None,
) -> Analysis:
    """Analyse a database, frames from `load`, or with `turns` a CSV file that has one row a turn.

    `contrast` is by default each experiment's own. Any other makes the answer exploratory.
    `markers` is a TOML file of marker words. Markers, H3, H5 and H6 need texts that only a database holds.
    """
    arms, archive = None if contrast is None else Contrast.parse(contrast), None
    lists = None if markers is None else read_markers(Path(markers))
    if lists and (turns is not None or isinstance(db, Frames)):
        raise InputError("Markers are counted in the reasoning, which only a database holds. Analyse that.")
    if turns is not None:
        frames = _of_experiment(Frames(*read_turns(Path(turns))), experiment)
    elif isinstance(db, Frames):
        frames = _of_experiment(db, experiment)
    else:
        from squidtui.data.archive import StoredArchive

        frames, archive = load(db, experiment), StoredArchive(_location(db))
    found = analyze_groups(*frames, arms, archive, lists)
    if arms:
        played = {name for results in found for name in results.group.every_session["arm"].unique()}
        _require_framings(arms, sorted(played.union(archive.planned_framings(experiment) if archive else ())))
    return Analysis(found)


def _require_framings(contrast: Contrast, known: Sequence[str]) -> None:
    unknown = [name for name in contrast.arms if name not in known]
    # With one framing so far, or none, the default names another that has yet to be played.
    if known and unknown and contrast != Plan.default_for(known).contrast:
        raise InputError(
            f"There is no framing {' or '.join(unknown)}. "
            f"Name two of these with --contrast TREATMENT:CONTROL: {', '.join(known[:12])}."
        )


def _run_beside_any_loop(grid: "Grid", location: str) -> "Outcome":
    """Use a thread of its own, because a notebook's thread already has an event loop."""
    import asyncio

    from squidtui.runner.experiment_run import RunOptions
    from squidtui.studies.preregistered.batch import run_grid

    interrupted = threading.Event()

    async def stop_when_interrupted(running: "Run") -> None:
        while not interrupted.is_set():  # noqa: ASYNC110 (another thread sets it)
            await asyncio.sleep(0.05)
        running.stop()

    @asynccontextmanager
    async def interruptible(running: "Run") -> AsyncIterator[None]:
        watcher = asyncio.create_task(stop_when_interrupted(running))
        try:
            yield
        finally:
            watcher.cancel()

    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(asyncio.run, run_grid(grid, location, RunOptions(interruptible))).result()
        finally:
            interrupted.set()  # or an interrupted cell would go on paying for calls


def _of_experiment(frames: Frames, experiment: str | None) -> Frames:
    if experiment is None:
        return frames
    known = sorted(set(frames.sessions["experiment"]) - {""})
    if experiment not in known:
        fix = suggest(experiment, known) if known else "They name none, so leave the option out."
        raise InputError(f"These data have no experiment {experiment!r}. {fix}")
    return Frames(*(table[table["experiment"] == experiment] for table in frames))


def _location(db: Location | None) -> str:
    return os.fspath(db or os.environ.get("SQUIDTUI_DB") or "squidtui.db")
