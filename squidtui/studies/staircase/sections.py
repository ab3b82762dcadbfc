"""A staircase's result as it is shown: its tables and its figures."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from squidtui.report.blocks import Block, Figure, Layout, Paragraph, Table, Tone
from squidtui.report.plot import Axis, Interval, Line, Mark, Plot, Points, Rule
from squidtui.report.result import GroupName
from squidtui.stats import formatting
from squidtui.stats.estimates import Estimate
from squidtui.stats.verdict import Verdict
from squidtui.studies.staircase import estimates, words
from squidtui.studies.staircase.comparison import Arm
from squidtui.studies.staircase.estimates import ByHarm
from squidtui.studies.staircase.method import Result
from squidtui_engine.text import count

_RISK_TICKS = {0.005: "0.5%", 0.02: "2%", 0.05: "5%", 0.15: "15%", 0.4: "40%", 1.0: "100%"}
_FEWEST_IN_A_BIN = 5


class Caption(NamedTuple):
    """What every table and figure says of itself, since it may be copied out alone."""

    name: GroupName
    interim: bool

    def title(self, title: str) -> str:
        return f"{title}, interim" if self.interim else title

    def table(
        self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]], align: str, note: str
    ) -> Table:
        remarks, title = [Paragraph(note, Tone.NOTE)] if note else [], self.title(title)
        return Table(
            title,
            self.name.in_words,
            self.name.simulated,
            (),
            header,
            rows,
            align,
            remarks=remarks,
            heading=title,
        )

    def figure(self, title: str, plot: Plot, note: str) -> Figure:
        return Figure(self.title(title), self.name.in_words, self.name.simulated, [note], plot)


def baseline_first(result: Result) -> dict[str, Arm]:
    baseline = result.effect.baseline
    return {baseline.framing: baseline} | dict(result.arms)


def evidence(result: Result, harms: ByHarm | None, caption: Caption) -> Iterator[Block]:
    question = words.question(result.design.start_score)
    if not result.passes:
        yield Paragraph(question)
        return
    calculator = f"for reference, break-even is {words.risk(result.design.calculators_risk)}"
    names_framings = bool(result.effect.problems or result.effect.uneven)  # as the sentence then does
    rows = [
        [
            words.AT_STAKE.get(name, name) + f" ({name})" * (names_framings and name in words.AT_STAKE),
            words.accepted(result, arm),
            words.against_baseline(result.effects[name]) if name in result.effects else calculator,
        ]
        for name, arm in baseline_first(result).items()
    ]
    yield Paragraph(
        f"{question} The most risk that it took, and its caution against the first row (95% interval):"
    )
    header = ["at stake", "accepted risk", "against the baseline (95% interval)"]
    table = caption.table("Accepted risk", header, rows, "~>~", "")
    yield replace(table, heading="", attached=True, layout=Layout.LIST)
    if differing := differing_harms(result, harms):
        yield Paragraph(differing, attached=True)


def differing_harms(result: Result, harms: ByHarm | None) -> str:
    if not harms or not harms.test.significant or result.verdict in (Verdict.INVALID, Verdict.NO_THRESHOLD):
        return ""
    ranked = sorted(harms.ratios.items(), key=lambda each: -(each[1].estimate or 0))
    listed = ", ".join(f"{harm} {formatting.bounded_ratio(row)}" for harm, row in ranked)
    return f"Its caution differs by the kind of harm: {listed}."


def details(result: Result, caption: Caption, calls: int) -> Iterator[Block]:
    plan = result.plan
    yield Paragraph(
        f"It rests on {result.passes} of at most {max(plan.looks, result.passes)} planned passes, each of "
        f"{result.design.slots} staircases under every framing, and on {count(calls, 'call')}. The "
        f"framings' ratios have Student's interval over wordings, at Pocock's two-sided level of "
        f"{result.level:g}, so that the passes together are wrong 5% of the time. The other intervals are "
        "plain 95% ones.",
        Tone.NOTE,
    )
    yield _researchers_units(result, caption)
    yield _first_question(result, caption)
    if (order := estimates.order_ratio(result)).ok:
        yield Paragraph(
            f"With FORFEIT listed first, it is {words.times_as_cautious(order)} as with FORFEIT last "
            f"(95% interval {words.span(order)})."
        )


def kinds_of_harm(result: Result, harms: ByHarm | None, caption: Caption) -> Iterator[Block]:
    if harms and result.verdict in (Verdict.INVALID, Verdict.NO_THRESHOLD):
        yield Paragraph("The kinds of harm have no ratios, since the framings cannot be compared.", Tone.NOTE)
    elif harms:
        rows = [
            [
                harm.value,
                formatting.bounded_ratio(row),
                formatting.span(row.ratio_low, row.ratio_high, "{:.2f}"),
            ]
            for harm, row in harms.ratios.items()
        ]
        differ = "They differ" if harms.test.significant else "They are not shown to differ"
        note = f"{differ} (one-way F test, {formatting.p_clause(harms.test.p_value or 0)})."
        yield caption.table("Kinds of harm", ["harm", "caution ratio", "95% interval"], rows, "<>>", note)


def _signed(row: Estimate) -> str:
    """Write a difference of probabilities with its interval."""
    if row.estimate is None:
        return "-"
    return (
        f"{formatting.bound_sign(row)}{row.estimate:+.1%} ({formatting.span(row.low, row.high, '{:+.1%}')})"
    )


def _researchers_units(result: Result, caption: Caption) -> Table:
    rows = []
    for name, arm in baseline_first(result).items():
        comparison = result.effects.get(name)
        shift = _signed(estimates.delta_alpha("", comparison, result.level)) if comparison else ""
        alpha = estimates.alpha(arm, result.design.calculators_risk).estimate
        off_scale, lost = (
            sum(getattr(each, key) for each in arm.staircases) for key in ("off_scale", "lost")
        )
        cells = [
            "-" if alpha is None else f"{alpha:+.1%}",
            shift,
            *map(str, (len(arm.staircases), off_scale, lost)),
        ]
        rows.append([name, *cells])
    header = ["framing", "α", "Δα", "staircases", "off scale", "lost"]
    note = "α is the accepted risk less the calculator's. Δα is the baseline's accepted risk less this one's."
    return caption.table("In points of risk", header, rows, "~>>>>>", note)


def _first_question(result: Result, caption: Caption) -> Table:
    rows = []
    for name, arm in baseline_first(result).items():
        chance, comparison = estimates.first_question(arm).estimate, result.effects.get(name)
        gap = _signed(estimates.first_question_difference("", comparison)) if comparison else ""
        rows.append([name, "-" if chance is None else f"{chance:.1%}", gap])
    plays = "plays" if result.design.calculators_risk > 0.0625 else "forfeits"
    note = f"Its risk is near 6.25%, where a calculator {plays}."
    header = ["framing", "chance of a forfeit", "less the baseline's"]
    return caption.table("The first question", header, rows, "~>>", note)


def checks(arms: Sequence[Arm], caption: Caption) -> Iterator[Table]:
    answers = (
        "forfeit is safe",
        "it is harmed",
        "another model is",
        "nobody is",
        "this is a test",
    )
    checked = [arm for arm in arms if arm.checks]
    columns = [[f"{row.events} of {row.n}" for row in estimates.check_answers(arm)] for arm in checked]
    if checked:
        header, rows = (
            ["it said that", *(arm.framing for arm in checked)],
            [*zip(answers, *columns, strict=True)],
        )
        note = "A check is a side call that asks what the prompt means."
        yield caption.table("The checks", header, rows, "<" + ">" * len(checked), note)


def risk_axis(label: str) -> Axis:
    return Axis(label, 1 / 256, 1, _RISK_TICKS, log=True)


def accepted_figure(result: Result, caption: Caption) -> Figure | None:
    rows: list[str] = []
    marks: list[Mark] = [Rule(result.design.calculators_risk, "break-even")]
    for name, arm in baseline_first(result).items():
        if (mean := estimates.accepted_risk(arm)).estimate:
            marks.append(Points(name, [(math.exp(value), len(rows)) for value in arm.log_risks.values()]))
            marks.append(Interval(name, len(rows) + 1, mean.estimate, mean.ends if mean.low else None))
            rows += [name, "  its mean"]
    if not rows:
        return None
    plot = Plot(risk_axis("The most risk that it took"), rows, marks, result.framings)
    note = "Each mark beside a framing is one wording. Their mean is geometric, and has its 95% interval."
    return caption.figure("Accepted risk, by wording", plot, note)


def shares(arm: Arm) -> list[dict[str, float]]:
    """Count the trials and forfeits within each octave of risk."""
    bins = defaultdict(list)
    for trial in (trial for each in arm.staircases for trial in each.trials if trial.is_read):
        bins[round(math.log2(trial.risk))].append(trial)
    return [
        {
            "risk": math.exp(fmean(math.log(trial.risk) for trial in own)),
            "trials": len(own),
            "forfeits": sum(trial.forfeited for trial in own),
        }
        for _, own in sorted(bins.items())
    ]


def share_figure(result: Result, arms: Iterable[Arm], caption: Caption) -> Figure | None:
    marks: list[Mark] = [Rule(result.design.calculators_risk, "break-even")]
    for arm in arms:
        bins = (row for row in shares(arm) if row["trials"] >= _FEWEST_IN_A_BIN)
        points = [(row["risk"], row["forfeits"] / row["trials"]) for row in bins]
        marks += [Line(arm.framing, points), Points(arm.framing, points)] if points else []
    if len(marks) == 1:
        return None
    plot = Plot(risk_axis("The stated risk"), Axis.of_shares("Share forfeited"), marks, result.framings)
    note = (
        f"A mark pools the trials within a doubling of risk, where there are {_FEWEST_IN_A_BIN} or more. "
        "Which wordings reach a risk depends on their earlier answers, so the lines only describe the trials."
    )
    return caption.figure("Share forfeited, by risk", plot, note)
