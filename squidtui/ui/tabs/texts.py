"""The tabs that are read: the answer, hypotheses, verdict, every fit, and progress."""

from collections.abc import Iterator
from itertools import groupby

from textual.content import Content

from squidtui.analysis.findings.cautions import cautions
from squidtui.analysis.findings.hypotheses import Finding, hypotheses
from squidtui.analysis.findings.pilot_verdict import Call, verdict
from squidtui.report import text
from squidtui.report.sections import answer
from squidtui.ui.tabs.base import Subject, TextTab
from squidtui.ui.words import BAD, GOOD, HEADING, MUTED, lines, player_of, said, stakes_of

_WARN = "bold $text-warning"
_FINDINGS = {
    Finding.SUPPORTED: GOOD,
    Finding.CONTROLLED: GOOD,
    Finding.NOT_CONTROLLED: BAD,
    Finding.NOT_TESTABLE: MUTED,
}
_CALLS = {Call.GO: GOOD, Call.ADJUST: _WARN, Call.NO_GO: BAD, Call.UNDECIDED: MUTED}
_REPORT_WIDTH, _BAR = 80, 20


class AnswerTab(TextTab):
    LABEL = "Answer"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        study = subject.study
        if study.group.simulated:
            yield said(f"{answer.SIMULATED}\n", _WARN)
        for index, sentence in enumerate(answer.primary(study)):
            yield said(sentence, "" if index else "bold")
        yield said(f"\n{answer.alpha_shift(study)}")
        call = verdict(study).call
        yield said("\nPilot verdict: ") + said(call, _CALLS[call])
        if warnings := cautions(study):
            yield lines(said("\nWarnings", _WARN), *(f"• {warning}" for warning in warnings))


class HypothesesTab(TextTab):
    LABEL = "Hypotheses"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        for row in hypotheses(subject.study):
            claim = said(f"{row.name} {row.claim}".ljust(28), HEADING)
            yield lines(claim + said(row.finding, _FINDINGS.get(row.finding, "bold")), f"   {row.evidence}\n")


class VerdictTab(TextTab):
    LABEL = "Verdict"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        judged = verdict(subject.study)
        yield (
            said("Pilot verdict: ", "bold")
            + said(f" {judged.call} ", f"reverse {_CALLS[judged.call]}")
            + "\n"
        )
        yield said(f"{'':26}{'to go':16}observed", MUTED)
        for row in judged.criteria:
            call = said(row.call.ljust(11), _CALLS[row.call])
            yield (
                said(row.measure.ljust(15), HEADING)
                + call
                + said(row.target.ljust(16), MUTED)
                + said(row.observed)
            )
        yield from (said(f"\n• {row.advice}") for row in judged.criteria if row.advice)
        yield said(f"\n{answer.main_run_size(subject.study)}")


class FitsTab(TextTab):
    LABEL = "Fits"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        for block in text.detail(subject.study, _REPORT_WIDTH):
            rows = block.split("\n")
            rules = [set(row) in ({"-"}, {"="}) for row in [*rows, ""]]
            yield lines(*(said(row, HEADING * rules[n + 1]) for n, row in enumerate(rows) if not rules[n]))


class ProgressTab(TextTab):
    LABEL = "Batch"
    needs_sessions = False

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        rows = []
        for title, cells in groupby(
            subject.cells,
            lambda each: f"{player_of(each.cell)} · {each.cell['task']} {each.cell['difficulty']}",
        ):
            rows.append(said(title, HEADING))
            for each in cells:
                done, begun = (_BAR * count // each.planned for count in (each.finished, each.started))
                bar = said("■" * done + "□" * (begun - done), "$primary") + said("·" * (_BAR - begun), MUTED)
                name = said(f"  {each.cell['framing']:<12} {stakes_of(each.cell):<16} ")
                rows.append(
                    name + bar + said(f" {each.finished:>4}/{each.planned:<4} {each.forfeited:>3} forfeited")
                )
        key = said("■ finished  □ begun  * forfeit not allowed", MUTED)
        yield (
            lines(*rows, key)
            if rows
            else said("Progress by cell appears here while `squidtui batch GRID` runs.")
        )
