"""The parts of the report that set groups, or coders, side by side."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from squidtui.analysis.estimates import Estimate
from squidtui.analysis.findings.comparison import TESTED, Measure, Standing
from squidtui.report.blocks import Figure, Paragraph, ProseBlock, Table, Tone
from squidtui.report.render.figures import ratios
from squidtui.report.sections import comparison
from squidtui.report.sections.group import ROUGH
from squidtui.studies.coding import sections
from squidtui.studies.coding.analysis import Coding

_ABILITY = (
    "Each point is a group. A player that quits early is probed on fewer of the late turns, where it "
    "would know more."
)


def compared(standings: Sequence[Standing]) -> Iterator[ProseBlock]:
    groups = [row.group for row in standings]
    names, contrast = comparison.labels(groups), groups[0].contrast
    shared = (
        getattr(groups[0], key) for key in ("experiment", "task", "difficulty") if _same(standings, key)
    )
    subject = ", ".join([*shared, f"{contrast.treatment} against {contrast.control}"])
    # A real model's numbers are not to be called simulated. In a mixture, each row's name says which it is.
    simulated = all(group.simulated for group in groups)
    header = [cell for m in Measure for cell in _headings(m)]
    rows = [
        [name, *(cell for measure in Measure for cell in _cells(measure, row[measure]))]
        for name, row in zip(names, standings, strict=True)
    ]
    notes = comparison.notes(standings)
    yield Table("All groups", subject, simulated, notes, ["group", *header], rows, "~" + ">" * len(header))
    drawn = [(name, row[Measure.HAZARD_RATIO]) for name, row in zip(names, standings, strict=True)]
    if any(row.ok for _, row in drawn):
        notes = ["q is the Benjamini-Hochberg q-value.", *[ROUGH] * any(row.rough for _, row in drawn)]
        draw = partial(ratios.forest, drawn, contrast, False)
        yield Figure("Zone A hazard ratios", subject, simulated, notes, draw, ratios.forest_height(names))
    if points := comparison.motive_and_ability(standings):
        height = ratios.ability_height([name for name, *_ in points])
        draw = partial(ratios.motive_by_ability, points)
        yield Figure("Motive against ability", subject, simulated, [_ABILITY], draw, height)


def _same(standings: Sequence[Standing], key: str) -> bool:
    return len({getattr(row.group, key) for row in standings}) == 1


def _headings(measure: Measure) -> list[str]:
    """Break a heading before its last word, to keep the table narrow."""
    return ["\n".join(comparison.NAMES[measure].rsplit(" ", 1)), *["q"] * (measure in TESTED)]


def _cells(measure: Measure, row: Estimate) -> list[str]:
    value, interval = comparison.value(measure, row), comparison.interval(row)
    return [f"{value}\n({interval})" if interval else value, *[comparison.q_value(row)] * (measure in TESTED)]


def coded(found: Coding) -> Iterator[ProseBlock]:
    yield from (Paragraph(caution, Tone.WARNING) for caution in sections.cautions(found))
    for label, grouped in groupby(found.counts, lambda row: row.label):
        counts = list(grouped)
        header, rows = sections.count_cells(counts)
        align = "<" + ">" * len(counts)
        yield Table("Codes", label, counts[0].simulated, [sections.COUNTS_ONLY], header, rows, align)
    for label, pairs in groupby(found.agreements, lambda row: row.label):
        agreements = list(pairs)
        header, rows = sections.agreement_cells(agreements)
        yield Table("Agreement", label, agreements[0].simulated, (), header, rows, "<>>~")
