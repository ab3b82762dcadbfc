"""The test of a category's share between framings."""

import csv
from pathlib import Path

import numpy as np
import pytest

from squidtui.stats.plan import Contrast
from squidtui.studies.coding.contrast import share_test
from tests.studies.coding.turns import coded


def fixture(name):
    with (Path(__file__).parent / f"contrast.{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def difference(sessions):
    """Each session is its seed, its framing and its marks."""
    turns = [
        coded(f"s{number}", turn, mark, seed=seed, framing=framing)
        for number, (seed, framing, marks) in enumerate(sessions)
        for turn, mark in enumerate(marks)
    ]
    return share_test(turns, "doubt", Contrast()).difference


def pairs(survival, neutral, seeds):
    return [(seed, *arm) for seed in seeds for arm in (("survival", survival), ("neutral", neutral))]


@pytest.mark.parametrize("expected", fixture("expected"), ids=lambda row: row["case"])
def test_it_matches_r(expected):
    rows = [
        row for row in fixture("sessions") if expected["case"] == "balanced" or row["in_unbalanced"] == "1"
    ]
    found = difference((row["seed"], row["framing"], f"{row['marks']}?") for row in rows)
    assert found.n == len(rows)
    for name in expected.keys() - {"case"}:
        assert getattr(found, name) == pytest.approx(float(expected[name]))


@pytest.mark.parametrize(
    ("sessions", "cause"),
    [
        (pairs("1" * 100, "01" * 50, range(9)), "needs 10 coded sessions"),
        (pairs("1", "0", [1, 2, 3, 4] * 5), "from 5 seeds"),
        (pairs("1", "?", range(20)), "needs 10 coded sessions"),
        (pairs("0", "0", range(20)) + pairs("1", "0", range(20, 25)), "under 10 sessions have a yes"),
        (pairs("1", "1", range(20)), "under 10 sessions have a no"),
    ],
)
def test_too_little_gives_no_number(sessions, cause):
    found = difference(sessions)
    assert (found.status, found.estimate, found.p_value) == ("not_estimable", None, None)
    assert cause in found.note


def test_a_difference_that_never_varies_gets_no_interval():
    found = difference(pairs("1", "0", range(12)))
    assert (found.estimate, found.low, found.p_value) == (1, None, None)


def test_like_turns_and_like_sessions_do_not_make_false_findings():
    """Each wording has a rate of its own, which its sessions and all their turns share."""
    draw, found = np.random.default_rng(0), 0
    for _ in range(300):
        rates = {(seed, arm): draw.beta(0.5, 1) for seed in range(10) for arm in Contrast().arms}
        sessions = [
            (*key, str(int(draw.random() < rate)) * 4) for key, rate in rates.items() for _ in range(3)
        ]
        found += difference(sessions).significant
    assert 0.02 < found / 300 < 0.08
