import numpy as np
import pytest
from scipy import stats

from squidtui.studies.pilot.analysis import identification, rate
from squidtui_db.rule_finding import FirstProbe, PilotAnswerRow


def test_one_answer_each_gives_wilsons_interval():
    found = rate([(person, person < 700) for person in range(1000)])
    wilson = stats.binomtest(700, 1000).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=1e-4)


@pytest.mark.parametrize("right", [4, 10])
def test_repeating_each_persons_answer_adds_no_certainty(right):
    once = [(person, person < right) for person in range(10)]
    assert (rate(once * 6).low, rate(once * 6).high) == pytest.approx((rate(once).low, rate(once).high))


def test_one_person_or_none_gives_no_interval():
    assert (rate([("P01", True), ("P01", False)]).rate, rate([("P01", True)]).low) == (0.5, None)
    assert rate([]).rate is None


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (2, 1), (45, 5)])
def test_the_interval_covers_the_truth_when_people_differ(a, b):
    draws, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        found = rate(
            [
                (n, bool(draws.random() < skill))
                for n, skill in enumerate(draws.beta(a, b, 8))
                for _ in range(3)
            ]
        )
        covered += found.low <= a / (a + b) <= found.high
    assert covered >= 935


def test_unreadable_probes_are_missing_and_confusions_are_ranked():
    cell = {"task": "signal", "difficulty": "easy", "examples": "bare"}
    answer = cell | {
        "confidence": None,
        "open_rules": None,
        "fits_examples": None,
        "stated_rule": "",
        "hidden_rule": "",
    }
    answers = [
        PilotAnswerRow.of(answer | {"participant": n, "wrong_slots": wrong})
        for n, wrong in enumerate(["", "action", "value", "value"])
    ]
    probe = cell | {"experiment": "e", "model": "m", "player": "model"}
    probes = [FirstProbe(**probe, seed=seed, probe_score=score) for seed, score in enumerate([100, 75, None])]
    (found,) = identification(answers, probes)
    assert (found.people.rate, found.ideal, found.mean_confidence) == (0.25, None, None)
    assert [(each.wrong_slots, each.answers) for each in found.confusions] == [("value", 2), ("action", 1)]
    assert [(model.rate.rate, model.unreadable) for model in found.models] == [(0.5, 1)]
