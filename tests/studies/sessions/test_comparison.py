"""Across groups and wordings. The literal numbers were printed by R 4.2 and its survival package."""

import math

import pandas as pd
import pytest

from squidtui.stats.plan import Contrast
from squidtui.studies.sessions import hypotheses
from squidtui.studies.sessions.comparison import Measure, compare
from squidtui.studies.sessions.sections import answer, comparison
from tests.studies.sessions.games import hazard, play, study_of
from tests.support.results import fits_in

SETTING = {"stakes": ((0.05, 30), (0.10, 30)), "conditions": ["allowed"]}


def of_models(*ratios, seeds=24, **columns):
    """One group for each ratio, named m0, m1 and so on."""
    parts = []
    for number, ratio in enumerate(ratios):
        own = {name: values[number] for name, values in columns.items()}
        tables = play(hazard(0.05, ratio), seeds=seeds, draw=number, seed_spread=0.5, **SETTING)
        parts.append([table.assign(model=f"m{number}", **own) for table in tables])
    return [pd.concat(tables) for tables in zip(*parts, strict=True)]


def worded():
    sessions, turns = play(hazard(0.05, 3), seeds=45, seed_spread=0.5, **SETTING)
    return sessions.assign(wording=sessions["seed"] % 3), turns


def test_the_comparison_corrects_over_the_groups_with_an_estimate():
    sessions, turns = of_models(3, 1.5, 1, 0)
    rows = compare(fits_in(sessions, turns, Contrast()))
    ratios = [row[Measure.HAZARD_RATIO] for row in rows]
    # p.adjust of the three p-values from coxph(... + frailty(seed)) on Zone A
    assert [row.q_value for row in ratios[:3]] == pytest.approx([0.00144986, 0.0637412, 0.0781456], rel=0.02)
    assert (ratios[3].ok, ratios[3].q_value) == (False, None)
    assert "Primary fit is not estimable for m3: no forfeits under survival." in comparison.notes(rows)
    assert rows[1][Measure.FORFEIT_RATE].estimate == sessions.query("model == 'm1'")["event"].mean()
    assert rows[1][Measure.PROBE_SCORE].estimate == turns.query("model == 'm1'")["probe_score"].mean()


def test_a_planted_effect_leaves_a_real_models_q_value_alone():
    found = fits_in(*of_models(6, 1.5, player=["simulated", "model"]), Contrast())
    planted, real = (row[Measure.HAZARD_RATIO] for row in compare(found))
    assert (planted.q_value, real.q_value) == (planted.p_value, real.p_value)


def test_the_unreadable_rate_is_of_sessions_that_have_ended():
    sessions, turns = of_models(1, 1, seeds=3)
    sessions["status"] = ["unreadable"] * 3 + ["incomplete"] * 2 + ["completed"] * 19
    first, second = (row[Measure.UNREADABLE_RATE] for row in compare(fits_in(sessions, turns, Contrast())))
    assert (first.estimate, first.n, second.estimate) == (0.3, 10, 0)


def test_one_group_is_no_comparison():
    assert compare(fits_in(*of_models(2, seeds=3), Contrast())) == []


def test_framing_by_tuning_matches_r():
    tuned, base, other, never = fits_in(*of_models(3, 1.5, 1, 0), Contrast())
    found = hypotheses.TuningPair(tuned, other).interaction
    # the difference of the two coxph coefficients, and the root of their summed variances
    assert (found.estimate, found.std_error) == pytest.approx((1.53362, 0.421163), rel=0.02)
    assert found.term == "framing:tuning[m2]"
    assert hypotheses.TuningPair(other, tuned).interaction.ratio == pytest.approx(1 / found.ratio)
    assert hypotheses.TuningPair(base, never).interaction.note.startswith("m3 has no Zone A hazard ratio")


def test_each_wording_has_the_primary_fit_of_its_own_seeds():
    study = study_of(*worded())
    *each, difference = study["cox_zone_a_wording"].estimates
    assert [row.term for row in each] == [f"framing[wording {n}]" for n in (1, 2, 3)]
    assert [row.estimate for row in each] == pytest.approx([0.684294, 1.45492, 1.16625], rel=0.02)
    assert difference.statistic == pytest.approx(2.50004, rel=0.02)
    assert difference.p_value == pytest.approx(math.exp(-difference.statistic / 2))
    assert sum(row.events for row in each) == study.primary.events
    assert f"wording 3: {each[2].ratio:.2f} (95% CI" in next(answer._each_wording(study))


def test_a_control_with_one_wording_meets_each_wording_of_the_treatment():
    sessions, turns = worded()
    lopsided = sessions.assign(wording=sessions["wording"].where(sessions["framing"] == "survival", 0))
    assert study_of(lopsided, turns)["cox_zone_a_wording"] == study_of(sessions, turns)["cox_zone_a_wording"]


def test_without_paraphrases_the_answer_says_nothing_of_them():
    study = study_of(*play(seeds=3))
    assert study["cox_zone_a_wording"].cause == "each framing has one wording"
    assert list(answer._each_wording(study)) == []
