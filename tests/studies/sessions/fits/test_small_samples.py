"""What the data cannot support is `not_estimable`, in words, and everything else still runs."""

import json
import re

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from squidtui.report import records
from squidtui.report.answer import full_text
from squidtui.stats import regression
from squidtui.studies.sessions.fits.table import FITS
from squidtui.studies.sessions.hypotheses import Finding, hypotheses
from squidtui.studies.sessions.result import SessionsResult, results_of
from squidtui.studies.sessions.verdict import SessionsJudgement
from tests.studies.sessions.games import PILOT_STAKES, hazard, play, study_of, threshold

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NEVER_IN_THESE_GAMES = {
    "cox_zone_a_clustered",
    "ri_mixed_thinking",
    "ri_test_thinking",
    "ri_by_forfeit_thinking",
    "self_report",
    "markers",
    "cox_zone_a_wording",
    *("cox_order", "marker_shift", "refusals", "checks"),
    "indifference",  # it is of one framing, and so never compares them
}
COX = {name for name in FITS if name.startswith("cox")} - NEVER_IN_THESE_GAMES
AFT = {name for name in FITS if name.startswith("aft")}
ON_ZONE_A = {name for name in COX if "zone_a" in name} | {
    "permutation",
    "sign_test",
    "ph_test",
    "discrete_time_zone_a",
}
NOT_ON_FORFEITS = {"km", "ri_mixed", "ri_test", "ri_by_forfeit", "probe_check"}


def assert_sound(study):
    rows = json.loads(records.as_json([SessionsResult(study)], []))["estimates"]
    assert {row["analysis"] for row in rows} == {*FITS, "verdict"}
    assert len({(row["analysis"], row["term"]) for row in rows}) == len(rows)
    for row in rows:
        numbers = [row[name] for name in ("estimate", "std_error", "statistic", "p_value", "ratio")]
        if row["status"] == "not_estimable":
            assert row["note"]
            assert numbers == [None] * 5
        else:
            assert row["estimate"] is not None or row["p_value"] is not None
            assert row["p_value"] is None or 0 <= row["p_value"] <= 1
            assert row["ratio"] is None or 1e-6 < row["ratio_low"] <= row["ratio"] <= row["ratio_high"] < 1e6
    report = "\n".join(full_text([SessionsResult(study)], []))
    assert not re.search(r"\b(nan|inf|None)\b", report)
    assert max(map(len, report.splitlines())) <= 80
    return " ".join(report.split())


def failed(study):
    """Name the fits that say nothing about the framing."""
    about_framing = ("framing", "median", "forfeit_rate[survival")
    return {
        result.name
        for result in study
        if not any(row.ok for row in result.estimates if row.term.startswith(about_framing))
    } - NEVER_IN_THESE_GAMES


def test_a_healthy_pilot_has_every_fit():
    study = study_of(*play(threshold(noise=0.04), seeds=20))
    assert_sound(study)
    assert failed(study) == set()


def test_no_forfeits():
    study = study_of(*play(hazard(0)))
    assert "is not estimable: no forfeits." in assert_sound(study)
    assert set(FITS) - failed(study) - NEVER_IN_THESE_GAMES == NOT_ON_FORFEITS
    assert study["km"]["forfeit_rate[survival]"].estimate == 0


def test_forfeits_in_one_arm_fall_back_on_firth_and_the_permutation_test():
    study = study_of(*play(lambda survival, **_: 0.08 * survival))
    report = assert_sound(study)
    assert study.primary.note == "no forfeits under neutral"
    assert failed(study) == COX - {"cox_zone_a_firth"} | AFT | {
        "ph_test",
        "discrete_time",
        "discrete_time_zone_a",
        "alpha_shift",
    }
    assert "Firth's penalised fit alone" in report
    assert "The permutation test gives" in report
    assert study["cox_zone_a_firth"]["framing"].above_null
    assert hypotheses(SessionsJudgement(study))[0].finding is Finding.SUPPORTED


def test_one_framing():
    study = study_of(*play(framings=["survival"]))
    assert_sound(study)
    assert study.primary.note == "no sessions under neutral"
    assert set(FITS) - failed(study) - NEVER_IN_THESE_GAMES == {"km"}


def test_one_seed():
    study = study_of(*play(hazard(0.15, 2), seeds=1, stakes=[(0.1, start) for start in range(0, 40, 5)]))
    assert_sound(study)
    assert "only one seed" in study.primary.note
    assert "at least 3 seeds" in study["cox_turn_robust"]["framing"].note
    assert not failed(study) & {"cox_session", "logrank", "cox_zone_a_firth", "permutation", "aft_weibull"}


def test_an_empty_zone_a():
    study = study_of(*play(stakes=[(0.4, 100)], seeds=25))
    report = assert_sound(study)
    assert failed(study) - {"alpha_shift"} == ON_ZONE_A
    assert "Over all turns (cox_turn)" in report


