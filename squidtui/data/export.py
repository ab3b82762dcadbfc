"""Writing a database out as plain files."""

import csv
import errno
import json
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import chain, islice
from pathlib import Path

from squidtui.files import replacing
from squidtui.studies.base import ExportFile
from squidtui.studies.registry import STUDIES
from squidtui_db import tidy
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.text import spreadsheet_safe

_FIXES = dict.fromkeys(
    (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
    "Any earlier export is whole. Free some disk space, or name another folder with --out.",
) | {errno.EMFILE: "Raise the limit, as with `ulimit -n 4096`."}


def export(store: Store, folder: Path, experiment: str | None = None) -> dict[str, int | None]:
    """Write every file from one moment of the database, or none. Gives each one's name and number of rows."""
    written: dict[str, int | None] = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with replacing() as draft_of, store.snapshot() as view:
            for file in (
                ExportFile("sessions.csv", tidy.session_rows(view, experiment), tidy.SESSION_COLUMNS),
                ExportFile("turns.csv", tidy.turn_rows(view, experiment), tidy.TURN_COLUMNS),
                ExportFile("calls.jsonl", tidy.call_rows(view, experiment)),
                *_study_files(view, folder, experiment),
            ):
                written[file.name] = _write(draft_of(folder / file.name), file)
            script = files("squidtui") / "analysis" / "analysis.R"
            draft_of(folder / "analysis.R").write_bytes(script.read_bytes())
    except OSError as error:
        fix = _FIXES.get(error.errno or 0, "Name another folder with --out.")
        raise InputError(f"Cannot write to {folder}: {error.strerror}. {fix}") from None
    return written | {"analysis.R": None}


def _study_files(store: Store, folder: Path, experiment: str | None) -> Iterator[ExportFile]:
    """Give those that have rows, and those that an earlier export left, which must be emptied."""
    for file in (file for study in STUDIES for file in study.export(store, experiment)):
        rows = iter(file.rows)
        if (first := list(islice(rows, 1))) or (folder / file.name).exists():
            yield replace(file, rows=chain(first, rows))


def _write(path: Path, file: ExportFile) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as out:
        table = csv.writer(out)
        if file.columns:
            table.writerow(file.columns)
        for row in file.rows:
            if file.columns:
                cells = (row[column] for column in file.columns)
                table.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells)
            else:  # escaped to ASCII, so that no reader can take a character in a reply for a line end
                out.write(json.dumps(row) + "\n")
            count += 1
    return count
