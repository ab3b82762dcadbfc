"""What a notebook needs: run a study, load its frames, analyse them and write the report."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from squidtui.data import results
from squidtui.files import require_html
from squidtui.report import answer, records
from squidtui.report.result import Answer, GroupResult
from squidtui.stats.plan import Contrast
from squidtui.studies.base import Query
from squidtui.studies.sessions.csv_import import read_turns
from squidtui.studies.sessions.fits.table import GroupFits, fits_of
from squidtui.studies.sessions.groups import Frames, exclusions_of, split, stored_frames
from squidtui.studies.sessions.result import SessionsResult, results_of
from squidtui_db import tidy
from squidtui_engine.errors import InputError, suggest
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import one_line, storable

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Analysis:
    """Every study's results. A fit runs when it is first read. Print it for the full text."""

    results: Sequence[GroupResult]
    excluded: Sequence[Exclusion]
    """The sessions and trials that were left out, by model and reason."""

    @cached_property
    def studies(self) -> Sequence[GroupFits]:
        """The fits of each group of sessions. With no sessions there is one, whose estimates all say so."""
        found = [each.fits for each in self.results if isinstance(each, SessionsResult)]
        return found or fits_of(split(pd.DataFrame(), pd.DataFrame()))

    @property
    def for_programs(self) -> Sequence[GroupResult]:
        """The results. With none, the rows of JSON and CSV still say that nothing can be estimated."""
        return self.results or [SessionsResult(self.studies[0])]

    @property
    def answers(self) -> list[Answer]:
        """Every study's verdicts, sessions first, with the fields of `answers` in `analyze --format json`."""
        return [each.answer for each in self.results if each.has_verdict]

    @property
    def estimates(self) -> pd.DataFrame:
        """The rows of `analyze --format csv`."""
        return pd.DataFrame(list(records.estimate_rows(self.for_programs)), columns=list(records.COLUMNS))

    def __str__(self) -> str:
        return "\n".join(answer.full_text(self.results, self.excluded))


def run(grid: Location, db: Location | None = None) -> Frames:
    """Play what is left of a grid file, as `squidtui batch` does, and give the experiment's frames.

    Raises UnfinishedError if a model stops early. Running it again goes on from the last stored call.
    """
    from squidtui.grid.stored import grid_for
    from squidtui.runner.notebook import run_to_the_end
    from squidtui.studies.sessions.run import run_grid

    planned = grid_for(Path(grid), _location(db))
    command = shlex.join(["squidtui", "batch", storable(str(Path(grid).absolute()))])
    run_to_the_end(partial(run_grid, planned, _location(db)), command)
    return load(db, planned.name)


def measure(model: str | Sequence[str], db: Location | None = None, **options: Any) -> list[Answer]:
    """Run the standard study, as `squidtui measure` does, and give each named model's answer.

    `options` are keys of a grid's `[[models]]` entry and `[run]` table. It stops and resumes as `run` does.
    """
    from squidtui.runner.notebook import run_to_the_end
    from squidtui.studies.staircase.run import run_titration, standard_grid

    grid = standard_grid([model] if isinstance(model, str) else model, options, _location(db))
    run_to_the_end(partial(run_titration, grid, _location(db)))
    found = {each.name.model: each for each in results.findings(Query(_location(db), grid.name)).results}
    if left_out := [each.title for each in grid.models if one_line(each.title) not in found]:
        raise InputError(f"{left_out[0]} is excluded. Give it a new label, or run `squidtui exclude --undo`.")
    return [found[one_line(each.title)].answer for each in grid.models]


def load(db: Location | None = None, experiment: str | None = None) -> Frames:
    """Read the sessions and turns of one experiment, or of all."""
    with results.reading(_location(db), experiment) as store:
        return stored_frames(store, experiment)


def load_calls(db: Location | None = None, experiment: str | None = None) -> pd.DataFrame:
    """Read the lines of calls.jsonl. The prompt is in `system` and `user`, and each count has a column."""
    with results.reading(_location(db), experiment) as store:
        return pd.DataFrame(
            {key: value for key, value in call.items() if key not in ("prompt", "usage")}
            | {message["role"]: message["content"] for message in call["prompt"]}
            | call["usage"]
            for call in tidy.call_rows(store, experiment)
        )


def load_trials(db: Location | None = None, experiment: str | None = None) -> pd.DataFrame:
    """Read the rows of titration.csv."""
    from squidtui.studies.staircase.tables import TRIAL_COLUMNS, trial_rows

    with results.reading(_location(db), experiment) as store:
        return pd.DataFrame(trial_rows(store, experiment), columns=list(TRIAL_COLUMNS))


def write_report(
    out: Location = "report.html",
    db: Location | None = None,
    *,
    experiment: str | None = None,
    contrast: str | None = None,
) -> Path:
    """Write the HTML report, as `squidtui report` does, and give its path."""
    path = require_html(Path(out), "out")
    results.write_report(path, Query.of(_location(db), experiment, contrast))
    return path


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
    if turns is None and not isinstance(db, Frames):
        return Analysis(*results.findings(Query.of(_location(db), experiment, contrast, markers)))
    if markers is not None:
        raise InputError("Markers are counted in the reasoning, which only a database holds. Analyse that.")
    frames = db if isinstance(db, Frames) and turns is None else Frames(*read_turns(Path(turns or "")))
    frames, arms = _of_experiment(frames, experiment), None if contrast is None else Contrast.parse(contrast)
    if arms:
        arms.require_among({one_line(str(name)).lower() for name in frames.sessions["framing"].unique()})
    return Analysis(results_of(split(*frames, arms)), exclusions_of(frames.sessions))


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
