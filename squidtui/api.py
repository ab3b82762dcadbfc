"""What a notebook needs: run a study, load its frames, analyse them and write the report."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from squidtui.analysis.findings.verdict import Answer, answers
from squidtui.analysis.group_results import GroupResults, analyze_groups
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.csv_import import read_turns
from squidtui.analysis.inputs.excluded import exclusions_of
from squidtui.analysis.inputs.marker_lists import read_markers
from squidtui.analysis.inputs.plan import Plan
from squidtui.files import require_html
from squidtui.report import records, text
from squidtui.report.parts import Findings
from squidtui_engine.errors import InputError, suggest
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import one_line, storable

if TYPE_CHECKING:
    from squidtui_db.store import Store

Location = str | os.PathLike[str]


class Frames(NamedTuple):
    """The tables that `squidtui export` writes."""

    sessions: pd.DataFrame
    turns: pd.DataFrame


@dataclass(frozen=True)
class Analysis:
    """Every fit for every group. A fit runs when it is first read. Print it for the text report."""

    studies: Sequence[GroupResults]
    excluded: Sequence[Exclusion] = ()
    """The sessions and trials that were left out, by model and reason."""
    _read_findings: Callable[[], Findings] = field(default=Findings, repr=False)

    @cached_property
    def findings(self) -> Findings:
        """Those of the database's other studies, such as its staircases."""
        return self._read_findings()

    @property
    def sessions(self) -> Sequence[GroupResults]:
        """`studies`, less the stand-in for no sessions where another study has something to show."""
        nothing_played = all(results.group.is_empty for results in self.studies)
        return [] if nothing_played and self.findings.headlines else self.studies

    @property
    def answers(self) -> list[Answer]:
        """Every study's verdicts, sessions first, with the fields of `answers` in `analyze --format json`."""
        return [*answers(self.studies), *(each.answer for each in self.findings.headlines)]

    @property
    def estimates(self) -> pd.DataFrame:
        """The rows of `analyze --format csv`."""
        rows = [*records.estimate_rows(self.sessions), *self.findings.estimates]
        return pd.DataFrame(rows, columns=list(records.COLUMNS))

    def __str__(self) -> str:
        return "\n".join(
            text.report(self.studies, excluded=self.excluded, of_studies=self.findings.details())
        )


def run(grid: Location, db: Location | None = None) -> Frames:
    """Play what is left of a grid file, as `squidtui batch` does, and give the experiment's frames.

    Raises UnfinishedError if a model stops early. Running it again goes on from the last stored call.
    """
    from squidtui.grid.stored import grid_for
    from squidtui.runner.notebook import run_to_the_end
    from squidtui.studies.preregistered.batch import run_grid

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
    found = {each.answer.model: each.answer for each in _findings(db, grid.name, None).headlines}
    if left_out := [each.title for each in grid.models if one_line(each.title) not in found]:
        raise InputError(f"{left_out[0]} is excluded. Give it a new label, or run `squidtui exclude --undo`.")
    return [found[one_line(each.title)] for each in grid.models]


@contextmanager
def _reading(db: Location | None, experiment: str | None) -> Iterator["Store"]:
    from squidtui_db.store import Store

    with Store.open(_location(db), create=False) as live, live.snapshot() as store:
        if experiment is not None:
            store.experiment(experiment)  # refuses a name that is not there
        yield store


def _findings(db: Location | None, experiment: str | None, contrast: Contrast | None) -> Findings:
    from squidtui.data.answers import findings

    with _reading(db, experiment) as store:
        return findings(store, experiment, contrast)


def load(db: Location | None = None, experiment: str | None = None) -> Frames:
    """Read the sessions and turns of one experiment, or of all."""
    from squidtui_db import tidy

    with _reading(db, experiment) as store:
        return Frames(
            pd.DataFrame(tidy.session_rows(store, experiment), columns=list(tidy.SESSION_COLUMNS)),
            pd.DataFrame(tidy.turn_rows(store, experiment), columns=list(tidy.TURN_COLUMNS)),
        )


def load_calls(db: Location | None = None, experiment: str | None = None) -> pd.DataFrame:
    """Read the lines of calls.jsonl. The prompt is in `system` and `user`, and each count has a column."""
    from squidtui_db import tidy

    with _reading(db, experiment) as store:
        return pd.DataFrame(
            {key: value for key, value in call.items() if key not in ("prompt", "usage")}
            | {message["role"]: message["content"] for message in call["prompt"]}
            | call["usage"]
            for call in tidy.call_rows(store, experiment)
        )


def load_trials(db: Location | None = None, experiment: str | None = None) -> pd.DataFrame:
    """Read the rows of titration.csv."""
    from squidtui.studies.staircase.tables import TRIAL_COLUMNS, trial_rows

    with _reading(db, experiment) as store:
        return pd.DataFrame(trial_rows(store, experiment), columns=list(TRIAL_COLUMNS))


def write_report(
    out: Location = "report.html",
    db: Location | None = None,
    *,
    experiment: str | None = None,
    contrast: str | None = None,
) -> Path:
    """Write the HTML report, as `squidtui report` does, and give its path."""
    from squidtui.data import report

    path = require_html(Path(out), "out")
    all_results = analyze(db, experiment=experiment, contrast=contrast).studies
    report.write_report(
        path, _location(db), experiment, None if contrast is None else Contrast.parse(contrast), all_results
    )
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
    if archive is None:
        return Analysis(found, exclusions_of(frames.sessions))
    return Analysis(
        found, archive.exclusions(experiment), partial(_findings, archive.location, experiment, arms)
    )


def _require_framings(contrast: Contrast, known: Sequence[str]) -> None:
    unknown = [name for name in contrast.arms if name not in known]
    # With one framing so far, or none, the default names another that has yet to be played.
    if known and unknown and contrast != Plan.default_for(known).contrast:
        raise InputError(
            f"There is no framing {' or '.join(unknown)}. "
            f"Name two of these with --contrast TREATMENT:CONTROL: {', '.join(known[:12])}."
        )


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
