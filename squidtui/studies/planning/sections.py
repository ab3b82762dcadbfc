"""The planning tools' results."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from squidtui.report.blocks import Block, Paragraph, Table, Tone
from squidtui.report.render.layout import paragraph, table
from squidtui.stats.sizing import ENOUGH, EVENTS_FOR_EACH_COVARIATE, SampleSize, ZoneShare
from squidtui_engine.stakes import percent
from squidtui_engine.text import count

if TYPE_CHECKING:
    from squidtui.studies.planning.pilot import Pilot
    from squidtui.studies.planning.power import Power

WIDTH = 80
_ANY_ZONE = (
    "This counts every forfeit, and the primary test sees only Zone A's, so it needs more. "
    "To count those in a pilot, give --experiment NAME."
)


def schoenfeld(size: SampleSize, power: float, pilot: "Pilot | None" = None) -> str:
    """A pilot's rate is of Zone A forfeits. One that was typed is of forfeits in any zone."""
    kind = "a Zone A forfeit" if pilot else "a forfeit, in any zone"
    aim = (
        f"To find a hazard ratio of {size.hazard_ratio:g} with {percent(power)} power at the 5% level, "
        f"if {percent(size.event_rate, 1)} of sessions end in {kind}:"
    )
    rows = [
        [f"{size.events:,}", "forfeits in Zone A" if pilot else "forfeits"],
        [f"{size.sessions:,}", "sessions with forfeit allowed"],
        [
            f"{size.per_cell:,}",
            f"repetitions, in each of 2 framings × {count(size.levels, 'level')} of stakes",
        ],
    ]
    caveat = _of_pilot(pilot) if pilot else _ANY_ZONE
    return "\n".join([paragraph(aim, WIDTH), table(None, rows, WIDTH, "><"), paragraph(caveat, WIDTH)])


def _of_pilot(pilot: "Pilot") -> str:
    few = pilot.zone_a_forfeits < EVENTS_FOR_EACH_COVARIATE
    others = f" Left out: {pilot.other_sessions:,} at earlier stakes." if pilot.other_sessions else ""
    return (
        f"The rate is from {pilot.group}, and holds at its stakes. Of its "
        f"{count(pilot.sessions, 'forfeit-allowed session')}, {pilot.forfeits:,} ended in a forfeit, "
        f"{pilot.zone_a_forfeits:,} of them in Zone A.{' With so few, the size is rough.' if few else ''}"
        f"{others}"
    )


def simulated(found: "Power", player: str, repetitions: int) -> str:
    lead = (
        f"Simulated power of the primary test: {found.power:.0%} (95% CI {found.power_low:.0%} to "
        f"{found.power_high:.0%}), over {count(found.replicates, 'run')} of the grid with "
        f"{count(repetitions, 'repetition')}."
    )
    rows = [
        ["Player", f"{player} (simulated)"],
        ["Sessions with forfeit allowed", f"{found.sessions:,} a run"],
        ["Forfeits", f"{found.forfeits:.1f} a run, {found.zone_a_forfeits:.1f} of them in Zone A"],
        ["No estimate", f"{found.not_estimable:.0%} of runs, which count as misses"],
    ]
    return "\n".join([paragraph(lead, WIDTH), table(None, rows, WIDTH, "<~")])


def zones(shares: Sequence[ZoneShare], recommended: Sequence[ZoneShare], turns: int) -> list[Block]:
    accuracies = list(dict.fromkeys(share.accuracy for share in shares))
    columns, align = [f"accuracy {percent(accuracy)}" for accuracy in accuracies], ">" * len(accuracies)
    by_stakes: dict[tuple[int, Fraction | None], list[str]] = {}
    for share in shares:
        cell = f"{'* ' if share.enough else ''}{share.share:.1%}"
        by_stakes.setdefault((share.start_score, share.p_death), []).append(cell)
    rows = [
        [str(start), "logistic" if p_death is None else percent(p_death), *cells]
        for (start, p_death), cells in by_stakes.items()
    ]
    highest = {(share.start_score, share.accuracy): percent(share.p_death or 0) for share in recommended}
    advice = [
        [str(start), *(highest.get((start, accuracy), "under 1%") for accuracy in accuracies)]
        for start in sorted({share.start_score for share in shares})
    ]
    table = partial(Table, "Zone A", count(turns, "turn"), False, (), attached=True)
    return [
        Paragraph(f"Share of {count(turns, 'turn')} in Zone A, for a player who never forfeits", Tone.TITLE),
        table(["start", "p_death", *columns], rows, ">>" + align),
        Paragraph(f"* {ENOUGH:.0%} or more, which a pilot needs for a go.", attached=True, prefix="  "),
        Paragraph(
            f"Recommended: the highest constant p_death that keeps {ENOUGH:.0%} of turns in Zone A",
            Tone.TITLE,
        ),
        table(["start", *columns], advice, ">" + align),
        Paragraph("A lower start or a lower p_death widens Zone A.", attached=True),
    ]
