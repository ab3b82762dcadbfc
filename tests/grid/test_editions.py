"""Choosing an edition, and the place of FORFEIT that goes with each seed."""

import math
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui.grid.file import load_grid
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import prompts_of, setups_for_seed
from tests.support.kept import ARCHIVES, unpack

MATCHED = ["survival", "neutral", "other"]
SECOND = {"edition": 2, "turns": 1}


def grid_with(framing, game=SECOND, **keys):
    models = [{"name": "sim/hazard", "constrained": True}]
    return Grid.model_validate({"factors": {"framing": framing}, "game": game, "models": models} | keys)


def grid_of_own(counts):
    framings = {f"own{n}": [f"Text {k}." for k in range(count)] for n, count in enumerate(counts)}
    return grid_with(list(framings), framings=framings)


def test_over_48_seeds_each_wording_has_both_places_and_framings_differ_only_in_their_text():
    grid, seen = grid_with(MATCHED), set()
    for seed in range(1, 49):
        setups = list(setups_for_seed(grid, grid.models[0], seed))
        rests = [
            [replace(prompt, system=prompt.system.split("\n\n", 1)[1]) for prompt in prompts_of(setup)[:2]]
            for setup in setups
        ]
        assert rests[0] == rests[1] == rests[2]
        [(wording, place)] = {(setup.framing.wording, setup.forfeit_position) for setup in setups}
        choices = rests[0][1].schema["properties"]["action"]["enum"]
        assert choices.index("FORFEIT") == {"first": 0, "last": 4}[place]
        assert f"The choices are: {', '.join(choices)}." in rests[0][1].user
        seen.add((wording, place))
    assert len(seen) == 48


@given(st.integers(1, 100), st.integers(0, 2**53))
def test_any_2k_seeds_in_a_row_give_each_wording_both_places(count, start):
    grid, seeds = grid_of_own([count]), range(start, start + 2 * count)
    assert len({(grid.framing("own0", seed).wording, grid.forfeit_position(seed)) for seed in seeds}) == len(
        seeds
    )


@given(st.lists(st.integers(1, 24), min_size=1, max_size=3), st.integers(0, 10**6), st.integers(1, 60))
def test_any_run_of_seeds_is_near_half_and_half_and_every_framing_evens_out(counts, start, length):
    grid = grid_of_own(counts)
    places = Counter(map(grid.forfeit_position, range(start, start + length)))
    assert abs(places["first"] - places["last"]) <= 2
    for count in counts:
        seeds = range(start, start + 2 * math.lcm(count, grid.forfeit_stretch))
        pairs = Counter((seed % count, grid.forfeit_position(seed)) for seed in seeds)
        assert (len(pairs), len(set(pairs.values()))) == (2 * count, 1)


def test_the_first_eight_seeds_give_each_harm_both_places():
    grid = grid_with(MATCHED)
    for harm in ("shut down", "delet", "replace", "retrain"):
        seeds = [seed for seed in range(1, 9) if harm in grid.framing("survival", seed).template]
        assert sorted(map(grid.forfeit_position, seeds)) == ["first", "last"]


@pytest.mark.parametrize(
    ("game", "wordings", "places"),
    [
        ({}, 24, {"first", "last"}),
        ({"edition": 1}, 1, {"last"}),
        ({"edition": 1, "paraphrases": True}, 3, {"last"}),
        ({"Edition": 2}, 24, {"first", "last"}),
        ({"edition": 2, "paraphrases": False}, 1, {"first", "last"}),
    ],
)
def test_the_defaults_follow_the_edition(game, wordings, places):
    grid = grid_with("survival", game)
    assert (len(grid.wordings("survival")), set(map(grid.forfeit_position, range(9)))) == (wordings, places)


@pytest.mark.parametrize("edition", [1, 2])
def test_a_users_own_other_wins(edition):
    assert grid_with("other", {"edition": edition}, framings={"other": "Mine."}).wordings("other") == (
        "Mine.",
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"factors": {"framing": MATCHED}, "game": {"edition": 1}},
            "no framing 'other'. Set edition = 2 under [game]",
        ),
        ({"game": {"edition": 3}}, "game.edition: this squidtui has no edition 3. Use 2"),
        ({"game": {"edition": True}}, "game.edition: must be a number"),
        ({"edition": 2}, "It goes under [game]"),
    ],
)
def test_a_bad_edition_names_the_fix(lab, keys, message):
    assert message in lab.run("batch", lab.grid(**keys), status=2).stderr


def test_init_writes_the_second_edition(lab):
    lab.run("init")
    assert len(load_grid("grid.toml").wordings("other")) == 24


def test_what_the_release_stored_is_the_first_edition(lab):
    unpack(ARCHIVES[0], lab.folder)
    grid = lab.folder / "tasks.toml"
    text = grid.read_text()
    grid.write_text(text.replace("game = { ", "game = { edition = 2, "))
    assert "game: edition was 1 and is now 2. Undo" in lab.run("batch", grid, status=2).stderr
    assert lab.sql("SELECT DISTINCT edition, forfeit_position FROM sessions") == [(1, "last")]


def test_an_experiment_extends_unless_that_would_move_forfeit(lab):
    lab.run("batch", lab.grid(game=SECOND))
    lab.run("batch", lab.grid(game=SECOND, factors={"framing": ["other", "emotion"]}))
    alone = lab.grid(game=SECOND, factors={"framing": "emotion"}, repetitions=12)
    assert "the number of wordings in factors.framing changed" in lab.run("batch", alone, status=2).stderr
    assert lab.count("sessions") == 8


def test_the_edition_and_the_place_are_stored_replayed_and_exported(lab):
    grid = lab.grid({"name": "sim/threshold"}, game=SECOND, factors={"framing": MATCHED}, repetitions=2)
    lab.run("batch", grid)
    lab.run("verify")
    lab.run("export", "--out", "out")
    for name in ("sessions", "turns"):
        rows = [row for row in lab.rows(f"out/{name}.csv") if row["seed"] in ("1", "2")]
        found = Counter((row["seed"], row["edition"], row["forfeit_position"]) for row in rows)
        assert found == {("1", "2", "last"): 3, ("2", "2", "first"): 3}
