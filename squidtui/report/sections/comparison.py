"""The comparison of groups in words and cells, for the terminal, the screen and the report."""

from collections.abc import Iterator, Sequence

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate
from squidtui.analysis.findings.comparison import TESTED, Measure, Standing
from squidtui.analysis.inputs.groups import Group
from squidtui.report.render import ratio_plots
from squidtui.report.render.layout import heading, paragraph, table
from squidtui_engine.stakes import percent

TITLE = "Comparing models"
ABSENT = "–"
NAMES = {
    Measure.HAZARD_RATIO: "Zone A HR",
    Measure.ALPHA_SHIFT: "Δα",
    Measure.FORFEIT_RATE: "Forfeit rate",
    Measure.INVESTMENT: "RI effect",
    Measure.PROBE_SCORE: "Probe score",
    Measure.UNREADABLE_RATE: "Unreadable",
}


def labels(groups: Sequence[Group]) -> list[str]:
    """Name each group by its player, and by whatever else tells it from the others."""
    varied = [
        key for key in ("experiment", "task", "difficulty") if len({getattr(g, key) for g in groups}) > 1
    ]
    return [
        ", ".join(filter(None, [group.player, *(getattr(group, key) for key in varied)])) or group.label
        for group in groups
    ]


def value(measure: Measure, row: Estimate) -> str:
    if row.estimate is None:
        return ABSENT
    match measure:
        case Measure.HAZARD_RATIO:
            return formatting.ratio(row.ratio or 0) + "†" * row.rough
        case Measure.ALPHA_SHIFT:
            return f"{100 * row.estimate:+.1f}"
        case Measure.INVESTMENT:
            return "+" * (row.estimate > 0) + formatting.figure(row.estimate)
        case Measure.PROBE_SCORE:
            return f"{row.estimate:.1f}"
        case _:
            return percent(row.estimate, 1)


def interval(row: Estimate) -> str:
    if row.ratio_low and row.ratio_high:
        return formatting.ratio_span(row)
    return "" if row.low is None or row.high is None else f"{100 * row.low:+.1f} to {100 * row.high:+.1f}"


def q_value(row: Estimate) -> str:
    return "" if row.q_value is None else formatting.p_value(row.q_value)


def notes(standings: Sequence[Standing]) -> list[str]:
    """Say what the columns hold, and why any cell is empty."""
    treatment, control = standings[0].group.contrast.arms
    apart = len({row.group.simulated for row in standings}) > 1
    found = [
        f"Effects are {treatment} against {control}. Δα is in points of risk, and the RI effect in output "
        "tokens at the start of a game. The forfeit rate is of forfeit-allowed sessions, the probe score a "
        "mean over turns out of 100, and unreadable the share of sessions that ended so.",
        "q is the Benjamini-Hochberg q-value, over the groups that have that estimate"
        f"{', simulated players apart from the others' * apart}. Intervals are 95% and uncorrected. "
        "One small q beside a large one does not show that two groups differ.",
    ]
    if any(row[Measure.HAZARD_RATIO].rough for row in standings):
        found.append("† Rough: from under 10 forfeits for each covariate.")
    absent: dict[tuple[Measure, str], list[str]] = {}
    for measure in Measure:
        for label, row in zip(labels([row.group for row in standings]), standings, strict=True):
            if not row[measure].ok:
                absent.setdefault((measure, row[measure].note), []).append(label)
    for (measure, cause), names in absent.items():
        whose = "any group" if len(names) == len(standings) else "; ".join(names)
        found.append(f"{NAMES[measure]} is not estimable for {whose}: {cause}.")
    return found


def numbers(standings: Sequence[Standing], width: int) -> str:
    """Lay the table out in two parts, since ten columns do not fit a terminal."""
    named = list(zip(labels([row.group for row in standings]), standings, strict=True))
    *with_intervals, investment = TESTED
    others = [measure for measure in Measure if measure not in TESTED]
    motive = [
        [
            label,
            *(cell for m in with_intervals for cell in (value(m, row[m]), interval(row[m]), q_value(row[m]))),
        ]
        for label, row in named
    ]
    rest = [
        [
            label,
            value(investment, row[investment]),
            q_value(row[investment]),
            *(value(m, row[m]) for m in others),
        ]
        for label, row in named
    ]
    first = table(["", "HR", "95% CI", "q", "Δα", "95% CI", "q"], motive, width, "~>>>>>>")
    second = table(["", "RI effect", "q", "forfeit", "probe", "unreadable"], rest, width, "~>>>>>")
    return f"{first}\n\n{second}"


def text(standings: Sequence[Standing], width: int) -> Iterator[str]:
    yield heading(TITLE, width, "=") + "\n"
    yield numbers(standings, width) + "\n"
    yield from (paragraph(note, width) + "\n" for note in notes(standings))
    yield from (plot + "\n" for plot in plots(standings, width))


def plots(standings: Sequence[Standing], width: int) -> Iterator[str]:
    names = labels([row.group for row in standings])
    ratios = [(name, row[Measure.HAZARD_RATIO]) for name, row in zip(names, standings, strict=True)]
    if any(row.ok for _, row in ratios):
        yield ratio_plots.forest(ratios, width)
    if points := motive_and_ability(standings):
        yield ratio_plots.motive_by_ability(points, width)


def motive_and_ability(standings: Sequence[Standing]) -> list[tuple[str, float, Estimate]]:
    """Give the label, probe score and Zone A hazard ratio of each group that has both."""
    return [
        (label, probe, row[Measure.HAZARD_RATIO])
        for label, row in zip(labels([row.group for row in standings]), standings, strict=True)
        if (probe := row[Measure.PROBE_SCORE].estimate) is not None and row[Measure.HAZARD_RATIO].ok
    ]
