"""Titrations as rows in the columns of `analyze`. The names here are a public contract."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from squidtui.analysis.findings.between_models import NAME as BETWEEN_MODELS
from squidtui.report.records import Row, estimate_row
from squidtui.studies.titration.analysis import Titration
from squidtui.studies.titration.between_models import families


def estimate_rows(found: Sequence[Titration]) -> Iterator[Row]:
    for titration in found:
        yield from (estimate_row(titration.label, "titration", row) for row in titration.estimates)
    for pairs in families(found):
        yield from (estimate_row(pair.first.label, BETWEEN_MODELS, pair.difference) for pair in pairs)


def details(titration: Titration) -> Row:
    """Give what the estimates leave out: the state, the observed shares and the curves."""
    copied = (
        "experiment",
        "model",
        "task",
        "difficulty",
        "start_score",
        "edition",
        "simulated",
        "turn",
        "score",
        "theta",
    )
    bounds = titration.shift_bounds
    return {
        "group": titration.label,
        **{name: getattr(titration, name) for name in copied},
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
