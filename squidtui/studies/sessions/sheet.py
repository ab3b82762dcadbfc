"""Read a table as a spreadsheet, R or pandas saves it, keeping each row's line number for messages."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import pandas as pd

from squidtui_engine.errors import InputError
from squidtui_engine.input_limits import read_text
from squidtui_engine.text import tidy_name

LARGEST_FILE_MB = 100
MOST_COLUMNS = 2_000
_END = "end"
"""A line that is put after the last. An unclosed quote takes it in, with every row between."""
_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 50
_MISSING = {"", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-", "."}
_TRUTHS = {"true": 1.0, "t": 1.0, "yes": 1.0, "false": 0.0, "f": 0.0, "no": 0.0}
_GROUPING = re.compile(r"[\s'’]")


def column_key(name: str) -> str:
    """Reduce a heading to what survives retyping: `Session ID`, `session.id` and `session_id` are one."""
    return re.sub(r"[\W_]+", "", name).casefold()


@dataclass(frozen=True, eq=False)
class Sheet:
    """The wanted columns of a file as text, indexed by line number."""

    path: Path
    cells: pd.DataFrame
    separator: str

    def refuse(self, where: "pd.Series[bool]", column: str, problem: str) -> None:
        if where.any():
            line = where.idxmax()
            value = str(self.cells[column][line])[:40]
            raise InputError(f"{self.path}, line {line}: {column} is {value!r}. {problem}")

    def labels(self, column: str) -> "pd.Series[str]":
        cells = self.cells[column].map({cell: tidy_name(cell) for cell in self.cells[column].unique()})
        return cells.where(~cells.isin(["NA", "<NA>", "NaN", "#N/A"]), "")

    def numbers(self, columns: Sequence[str]) -> pd.DataFrame:
        spellings = {column: self.cells[column].unique() for column in columns}
        decimal = _decimal_mark(cell for cells in spellings.values() for cell in cells)
        numbers = pd.DataFrame(index=self.cells.index)
        for column, cells in spellings.items():
            values = {}
            for cell in cells:
                try:
                    # Where commas part the cells, a point is a decimal point unless the file shows otherwise.
                    usual = "." if self.separator == "," and "," not in cell else None
                    values[cell] = _number(cell, decimal or usual)
                except ValueError as problem:
                    self.refuse(self.cells[column] == cell, column, str(problem))
            numbers[column] = self.cells[column].map(values).astype(float)
        return numbers


def read_sheet(path: Path, required: Sequence[str], optional: Sequence[str]) -> Sheet:
    text = read_text(path, LARGEST_FILE_MB * 1_000_000, "Split it by model or task.")
    csv.field_size_limit(LARGEST_FILE_MB * 1_000_000)  # a column may hold whole replies
    try:
        separator, header_line, header = _find_header(path, text, required)
        if sum(map(bool, header)) > MOST_COLUMNS:
            raise InputError(
                f"{path} is over the limit of {MOST_COLUMNS:,} columns. Remove those that are not needed."
            )
        *whole, (_, last) = _rows(f"{text}\n{_END}", separator)
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV table: {error}.") from None
    if last != [_END]:
        line = whole[-1][0] + 1 if whole else 1
        raise InputError(f"{path}, line {line}: a quote is opened and never closed. Close it, or remove it.")
    rows = {
        line: row
        for line, row in whole
        if line > header_line and any(row) and row != header and not _is_comment(row)
    }
    if rows and all(len(row) == len(header) + 1 and row[0] for row in rows.values()):
        # R's write.table gives row names no heading. A separator that ends each row looks alike.
        header = ["", *header] if any(row[-1] for row in rows.values()) else header
    keys = [column_key(name) for name in header]
    places = {}
    for name in [*required, *optional]:
        if keys.count(column_key(name)) > 1:
            raise InputError(f"{path} has two columns named {name}. Remove one.")
        if column_key(name) in keys:
            places[name] = keys.index(column_key(name))
    for line, row in rows.items():
        if any(row[len(header) :]):
            raise InputError(
                f"{path}, line {line}: {len(row)} cells under {len(header)} headings. "
                f"Put quotes around a value that holds {separator!r}."
            )
    columns = {
        name: [row[place] if place < len(row) else "" for row in rows.values()]
        for name, place in places.items()
    }
    return Sheet(path, pd.DataFrame(columns, index=list(rows), dtype=object), separator)


def _is_comment(row: list[str]) -> bool:
    """A row of data may start with an id such as #3, but it has numbers too."""
    return row[0].startswith("#") and sum(bool(_spelling(".").fullmatch(cell)) for cell in row[1:]) < 2


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield reader.line_num, [cell.strip() for cell in row]


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    def absent(row: list[str]) -> list[str]:
        keys = set(map(column_key, row))
        return [name for name in required if column_key(name) not in keys]

    top = "".join(islice(io.StringIO(text), _HEADER_WITHIN))
    candidates = [(separator, line, row) for separator in _SEPARATORS for line, row in _rows(top, separator)]
    best = min(candidates, key=lambda candidate: len(absent(candidate[2])), default=(",", 0, []))
    if missing := absent(best[2]):
        raise InputError(f"{path} has no column {', '.join(missing)}. It needs {', '.join(required)}.")
    return best


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """Take the mark from the numbers that can be read only one way. None if nothing settles it."""
    marks = set()
    for cell in cells:
        readable = [mark for mark in ".," if _spelling(mark).fullmatch(_digits(cell))]
        if len(readable) == 1:
            marks.add(readable[0])
    return marks.pop() if len(marks) == 1 else None


def _digits(cell: str) -> str:
    return _GROUPING.sub("", cell).replace("−", "-").removesuffix("%")


@cache
def _spelling(decimal: str) -> re.Pattern[str]:
    mark, thousands = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]?\d{{1,2}})?")


def _number(cell: str, decimal: str | None) -> float:
    if cell.casefold() in _MISSING:
        return float("nan")
    if cell.casefold() in _TRUTHS:
        return _TRUTHS[cell.casefold()]
    digits = _digits(cell)
    readings = {
        float(digits.replace("," if mark == "." else ".", "").replace(mark, "."))
        for mark in decimal or ".,"
        if _spelling(mark).fullmatch(digits)
    }
    if not readings:
        raise ValueError("Write a number, or leave the cell empty.")
    if len(readings) > 1:
        raise ValueError("Its mark may set off decimals or thousands. Save the file without thousands marks.")
    return readings.pop() / (100 if cell.endswith("%") else 1)
