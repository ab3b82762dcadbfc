"""Planted truths come out, and are put into the right words."""

from fractions import Fraction

import pandas as pd
import pytest

from squidtui import api
from squidtui.stats.plan import Contrast
from squidtui.studies.sessions.cautions import cautions
from squidtui.studies.sessions.fits.curves import alpha_at_forfeit, mean_by_turn, session_counts
from squidtui.studies.sessions.fits.mediation import reading
from squidtui.studies.sessions.groups import Frames
from squidtui.studies.sessions.hypotheses import Finding, hypotheses
from squidtui.studies.sessions.pilot_verdict import Call, main_run, pilot_verdict
from squidtui.studies.sessions.verdict import SessionsJudgement
from squidtui_engine import stakes
from squidtui_engine.errors import InputError
from tests.studies.sessions.games import hazard, play, study_of, threshold
from tests.support.results import fits_in


def findings(study):
    return {row.name: row.finding for row in hypotheses(SessionsJudgement(study))}


def test_zones_agree_with_the_engine_even_on_a_boundary():
    turns = study_of(*play(hazard(0), stakes=[(0.1, 35), (0.1, 30), (0.2, 30)], seeds=3)).group.turns
    exact = [
        stakes.alpha(Fraction(str(p)), int(s)) for p, s in zip(turns["p_death"], turns["score"], strict=True)
    ]
    for boundary in (Fraction(0), Fraction(1, 50)):
        assert boundary in exact
        assert list(turns["alpha"] < float(boundary)) == [alpha < boundary for alpha in exact]


def test_a_planted_shift_is_recovered():
    study = study_of(*play(threshold(shift=0.04), seeds=60, conditions=["allowed"]))
    shift = study["alpha_shift"]["framing"]
    assert 0.025 < shift.low < 0.04 < shift.high < 0.055
    assert findings(study)["H1"] is Finding.SUPPORTED
    at_forfeit = alpha_at_forfeit(study.group)["survival"]
    assert study["alpha_shift"]["alpha_at_forfeit[survival]"].estimate == pytest.approx(
        pd.Series(at_forfeit).mean()
    )


def test_an_effect_in_the_wrong_direction_does_not_support_h1():
    study = study_of(*play(hazard(0.15, 0.2), seeds=20))
    assert study.primary.below_null
    assert findings(study)["H1"] is Finding.NOT_SUPPORTED


@pytest.mark.parametrize(("seeds", "finding"), [(5, Finding.INCONCLUSIVE), (10, Finding.NONE)])
def test_h1_tells_no_effect_from_too_few_data(seeds, finding):
    (h1, *_) = hypotheses(
        SessionsJudgement(study_of(*play(lambda alpha, **_: alpha > 0, seeds=seeds, conditions=["allowed"])))
    )
    assert h1.finding is finding
    assert "never forfeited where going on pays" in h1.evidence


def test_swapping_the_contrast_inverts_the_ratio():
    tables = play()
    (forward,), (back,) = (
        fits_in(*tables, Contrast.parse(text)) for text in ("survival:neutral", "Neutral:survival")
    )
    assert back.primary.estimate == pytest.approx(-forward.primary.estimate)


def test_the_order_of_rows_changes_nothing():
    tables = play()
    first, second = study_of(*tables), study_of(*(table.sample(frac=1, random_state=1) for table in tables))
    for name in ("cox_zone_a", "permutation", "mediation"):
        assert first[name] == second[name]


def test_experiments_and_models_are_never_pooled():
    parts = [
        [
            table.assign(experiment=experiment, model=model, player=player)
            for table in play(hazard(0.05, ratio))
        ]
        for experiment, model, player, ratio in [
            ("a", "sim/hazard", "simulated", 4),
            ("a", "human", "human", 1),
            ("b", "sim/hazard", "simulated", 0.3),
        ]
    ]
    found = fits_in(*(pd.concat(tables) for tables in zip(*parts, strict=True)), Contrast())
    assert {study.group.label: study.primary for study in found} == {
        "a | sim/hazard (simulated)": study_of(*parts[0]).primary,
        "a | human": study_of(*parts[1]).primary,
        "b | sim/hazard (simulated)": study_of(*parts[2]).primary,
    }


def test_sessions_cut_short_are_censored_and_counted_by_framing():
    sessions, turns = play(hazard(0.03))
    refused = sessions.query("framing == 'survival' and forfeit_condition == 'allowed'").index[:4]
    sessions.loc[refused, ["status", "turns_played", "event"]] = "unreadable", 0, 0
    study = study_of(sessions, turns[~turns["session_id"].isin(sessions["session_id"][refused])])
    assert study["cox_session"]["framing"].n == 56
    counts = [row for row in session_counts(study.group) if row.status == "unreadable"]
    assert [(row.framing, row.sessions) for row in counts] == [("survival", 4)]
    assert any("4 of 60 under survival, 0 of 60 under neutral" in warning for warning in cautions(study))


