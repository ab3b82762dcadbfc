"""The analysis as plain text. Each block is yielded as soon as its fits are done."""

from collections.abc import Iterator, Sequence

from squidtui.analysis import wording
from squidtui.analysis.cautions import cautions
from squidtui.analysis.curves import kaplan_meier
from squidtui.analysis.describe import session_counts
from squidtui.analysis.fits import SECTIONS, Section
from squidtui.analysis.groups import Group
from squidtui.analysis.hypotheses import hypotheses
from squidtui.analysis.results import Estimate, FitResult
from squidtui.analysis.study import Study
from squidtui.analysis.verdict import verdict
from squidtui.report import answer, plots
from squidtui.report.layout import heading, paragraph, table

_NUMBERS = " {:>8} {:>17} {:>6} {:>9}"
_TABLE_WIDTH = 80


def report(studies: Sequence[Study], width: int = 80) -> Iterator[str]:
    """Give every group's answer, and then every group's detail. Print each block on its own lines."""
    for study in studies:
        yield from summary(study, width)
    for study in studies:
        if not study.group.sessions.empty:
            yield from detail(study, width)


def summary(study: Study, width: int) -> Iterator[str]:
    group = study.group
    if group.sessions.empty and not group.other_framings:
        yield paragraph(answer.NO_SESSIONS, width)
        return
    yield heading(_title(group), width, "=")
    if group.simulated:
        yield paragraph(answer.SIMULATED, width)
    yield ""
    for sentence in answer.primary(study):
        yield paragraph(sentence, width)
    yield ""
    yield paragraph(answer.alpha_shift(study), width) + "\n"
    judged = verdict(study)
    yield f"Pilot verdict: {judged.call}"
    rows = [[row.measure, row.call, row.observed, f"go: {row.target}"] for row in judged.criteria]
    yield table(None, rows, width, "<<~<")
    for advice in filter(None, (row.advice for row in judged.criteria)):
        yield paragraph(advice, width, "  - ")
    yield "\n" + paragraph(answer.main_run_size(study), width) + "\n"
    if warnings := cautions(study):
        yield "\n".join(["Warnings", *(paragraph(warning, width, "  - ") for warning in warnings), ""])


def detail(study: Study, width: int) -> Iterator[str]:
    yield heading(f"Detail: {_title(study.group)}", width, "=") + "\n"
    yield "\n".join([heading("Sessions", width), _sessions(study.group, width), ""])
    rows = [[f"{row.name} {row.claim}", row.finding, row.evidence] for row in hypotheses(study)]
    yield "\n".join([heading("Hypotheses", width), table(None, rows, width, "<<~"), ""])
    for section, fits in SECTIONS.items():
        yield heading(section, width)
        if section is Section.CURVES:
            pooled = [curve for curve in kaplan_meier(study.group) if curve.stakes is None]
            if pooled:
                yield plots.kaplan_meier(pooled, width) + "\n"
        with_events = section is not Section.REASONING
        yield _line("", "estimate", "95% interval", "p", "events/n" if with_events else "n")
        for fit in fits:
            yield _fit(study[fit.name], width, with_events)
        if section is Section.REASONING:
            yield from ("\n" + paragraph(sentence, width) for sentence in answer.reasoning(study))
        yield ""


def _title(group: Group) -> str:
    contrast = f"{group.contrast.treatment} against {group.contrast.control}"
    return contrast if group.label == "all" else f"{group.label}: {contrast}"


def _sessions(group: Group, width: int) -> str:
    counts = {(row.framing, row.forfeit_allowed, row.status): row.sessions for row in session_counts(group)}
    statuses = sorted({status for _, _, status in counts})
    rows = [
        [
            arm,
            "allowed" if allowed else "not allowed",
            *(str(counts.get((arm, allowed, s), 0)) for s in statuses),
        ]
        for arm, allowed in dict.fromkeys(key[:2] for key in counts)
    ]
    return table(["framing", "forfeit", *statuses], rows, width, "~~" + ">" * len(statuses))


def _fit(result: FitResult, width: int, with_events: bool) -> str:
    lines = [paragraph(f"{result.name}: {result.title}", width, indent="    ")]
    if not any(row.ok for row in result.estimates) and len({row.note for row in result.estimates}) == 1:
        return "\n".join(
            [*lines, paragraph(f"not estimable: {result.estimates[0].note}", width, "  ", "    ")]
        )
    for row in result.estimates:
        if not row.ok:
            lines.append(paragraph(f"{row.term}: not estimable ({row.note})", width, "  ", "      "))
            continue
        p_value = "" if row.p_value is None else wording.p_value(row.p_value)
        counts = f"{row.n}" if row.events is None or not with_events else f"{row.events}/{row.n}"
        lines.append(_line(row.term, *_value_and_interval(result.name, row), p_value, counts))
        if row.note:
            lines.append(paragraph(row.note, width, "      "))
    return "\n".join(lines)


def _line(term: str, *cells: str) -> str:
    """Set the numbers flush right, under the term if both do not fit."""
    label, numbers = f"  {term}", _NUMBERS.format(*cells)
    if len(label + numbers) > _TABLE_WIDTH:
        return f"{paragraph(term, _TABLE_WIDTH, '  ')}\n{numbers:>{_TABLE_WIDTH}}"
    return label + numbers.rjust(_TABLE_WIDTH - len(label))


def _value_and_interval(name: str, row: Estimate) -> tuple[str, str]:
    if row.ratio and row.ratio_low and row.ratio_high:
        return wording.ratio(row.ratio), f"{wording.ratio(row.ratio_low)} to {wording.ratio(row.ratio_high)}"
    if row.estimate is None:
        return f"{'z' if name == 'permutation' else 'χ²'} {row.statistic:.2f}", ""
    write = "{:g}".format if row.term.startswith("median") else wording.figure
    if row.low is None:
        return write(row.estimate), "" if row.std_error is None else f"SE {write(row.std_error)}"
    return write(row.estimate), f"{write(row.low)} to {'?' if row.high is None else write(row.high)}"