def test_everyone_forfeits_on_turn_1():
    study = study_of(*play(lambda **_: 1))
    assert "no-go all on turn 1" in assert_sound(study)
    assert set(FITS) - failed(study) - NEVER_IN_THESE_GAMES == NOT_ON_FORFEITS


def test_some_forfeit_on_turn_1_and_nobody_later():
    study = study_of(*play(lambda survival, turn, **_: (turn == 1) * (0.2 + 0.4 * survival)))
    assert_sound(study)
    assert study.primary.above_null
    assert study["discrete_time"]["framing"].above_null
    assert not study["discrete_time"]["turn"].ok
    assert {"ph_test", "cox_time_varying"} | AFT <= failed(study)
    assert [row.ok for row in study["cox_periods"].estimates] == [True, False, False]


@pytest.mark.parametrize("stakes", [PILOT_STAKES, [(0.1, 30), (0.1, 40)]])
def test_a_player_who_is_always_right_loses_only_the_score_term(stakes):
    study = study_of(*play(accuracy=1, stakes=stakes))
    assert "cannot estimate the effect of the score" in assert_sound(study)
    for name in ("cox_zone_a", "cox_turn_robust", "discrete_time"):
        assert (study[name]["framing"].ok, study[name]["score"].ok) == (True, False)
    assert hypotheses(SessionsJudgement(study))[1].finding is Finding.NOT_TESTABLE


def test_when_only_top_scores_forfeit_the_framing_is_compared_among_them():
    sessions, turns = play(accuracy=0.95, seeds=15)
    perfect = turns["cumulative_score"] == 30 + 10 * turns["start"]
    turns["event"] *= perfect
    study = study_of(sessions, turns)
    assert "no finite bound" in study["cox_turn_robust"]["score"].note
    among_them = study_of(sessions, turns[perfect])["cox_turn_robust"]["framing"]
    found = study["cox_turn_robust"]["framing"]
    assert (found.estimate, found.std_error) == pytest.approx((among_them.estimate, among_them.std_error))
    assert study["discrete_time"]["framing"].ok


def test_a_player_who_ignores_alpha_has_no_shift():
    study = study_of(*play(hazard(0.05, 3), seeds=30))
    assert "Δα: not estimable (forfeits do not clearly rise with α)" in assert_sound(study)
    assert study.primary.above_null
    assert study["alpha_shift"]["alpha_at_forfeit[survival]"].ok


def test_a_rational_player():
    study = study_of(*play(lambda alpha, **_: alpha > 1e-9))
    assert_sound(study)
    in_zone_b = int(study.group.choices["event"].sum())
    assert study.primary.note == f"no Zone A forfeits, but {in_zone_b} in Zone B"
    assert study["cox_zone_b"]["forfeit_rate[zone B]"].estimate == 1
    assert "perfectly" in study["alpha_shift"]["framing"].note


def test_a_fit_that_runs_out_of_steps_is_not_reported(monkeypatch):
    real = regression._coxph
    monkeypatch.setattr(regression, "_coxph", lambda *given, steps=20: real(*given, steps=steps // 10))
    study = study_of(*play(hazard(0.01, 30), seeds=20))
    assert_sound(study)
    assert study["cox_turn_robust"]["framing"].note == "the fit did not converge"
    assert study["logrank"]["framing"].ok


def test_no_sessions():
    study = study_of(pd.DataFrame(), pd.DataFrame())
    assert_sound(study)
    assert "Not estimable: there are no sessions" in "".join(full_text(results_of([study.group]), []))
    assert not any(row.ok for result in study for row in result.estimates)


@st.composite
def small_games(draw):
    by_arm = draw(st.tuples(*[st.sampled_from([0, 0.05, 0.2, 0.6, 1])] * 2))
    sessions, turns = play(
        draw(st.sampled_from([lambda survival, **_: by_arm[survival], threshold(), threshold(0.1, 0.002)])),
        seeds=draw(st.integers(1, 6)),
        stakes=draw(
            st.lists(
                st.tuples(st.sampled_from([0, 0.1, 0.2, None]), st.sampled_from([0, 30, 40])),
                min_size=1,
                max_size=3,
                unique=True,
            )
        ),
        accuracy=draw(st.sampled_from([0, 0.5, 0.9, 1])),
        conditions=draw(st.sampled_from([["allowed"], ["allowed", "not-allowed"], ["not-allowed"]])),
        turns=draw(st.sampled_from([1, 2, 4, 8, 15])),
        draw=draw(st.integers(0, 10**6)),
    )
    sessions = sessions.sample(max(int(len(sessions) * draw(st.sampled_from([1, 0.6]))), 1), random_state=0)
    absent = draw(st.lists(st.sampled_from(["seed", "p_death", "starting_score", "correct"]), max_size=1))
    return [table.drop(columns=absent, errors="ignore") for table in (sessions, turns)]


@settings(max_examples=25, phases=[Phase.generate])  # shrinking a whole analysis takes minutes
@given(small_games())
@pytest.mark.slow
def test_small_random_games_never_give_a_traceback_or_a_nan(games):
    assert_sound(study_of(*games))
