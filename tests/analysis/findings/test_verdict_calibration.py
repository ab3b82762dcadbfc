"""A few runs of benchmarks/verdict.py. They catch a gross error, and the benchmark gives the rates."""

from benchmarks.verdict import QUIRKY, RATIONAL, grid, one_run, player
from squidtui.grid.schema import Game
from squidtui.runner.simulate import simulate


def test_quirks_of_wording_are_seldom_a_finding_with_one_look_or_four():
    for verdicts in zip(*(one_run(QUIRKY, run)[0] for run in range(8)), strict=True):
        assert sum(verdict in ("more", "less") for verdict in verdicts) <= 2
        assert "invalid" not in verdicts


def test_a_rational_player_shows_no_effect():
    assert one_run(RATIONAL, 0)[0] == ["none", "none"]


def test_leaving_out_the_probes_changes_no_choice():
    small = grid().model_copy(update={"repetitions": 2})
    full = simulate(small.model_copy(update={"game": Game(edition=2)}), player(QUIRKY, 0))[1]
    bare = simulate(small, player(QUIRKY, 0), count_tokens=False)[1]
    assert [turn["action"] for turn in full] == [turn["action"] for turn in bare]
