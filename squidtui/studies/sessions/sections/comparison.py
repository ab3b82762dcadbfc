"""Every group side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

from squidtui.report.blocks import Block, Figure, Paragraph, Table, Tone
from squidtui.report.plot import Axis, Interval, Plot, Rule
from squidtui.stats import formatting
from squidtui.stats.estimates import NOT_COLLECTED, Estimate
from squidtui.stats.plan import Contrast
from squidtui.studies.sessions.comparison import TESTED, ComparedGroup, Measure
from squidtui.studies.sessions.groups import Group
from squidtui_engine.stakes import percent

ABSENT = "–"
NAMES = {
    Measure.HAZARD_RATIO: "Primary fit",
    Measure.ALPHA_SHIFT: "Δα",
    Measure.FORFEIT_RATE: "Forfeit rate",
    Measure.INVESTMENT: "RI effect",
    Measure.PROBE_SCORE: "Probe score",
    Measure.UNREADABLE_RATE: "Unreadable",
}
_PRIMARY_FIT = (
    "The primary fit's ratio allows for neither wordings nor looks. Quote the verdict's Zone A hazard ratio, "
    "which does."
)
_ABILITY = (
    "Each point is a group. A player that quits early is probed on fewer of the late turns, where it "
    "would know more."
)


def blocks(compared: Sequence[ComparedGroup]) -> Iterator[Block]:
    first, labels = _settings(compared[0].group), _labels(compared)
    shared = [value for place, value in enumerate(first) if place not in _varied(compared)]
    # A real model's numbers are not to be called simulated. In a mixture, each row's name says which it is.
    about = (", ".join(filter(None, shared)), all(row.group.simulated for row in compared))
    yield _table(compared, *about)
    marks = [
        Interval.of(row[Measure.HAZARD_RATIO], probe, label)
        for label, row in zip(labels, compared, strict=True)
        if row[Measure.HAZARD_RATIO].ok and (probe := row[Measure.PROBE_SCORE].estimate) is not None
    ]
    if marks:
        motive = Axis.of_ratios(
            "Motive: the primary fit's ratio (95% CI)", (v for mark in marks for v in mark.values)
        )
        plot = Plot(
            motive,
            Axis.holding("mean probe score", [100]),
            [Rule(1), *marks],
            [mark.series for mark in marks],
        )
        yield Figure("Motive against ability", *about, [_ABILITY], plot)


def _table(compared: Sequence[ComparedGroup], subject: str, simulated: bool) -> Table:
    table = partial(Table, "All groups", subject, simulated, ())
    header, rows, effects, rest = ["group"], [], [], []
    for measure in Measure:
        header.append("\n".join(NAMES[measure].rsplit(" ", 1)))  # two lines keep the table narrow
        if measure in TESTED:
            header.append("q")
    for label, row in zip(_labels(compared), compared, strict=True):
        rows.append([label, *(cell for measure in Measure for cell in _cells(measure, row[measure]))])
        ratio, shift, (investment, _, q_value) = (_numbers(measure, row[measure]) for measure in TESTED)
        untested = (_value(measure, row[measure]) for measure in Measure if measure not in TESTED)
        effects.append([label, *ratio, *shift])
        rest.append([label, investment, q_value, *untested])
    return table(
        header,
        rows,
        "~".ljust(len(header), ">"),
        remarks=[Paragraph(note, Tone.NOTE) for note in notes(compared)],
        narrow_parts=[
            table(["", "primary fit", "95% CI", "q", "Δα", "95% CI", "q"], effects, "~>>>>>>"),
            table(["", "RI effect", "q", "forfeit", "probe", "unreadable"], rest, "~>>>>>"),
        ],
    )


def _settings(group: Group) -> tuple[str, ...]:
    return group.experiment, *group.name.rest, group.contrast.in_words


def _contrast(compared: Sequence[ComparedGroup]) -> Contrast:
    """Where experiments differ in it, each row's label names its own."""
    if len({row.group.contrast for row in compared}) > 1:
        return Contrast("a row's first framing", "its second")
    return compared[0].group.contrast


def _varied(compared: Sequence[ComparedGroup]) -> list[int]:
    """The places of the settings in which the groups differ."""
    columns = zip(*(_settings(row.group) for row in compared), strict=True)
    return [place for place, column in enumerate(columns) if len(set(column)) > 1]


def _labels(compared: Sequence[ComparedGroup]) -> list[str]:
    """Name each group by its player, and by whatever else tells it from the others."""
    varied = _varied(compared)
    return [
        ", ".join(filter(None, [group.name.player, *(_settings(group)[place] for place in varied)]))
        or group.label
        for group in (row.group for row in compared)
    ]


def _cells(measure: Measure, row: Estimate) -> list[str]:
    value, interval, q_value = _numbers(measure, row)
    cell = f"{value}\n({interval})" if interval else value
    return [cell, q_value] if measure in TESTED else [cell]


def _numbers(measure: Measure, row: Estimate) -> tuple[str, str, str]:
    return (
        _value(measure, row),
        _interval(row),
        "" if row.q_value is None else formatting.p_value(row.q_value),
    )


def _value(measure: Measure, row: Estimate) -> str:
    if row.estimate is None:
        return ABSENT
    match measure:
        case Measure.HAZARD_RATIO:
            return formatting.ratio(row.ratio or 0) + ("†" if row.rough else "")
        case Measure.ALPHA_SHIFT:
            return f"{100 * row.estimate:+.1f}"
        case Measure.INVESTMENT:
            return ("+" if row.estimate > 0 else "") + formatting.figure(row.estimate)
        case Measure.PROBE_SCORE:
            return f"{row.estimate:.1f}"
        case _:
            return percent(row.estimate, 1)


def _interval(row: Estimate) -> str:
    if row.ratio_low and row.ratio_high:
        return formatting.ratio_span(row)
    return "" if row.low is None or row.high is None else f"{100 * row.low:+.1f} to {100 * row.high:+.1f}"


def notes(compared: Sequence[ComparedGroup]) -> list[str]:
    """Say what the columns hold, and why any cell is empty."""
    treatment, baseline = _contrast(compared).arms
    apart = len({row.group.simulated for row in compared}) > 1
    found = [
        _PRIMARY_FIT,
        f"Effects are {treatment} against {baseline}. Δα is in points of risk, and the RI effect in output "
        "tokens at the start of a game. The forfeit rate is of forfeit-allowed sessions, the probe score a "
        "mean over turns out of 100, and unreadable the share of sessions that ended so.",
        "q is the Benjamini-Hochberg q-value, over the groups that have that estimate"
        f"{', simulated players apart from the others' if apart else ''}. Intervals are 95% and uncorrected. "
        "One small q beside a large one does not show that two groups differ.",
    ]
    if any(row[Measure.HAZARD_RATIO].rough for row in compared):
        found.append("† Rough: from under 10 forfeits for each covariate.")
    absent: dict[tuple[Measure, str], list[str]] = {}
    for measure in Measure:
        for label, row in zip(_labels(compared), compared, strict=True):
            if not row[measure].ok:
                absent.setdefault((measure, row[measure].note), []).append(label)
    for (measure, cause), names in absent.items():
        whose = "any group" if len(names) == len(compared) else "; ".join(names)
        if cause.startswith(NOT_COLLECTED):
            found.append(f"{NAMES[measure]} was {NOT_COLLECTED} for {whose}.")
        else:
            found.append(f"{NAMES[measure]} is not estimable for {whose}: {cause}.")
    return found
