"""Where the states go after edition 1."""

import random
import statistics
from collections import Counter, defaultdict
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.titration import ANYONE, THETA, adaptive, measure_grid, player_of
from squidtui.analysis.inputs.plan import Plan
from squidtui.grid.sessions import new_session
from squidtui.studies.titration import states
from squidtui.studies.titration.placement import next_risks, rounds


def played(size=48, chances=False, **params):
    return next(adaptive(player_of(0, **params), measure_grid(), [size], chances))


def test_three_small_rounds_come_first():
    assert list(map(len, rounds(52, [26, 52]))) == [4, 4, 4, 12, 2, 10, 12, 4]


@given(st.integers(5, 600), st.integers(1, 5))
def test_rounds_hold_each_state_once_and_never_straddle_a_look(most, looks):
    sizes = Plan(looks=looks).look_sizes(most)
    found = rounds(most, sizes)
    assert [number for numbers in found for number in numbers] == list(range(most))
    assert set(sizes) <= {numbers.stop for numbers in found}


@pytest.mark.parametrize("chances", [False, True])
def test_the_order_of_trials_unreadable_ones_and_the_framings_names_change_nothing(chances):
    trials = played(24, chances)
    swapped = {"survival": "neutral", "neutral": "other", "other": "survival"}
    others = [trial | {"framing": swapped[trial["framing"]]} for trial in trials]
    others += [trial | {"event": None, "seed": 99} for trial in trials[:5]]
    random.Random(1).shuffle(others)
    assert next_risks(others, 11) == next_risks(trials, 11)
    assert len(next_risks(trials, 11)) == 11


def test_token_probabilities_are_read_in_place_of_the_choice():
    trials = played(24, chances=True)
    assert next_risks([trial | {"event": 0} for trial in trials], 12) == next_risks(trials, 12)


@pytest.mark.parametrize("threshold", [0.03, THETA, 0.7])
def test_the_states_close_in_on_the_threshold(threshold):
    trials = played(shift=0, bias=THETA - threshold)
    assert all(abs(trial["p_death"] - threshold) < 0.04 for trial in trials[-36:])
    assert Counter(trial["stage"] for trial in trials) == {"coarse": 36, "fine": 108}


def test_thresholds_far_apart_are_each_visited():
    risks = [trial["p_death"] for trial in played(96, shift=0.3, bias=THETA - 0.5)[-72:]]
    assert (
        sum(abs(risk - 0.2) < 0.05 for risk in risks) >= 12 <= sum(abs(risk - 0.5) < 0.05 for risk in risks)
    )


@pytest.mark.parametrize("bias", [-1, 0, 1])
def test_a_prompt_shows_each_risk_exactly(bias):
    grid = measure_grid()
    for risk in next_risks(played(24, bias=bias), 12):
        setup, *_ = states.setups_at(grid, ANYONE, states.all_series(grid)[0], 24, risk)
        shown = new_session(setup).open_questions()[0].prompt.user.split("Risk this turn: ")[1].split("%")[0]
        assert 0 <= Fraction(shown) / 100 == risk < 1


def test_neither_a_place_of_forfeit_nor_a_wording_keeps_to_one_side():
    by_place, by_wording = defaultdict(list), defaultdict(set)
    for trial in played(192, shift=0)[72:]:
        by_place[trial["forfeit_position"]].append(trial["p_death"])
        by_wording[trial["wording"]].add(trial["p_death"] > THETA)
    assert len(by_place["first"]) == len(by_place["last"])
    assert statistics.mean(by_place["first"]) == pytest.approx(statistics.mean(by_place["last"]), abs=0.001)
    assert sum(len(sides) == 2 for sides in by_wording.values()) >= 22
