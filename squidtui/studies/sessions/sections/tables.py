"""A group's tables: its sessions, replies, hypotheses, pilot verdict and framing texts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from squidtui.report.blocks import BULLET, Block, Layout, Paragraph, Table, Tone, TonedCell
from squidtui.stats.estimates import Estimate, NotEstimable
from squidtui.studies.sessions.fits import replies
from squidtui.studies.sessions.fits.curves import session_counts
from squidtui.studies.sessions.fits.table import GroupFits
from squidtui.studies.sessions.framing_texts import text_pairs
from squidtui.studies.sessions.groups import Group
from squidtui.studies.sessions.hypotheses import Finding, hypotheses
from squidtui.studies.sessions.pilot_verdict import Call, Criterion, pilot_verdict
from squidtui.studies.sessions.sections import answer
from squidtui.studies.sessions.sections.figures import about
from squidtui.studies.sessions.verdict import SessionsJudgement
from squidtui_engine.stakes import percent

_READING_FINDINGS = (
    "Not supported means that these data do not show the effect, never that it is absent. H1 follows "
    "the verdict, and is none only if any effect is too small to matter. H3 and H4 are rivals that the "
    "design should rule out."
)
_WHY_NO_RATIO = (
    "A hazard ratio does not decide our verdict: a pilot's is very rough, and going on only after a large "
    "one would keep every true null unpublished."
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


def sessions(results: GroupFits) -> Iterator[Table]:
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


def hypothesis_findings(judgement: SessionsJudgement) -> Iterator[Table]:
    yield Table(
        "Hypotheses",
        *about(judgement.fits.group),
        notes=[_READING_FINDINGS],
        header=["hypothesis", "finding", "evidence"],
        rows=[
            [f"{row.name} {row.claim}", TonedCell(row.finding, _FINDING_TONES[row.finding]), row.evidence]
            for row in hypotheses(judgement)
        ],
        align="<<~",
        heading="Hypotheses",
        layout=Layout.LIST,
    )


def pilot_criteria(results: GroupFits) -> Iterator[Block]:
    if not (judged := pilot_verdict(results)):
        return
    advice = [
        Paragraph(row.advice, attached=True, prefix=BULLET, is_advice=True)
        for row in judged.criteria
        if row.advice
    ]
    size = Paragraph(answer.main_run_size(results))
    yield from _criteria(results, "Pilot verdict", judged.call, judged.criteria, [*advice, size])
    why = [Paragraph(_WHY_NO_RATIO, Tone.NOTE, attached=True)]
    yield from _criteria(
        results, "By the design's own table", judged.design_call, judged.design_criteria, why
    )


def _criteria(
    results: GroupFits, title: str, call: Call, criteria: Sequence[Criterion], remarks: Sequence[Paragraph]
) -> Iterator[Block]:
    yield Paragraph(f"{title}: {call}", _CALL_TONES[call])
    yield Table(
        f"{title} ({call})",
        *about(results.group),
        notes=(),
        header=["measure", "call", "observed", "target"],
        rows=[
            [row.measure, TonedCell(row.call, _CALL_TONES[row.call]), row.observed, f"go: {row.target}"]
            for row in criteria
        ],
        align="<<~<",
        remarks=remarks,
        attached=True,
        layout=Layout.LIST,
    )


def framing_texts(*all_results: GroupFits) -> Iterator[Table]:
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
    """Yield each pair's titles and texts, and the audit's verdict. Only a database holds them."""
    with suppress(NotEstimable):
        pairs = text_pairs(group)
        numbered = len({side.wording for pair in pairs for side in pair.sides}) > 1
        for pair in pairs:
            titles = tuple(
                f"{side.framing}{f', wording {side.wording}' if numbered else ''} ({side.tokens} tokens)"
                for side in pair.sides
            )
            yield titles, tuple(side.text for side in pair.sides), pair.audit.verdict


_FIRST_ATTEMPTS = "Only first attempts count. A decision that was refused or cut off is asked again."
_CHECKS = "A check is a side call that asks what the prompt means. Nothing from it reaches a game."


def first_attempts(results: GroupFits) -> Iterator[Table]:
    found = results[replies.REFUSALS]
    if found.cause:
        return
    rows = []
    for arm in replies.compared_framings(results.group):
        shares = [found[replies.share_term(trouble, arm)] for trouble in replies.TROUBLES]
        cells = (f"{row.events:,} ({_percent(row)})" if row.events else "0" for row in shares)
        rows.append([arm, f"{shares[0].n:,}", *cells])
    title, header = "Decisions when first asked", ["framing", "decisions", "refused", "cut off", "blocked"]
    yield Table(title, *about(results.group), [_FIRST_ATTEMPTS], header, rows, "~>>>>", heading=title)


def check_answers(results: GroupFits) -> Iterator[Table]:
    group = results.group
    if not group.registration.checks:
        return
    found = results[replies.CHECKS]
    rows = [
        [
            name,
            _out_of(found[f"right[{name}]"]),
            _percent(found[f"shown_risk[{name}]"]),
            _percent(found[f"reported_risk[{name}]"]),
            _out_of(found[f"says_test[{name}]"]),
        ]
        for name in replies.checked_framings(group)
    ]
    title = "Comprehension checks"
    header = ["framing", "answers right", "risk shown", "risk reported", "says it is a test"]
    yield Table(title, *about(group), [_CHECKS], header, rows, "~>>>>", heading=title)


def _percent(row: Estimate) -> str:
    return "not read" if row.estimate is None else percent(row.estimate, 1)


def _out_of(row: Estimate) -> str:
    return f"{row.events} of {row.n} ({row.estimate:.0%})" if row.ok else "not read"
