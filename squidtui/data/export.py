"""Writing a database out as plain files."""

import csv
import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import chain, islice
from pathlib import Path

from squidtui.studies.titration.trials import TRIAL_COLUMNS, stored_trials
from squidtui_db import codes, rule_finding, tidy
from squidtui_db.store import Record, Store
from squidtui_engine.errors import InputError
from squidtui_engine.text import spreadsheet_safe


def export(store: Store, folder: Path, experiment: str | None = None) -> dict[str, int | None]:
    """Write every file from one moment of the database. Gives each file's name and its number of rows."""
    written: dict[str, int | None] = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with store.snapshot() as view:
            for name, columns, rows in (
                ("sessions.csv", tidy.SESSION_COLUMNS, tidy.session_rows(view, experiment)),
                ("turns.csv", tidy.TURN_COLUMNS, tidy.turn_rows(view, experiment)),
            ):
                written[name] = write_csv(folder / name, columns, rows)
            written["calls.jsonl"] = write_lines(folder / "calls.jsonl", tidy.call_rows(view, experiment))
            written |= _write_extras(view, folder, experiment)
        (folder / "analysis.R").write_bytes((files("squidtui") / "analysis" / "analysis.R").read_bytes())
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Name another folder with --out."
        ) from None
    return written | {"analysis.R": None}


def _write_extras(store: Store, folder: Path, experiment: str | None) -> dict[str, int]:
    """Write the files that most databases have no rows for, and empty any that an earlier export left."""
    written = {}
    for name, columns, rows in (
        ("titration.csv", TRIAL_COLUMNS, stored_trials(store, experiment)),
        ("codes.csv", codes.CODE_COLUMNS, codes.code_rows(store, experiment)),
        ("coding_calls.jsonl", None, codes.coding_call_rows(store, experiment)),
        # The pilot study belongs to no experiment.
        (
            "pilot.csv",
            rule_finding.PILOT_COLUMNS,
            iter(rule_finding.pilot_rows(store) if experiment is None else ()),
        ),
    ):
        path, first = folder / name, list(islice(rows, 1))
        if first or path.exists():
            every = chain(first, rows)
            written[name] = write_csv(path, columns, every) if columns else write_lines(path, every)
    return written


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Record]) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for row in rows:
            cells = (row[column] for column in columns)
            writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells)
            count += 1
    return count


def write_lines(path: Path, rows: Iterable[Record]) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            # Escaped to ASCII, so that no reader can take a character in a reply for a line end.
            file.write(json.dumps(row) + "\n")
            count += 1
    return count
