"""Writing a database out as plain files."""

import csv
import errno
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from squidtui.files import digest_of, replacing
from squidtui.report.paths import file_name, is_path, public, telling_apart
from squidtui.studies.base import ExportFile
from squidtui.studies.registry import STUDIES
from squidtui_db import tidy
from squidtui_db.inventory import models_with_calls
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.text import spreadsheet_safe

_RECORD = ".squidtui-export.sha256"
"""The digests of what the last export wrote, which tell those files from the user's own."""
_FIXES = dict.fromkeys(
    (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
    "Any earlier export is whole. Free some disk space, or name another folder with --out.",
) | {errno.EMFILE: "Raise the limit, as with `ulimit -n 4096`."}


class Exported(NamedTuple):
    rows: dict[str, int | None]
    """How many rows each file has, by its name."""
    notices: list[str]


MoreFiles = Callable[[Store, str | None], Iterable[tuple[str, Callable[[Path], int]]]]
"""Gives further files of an experiment: each one's name, and what writes it and counts its rows."""


def export(
    store: Store, folder: Path, experiment: str | None = None, more: MoreFiles | None = None
) -> Exported:
    """Write every file from one moment of the database, or none."""
    written: dict[str, int | None] = {}
    record = folder / _RECORD
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = re.findall(r"\w+  \S+\n", record.read_text("ascii", "ignore")) if record.is_file() else []
        before = [*(line.split()[0] for line in earlier), *([digest_of(record)] if earlier else [])]
        with replacing(before) as drafts, store.snapshot() as view:
            with telling_apart(model for _, model in models_with_calls(view, experiment)):
                for file in _files(view, folder, experiment):
                    written[file.name] = _write(drafts.of(folder / file.name), file)
                for name, write in more(view, experiment) if more else ():
                    written[name] = write(drafts.of(folder / name))
            script = files("squidtui") / "data" / "analysis.R"
            drafts.of(folder / "analysis.R").write_bytes(script.read_bytes())
            written["analysis.R"] = None
            lines = "".join(f"{digest_of(drafts.of(folder / name))}  {name}\n" for name in written)
            lines += "".join(line for line in earlier if line.split()[-1] not in written)
            drafts.of(record).write_text(lines, "ascii")
    except OSError as error:
        fix = _FIXES.get(error.errno or 0, "Name another folder with --out.")
        raise InputError(f"Cannot write to {folder}: {error.strerror}. {fix}") from None
    return Exported(written, drafts.notices)


def _files(store: Store, folder: Path, experiment: str | None) -> Iterator[ExportFile]:
    """Yield those that have rows, and those that an earlier export left, which must be emptied."""
    for file in (file for study in STUDIES for file in study.export(store, experiment)):
        rows = iter(file.rows)
        if (first := list(islice(rows, 1))) or file.always or (folder / file.name).exists():
            yield replace(file, rows=chain(first, rows))
    yield ExportFile("calls.jsonl", tidy.call_rows(store, experiment))


def _write(path: Path, file: ExportFile) -> int:
    count, shown = 0, cache(lambda name: public(name) if is_path(name) else name)
    with path.open("w", encoding="utf-8", newline="") as out:
        table = csv.writer(out)
        if file.columns:
            table.writerow(file.columns)
        for row in (_without_folders(row, shown) for row in file.rows):
            if file.columns:
                cells = (row[column] for column in file.columns)
                table.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells)
            else:  # escaped to ASCII, so that no reader can take a character in a reply for a line end
                out.write(json.dumps(row) + "\n")
            count += 1
    return count


def _without_folders(row: Mapping[str, object], shown: Callable[[str], str]) -> Mapping[str, object]:
    """A local server names its model by the file that it loaded, whose folders may name a person."""
    row = dict(row)
    for column in ("model", "coder"):
        if isinstance(name := row.get(column), str):
            row[column] = shown(name)
    if isinstance(served := row.get("served_model"), str):
        row["served_model"] = file_name(served)
    if isinstance(params := row.get("params"), dict):
        row["params"] = {key: file_name(value) if key == "model" else value for key, value in params.items()}
    return row
