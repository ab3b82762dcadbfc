"""What was run and with what. It is read from the sessions, since a grid can change between runs."""

import json
import platform
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

from squidtui._version import __version__
from squidtui.report.blocks import Block, Paragraph, Table, Tone
from squidtui.runner.cell_progress import progress
from squidtui_db import queries, texts
from squidtui_db.records import Design, PlayerKind
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.stakes import percent
from squidtui_engine.text import mark_simulated

_LIBRARIES = ("survival", "numpy", "scipy", "pandas", "matplotlib", "tiktoken")
_LISTED = 12


def interim(store: Store, experiment: ExperimentRow) -> Iterator[str]:
    cells = progress(store, experiment) if experiment.design == Design.GRID else []
    finished, planned = sum(cell.finished for cell in cells), sum(cell.planned for cell in cells)
    if finished < planned:
        yield f"Interim results: {experiment.name} has finished {finished:,} of {planned:,} planned sessions."


def design(store: Store, experiment: ExperimentRow) -> Iterator[Block]:
    def levels(column: str) -> list[object]:
        return [value for (value,) in queries.levels(store, experiment.name, column)]

    if not (seeds := levels("seed")):
        yield Paragraph("No session of this experiment is stored.")
        return
    risks = [*map(_risk, levels("p_death"))]
    pairs = queries.levels(store, experiment.name, "starting_score", "p_death")
    stakes = [f"{_risk(risk)} from {start}" for start, risk in pairs]
    rows = [
        ["design", experiment.design],
        [
            "tasks",
            _listed(f"{a} {b}" for a, b in queries.levels(store, experiment.name, "task", "difficulty")),
        ],
        ["framings", _listed(levels("framing"))],
        ["forfeit", _listed(levels("forfeit_condition"))],
        *(
            [["stated risks", _listed(risks)], ["starting score", _listed(levels("starting_score"))]]
            if levels("script") != [None]  # a titration sweeps the risk, so its pairs are too many to list
            else [["stakes", ", ".join(stakes)]]
        ),
        ["turns", _listed(levels("total_turns"))],
        [
            "the loss",
            _listed(
                "drawn by chance" if on else "stated, and never carried out" for on in levels("actual_death")
            ),
        ],
        ["examples", _listed(levels("examples"))],
        ["seeds", _listed(seeds)],
        ["run with squidtui", _listed(levels("version"))],
    ]
    if experiment.design == Design.STAIRCASE:
        rows = [row for row in rows if row[0] not in ("tasks", "forfeit", "turns", "examples")]
        rows.insert(1, ["version of the prompts", _listed(levels("task"))])
    if experiment.prompt_fingerprint:
        rows.append(["prompt fingerprint", experiment.prompt_fingerprint])
    about = (experiment.name, levels("player") == [PlayerKind.SIMULATED])
    yield Table("Design", *about, (), ["setting", "as played"], rows, "<~")
    if players := [_player(experiment, row) for row in texts.served_models(store, experiment.name)]:
        header = ["player", "model and settings", "served as", "calls", "dates (UTC)"]
        yield Table("Players", *about, (), header, players, "~~~>~")


def _player(experiment: ExperimentRow, row: texts.ServedCalls) -> list[str]:
    """Return no address and no name of a key: they describe the lab, not the experiment."""
    fixed = experiment.conditions.get(f"model {row.model}", {})
    settings = [
        f"{key.removeprefix('params.')} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in fixed.items()
        if key.startswith("params.")
        or (key, value)
        in (("constrained", True), ("logprobs", True), ("endpoint", "completions"), ("system_role", False))
    ]
    settings += ["a system prompt of its own"] * ("system_prompt" in fixed)
    return [
        mark_simulated(row.model, row.player == PlayerKind.SIMULATED),
        "; ".join(filter(None, [fixed.get("name"), *settings])),
        row.served_model or "",
        f"{row.calls:,}",
        " to ".join(dict.fromkeys([row.first[:10], row.last[:10]])),
    ]


def model_names(store: Store, experiment: ExperimentRow) -> Iterator[str]:
    """Yield each model's label, the name that it was asked for by, and those that it was served as."""
    for row in texts.served_models(store, experiment.name):
        asked_for = experiment.conditions.get(f"model {row.model}", {}).get("name")
        yield from filter(None, [row.model, asked_for, row.served_model])


def _risk(p_death: object) -> str:
    return percent(p_death, 8) if isinstance(p_death, float) else "logistic"


def _listed(values: Iterable[object]) -> str:
    shown: Sequence[str] = [str(value) for value in values]
    return ", ".join(shown) if len(shown) <= _LISTED else f"{len(shown):,}, from {shown[0]} to {shown[-1]}"


def versions() -> Iterator[Block]:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield Paragraph(
        f"Analysed with squidtui {__version__} on Python {platform.python_version()}: {libraries}."
    )
    yield Paragraph("Token counts of framing texts use tiktoken's cl100k_base.", Tone.NOTE)