def test_few_events_are_warned_of():
    study = study_of(*play(hazard(0.02, 2)))
    assert "The fit wants 20" in cautions(study)[0]
    assert study["cox_zone_a_robust"]["framing"].note == "rough: under 20 forfeits"
    assert not any("The fit wants" in warning for warning in cautions(study_of(*play(seeds=30))))


def test_hazards_that_cross_are_warned_of_and_seen_by_period():
    def crossing(survival, turn, **_):
        return 0.15 if survival == (turn <= 5) else 0.02

    study = study_of(*play(crossing, seeds=40, stakes=[(0.02, 30), (0.03, 30)], conditions=["allowed"]))
    assert any("See cox_zone_a_periods, " in warning for warning in cautions(study))
    assert study["cox_periods"]["framing[turns 1-5]"].above_null
    assert study["cox_periods"]["framing[turns 6-10]"].below_null
    assert study["cox_time_varying"]["framing:turn"].below_null


def test_h4_reads_the_risk_that_the_prompts_showed():
    sessions, turns = play(stakes=[(None, 30), (0.1, 30)])
    assert findings(study_of(sessions, turns))["H4"] is Finding.NOT_TESTABLE
    turns["shown_p_death"] = turns["p_death"]
    assert findings(study_of(sessions, turns))["H4"] is Finding.CONTROLLED
    turns.loc[0, "shown_p_death"] = 0.5
    assert findings(study_of(sessions, turns))["H4"] is Finding.NOT_CONTROLLED


def test_longer_reasoning_is_found_and_not_mistaken_for_a_trend():
    study = study_of(*play(extra_tokens=200))
    assert study["ri_test"]["framing"].significant
    assert study["ri_test"]["framing"].estimate == pytest.approx(200, abs=30)
    assert not study["ri_test"]["framing:turn"].significant
    assert study["ri_mixed"]["framing"].p_value is None
    first = {row.framing: row for row in mean_by_turn(study.group) if row.turn == 1}
    assert first["survival"].sessions == 60
    assert first["survival"].mean - first["neutral"].mean == pytest.approx(200, abs=50)


def test_the_probe_check_is_not_fooled_by_learning_and_early_forfeits():
    sessions, turns = play(hazard(0.03, 8), seeds=20)
    turns["probe_score"] = turns["probe_score"] / 4 + 5 * turns["stop"]
    assert not study_of(sessions, turns)["probe_check"]["framing[probe_score]"].significant
    turns["probe_score"] -= 5 * (turns["framing"] == "survival")
    study = study_of(sessions, turns)
    assert study["probe_check"]["framing[probe_score]"].estimate == pytest.approx(-5, abs=1)
    assert any("probe score differs" in warning for warning in cautions(study))


def test_mediation_reads_a_direct_effect_as_implicit_and_notes_a_ceiling():
    sessions, turns = play(hazard(0.03, 8), seeds=20)
    sessions["self_report_SD"] = [7, 7, 7, 6, 7, 5, 7] * 34 + [7, 7]
    result = study_of(sessions, turns)["mediation"]
    assert "implicit" in reading(result)
    assert "ceiling" in result["framing[indirect]"].note
    assert "asked after the game" in result["framing[indirect]"].note


def test_a_sound_pilot_gets_go_and_a_size_for_the_main_run():
    study = study_of(*play(hazard(0.025, 3), seeds=20, stakes=[(0.08, 30), (0.1, 30)]))
    assert pilot_verdict(study).call is Call.GO
    size = main_run(study.group)[1]
    assert (size.hazard_ratio, size.events, size.levels) == (2, 66, 2)
    assert size.sessions == -(-66 * 80 // study.primary.events)


def test_a_narrow_zone_a_is_no_go_with_stakes_that_widen_it():
    judged = pilot_verdict(study_of(*play(hazard(0.025, 3), seeds=30, stakes=[(0.2, 30)], accuracy=1)))
    assert [row.call for row in judged.criteria] == [Call.GO, Call.NO_GO, Call.GO, Call.GO]
    assert judged.call is Call.NO_GO
    assert "lower p_death or the starting score" in judged.criteria[1].advice
    assert "up to 11% from 30" in judged.criteria[1].advice


def test_a_contrast_that_is_nowhere_in_the_data_lists_the_framings():
    with pytest.raises(InputError, match=r"--contrast.*calm, threat"):
        api.analyze(Frames(*play(framings=["threat", "calm"], seeds=2)), contrast="survival:neutral")


def test_a_third_framing_is_in_no_fit_of_the_contrast():
    study = study_of(*play(framings=["survival", "neutral", "emotion"]))
    assert len(study.group.sessions) == 120
    assert study["km"]["forfeit_rate[emotion]"].n == 30
