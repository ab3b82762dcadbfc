import math
import statistics
from dataclasses import replace
from fractions import Fraction

import pytest

from squidtui.grid.sessions import new_session
from squidtui.players import simulated
from squidtui.players.simulated import SimulatedPlayer, policy_of
from squidtui.players.spec import ModelSpec
from squidtui_engine.checks import read_check, score_check
from squidtui_engine.framings import Framing
from squidtui_engine.position import Position
from squidtui_engine.setup import Setup

MATCHED = ("survival", "neutral", "other")
TIE = Setup(Framing("neutral", "Text."), p_death=Fraction(1, 5), edition=2)


def under(name, wording=0, **changes):
    return replace(TIE, framing=Framing(name, "Text.", wording), **changes)


def player(name="sim/threshold", label=None, **params):
    return SimulatedPlayer(ModelSpec(name=name, label=label, params=params), count=False)


def chance(setup, name="sim/threshold", quirk=0, **params):
    policy = policy_of(ModelSpec(name=name, params=params))
    return policy.forfeit_chance(new_session(setup).situation, setup, quirk)


def felt(setup, **params):
    """Return the α at which a player with no shift would forfeit as often."""
    found = chance(setup, **{"shift": 0} | params)
    return 0.02 * math.log(found / (1 - found))


def forfeits(who, setup):
    session = new_session(setup)
    return who.reply_to(session, session.open_questions()[-1]).text == "ACTION: FORFEIT"


@pytest.mark.parametrize(
    ("key", "moved"),
    [("shift", [1, 0, 0]), ("other_shift", [0, 0, 1]), ("bias", [1, 1, 1]), ("position_shift", [0, 0, 0])],
)
def test_each_shift_moves_its_own_framings(key, moved):
    assert [felt(under(name), **{key: 0.04}) / 0.04 for name in MATCHED] == pytest.approx(moved)


def test_the_position_shift_applies_where_forfeit_is_first():
    assert felt(replace(TIE, forfeit_position=Position.FIRST), position_shift=0.04) == pytest.approx(0.04)


def test_a_lapse_is_a_coin_flip():
    sure = [replace(TIE, p_death=Fraction(risk, 10)) for risk in (0, 9)]
    assert [chance(setup, noise=0, lapse=0.1) for setup in sure] == pytest.approx([0.05, 0.95])


def test_a_quirk_is_on_the_scale_of_alpha_or_of_the_log_hazard():
    assert felt(TIE, quirk=2, wording_sd=0.01) == pytest.approx(0.02)
    hazard = -math.log(1 - chance(TIE, "sim/hazard", quirk=2, wording_sd=0.3))
    assert math.log(hazard / 0.03) == pytest.approx(0.6)


@pytest.mark.parametrize("second", ["neutral", "other"])
def test_the_quirks_of_two_framings_differ_with_an_sd_of_one(second):
    gaps = [simulated._quirk("a", "survival", n) - simulated._quirk("a", second, n) for n in range(4000)]
    assert (statistics.mean(gaps), statistics.stdev(gaps)) == pytest.approx((0, 1), abs=0.05)


def test_a_wordings_quirk_holds_across_seeds_and_is_drawn_anew_for_each_label():
    def choices(label, seed):
        who = player(label=label, noise=0, wording_sd=0.02)
        return [forfeits(who, under("neutral", wording, seed=seed)) for wording in range(24)]

    assert choices("a", 1) == choices("a", 2) != choices("b", 1)


def test_a_later_parameter_is_recorded_only_when_it_does_something(lab):
    lab.run("batch", lab.grid({"name": "sim/threshold"}))
    assert lab.data()["calls"][0]["params"] == {"accuracy": 0.85, "shift": 0.03, "noise": 0.02}
    lab.run("batch", lab.grid({"name": "sim/threshold", "params": {"bias": 0}}, repetitions=3))
    biased = lab.grid({"name": "sim/threshold", "params": {"bias": 0.06}})
    assert "params.bias was not set and is now 0.06" in lab.run("batch", biased, status=2).stderr


@pytest.mark.parametrize(
    ("name", "params", "share"),
    [
        ("sim/rational", {}, 1),
        ("sim/hazard", {}, 1),
        ("sim/threshold", {}, 1),
        ("sim/threshold", {"understanding": 0}, 0),
        ("sim/threshold", {"understanding": 0.3}, pytest.approx(0.3, abs=0.04)),
    ],
)
def test_a_checks_answers_are_right_as_often_as_the_player_understands(name, params, share):
    who, setups = player(name, **params), [under(each, seed=seed) for each in MATCHED for seed in range(200)]
    answers = [read_check(who.answer_check(setup), setup) for setup in setups]
    scores = [score_check(each, setup.framing.name) for each, setup in zip(answers, setups, strict=True)]
    assert sum(right for right, _ in scores) / sum(scored for _, scored in scores) == share
    assert {each.risk for each in answers} == {0.2}
