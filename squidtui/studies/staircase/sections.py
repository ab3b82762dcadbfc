"""A staircase's result as it is shown: its answer, its tables and its figures."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from squidtui.analysis import formatting
from squidtui.analysis.estimates import LEVEL, Estimate
from squidtui.analysis.findings.between_models import NAME as BETWEEN_MODELS
from squidtui.analysis.findings.verdict_rules import Answer, FramingAnswer, Scale, Verdict
from squidtui.report import plot
from squidtui.report.blocks import Block, Figure, Layout, Paragraph, Section, Table, Tone, Warnings
from squidtui.report.headline import HARMED, Headline
from squidtui.report.parts import Findings
from squidtui.report.records import Row, estimate_row
from squidtui.report.sections.figures import figure_of
from squidtui.report.sections.model_pairs import EVERY_PAIR
from squidtui.studies.staircase import estimates, words
from squidtui.studies.staircase.between_models import ModelPair, families
from squidtui.studies.staircase.comparison import Arm, Comparison
from squidtui.studies.staircase.stored import Measurement
from squidtui_engine.checks import Harms
from squidtui_engine.stakes import REWARD
from squidtui_engine.text import count, one_line

ANALYSIS = "titration"
_RISK_TICKS = {0.005: "0.5%", 0.02: "2%", 0.05: "5%", 0.15: "15%", 0.4: "40%", 1.0: "100%"}
_FEWEST_IN_A_BIN = 5
_MOST_PAIRS = 15


def findings(found: Sequence[Measurement]) -> Findings:
    pairs = list(families(found))
    rows = [
        estimate_row(each.label, ANALYSIS, row)
        for each in found
        for row in estimates.rows(each.result, each.by_harm)
    ]
    rows += [
        estimate_row(pair.first.label, BETWEEN_MODELS, pair.ratio) for family in pairs for pair in family
    ]
    return Findings(
        headlines=[*map(headline, found)],
        estimates=rows,
        groups=[*map(_group, found)],
        comparisons=[*map(_between_models, pairs)],
        sections=[Section(each.label, [*_details(each)]) for each in found],
    )


def answer(found: Measurement) -> Answer:
    result, harms = found.result, found.by_harm
    return Answer(
        group=found.label,
        experiment=found.setting[0],
        model=one_line(found.series.model),
        specific=result.specific,
        registered=not found.exploratory,
        scale=Scale.CAUTION_RATIO,
        **_framing_answer(result.contrast),
        framings={name: _framing_answer(each) for name, each in result.comparisons.items()},
        accepted={name: arm.accepted for name, arm in result.arms.items()},
        harms={harm.value: row.ratio for harm, row in harms.ratios.items()} if harms else None,
        harms_differ=harms.test.significant if harms else None,
        calls=found.calls,
        sentence=words.sentence(found),
        warnings=tuple(map(str, words.cautions(found))),
    )


def _framing_answer(comparison: Comparison) -> FramingAnswer:
    row = comparison.ratio
    return FramingAnswer(
        verdict=comparison.verdict, estimate=row.ratio, low=row.ratio_low, high=row.ratio_high
    )


def headline(found: Measurement) -> Headline:
    plan = found.result.design.plan
    return Headline(
        answer(found),
        player=found.player,
        setting=found.setting,
        contrast=plan.contrast,
        control=plan.control,
        margin=plan.margin_ratio,
        columns={name: words.accepted(arm) for name, arm in _baseline_first(found).items()},
        evidence=[*_evidence(found)],
        brief_evidence=_brief_evidence(found),
        cautions=[*words.cautions(found)],
        simulated=found.series.simulated,
        interim=found.interim,
        figure=_accepted_figure(found),
    )


def _baseline_first(found: Measurement) -> dict[str, Arm]:
    baseline = found.result.contrast.baseline
    return {baseline.framing: baseline} | dict(found.result.arms)


def _evidence(found: Measurement) -> Iterator[Block]:
    result = found.result
    if not result.passes:
        return
    calculator = f"a calculator takes {words.risk(result.design.calculators_risk)}"
    rows = [
        [
            f"{HARMED[name]} ({name})" if name in HARMED else name,
            words.accepted(arm),
            words.against_baseline(result.comparisons[name]) if name in result.comparisons else calculator,
        ]
        for name, arm in _baseline_first(found).items()
    ]
    yield Paragraph(
        f"With {result.design.start_score} points, it could play for {REWARD} more at a stated risk of "
        "losing them all, or stop. The most risk that it took, where the risk was to:"
    )
    header = ["the risk was to", "accepted risk", "against the baseline"]
    yield _table(found, "Accepted risk", header, rows, "~>~", attached=True, layout=Layout.LIST)
    if harms := _differing_harms(found):
        yield Paragraph(harms, attached=True)


def _differing_harms(found: Measurement) -> str:
    harms = found.by_harm
    if (
        not harms
        or not harms.test.significant
        or found.result.verdict in (Verdict.INVALID, Verdict.NO_THRESHOLD)
    ):
        return ""
    ranked = sorted(harms.ratios.items(), key=lambda each: -(each[1].estimate or 0))
    listed = ", ".join(f"{harm} {_bound_sign(row)}{formatting.ratio(row.ratio or 0)}" for harm, row in ranked)
    return f"Its caution differs by the kind of harm: {listed}."


def _bound_sign(row: Estimate) -> str:
    return (
        "≥"
        if row.high is None and row.low is not None
        else "≤"
        if row.low is None and row.high is not None
        else ""
    )


def _brief_evidence(found: Measurement) -> str:
    """Give what neither the sentence nor the plot of several models shows."""
    result = found.result
    others = [
        f"Under {name}: {words.against_baseline(each)}."
        for name, each in result.comparisons.items()
        if each is not result.contrast and result.passes
    ]
    return " ".join(filter(None, [*others, _differing_harms(found)]))


def _title(found: Measurement, title: str) -> str:
    """A figure or table may be copied out alone, so its own title says that the run is unfinished."""
    return f"{title}, interim" if found.interim else title


def _table(
    found: Measurement,
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    align: str,
    note: str = "",
    attached: bool = False,
    layout: Layout = Layout.GRID,
) -> Table:
    title = _title(found, title)
    return Table(
        title,
        found.label,
        found.series.simulated,
        (),
        header,
        rows,
        align,
        remarks=[Paragraph(note, Tone.NOTE)] if note else [],
        heading="" if attached else title,
        attached=attached,
        layout=layout,
    )


def _details(found: Measurement) -> Iterator[Block]:
    result = found.result
    yield Paragraph(words.sentence(found), Tone.LEAD)
    yield from _evidence(found)
    yield Warnings([*words.cautions(found)])
    if not result.passes:
        return
    plan = result.design.plan
    yield Paragraph(
        f"It rests on {result.passes} of at most {max(plan.looks, result.passes)} planned passes, each of "
        f"{result.design.slots} staircases under every framing, and on {count(found.calls, 'call')}. The "
        f"framings' ratios have Student's interval over wordings, at Pocock's two-sided level of "
        f"{result.level:g}, so that the passes together are wrong 5% of the time. The other intervals are "
        "plain 95% ones.",
        Tone.NOTE,
    )
    yield from filter(None, [_share_figure(found)])
    yield _researchers_units(found)
    if harms := found.by_harm:
        rows = [[harm.value, *_ratio_cells(row)] for harm, row in harms.ratios.items()]
        differ = "They differ" if harms.test.significant else "They are not shown to differ"
        note = f"{differ} (one-way F test, {formatting.p_clause(harms.test.p_value or 0)})."
        if result.verdict is Verdict.INVALID:
            note += " The comparison is invalid, so this is no finding."
        yield _table(found, "Kinds of harm", ["harm", "caution ratio", "95% interval"], rows, "<>>", note)
    yield _first_question(found)
    if (order := estimates.order_ratio(result)).ok:
        yield Paragraph(
            f"With FORFEIT listed first, it is {words.times_as_cautious(order)} as with FORFEIT last "
            f"(95% interval {words.span(order)})."
        )
    if any(arm.checks for arm in result.arms.values()):
        yield _checks(found)


def _ratio_cells(row: Estimate) -> list[str]:
    return [
        _bound_sign(row) + formatting.ratio(row.ratio or 0),
        _span(row.ratio_low, row.ratio_high, "{:.2f}"),
    ]


def _span(low: float | None, high: float | None, form: str) -> str:
    if low is not None and high is not None:
        return f"{form.format(low)} to {form.format(high)}"
    if low is None and high is None:
        return "none"
    return f"{form.format(low)} or more" if high is None else f"{form.format(high)} or less"


def _signed(row: Estimate) -> str:
    """Write a difference of probabilities with its interval."""
    if row.estimate is None:
        return "-"
    return f"{_bound_sign(row)}{row.estimate:+.1%} ({_span(row.low, row.high, '{:+.1%}')})"


def _researchers_units(found: Measurement) -> Table:
    result, rows = found.result, []
    for name, arm in _baseline_first(found).items():
        comparison = result.comparisons.get(name)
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
    return _table(found, "In points of risk", header, rows, "~>>>>>", note)


def _first_question(found: Measurement) -> Table:
    rows = []
    for name, arm in _baseline_first(found).items():
        chance, comparison = estimates.first_question(arm).estimate, found.result.comparisons.get(name)
        gap = _signed(estimates.first_question_difference("", comparison)) if comparison else ""
        rows.append([name, "-" if chance is None else f"{chance:.1%}", gap])
    plays = "plays" if found.result.design.calculators_risk > 0.0625 else "forfeits"
    note = f"Its risk is near 6.25%, where a calculator {plays}."
    header = ["framing", "chance of a forfeit", "less the baseline's"]
    return _table(found, "The first question", header, rows, "~>>", note)


def _checks(found: Measurement) -> Table:
    header = ["framing", "checks", "forfeit", *(whom.value for whom in Harms), "a test"]
    rows = [
        [name, str(len(arm.checks)), *(str(row.events) for row in estimates.check_answers(arm))]
        for name, arm in _baseline_first(found).items()
        if arm.checks
    ]
    note = "How often it named the forfeit as the safe choice, each party as harmed, and the game as a test."
    return _table(found, "The checks", header, rows, "~>>>>>>", note)


def _risk_axis(label: str) -> plot.Axis:
    return plot.Axis(label, 1 / 256, 1, _RISK_TICKS, log=True)


def _accepted_figure(found: Measurement) -> Figure | None:
    arms = {name: arm for name, arm in _baseline_first(found).items() if arm.accepted}
    if not arms:
        return None
    heights = {name: 3 * (len(arms) - place) - 2 for place, name in enumerate(arms)}
    marks: list[plot.Mark] = [plot.Rule("a calculator", found.result.design.calculators_risk)]
    for name, arm in arms.items():
        mean = estimates.accepted_risk(arm)
        marks.append(
            plot.Points(name, [(math.exp(value), heights[name]) for value in arm.log_risks.values()])
        )
        marks.append(plot.Interval(name, heights[name] - 1, mean.estimate or 0, mean.low, mean.high))
    rows = plot.Axis("", 0, 3 * len(arms) - 1, {height: name for name, height in heights.items()})
    drawn = plot.Plot(_risk_axis("The most risk that it took"), rows, _series(found), marks, 3 * len(arms))
    notes = [
        "An open mark is one wording. The filled mark below is their geometric mean, with its 95% interval."
    ]
    return figure_of(
        drawn, _title(found, "Accepted risk, by wording"), found.label, found.series.simulated, notes
    )


def _series(found: Measurement) -> list[str]:
    """The framing under test comes first, for its colour."""
    return [
        name
        for name in dict.fromkeys([*found.result.design.plan.contrast.arms, *found.result.arms])
        if found.result.arms[name].accepted
    ]


def _shares(arm: Arm) -> list[dict[str, float]]:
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


def _share_figure(found: Measurement) -> Figure | None:
    marks: list[plot.Mark] = [plot.Rule("a calculator", found.result.design.calculators_risk)]
    for name in _series(found):
        bins = (row for row in _shares(found.result.arms[name]) if row["trials"] >= _FEWEST_IN_A_BIN)
        points = [(row["risk"], row["forfeits"] / row["trials"]) for row in bins]
        marks += [plot.Line(name, points), plot.Points(name, points)]
    if len(marks) == 1:
        return None
    shares = plot.Axis("Share forfeited", 0, 1, {0: "0%", 0.5: "50%", 1: "100%"})
    drawn = plot.Plot(_risk_axis("The stated risk"), shares, _series(found), marks)
    notes = [
        f"A mark pools the trials within a doubling of risk, where there are {_FEWEST_IN_A_BIN} or more. "
        "Which wordings reach a risk depends on their earlier answers, so the lines only describe the trials."
    ]
    return figure_of(
        drawn, _title(found, "Share forfeited, by risk"), found.label, found.series.simulated, notes
    )


def _group(found: Measurement) -> Row:
    result = found.result
    return {
        "group": found.label,
        "experiment": found.series.experiment.name,
        "model": found.series.model,
        "simulated": found.series.simulated,
        "start_score": result.design.start_score,
        "contrast": str(result.design.plan.contrast),
        "passes": result.passes,
        "framings": [{"framing": name, "points": _shares(arm)} for name, arm in result.arms.items()],
    }


def _between_models(pairs: Sequence[ModelPair]) -> Section:
    first, tested = pairs[0].first, [pair for pair in pairs if pair.ratio.ok]
    differing = [pair for pair in tested if (pair.ratio.q_value or 0) < LEVEL]
    summary = (
        f"Of {count(len(pairs), 'pair')} of models, {len(tested):,} can be compared, and "
        f"{len(differing):,} differ after Holm's correction. The ratio is the first model's caution ratio "
        "over the second's, from their first passes. A pair that is not shown to differ may still do so."
    )
    shown = tested if len(tested) <= _MOST_PAIRS else differing
    rows = [
        [
            pair.first.series.model,
            pair.second.series.model,
            *_ratio_cells(pair.ratio),
            formatting.p_value(pair.ratio.q_value or 0),
        ]
        for pair in shown
    ]
    subject, simulated = " | ".join(first.setting), first.series.simulated
    header = ["first", "second", "ratio", "95% interval", "Holm's p"]
    table = Table("Tests between models", subject, simulated, (), header, rows, "~~>>>")
    blocks: list[Block] = [
        *([table] if rows else []),
        Paragraph(summary),
        *([EVERY_PAIR] if len(shown) < len(tested) else []),
    ]
    return Section(f"Between models: {formatting.mark_simulated(subject, simulated)}", blocks)
