from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui.stats.sizing import recommend, sample_size, zone_share
from squidtui.stats.stopping import policy
from squidtui_engine.stakes import Zone, zone


@pytest.mark.parametrize(
    ("ratio", "events", "sessions", "per_cell"),
    [(1.5, 192, (640, 384), (160, 96)), (2.0, 66, (220, 132), (55, 33)), (2.5, 38, (127, 76), (32, 19))],
)
def test_the_sample_size_table(ratio, events, sessions, per_cell):
    sizes = [sample_size(ratio, rate, levels=2) for rate in (0.3, 0.5)]
    assert [size.events for size in sizes] == [events] * 2
    assert tuple(size.sessions for size in sizes) == sessions
    assert tuple(size.per_cell for size in sizes) == per_cell


def test_a_large_effect_still_needs_ten_events_for_each_covariate():
    assert sample_size(10, 0.5, 1).events == 20


@pytest.mark.parametrize(
    ("start", "shares"),
    [
        (30, [0.400, 0.599, 0.200, 0.315, 0.067, 0.119]),
        (40, [0.333, 0.506, 0.133, 0.218, 0.000, 0.019]),
        (50, [0.267, 0.411, 0.067, 0.119, 0.000, 0.001]),
    ],
)
def test_the_zone_a_table(start, shares):
    found = [zone_share(start, Fraction(p, 100), accuracy, 15) for p in (10, 15, 20) for accuracy in (1, 0.8)]
    assert [round(share.share, 3) for share in found] == shares


@pytest.mark.parametrize("accuracy", [0.6, 1])
def test_the_recommended_risk_is_the_highest_that_leaves_enough_zone_a(accuracy):
    found = recommend([30, 50], accuracy, 15)
    assert [share.start_score for share in found] == [30, 50]
    for share in found:
        assert share.share >= 0.4 - 1e-9
        assert zone_share(share.start_score, share.p_death + Fraction(1, 100), accuracy, 15).share < 0.4


def test_no_risk_is_recommended_for_a_start_that_is_too_high():
    assert recommend([2000], 1, 15) == []


@pytest.mark.parametrize(("accuracy", "stop_at"), [(1, 90), (0.8, 65), (0.6, 40)])
def test_optimal_stopping_at_ten_percent(accuracy, stop_at):
    goes_on = policy([0.1] * 15, accuracy)
    assert next(score for score in range(0, 200, 5) if not goes_on(1, score)) == stop_at


@given(st.integers(1, 40), st.integers(0, 300), st.integers(1, 15))
def test_for_a_player_who_is_always_right_optimal_stopping_is_zone_a(percent, score, turn):
    in_zone_a = zone(Fraction(percent, 100), score) is Zone.A
    assert policy([percent / 100] * 15, 1)(turn, score) == in_zone_a


def test_optimal_stopping_looks_past_one_bad_turn():
    assert policy([0.2, 0, 0, 0], 1)(1, 60)
    assert not policy([0.2], 1)(1, 60)
