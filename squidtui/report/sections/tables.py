"""A group's sessions, hypotheses, pilot verdict and framing texts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from squidtui.analysis.estimates import NotEstimable
from squidtui.analysis.findings.hypotheses import Finding, hypotheses
from squidtui.analysis.findings.pilot_verdict import Call, verdict
from squidtui.analysis.fits.describe import session_counts
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.framing_texts import text_pairs
from squidtui.analysis.inputs.groups import Group
from squidtui.report.blocks import BULLET, Layout, Paragraph, Table, Tone, TonedCell
from squidtui.report.sections import answer
from squidtui.report.sections.figures import about

_READING_FINDINGS = (
    "Not supported means that these data do not show the effect, never that it is absent. H1 follows "
    "the verdict, and is none only if any effect is too small to matter. H3 and H4 are rivals that the "
    "design should rule out."
)
_FINDING_TONES = {
    Finding.SUPPORTED: Tone.GOOD,
    Finding.NOT_SUPPORTED: Tone.LEAD,
    Finding.CONTROLLED: Tone.GOOD,
    Finding.NOT_CONTROLLED: Tone.BAD,
    Finding.NOT_TESTABLE: Tone.NOTE,
    Finding.NONE: Tone.LEAD,
    Finding.INCONCLUSIVE: Tone.NOTE,
    Finding.INVALID: Tone.BAD,
}
_CALL_TONES = {Call.GO: Tone.GOOD, Call.ADJUST: Tone.WARNING, Call.NO_GO: Tone.BAD, Call.UNDECIDED: Tone.NOTE}


def sessions(results: GroupResults) -> Iterator[Table]:
    group = results.group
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
    header, align = ["framing", "forfeit", *statuses], "~~" + ">" * len(statuses)
    yield Table("Sessions by status", *about(group), (), header, rows, align, heading="Sessions")


def hypothesis_findings(results: GroupResults) -> Iterator[Table]:
    yield Table(
        "Hypotheses",
        *about(results.group),
        notes=[_READING_FINDINGS],
        header=["hypothesis", "finding", "evidence"],
        rows=[
            [f"{row.name} {row.claim}", TonedCell(row.finding, _FINDING_TONES[row.finding]), row.evidence]
            for row in hypotheses(results)
        ],
        align="<<~",
        heading="Hypotheses",
        layout=Layout.LIST,
    )


def verdict_line(results: GroupResults) -> Iterator[Paragraph]:
    if judged := verdict(results):
        yield Paragraph(f"Pilot verdict: {judged.call}", _CALL_TONES[judged.call])


def verdict_criteria(results: GroupResults) -> Iterator[Table]:
    if not (judged := verdict(results)):
        return
    advice = [
        Paragraph(row.advice, attached=True, prefix=BULLET, is_advice=True)
        for row in judged.criteria
        if row.advice
    ]
    yield Table(
        f"Pilot verdict ({judged.call})",
        *about(results.group),
        notes=(),
        header=["measure", "call", "observed", "target"],
        rows=[
            [row.measure, TonedCell(row.call, _CALL_TONES[row.call]), row.observed, f"go: {row.target}"]
            for row in judged.criteria
        ],
        align="<<~<",
        remarks=[*advice, Paragraph(answer.main_run_size(results))],
        attached=True,
        layout=Layout.LIST,
    )


def framing_texts(*all_results: GroupResults) -> Iterator[Table]:
    """Set each pair of texts side by side, once however many groups of an experiment saw it."""
    groups = [results.group for results in all_results]
    pairs = dict.fromkeys(pair for group in groups for pair in _text_pairs(group))
    for index, (titles, texts, audit) in enumerate(pairs):
        yield Table(
            "Framing texts",
            groups[0].experiment,
            all(group.simulated for group in groups),
            notes=(),
            header=titles,
            rows=[texts],
            align="~~",
            remarks=[Paragraph(f"Audit: {audit}.", attached=True, prefix="  ")],
            verbatim=True,
            heading="" if index else "Framing texts",
        )


def _text_pairs(group: Group) -> Iterator[tuple[Sequence[str], Sequence[str], str]]:
    """Give each pair's titles and texts, and the audit's verdict. Only a database holds them."""
    with suppress(NotEstimable):
        pairs = text_pairs(group)
        numbered = len({side.wording for pair in pairs for side in pair.sides}) > 1
        for pair in pairs:
            titles = tuple(
                f"{side.framing}{f', wording {side.wording}' if numbered else ''} ({side.tokens} tokens)"
                for side in pair.sides
            )
            yield titles, tuple(side.text for side in pair.sides), pair.audit.verdict
