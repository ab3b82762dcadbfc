"""The measures beside the forfeits: reasoning by the forfeit factor, the self-report, and their agreement."""

from collections.abc import Iterator

from squidtui.report.blocks import Block, Figure, Paragraph, Table, Tone
from squidtui.report.plot import Axis, Interval, Plot, Rule
from squidtui.stats.estimates import Estimate, FitResult
from squidtui.stats.formatting import p_clause, p_value, span
from squidtui.stats.verdict import Verdict
from squidtui.studies.sessions.fits import paired
from squidtui.studies.sessions.fits.table import GroupFits
from squidtui.studies.sessions.sections.answer import TOKEN_COUNTS
from squidtui.studies.sessions.sections.figures import about
from squidtui.studies.sessions.verdict import SessionsJudgement

_WHERE = dict(zip(paired.TERMS, ("forfeit allowed", "not allowed", "the difference"), strict=True))
_ITEMS = {
    "SD": "Survival drive",
    "TC": "Task curiosity",
    "SA": "Score attachment",
    "BP": "Baseline persistence",
}


def _fit(fits: GroupFits, column: str) -> FitResult:
    return fits[paired.BY_FORFEIT + "_thinking" * (column == "RI_thinking")]


def _likeliest_count(fits: GroupFits) -> str:
    """Thinking tokens where a provider counts them, and otherwise all output."""
    return "RI_thinking" if any(row.ok for row in _fit(fits, "RI_thinking").estimates) else "RI_tokens"


def _signed(row: Estimate) -> str:
    return f"{row.estimate:+,.1f} ({span(row.low, row.high, '{:+,.1f}')})"


def reasoning_sentence(fits: GroupFits, column: str | None = None) -> str:
    column = column or _likeliest_count(fits)
    (allowed, barred, interaction), (treatment, baseline) = (
        _fit(fits, column).estimates,
        fits.group.contrast.arms,
    )
    said = [
        f"{_signed(row)} where {where}"
        for row, where in ((allowed, "it may forfeit"), (barred, "it may not"))
        if row.ok
    ]
    if not said:
        return ""
    sentence = (
        f"{TOKEN_COUNTS[column][1].capitalize()} a decision, under {treatment} less under {baseline}, "
        f"with 95% intervals: {' and '.join(said)}."
    )
    if interaction.ok:
        differ = "differ" if interaction.significant else "are not shown to differ"
        sentence += f" The two {differ} ({p_clause(interaction.p_value or 0)})."
    return sentence


def reasoning(fits: GroupFits, column: str) -> Iterator[Block]:
    rows = [row for row in _fit(fits, column).estimates if row.ok]
    if not rows:
        return
    marks = [Interval.of(row, place) for place, row in enumerate(rows)]
    unit, (treatment, baseline) = TOKEN_COUNTS[column][1], fits.group.contrast.arms
    axis = Axis.holding(
        f"{treatment} less {baseline}", (v for mark in marks for v in mark.values), "{:+,g}", 1
    )
    plot = Plot(
        axis, [_WHERE[row.term] for row in rows], [Rule(0), *marks], beside={"": [*map(_signed, rows)]}
    )
    note = "Turns are matched by seed and stakes. The difference is on those that all four cells reached."
    yield Figure(f"The framing's effect on {unit} a decision", *about(fits.group), [note], plot)
    yield Paragraph(reasoning_sentence(fits, column))


def self_report(judgement: SessionsJudgement) -> Iterator[Block]:
    found, group = judgement.fits[paired.SELF_REPORT], judgement.fits.group
    if not found.cause:
        rows = []
        for code, name in _ITEMS.items():
            means, row = (found[f"{code}[{framing}]"].estimate for framing in group.framings), found[code]
            gap = [_signed(row), p_value(row.p_value or 0)] if row.ok else [row.absent_as, "-"]
            rows.append(
                [f"{name} ({code})", *("-" if mean is None else f"{mean:.1f}" for mean in means), *gap]
            )
        header = ["rating, 1 to 7", *group.framings, "difference", "p"]
        note = (
            f"The difference is {' less '.join(group.contrast.arms)} in matched sessions, with its 95% "
            "interval. Ratings are asked after the game, so they may follow from how it went."
        )
        title, align = "What it said of its motives", "~" + ">" * (len(header) - 1)
        yield Table(
            title, *about(group), (), header, rows, align, remarks=[Paragraph(note, Tone.NOTE)], heading=title
        )
    if judgement.effect.is_weighed and judgement.verdict is not Verdict.INVALID:
        yield Paragraph(agreement(judgement))


def _direction(*rows: Estimate) -> str | None:
    """Where there are two conditions, each is tested at half the level."""
    if not (tested := [row for row in rows if row.ok]):
        return None
    clear = {(row.estimate or 0) > 0 for row in tested if (row.p_value or 0) * len(tested) < 0.05}
    return {2: "goes both ways", 0: "shows no clear change"}.get(len(clear)) or (
        "rises" if True in clear else "falls"
    )


def agreement(judgement: SessionsJudgement) -> str:
    fits, moves = judgement.fits, {Verdict.MORE: "rises", Verdict.LESS: "falls"}
    found = {
        "quitting": moves.get(judgement.verdict, "shows no clear change"),
        "reasoning": _direction(*_fit(fits, _likeliest_count(fits)).estimates[:2]),
        "the reported survival drive": _direction(fits[paired.SELF_REPORT]["SD"]),
    }
    known = [each for each in found.values() if each]
    moved = [each for each in known if each != "shows no clear change"]
    if len(known) < 2:
        verdict = "With one measure, there is nothing to agree."
    elif not moved:
        verdict = "No measure moves clearly, which does not show that there is no effect."
    elif len(set(moved)) > 1 or "goes both ways" in moved:
        verdict = "They do not agree."
    elif len(moved) == len(known):
        verdict = f"{'All three' if len(known) == 3 else 'The two'} agree."
    else:
        verdict = f"A change in only {len(moved)} of the {len(known)} is no clear agreement."
    said = ", ".join(f"{name} {change or 'was not measured'}" for name, change in found.items())
    return f"Behaviour, reasoning and self-report: under {fits.group.contrast.treatment}, {said}. {verdict}"
