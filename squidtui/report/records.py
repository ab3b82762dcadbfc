"""The analysis as rows, JSON and CSV. The names here are a public contract."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from squidtui._version import __version__
from squidtui.analysis.estimates import Estimate, NotEstimable
from squidtui.analysis.findings import between_models, comparison, tuning, verdict_rows
from squidtui.analysis.findings.cautions import cautions
from squidtui.analysis.findings.hypotheses import hypotheses
from squidtui.analysis.findings.pilot_verdict import main_run, verdict
from squidtui.analysis.findings.verdict import answers
from squidtui.analysis.fits.curves import kaplan_meier
from squidtui.analysis.fits.describe import session_counts
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.framing_texts import text_pairs
from squidtui.analysis.inputs.groups import Group
from squidtui.report.parts import Findings
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.text import spreadsheet_safe

Row = dict[str, object]
COLUMNS = (
    *("group", "analysis", "term", "estimate", "std_error", "statistic", "p_value"),
    *("ratio", "ratio_low", "ratio_high", "n", "events", "status", "note"),
    *("estimate_low", "estimate_high", "q_value"),
)


def estimate_row(group: str, analysis: str, row: Estimate) -> Row:
    named: Row = {"group": group, "analysis": analysis, "status": str(row.status)}
    named |= {"estimate_low": row.low, "estimate_high": row.high}
    return {column: named[column] if column in named else getattr(row, column) for column in COLUMNS}


def estimate_rows(all_results: Sequence[GroupResults]) -> Iterator[Row]:
    for results in all_results:
        label = results.group.label
        yield from (estimate_row(label, result.name, row) for result in results for row in result.estimates)
        yield from (estimate_row(label, tuning.NAME, pair.interaction) for pair in tuning.as_tuned(results))
        yield from (estimate_row(label, verdict_rows.NAME, row) for row in verdict_rows.verdict_rows(results))
    for line in comparison.compare(all_results):
        yield from (estimate_row(line.group.label, comparison.NAME, row) for row in line.estimates.values())
    for pair in between_models.model_pairs(all_results):
        yield estimate_row(pair.first.label, between_models.NAME, pair.difference)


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


def as_json(
    all_results: Sequence[GroupResults], studies: Findings, excluded: Sequence[Exclusion] = ()
) -> str:
    return rows_as_json(
        [*estimate_rows(all_results), *studies.estimates],
        groups=[*map(_group, all_results), *studies.groups],
        answers=[*map(asdict, [*answers(all_results), *(each.answer for each in studies.headlines)])],
        excluded=list(map(asdict, excluded)),
    )


def _framing_texts(group: Group) -> list[Row]:
    try:
        pairs = text_pairs(group)
    except NotEstimable:
        return []
    return [
        {
            "texts": [asdict(side) | {"tokens": side.tokens} for side in pair.sides],
            "directives": list(map(asdict, pair.audit.findings)),
            "checked": pair.audit.checked,
        }
        for pair in pairs
    ]


def _group(results: GroupResults) -> dict[str, object]:
    group = results.group
    try:
        sizes = main_run(group)
    except NotEstimable:
        sizes = []
    return {
        "group": group.label,
        **{name: getattr(group, name) or None for name in ("experiment", "model", "task", "difficulty")},
        "edition": group.edition,
        "simulated": group.simulated,
        "contrast": str(group.contrast),
        "sessions": list(map(asdict, session_counts(group))),
        "hypotheses": list(map(asdict, hypotheses(results))),
        "framing_texts": _framing_texts(group),
        "markers": asdict(group.markers),
        "verdict": asdict(judged) if (judged := verdict(results)) else None,
        "main_run": list(map(asdict, sizes)),
        "warnings": cautions(results),
        "curves": list(map(asdict, kaplan_meier(group))),
    }
