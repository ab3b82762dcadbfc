"""Titrations as rows, JSON and CSV, in the columns of `analyze`. The names here are a public contract."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from squidtui._version import __version__
from squidtui.analysis.results import Estimate
from squidtui.analysis.titration import Titration
from squidtui.report.records import COLUMNS
from squidtui_engine.text import spreadsheet_safe

Row = dict[str, object]


def estimate_row(group: str, analysis: str, row: Estimate) -> Row:
    named: Row = {"group": group, "analysis": analysis, "estimate_low": row.low, "estimate_high": row.high}
    return {column: named[column] if column in named else getattr(row, column) for column in COLUMNS}


def as_csv(rows: Iterable[Row]) -> str:
    page = io.StringIO()
    cells = (
        [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows
    )
    csv.writer(page, lineterminator="\n").writerows([COLUMNS, *cells])
    return page.getvalue()


def as_json(rows: Iterable[Row], **more: object) -> str:
    return (
        json.dumps({"estimates": list(rows), **more, "version": __version__}, indent=1, allow_nan=False)
        + "\n"
    )


def estimate_rows(found: Sequence[Titration]) -> Iterator[Row]:
    for titration in found:
        yield from (estimate_row(titration.label, "titration", row) for row in titration.estimates)


def details(titration: Titration) -> Row:
    """Give what the estimates leave out: the state, the observed shares and the curves."""
    plain = (
        "experiment",
        "model",
        "task",
        "difficulty",
        "start_score",
        "simulated",
        "turn",
        "score",
        "theta",
    )
    bounds = titration.shift_bounds
    return {
        "group": titration.label,
        **{name: getattr(titration, name) for name in plain},
        "contrast": str(titration.contrast),
        "tested": asdict(titration.tested),
        "framings": [
            {name: value for name, value in asdict(arm).items() if name != "indifference"}
            for arm in titration.arms
        ],
        "pairs": asdict(titration.pairs),
        "shift_bounds": asdict(bounds) if bounds else None,
        "warnings": titration.cautions,
    }
