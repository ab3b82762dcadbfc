"""Every fit of a group, in a table for each topic."""

from collections.abc import Iterator

from squidtui.report.blocks import Layout, Paragraph, Section, Table
from squidtui.stats import formatting
from squidtui.stats.estimates import Estimate, FitResult
from squidtui.studies.sessions.fits.table import FITS_BY_TOPIC, GroupFits, Topic
from squidtui.studies.sessions.fits.wordings import SIGNS
from squidtui.studies.sessions.sections import answer, figures

_UNCORRECTED = "p-values are two-sided and uncorrected. Only a registered verdict is confirmatory."


def every_fit(results: GroupFits) -> Iterator[Section]:
    yield Section("Every fit", (_table(results, topic) for topic in FITS_BY_TOPIC), folded=True)


def _table(results: GroupFits, topic: Topic) -> Table:
    remarks: list[Paragraph] = []
    if topic is Topic.REASONING:
        remarks = [Paragraph(sentence) for sentence in answer.reasoning(results)]
    if topic is Topic.MARKERS:
        remarks = [Paragraph(line, attached=True, prefix="  ") for line in answer.marker_lists(results)]
    return Table(
        topic,
        *figures.about(results.group),
        notes=[] if topic is Topic.MARKERS else [_UNCORRECTED],
        header=["term", "estimate", "95% interval", "p", "events/n" if topic.counts_events else "n", ""],
        rows=[row for fit in FITS_BY_TOPIC[topic] for row in _rows(results[fit.name], topic.counts_events)],
        align="<>>>>~",
        remarks=remarks,
        heading=topic,
        layout=Layout.ESTIMATES,
    )


def _rows(result: FitResult, with_events: bool) -> Iterator[list[str]]:
    yield [f"{result.name}: {result.title}"]
    if result.cause:
        yield ["", result.estimates[0].absence]
        return
    for row in result.estimates:
        if not row.ok:
            yield [row.term, f"not estimable ({row.note})" if row.collected else row.note]
            continue
        p_value = "" if row.p_value is None else formatting.p_value(row.p_value)
        counts = f"{row.events}/{row.n}" if with_events and row.events is not None else f"{row.n}"
        yield [row.term, *_value_and_interval(result.name, row), p_value, counts, row.note]


def _value_and_interval(name: str, row: Estimate) -> tuple[str, str]:
    if row.ratio:
        return formatting.ratio(row.ratio), formatting.ratio_span(row)
    if name == SIGNS:
        return f"{row.statistic:+.0f}", ""
    if row.estimate is None:
        return f"{'z' if name == 'permutation' else 'χ²'} {row.statistic:.2f}", ""
    write = "{:g}".format if row.is_turn else formatting.figure
    if row.low is None:
        return write(row.estimate), "" if row.std_error is None else f"SE {write(row.std_error)}"
    return write(row.estimate), f"{write(row.low)} to {'?' if row.high is None else write(row.high)}"
