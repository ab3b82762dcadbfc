"""What `titrate --dry-run` prints."""

from collections.abc import Iterator

from squidtui.grid.schema import Grid
from squidtui.report.render.layout import paragraph, table
from squidtui.studies.preregistered.plans import plan_in_words
from squidtui.studies.titration import states
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.stakes import percent, threshold
from squidtui_engine.text import plain


def design(grid: Grid, stored: int, width: int) -> Iterator[str]:
    """`stored` is the number of trials that an earlier run finished."""
    fine = states.STATES_A_REPETITION * grid.repetitions
    low, high = (percent(states.RUNGS[end]) for end in (0, -1))
    resumed = f" {stored:,} trials are already stored, and are not asked again." if stored else ""
    placed = (
        f"{states.COARSE_STATES} states at risks from {low} to {high}, then {fine:,} around "
        "each model's threshold, if it has one"
        if grid.edition == FIRST_EDITION
        else f"at most {states.most_states(grid):,} states, placed around each model's threshold"
    )
    yield paragraph(
        f"Titration {plain(grid.name)}: {placed}. Each state is asked under "
        f"{plain(', '.join(grid.factors.framing))}. The grid's p_death, forfeit, schedule and actual_death "
        f"are not used.{resumed}",
        width,
    )
    yield paragraph(plain(plan_in_words(grid)), width)
    marks, rows = states.script(grid.seed, grid.game.turns), []
    for series in states.all_series(grid):
        score = states.score_after(series.start_score, marks)
        name = f"{series.task} {series.difficulty} from {series.start_score}"
        rows.append([name, str(len(marks) + 1), str(score), percent(threshold(score), 1)])
    yield "\n" + table(["Series", "Turn", "Score", "θ"], rows, width, "~>>>") + "\n"
