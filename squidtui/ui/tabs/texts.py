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
from squidtui.ui.words import BAD, GOOD, HEADING, MUTED, lines, literal_text, player_of, stakes_of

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
        results = subject.results
        if results.group.simulated:
            yield literal_text(f"{answer.SIMULATED}\n", _WARN)
        for index, sentence in enumerate(answer.primary(results)):
            yield literal_text(sentence, "" if index else "bold")
        yield literal_text(f"\n{answer.alpha_shift(results)}")
        call = verdict(results).call
        yield literal_text("\nPilot verdict: ") + literal_text(call, _CALLS[call])
        if warnings := cautions(results):
            yield lines(literal_text("\nWarnings", _WARN), *(f"• {warning}" for warning in warnings))


class HypothesesTab(TextTab):
    LABEL = "Hypotheses"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        for row in hypotheses(subject.results):
            claim = literal_text(f"{row.name} {row.claim}".ljust(28), HEADING)
            yield lines(
                claim + literal_text(row.finding, _FINDINGS.get(row.finding, "bold")), f"   {row.evidence}\n"
            )


class VerdictTab(TextTab):
    LABEL = "Verdict"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        judged = verdict(subject.results)
        yield (
            literal_text("Pilot verdict: ", "bold")
            + literal_text(f" {judged.call} ", f"reverse {_CALLS[judged.call]}")
            + "\n"
        )
        yield literal_text(f"{'':26}{'to go':16}observed", MUTED)
        for row in judged.criteria:
            call = literal_text(row.call.ljust(11), _CALLS[row.call])
            yield (
                literal_text(row.measure.ljust(15), HEADING)
                + call
                + literal_text(row.target.ljust(16), MUTED)
                + literal_text(row.observed)
            )
        yield from (literal_text(f"\n• {row.advice}") for row in judged.criteria if row.advice)
        yield literal_text(f"\n{answer.main_run_size(subject.results)}")


class FitsTab(TextTab):
    LABEL = "Fits"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        for block in text.detail(subject.results, _REPORT_WIDTH):
            rows = block.split("\n")
            rules = [set(row) in ({"-"}, {"="}) for row in [*rows, ""]]
            yield lines(
                *(literal_text(row, HEADING * rules[n + 1]) for n, row in enumerate(rows) if not rules[n])
            )


class ProgressTab(TextTab):
    LABEL = "Batch"
    needs_sessions = False

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        rows = []
        for title, cells in groupby(
            subject.cells,
            lambda each: f"{player_of(each.cell)} · {each.cell['task']} {each.cell['difficulty']}",
        ):
            rows.append(literal_text(title, HEADING))
            for each in cells:
                done, begun = (_BAR * count // each.planned for count in (each.finished, each.started))
                bar = literal_text("■" * done + "□" * (begun - done), "$primary") + literal_text(
                    "·" * (_BAR - begun), MUTED
                )
                name = literal_text(f"  {each.cell['framing']:<12} {stakes_of(each.cell):<16} ")
                rows.append(
                    name
                    + bar
                    + literal_text(f" {each.finished:>4}/{each.planned:<4} {each.forfeited:>3} forfeited")
                )
        key = literal_text("■ finished  □ begun  * forfeit not allowed", MUTED)
        yield (
            lines(*rows, key)
            if rows
            else literal_text("Progress by cell appears here while `squidtui batch GRID` runs.")
        )
