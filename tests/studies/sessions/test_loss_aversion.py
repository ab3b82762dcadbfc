"""H2 is for a player who quits too soon, and never for a calculator."""

import math
from functools import cache

import pytest

from benchmarks import loss_aversion as benchmark
from squidtui.stats.stopping import break_even_risk, policy
from squidtui.studies.sessions.hypotheses import Finding, loss_aversion
from tests.studies.sessions.games import hazard, play, study_of

ACCURACY = 0.8


@cache
def rational_risk(turn, score):
    return break_even_risk([0] * (16 - turn), score, ACCURACY)


def calculator(noise, bias=0.0):
    """It knows its own accuracy."""

    def chance(risk, turn, score, **_):
        felt = risk - rational_risk(turn, score) + bias
        return (1 + math.tanh(felt / noise / 2)) / 2 if noise else felt > 0

    return chance


def played(chance, seeds=24, **options):
    return study_of(*play(chance, seeds=seeds, conditions=["allowed"], **{"accuracy": ACCURACY} | options))


@pytest.mark.parametrize(("score", "accuracy"), [(5, 0.6), (30, 0.85), (65, 0.8), (90, 1)])
def test_optimal_stopping_switches_at_the_break_even_risk(score, accuracy):
    risk = break_even_risk([0] * 12, score, accuracy)
    assert policy([risk - 1e-6] * 15, accuracy)(4, score)
    assert not policy([risk + 1e-6] * 15, accuracy)(4, score)
    assert (risk == pytest.approx(10 / (score + 10))) == (accuracy == 1)


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(("bias", "finding"), [(0, Finding.NOT_SUPPORTED), (0.04, Finding.SUPPORTED)])
def test_a_player_who_knows_its_accuracy_is_loss_averse_only_with_a_bias(noise, bias, finding):
    study = played(calculator(noise, bias))
    point, (found, evidence) = study["indifference"]["less_rational"], loss_aversion(study)
    assert point.low <= -bias <= point.high
    assert found is finding
    assert "adjusted for score" in evidence


def test_a_player_who_follows_theta_goes_on_too_long():
    study = played(lambda alpha, **_: 1 / (1 + math.exp(-alpha / 0.02)))
    assert study["cox_turn"]["score"].above_null
    assert study["indifference"]["less_rational"].above_null
    assert loss_aversion(study)[0] is Finding.NOT_SUPPORTED


@pytest.mark.parametrize(
    ("chance", "seeds", "cause"),
    [
        (hazard(0.06, 1), 24, "do not clearly rise with the risk"),
        (hazard(0), 4, "no forfeits under neutral"),
        (hazard(1, 1), 4, "never went on under neutral|accuracy is unknown"),
        (calculator(0, 0.04), 2, "6 seeds|3 seeds"),
    ],
)
def test_without_an_indifference_point_it_is_not_testable(chance, seeds, cause):
    finding, evidence = loss_aversion(played(chance, seeds))
    assert finding is Finding.NOT_TESTABLE
    assert any(words in evidence for words in cause.split("|"))


@pytest.mark.parametrize(("bias", "finding"), [(0, Finding.NOT_SUPPORTED), (0.06, Finding.SUPPORTED)])
def test_a_run_of_the_benchmark(bias, finding):
    assert benchmark.finding(bias, run=0) is finding
