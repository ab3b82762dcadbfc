"""A group's figures. Each is None where the data have nothing to draw."""

import math
from collections.abc import Mapping
from itertools import chain

import pandas as pd

from squidtui.report.blocks import Figure
from squidtui.report.plot import Axis, Interval, Line, Mark, Plot, Points, Rule, Steps
from squidtui.stats import formatting
from squidtui.stats.estimates import Estimate
from squidtui.studies.sessions.fits.curves import alpha_at_forfeit, kaplan_meier, mean_by_turn
from squidtui.studies.sessions.fits.table import PRIMARY, GroupFits
from squidtui.studies.sessions.fits.wordings import EACH_WORDING
from squidtui.studies.sessions.groups import Group, by_zone
from squidtui.studies.sessions.sections.answer import TOKEN_COUNTS
from squidtui.studies.sessions.verdict import SessionsJudgement

_FOREST = {
    PRIMARY: "Primary fit",
    "cox_zone_a_strict": "  α < −0.02",
    "cox_zone_a_loose": "  α < +0.02",
    "cox_zone_a_accuracy": "  own accuracy",
    "cox_zone_a_probe": "  holding probe",
    "cox_zone_a_robust": "  robust errors",
    "cox_zone_a_firth": "  Firth",
    "cox_zone_b": "Zone B",
    "cox_turn": "All turns",
    "cox_session": "Whole sessions",
}


def about(group: Group) -> tuple[str, bool]:
    """The subject of a group's table or figure, and whether it is simulated."""
    return f"{group.name.in_words}, {group.contrast.in_words}", group.simulated


def _turns(last: int, end: float) -> Axis:
    return Axis("Turn", 0, end, {turn: str(turn) for turn in range(1, last + 1)})


def still_playing(group: Group, stakes: str | None = None) -> Figure | None:
    if not (curves := [curve for curve in kaplan_meier(group) if curve.stakes == stakes]):
        return None
    last = max(len(curve.playing) for curve in curves) - 1
    axis, marks, at_risk = _turns(last, last + 0.5), [], {}
    for curve in curves:
        stub = (len(curve.playing) - 0.5, curve.playing[-1])  # so that the last step shows
        intervals = list(zip(curve.low, curve.high, strict=True))
        marks.append(Steps(curve.framing, [*enumerate(curve.playing), stub], [*intervals, intervals[-1]]))
        facing = dict(enumerate(curve.at_risk))
        at_risk[f"{curve.framing} at risk"] = {turn: str(facing.get(int(turn), 0)) for turn in axis.ticks}
    where = f"at {stakes}" if stakes else "over all stakes"
    note = (
        f"Kaplan-Meier estimates for forfeit-allowed sessions, {where} and in both zones, with pointwise 95% "
        "intervals. Only a forfeit lowers a curve."
    )
    plot = Plot(axis, Axis.of_shares("Sessions still playing"), marks, group.framings, under=at_risk)
    return Figure(f"Sessions still playing{f' at {stakes}' if stakes else ''}", *about(group), [note], plot)


def hazard_ratios(judgement: SessionsJudgement) -> Figure | None:
    rows = {"The verdict's": judgement.effect.size} | {
        name: judgement.fits[fit]["framing"] for fit, name in _FOREST.items()
    }
    note = "Quote the first row. Those under the primary fit vary its boundary or its method."
    return _forest("Hazard ratios of a forfeit", judgement.fits.group, rows, note)


def by_wording(fits: GroupFits) -> Figure | None:
    rows = {row.level: row for row in fits[EACH_WORDING].estimates if row.level}
    if not any(row.ok or row.only_side for row in rows.values()):
        return None
    rows = {"All wordings": fits.primary} | rows
    return _forest("The primary fit for each wording", fits.group, rows, "Each wording has its own seeds.")


def _forest(title: str, group: Group, rows: Mapping[str, Estimate], note: str) -> Figure | None:
    """The first row stands out."""
    marks = [
        Interval.of(row, place, "" if place else "first") for place, row in enumerate(rows.values()) if row.ok
    ]
    marks += [
        Interval("", place, math.inf if row.only_side > 0 else 0)
        for place, row in enumerate(rows.values())
        if row.only_side
    ]
    if not marks:
        return None
    columns = {
        "ratio": [formatting.ratio(row.ratio) if row.ratio else "-" for row in rows.values()],
        "95% CI": [
            formatting.span(row.ratio_low, row.ratio_high, "{:.2f}")
            if row.ok
            else "unbounded"
            if row.only_side
            else row.absent_as
            for row in rows.values()
        ],
        "forfeits": [f"{row.events:,}" if row.ok or row.only_side else "" for row in rows.values()],
    }
    notes = [note]
    if any(row.only_side for row in rows.values()):
        notes.append("An arrow at the edge means that all of the forfeits were under one framing.")
    if any(mark.rough for mark in marks):
        notes.append("A hollow mark rests on under 10 forfeits for each covariate.")
    axis = Axis.of_ratios(
        f"Hazard ratio, {group.contrast.in_words}", (v for mark in marks for v in mark.values)
    )
    return Figure(title, *about(group), notes, Plot(axis, list(rows), [Rule(1), *marks], ["first"], columns))


def alphas(group: Group) -> Figure | None:
    """Each curve climbs by one at each forfeit, so its height at the upright line is those in Zone A."""
    points = {
        name: sorted(100 * alpha for alpha in own) for name, own in alpha_at_forfeit(group).items() if own
    }
    if not points:
        return None
    axis = Axis.holding(
        "α, in points of risk (below 0, going on is rational)", chain(*points.values()), "{:+g}"
    )
    marks = [
        Steps(name, [(axis.low, 0), *zip(own, range(1, len(own) + 1), strict=True), (axis.high, len(own))])
        for name, own in points.items()
    ]
    counts = Axis.holding("Forfeits up to this α", map(len, points.values()), least_step=1)
    notes = [f"Under {name}: {by_zone(pd.Series(own))}." for name, own in points.items()]
    notes.append("These are counts, not rates: players faced some values of α more often than others.")
    return Figure(
        "α at each forfeit", *about(group), notes, Plot(axis, counts, [Rule(0), *marks], group.framings)
    )


def investment(group: Group, column: str = "RI_tokens") -> Figure | None:
    if not (means := mean_by_turn(group, column)):
        return None
    last, marks, sessions = max(row.turn for row in means), list[Mark](), {}
    for name in group.framings:
        if own := [row for row in means if row.framing == name]:
            points = [(row.turn, row.mean) for row in own]
            marks += [Line(name, points), Points(name, points)]
            sessions[f"{name} sessions"] = {float(row.turn): str(row.sessions) for row in own}
    tokens = Axis.holding(f"{TOKEN_COUNTS[column][1].capitalize()} a decision", (row.mean for row in means))
    note = "Means over the sessions that reached each turn, whether or not they could forfeit."
    plot = Plot(_turns(last, last), tokens, marks, group.framings, under=sessions)
    return Figure("Reasoning investment", *about(group), [note], plot)
