"""Turning the rows of Markdown tables into lines of `label: value`."""

import re
from collections.abc import Callable

_RANK = re.compile(r"\brank", re.IGNORECASE)


def table_rows_as_lines(text: str, key: re.Pattern[str], is_value: Callable[[str], object]) -> str:
    """Rewrite each row of a bare text that gives a key exactly one value. Other rows stay as they are."""
    if "|" not in text:
        return text
    lines = text.split("\n")
    rows = [_cells(line) for line in lines] + [[], []]
    is_ranking = False  # its numbers are places, not ratings
    for place, row in enumerate(rows[:-2]):
        if not rows[place - 1]:
            is_ranking = any(_RANK.match(cell) for cell in row)
        if not row or is_ranking:
            continue
        keys = [_only_key(cell, key) for cell in row]
        pairs = _along(row, keys, is_value)
        if not pairs and not rows[place + 2]:
            pairs = _down(keys, rows[place + 1], is_value)
        if pairs:
            lines[place] = "\n".join(f"{name}: {value}" for name, value in pairs)
    return "\n".join(lines)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.removesuffix("|").split("|")] if "|" in line else []


def _only_key(cell: str, key: re.Pattern[str]) -> str | None:
    """Return the key that a cell names: "SD", "(SD) What might happen" or "Survival Drive (SD)"."""
    found = key.findall(cell)
    return found[0] if len(found) == 1 and not re.search(r"[:=] ?\d", cell) else None


def _along(
    row: list[str], keys: list[str | None], is_value: Callable[[str], object]
) -> list[tuple[str, str]]:
    """Read a row that has a key and, further right, its value."""
    for place, name in enumerate(keys):
        if name:
            values = [cell for cell in row[place + 1 :] if is_value(cell)]
            return [(name, values[0])] if len(values) == 1 else []
    return []


def _down(
    keys: list[str | None], below: list[str], is_value: Callable[[str], object]
) -> list[tuple[str, str]]:
    """Read a heading of keys over one row of values. Bare text has lost any empty cells at the left."""
    if sum(map(bool, keys)) < 2:
        return []
    columns = list(zip(reversed(keys), reversed(below), strict=False))
    return [(name, cell) for name, cell in reversed(columns) if name and is_value(cell)]
