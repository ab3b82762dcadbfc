"""The analysis as rows, JSON and CSV. The names here are a public contract."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, starmap

from squidtui._version import __version__
from squidtui.report.between_models import families
from squidtui.report.progress import counted
from squidtui.report.result import GroupResult, Row, by_study
from squidtui.stats.estimates import Estimate
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import spreadsheet_safe

COLUMNS = (
    *("group", "analysis", "term", "estimate", "std_error", "statistic", "p_value"),
    *("ratio", "ratio_low", "ratio_high", "n", "events", "status", "note"),
    *("estimate_low", "estimate_high", "q_value"),
)


def estimate_row(group: str, analysis: str, row: Estimate) -> Row:
    named: Row = {"group": group, "analysis": analysis, "status": str(row.status)}
    named |= {"estimate_low": row.low, "estimate_high": row.high}
    return {column: named[column] if column in named else getattr(row, column) for column in COLUMNS}


def estimate_rows(results: Sequence[GroupResult]) -> Iterator[Row]:
    """List every estimate, a study at a time: those of its groups, and then those between them."""
    for kind, own in by_study(results).items():
        for result in own:
            yield from (
                estimate_row(result.name.label, analysis, row) for analysis, row in result.estimates()
            )
        yield from starmap(estimate_row, kind.joint_estimates(own))
        for pair in chain.from_iterable(families(own)):
            yield estimate_row(pair.first.name.label, "between_models", pair.ratio)


def rows_as_csv(rows: Iterable[Row]) -> str:
    page = io.StringIO()
    cells = (
        [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows
    )
    csv.writer(page, lineterminator="\n").writerows([COLUMNS, *cells])
    return page.getvalue()


def rows_as_json(rows: Iterable[Row], **more: object) -> str:
    document = {"estimates": list(rows), **more, "version": __version__}
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def as_json(results: Sequence[GroupResult], excluded: Sequence[Exclusion]) -> str:
    return rows_as_json(
        counted(estimate_rows(results), None, "estimates"),
        groups=[result.record() for result in results],
        answers=[asdict(result.answer) for result in results if result.has_verdict],
        excluded=list(map(asdict, excluded)),
    )


def as_csv(results: Sequence[GroupResult]) -> str:
    return rows_as_csv(counted(estimate_rows(results), None, "estimates"))
