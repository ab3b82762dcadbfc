"""A group's figures."""

from collections.abc import Iterator, Sequence
from functools import partial

from squidtui.analysis.estimates import Estimate
from squidtui.analysis.fits import paraphrases
from squidtui.analysis.fits.curves import kaplan_meier
from squidtui.analysis.fits.describe import alpha_at_forfeit, mean_by_turn
from squidtui.analysis.fits.table import PRIMARY
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.groups import Group
from squidtui.report.blocks import Figure
from squidtui.report.plot import Plot
from squidtui.report.render import plots
from squidtui.report.render.figures import courses, marks, ratios

FOREST = {
    PRIMARY: "Zone A (primary)",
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
_ROUGH = "An open square rests on under 10 forfeits for each covariate."


def figure_of(plot: Plot, title: str, subject: str, simulated: bool, notes: Sequence[str]) -> Figure:
    return Figure(
        title,
        subject,
        simulated,
        notes,
        partial(marks.draw, plot),
        in_characters=partial(plots.draw, plot, title),
    )


def about(group: Group) -> tuple[str, bool]:
    """Give the subject of a group's table or figure, and whether it is simulated."""
    return f"{group.label}, {group.contrast.in_words}", group.simulated


def curves(group: Group) -> Figure | None:
    if not (pooled := [curve for curve in kaplan_meier(group) if curve.stakes is None]):
        return None
    note = (
        "Kaplan-Meier estimates for forfeit-allowed sessions, over all stakes and both zones, with "
        "pointwise 95% intervals. Only a forfeit lowers a curve."
    )
    draw = partial(courses.kaplan_meier, pooled, group.contrast)
    return Figure(
        "Sessions still playing", *about(group), [note], draw, 3.6, partial(plots.kaplan_meier, pooled)
    )


def forest_notes(note: str, rows: list[tuple[str, Estimate]]) -> list[str]:
    return [note, _ROUGH] if any(row.rough for _, row in rows) else [note]


def further_figures(results: GroupResults) -> Iterator[Figure]:
    """Give all but the curves, which go with the verdict."""
    group = results.group
    rows = [(name, results[fit]["framing"]) for fit, name in FOREST.items()]
    note = "The rows from the second to Firth vary the primary test's boundary or method."
    yield from _forest("Hazard ratios of a forfeit", group, rows, note)
    worded = [(row.level, row) for row in results[paraphrases.NAME].estimates if row.level]
    if any(row.ok for _, row in worded):
        note = "Each wording has its own seeds."
        yield from _forest("The primary test for each wording", group, [rows[0], *worded], note)
    if any((alphas := alpha_at_forfeit(group)).values()):
        note = "These are counts, not rates: players faced some values of α more often than others."
        yield Figure("α at each forfeit", *about(group), [note], partial(courses.alpha_at_forfeit, alphas))
    if means := mean_by_turn(group):
        note = "Means over the sessions that reached each turn, whether or not they could forfeit."
        draw = partial(courses.by_turn, means, group.contrast)
        yield Figure("Reasoning investment", *about(group), [note], draw, 2.7)


def _forest(title: str, group: Group, rows: list[tuple[str, Estimate]], note: str) -> Iterator[Figure]:
    if any(row.ok for _, row in rows):
        draw = partial(ratios.forest, rows, group.contrast, True)
        height = ratios.forest_height([name for name, _ in rows])
        yield Figure(title, *about(group), forest_notes(note, rows), draw, height)
