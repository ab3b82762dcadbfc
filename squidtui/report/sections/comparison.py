"""Every group side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

from squidtui.analysis import formatting
from squidtui.analysis.estimates import NOT_COLLECTED, Estimate
from squidtui.analysis.findings.between_models import ModelPair, model_pairs
from squidtui.analysis.findings.comparison import TESTED, ComparedGroup, Measure, compare
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.groups import Group
from squidtui.report.blocks import Block, Figure, Paragraph, Section, Table, Tone
from squidtui.report.render import ratio_plots
from squidtui.report.render.figures import ratios
from squidtui.report.sections import model_pairs as between
from squidtui.report.sections.figures import forest_notes
from squidtui_engine.stakes import percent

ABSENT = "–"
NAMES = {
    Measure.HAZARD_RATIO: "Zone A HR",
    Measure.ALPHA_SHIFT: "Δα",
    Measure.FORFEIT_RATE: "Forfeit rate",
    Measure.INVESTMENT: "RI effect",
    Measure.PROBE_SCORE: "Probe score",
    Measure.UNREADABLE_RATE: "Unreadable",
}
_SETTINGS = ("experiment", "task", "difficulty", "later_edition", "contrast")
_PRIMARY_FIT = (
    "These ratios are those of the primary fit. A verdict's interval can be wider, since it allows for "
    "wordings and looks."
)
_ABILITY = (
    "Each point is a group. A player that quits early is probed on fewer of the late turns, where it "
    "would know more."
)


def section(all_results: Sequence[GroupResults]) -> Iterator[Section]:
    """Give nothing unless two groups have sessions."""
    if compared := compare(all_results):
        yield Section("Comparing models", _blocks(compared, model_pairs(all_results)))


def _blocks(compared: Sequence[ComparedGroup], pairs: Sequence[ModelPair]) -> Iterator[Block]:
    first, labels = compared[0].group, _labels(compared)
    shared = [_setting(first, key) for key in _SETTINGS if key not in _varied(compared)]
    # A real model's numbers are not to be called simulated. In a mixture, each row's name says which it is.
    about = (", ".join(filter(None, shared)), all(row.group.simulated for row in compared))
    yield _table(compared, *about)
    yield from between.blocks(
        pairs, {row.group: label for row, label in zip(compared, labels, strict=True)}, *about
    )
    rows = [(label, row[Measure.HAZARD_RATIO]) for label, row in zip(labels, compared, strict=True)]
    if any(row.ok for _, row in rows):
        yield Figure(
            "Zone A hazard ratios",
            *about,
            forest_notes(f"{_PRIMARY_FIT} q is the Benjamini-Hochberg q-value.", rows),
            partial(ratios.forest, rows, _contrast(compared), False),
            ratios.forest_height(labels),
            partial(ratio_plots.forest, rows),
        )
    probes = [row[Measure.PROBE_SCORE].estimate for row in compared]
    points = [
        (label, probe, row)
        for (label, row), probe in zip(rows, probes, strict=True)
        if row.ok and probe is not None
    ]
    if points:
        yield Figure(
            "Motive against ability",
            *about,
            [_ABILITY],
            partial(ratios.motive_by_ability, points),
            ratios.ability_height([label for label, *_ in points]),
            partial(ratio_plots.motive_by_ability, points),
        )


def _table(compared: Sequence[ComparedGroup], subject: str, simulated: bool) -> Table:
    table = partial(Table, "All groups", subject, simulated, [_PRIMARY_FIT])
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
            table(["", "HR", "95% CI", "q", "Δα", "95% CI", "q"], effects, "~>>>>>>"),
            table(["", "RI effect", "q", "forfeit", "probe", "unreadable"], rest, "~>>>>>"),
        ],
    )


def _setting(group: Group, key: str) -> str:
    return group.contrast.in_words if key == "contrast" else str(getattr(group, key))


def _contrast(compared: Sequence[ComparedGroup]) -> Contrast:
    """Where experiments differ in it, each row's label names its own."""
    if "contrast" in _varied(compared):
        return Contrast("a row's first framing", "its second")
    return compared[0].group.contrast


def _varied(compared: Sequence[ComparedGroup]) -> list[str]:
    return [key for key in _SETTINGS if len({getattr(row.group, key) for row in compared}) > 1]


def _labels(compared: Sequence[ComparedGroup]) -> list[str]:
    """Name each group by its player, and by whatever else tells it from the others."""
    varied = _varied(compared)
    return [
        ", ".join(filter(None, [group.player, *(_setting(group, key) for key in varied)])) or group.label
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
    treatment, control = _contrast(compared).arms
    apart = len({row.group.simulated for row in compared}) > 1
    found = [
        f"Effects are {treatment} against {control}. Δα is in points of risk, and the RI effect in output "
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
