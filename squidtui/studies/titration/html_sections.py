"""A titration's part of the report."""

from collections.abc import Iterator
from functools import partial

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate
from squidtui.report.blocks import Figure, Paragraph, ProseBlock, Table, Tone
from squidtui.report.render.figures import courses
from squidtui.report.sections import answer
from squidtui.studies.titration import sections
from squidtui.studies.titration.analysis import Titration

_CURVES = (
    "Marks are observed shares, and larger for more trials. Any curves are the fitted logits, and a bar at "
    "50% is the 95% interval of an indifference point."
)


def summary(found: Titration) -> Iterator[ProseBlock]:
    if found.simulated:
        yield Paragraph(answer.SIMULATED, Tone.SIMULATED)
    first, *rest = sections.findings(found)
    yield Paragraph(first, Tone.LEAD)
    yield from map(Paragraph, rest)
    yield Paragraph(sections.SCOPE, Tone.NOTE)
    yield from (Paragraph(caution, Tone.WARNING) for caution in found.cautions)


def detail(found: Titration) -> Iterator[ProseBlock]:
    about = (found.label, found.simulated)
    if any(arm.points for arm in found.arms):
        yield Figure("Titration", *about, [_CURVES, sections.SCOPE], partial(courses.titration, found))
    counts = [[arm.framing, *map(str, (arm.readable, arm.forfeits, arm.unreadable))] for arm in found.arms]
    yield Table("Trials", *about, (), ["framing", "readable", "forfeited", "unreadable"], counts, "<>>>")
    rows = [
        _row("Δα", found.shift),
        *(_row(f"Indifference under {arm.framing}", arm.indifference) for arm in found.arms),
    ]
    header = ["", "α, in points", "95% interval", "p"]
    yield Table("Thresholds", *about, [sections.design(found)], header, rows, "<>>>")


def _row(name: str, row: Estimate) -> list[str]:
    if row.estimate is None or row.low is None or row.high is None:
        return [name, f"not estimable: {row.note}"]
    value, low, high = map(sections.points, (row.estimate, row.low, row.high))
    return [name, value, f"{low} to {high}", "" if row.p_value is None else formatting.p_value(row.p_value)]
