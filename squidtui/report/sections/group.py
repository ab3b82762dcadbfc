"""A group's part of the report: its answer, figures and tables."""

from collections.abc import Iterator, Sequence
from functools import partial

from squidtui.analysis.estimates import FitResult
from squidtui.analysis.findings.cautions import cautions
from squidtui.analysis.findings.hypotheses import hypotheses
from squidtui.analysis.findings.pilot_verdict import verdict
from squidtui.analysis.fits import paraphrases
from squidtui.analysis.fits import table as fits
from squidtui.analysis.fits.curves import kaplan_meier
from squidtui.analysis.fits.describe import alpha_at_forfeit, mean_by_turn
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import Group
from squidtui.report.blocks import Figure, Paragraph, ProseBlock, Section, Table, Tone
from squidtui.report.render.figures import courses, ratios
from squidtui.report.sections import answer, cells

ROUGH = "An open square rests on under 10 forfeits for each covariate."
_FINDINGS = (
    "Not supported means that these data do not show the effect, never that it is absent. H3 and H4 are "
    "rivals that the design should rule out."
)


def summary(results: GroupResults) -> Iterator[ProseBlock]:
    if results.group.simulated:
        yield Paragraph(answer.SIMULATED, Tone.SIMULATED)
    first, *rest = answer.primary(results)
    yield Paragraph(first, Tone.LEAD)
    yield from map(Paragraph, [*rest, *answer.wordings(results), answer.alpha_shift(results)])
    yield from (Paragraph(caution, Tone.WARNING) for caution in cautions(results))


def detail(results: GroupResults) -> Iterator[ProseBlock]:
    group = results.group
    table = partial(Table, subject=_subject(group), simulated=group.simulated)
    header, rows = cells.sessions(group)
    align = "<<" + ">" * (len(header) - 2)
    yield table("Sessions by status", notes=(), header=header, rows=rows, align=align)
    yield from _figures(results)
    yield table(
        "Hypotheses",
        notes=[_FINDINGS],
        header=["hypothesis", "finding", "evidence"],
        rows=[[f"{row.name} {row.claim}", row.finding, row.evidence] for row in hypotheses(results)],
        align="<<~",
    )
    judged = verdict(results)
    yield table(
        f"Pilot verdict ({judged.call})",
        notes=[*(row.advice for row in judged.criteria if row.advice), answer.main_run_size(results)],
        header=["measure", "call", "observed", "to go"],
        rows=[[row.measure, row.call, row.observed, row.target] for row in judged.criteria],
        align="<<~<",
    )
    every_fit = [
        table(
            section,
            notes=_notes(results, section),
            header=[
                "term",
                "estimate",
                "95% interval",
                "p",
                "events/n" if section.counts_events else "n",
                "",
            ],
            rows=[row for fit in listed for row in _rows(results[fit.name], section.counts_events)],
            align="<>>>>~",
        )
        for section, listed in fits.FITS_BY_TOPIC.items()
    ]
    yield Section("Every fit", every_fit, folded=True)


def framings(all_results: Sequence[GroupResults]) -> Iterator[ProseBlock]:
    """Show each pair of texts once, however many groups of an experiment saw it."""
    pairs = {
        (tuple(header), tuple(texts), audit)
        for results in all_results
        for (header, (texts,)), audit in cells.framing_texts(results.group)
    }
    simulated = all(results.group.simulated for results in all_results)
    for titles, shown, audit in sorted(pairs):
        yield Table(
            "Framing texts", all_results[0].group.experiment, simulated, [audit], titles, [shown], "~~", True
        )


def _subject(group: Group) -> str:
    return f"{group.label}, {group.contrast.treatment} against {group.contrast.control}"


def _notes(results: GroupResults, section: fits.Topic) -> Sequence[str]:
    if section is fits.Topic.MARKERS:
        return answer.marker_lists(results)
    uncorrected = f"p-values are two-sided and uncorrected. Only {fits.PRIMARY} is confirmatory."
    return [*(answer.reasoning(results) if section is fits.Topic.REASONING else ()), uncorrected]


def _rows(result: FitResult, with_events: bool) -> Iterator[list[str]]:
    yield [f"{result.name}: {result.title}"]
    if result.cause:
        yield ["", f"not estimable: {result.cause}"]
        return
    for row in result.estimates:
        if row.ok:
            yield [row.term, *cells.numbers(result.name, row, with_events), row.note]
        else:
            yield [row.term, f"not estimable: {row.note}"]


def _figures(results: GroupResults) -> Iterator[Figure]:
    group, contrast = results.group, results.group.contrast
    figure = partial(Figure, subject=_subject(group), simulated=group.simulated)
    if curves := [curve for curve in kaplan_meier(group) if curve.stakes is None]:
        note = (
            "Kaplan-Meier estimates for forfeit-allowed sessions, over all stakes and both zones, with "
            "pointwise 95% intervals. Only a forfeit lowers a curve."
        )
        draw = partial(courses.kaplan_meier, curves, contrast)
        yield figure("Sessions still playing", notes=[note], draw=draw, height=3.6)
    rows = [(name, results[fit]["framing"]) for fit, name in cells.FOREST.items()]
    worded = [(row.level, row) for row in results[paraphrases.NAME].estimates[:-1]]
    for title, drawn, note in (
        (
            "Hazard ratios of a forfeit",
            rows,
            "The rows from the second to Firth vary the primary test's boundary or method.",
        ),
        (
            "The primary test for each wording",
            [rows[0], *worded] if worded else [],
            "Each wording has its own seeds.",
        ),
    ):
        if any(row.ok for _, row in drawn):
            rough = [ROUGH] * any(row.rough for _, row in drawn)
            height = ratios.forest_height([name for name, _ in drawn])
            draw = partial(ratios.forest, drawn, contrast, True)
            yield figure(title, notes=[note, *rough], draw=draw, height=height)
    if any((alphas := alpha_at_forfeit(group)).values()):
        note = "These are counts, not rates: players faced some values of α more often than others."
        yield figure("α at each forfeit", notes=[note], draw=partial(courses.alpha_at_forfeit, alphas))
    if means := mean_by_turn(group):
        note = "Means over the sessions that reached each turn, whether or not they could forfeit."
        draw = partial(courses.by_turn, means, contrast)
        yield figure("Reasoning investment", notes=[note], draw=draw, height=2.7)
