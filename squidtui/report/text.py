"""The analysis as plain text. Each block is yielded as soon as its fits are done."""

from collections.abc import Iterator, Sequence

from squidtui.analysis.estimates import FitResult
from squidtui.analysis.findings.cautions import cautions
from squidtui.analysis.findings.comparison import compare
from squidtui.analysis.findings.hypotheses import hypotheses
from squidtui.analysis.findings.pilot_verdict import verdict
from squidtui.analysis.fits.curves import kaplan_meier
from squidtui.analysis.fits.table import FITS_BY_TOPIC, Topic
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import Group
from squidtui.report.render import plots
from squidtui.report.render.layout import heading, paragraph, table
from squidtui.report.sections import answer, cells, comparison
from squidtui_engine.text import plain

_NUMBERS = " {:>8} {:>17} {:>6} {:>9}"
_TABLE_WIDTH = 80


def report(all_results: Sequence[GroupResults], width: int = 80) -> Iterator[str]:
    """Give every group's answer, their comparison, and their detail. Print each block on its own lines."""
    for results in all_results:
        yield from summary(results, width)
    if standings := compare(all_results):
        yield from comparison.text(standings, width)
    for results in all_results:
        if not results.group.sessions.empty:
            yield from detail(results, width)


def summary(results: GroupResults, width: int) -> Iterator[str]:
    group = results.group
    if group.sessions.empty and not group.other_framings:
        yield paragraph(answer.NO_SESSIONS, width)
        return
    yield heading(_title(group), width, "=")
    if group.simulated:
        yield paragraph(answer.SIMULATED, width)
    yield ""
    for sentence in answer.primary(results):
        yield paragraph(sentence, width)
    yield from (paragraph(sentence, width) for sentence in answer.wordings(results))
    yield ""
    yield paragraph(answer.alpha_shift(results), width) + "\n"
    judged = verdict(results)
    yield f"Pilot verdict: {judged.call}"
    rows = [[row.measure, row.call, row.observed, f"go: {row.target}"] for row in judged.criteria]
    yield table(None, rows, width, "<<~<")
    for advice in filter(None, (row.advice for row in judged.criteria)):
        yield paragraph(advice, width, "  - ")
    yield "\n" + paragraph(answer.main_run_size(results), width) + "\n"
    if warnings := cautions(results):
        yield "\n".join(["Warnings", *(paragraph(warning, width, "  - ") for warning in warnings), ""])


def detail(results: GroupResults, width: int) -> Iterator[str]:
    yield heading(f"Detail: {_title(results.group)}", width, "=") + "\n"
    yield "\n".join([heading("Sessions", width), _sessions(results.group, width), ""])
    rows = [[f"{row.name} {row.claim}", row.finding, row.evidence] for row in hypotheses(results)]
    yield "\n".join([heading("Hypotheses", width), table(None, rows, width, "<<~"), ""])
    if framings := cells.framing_texts(results.group):
        yield heading("Framing texts", width)
    for (titles, texts), audit in framings:
        yield "\n".join([table(titles, texts, width, "~~"), paragraph(audit, width, "  "), ""])
    for section, fits in FITS_BY_TOPIC.items():
        yield heading(section, width)
        if section is Topic.CURVES:
            pooled = [curve for curve in kaplan_meier(results.group) if curve.stakes is None]
            if pooled:
                yield plots.kaplan_meier(pooled, width) + "\n"
        with_events = section.counts_events
        yield _line("", "estimate", "95% interval", "p", "events/n" if with_events else "n")
        for fit in fits:
            yield _fit(results[fit.name], width, with_events)
        if section is Topic.REASONING:
            yield from ("\n" + paragraph(sentence, width) for sentence in answer.reasoning(results))
        if section is Topic.MARKERS:
            yield from (paragraph(plain(line), width, "  ", "    ") for line in answer.marker_lists(results))
        yield ""


def _title(group: Group) -> str:
    contrast = f"{group.contrast.treatment} against {group.contrast.control}"
    return f"{group.label}: {contrast}" if group.names else contrast


def _sessions(group: Group, width: int) -> str:
    header, rows = cells.sessions(group)
    return table(header, rows, width, "~~".ljust(len(header), ">"))


def _fit(result: FitResult, width: int, with_events: bool) -> str:
    lines = [paragraph(f"{result.name}: {result.title}", width, indent="    ")]
    if result.cause:
        return "\n".join([*lines, paragraph(f"not estimable: {result.cause}", width, "  ", "    ")])
    for row in result.estimates:
        if not row.ok:
            lines.append(paragraph(f"{row.term}: not estimable ({row.note})", width, "  ", "      "))
            continue
        lines.append(_line(row.term, *cells.numbers(result.name, row, with_events)))
        if row.note:
            lines.append(paragraph(row.note, width, "      "))
    return "\n".join(lines)


def _line(term: str, *values: str) -> str:
    """Set the numbers flush right, under the term if both do not fit."""
    label, numbers = f"  {term}", _NUMBERS.format(*values)
    if len(label + numbers) > _TABLE_WIDTH:
        return f"{paragraph(term, _TABLE_WIDTH, '  ')}\n{numbers:>{_TABLE_WIDTH}}"
    return label + numbers.rjust(_TABLE_WIDTH - len(label))
