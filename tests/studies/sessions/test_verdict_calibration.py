"""A few runs of benchmarks/verdict.py. They catch a gross error, and the benchmark gives the rates."""

import pytest

from benchmarks.verdict import MAIN_SEEDS, QUIRKY, ROWS, grid, one_run
from squidtui.grid.schema import GameSettings
from squidtui.players.spec import ModelSpec
from squidtui.runner.simulate import simulate

MAIN_STUDY = {row.name: row for row in ROWS if row.seeds == MAIN_SEEDS}


@pytest.mark.slow
def test_quirks_of_wording_are_no_finding_with_one_look_or_four():
    """The benchmark has the rate, from 1,000 such runs."""
    assert set(one_run(MAIN_STUDY["sim/hazard"], 0)) <= {"none", "inconclusive"}


def test_a_rational_player_shows_no_effect():
    assert one_run(MAIN_STUDY["sim/rational"], 0) == ["none", "none"]


def test_leaving_out_the_probes_changes_no_choice():
    player = ModelSpec(name="sim/hazard", params=QUIRKY)
    full = simulate(grid(2).model_copy(update={"game": GameSettings()}), player)[1]
    bare = simulate(grid(2), player, count_tokens=False)[1]
    assert [turn["action"] for turn in full] == [turn["action"] for turn in bare]
