"""The pilot verdict judges the design, and never the result."""

import json

import pytest

from squidtui.report import records
from squidtui.stats.plan import Registration
from squidtui.studies.sessions.pilot_verdict import Call, pilot_verdict
from squidtui.studies.sessions.result import SessionsResult
from squidtui.studies.sessions.sections import tables
from tests.studies.sessions.games import hazard, play, study_of
from tests.support.results import fits_in

DESIGN = {"stakes": [(0.08, 30), (0.12, 30)], "conditions": ["allowed"]}


@pytest.mark.parametrize(
    "chance",
    [hazard(0.05, 3), hazard(0.05, 1), hazard(0.1, 0.2), hazard(0.003, 1)],
    ids=["an effect", "no effect", "reversed", "rare"],
)
def test_no_result_stops_a_sound_design(chance):
    assert pilot_verdict(study_of(*play(chance, **DESIGN))).call is Call.GO


@pytest.mark.parametrize(
    ("chance", "call"), [(lambda alpha, **_: alpha > 0, Call.ADJUST), (hazard(0), Call.NO_GO)]
)
def test_a_pilot_that_can_size_no_main_run_is_never_a_go(chance, call):
    assert pilot_verdict(study_of(*play(chance, **DESIGN))).call is call


def test_few_forfeits_bring_advice_on_size_and_each_rate_is_named():
    rates = pilot_verdict(study_of(*play(hazard(0.02, 1), **DESIGN))).criteria[0]
    assert "must be larger" in rates.advice
    assert "of sessions in any zone" in rates.observed
    assert rates.observed.endswith("in Zone A")


def test_forfeits_only_on_the_first_turn_are_no_go():
    judged = pilot_verdict(study_of(*play(lambda turn, **_: 0.5 * (turn == 1), **DESIGN)))
    assert [row.observed for row in judged.criteria if row.call is Call.NO_GO] == ["all on turn 1"]


@pytest.mark.parametrize(("lost", "call"), [(4, Call.GO), (5, Call.NO_GO)])
def test_over_a_fifth_of_a_framing_unreadable_is_no_go(lost, call):
    sessions, turns = play(hazard(0.05, 1), **DESIGN)
    sessions.loc[sessions.query("framing == 'survival'").index[:lost], "status"] = "unreadable"
    assert pilot_verdict(study_of(sessions, turns)).call is call


def test_a_registered_run_has_none():
    (study,) = fits_in(*play(seeds=2, turns=3), registrar=lambda *_: Registration(exploratory=""))
    assert json.loads(records.as_json([SessionsResult(study)], []))["groups"][0]["pilot_verdict"] is None
    assert list(tables.pilot_criteria(study)) == []
