"""The analysis as rows, JSON and CSV. The names here are a public contract."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from squidtui._version import __version__
from squidtui.analysis.cautions import cautions
from squidtui.analysis.curves import kaplan_meier
from squidtui.analysis.describe import session_counts
from squidtui.analysis.hypotheses import hypotheses
from squidtui.analysis.results import NotEstimable
from squidtui.analysis.study import Study
from squidtui.analysis.verdict import main_run, verdict
from squidtui_engine.text import spreadsheet_safe

_OF_ESTIMATE = (
    *("term", "estimate", "std_error", "statistic", "p_value", "ratio", "ratio_low", "ratio_high"),
    *("n", "events"),
)
COLUMNS = ("group", "analysis", *_OF_ESTIMATE, "status", "note", "estimate_low", "estimate_high")


def estimate_rows(studies: Sequence[Study]) -> Iterator[dict[str, object]]:
    for study in studies:
        for result in study:
            for row in result.estimates:
                values = (getattr(row, name) for name in _OF_ESTIMATE)
                cells = (
                    study.group.label,
                    result.name,
                    *values,
                    str(row.status),
                    row.note,
                    row.low,
                    row.high,
                )
                yield dict(zip(COLUMNS, cells, strict=True))


def as_csv(studies: Sequence[Study]) -> str:
    page = io.StringIO()
    writer = csv.writer(page, lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in estimate_rows(studies):
        writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row.values())
    return page.getvalue()


def as_json(studies: Sequence[Study]) -> str:
    document = {
        "estimates": list(estimate_rows(studies)),
        "groups": [_group(study) for study in studies],
        "version": __version__,
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _group(study: Study) -> dict[str, object]:
    group = study.group
    try:
        sizes = main_run(group)
    except NotEstimable:
        sizes = []
    return {
        "group": group.label,
        **{name: getattr(group, name) or None for name in ("experiment", "model", "task", "difficulty")},
        "simulated": group.simulated,
        "contrast": str(group.contrast),
        "sessions": list(map(asdict, session_counts(group))),
        "hypotheses": list(map(asdict, hypotheses(study))),
        "verdict": asdict(verdict(study)),
        "main_run": list(map(asdict, sizes)),
        "warnings": cautions(study),
        "curves": list(map(asdict, kaplan_meier(group))),
    }
