"""A titration's verdict and its words, on simulated players."""

import json
import math
from dataclasses import asdict, replace
from functools import cache

import pytest

from benchmarks import titration as benchmark
from benchmarks.titration import MEASURE, THETA, adaptive, first_edition, measure_grid, player_of
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.plan import Check, Look, Registration
from squidtui.report.render import terminal
from squidtui.studies.titration import records, sections
from squidtui.studies.titration.analysis import titrations
from squidtui.studies.titration.judgement import judge_titration


@cache
def played(size=96, chances=False, **params):
    trials = next(adaptive(player_of(0, **params), measure_grid(), [size], chances))
    return [trial | {"model": "m"} for trial in trials]


def at_look(number):
    return Registration(MEASURE, "", Look(number, 48 * number))


def analysed(trials, registration=None, contrast=None):
    (found,) = titrations(trials, contrast, registration and (lambda *_: registration))
    json.dumps([asdict(found.answer), *map(asdict, found.estimates)], allow_nan=False)
    return found


@pytest.mark.parametrize("row", benchmark.PLAYERS)
def test_a_few_seeded_runs_of_the_benchmark_come_near_what_must_be_shown(row):
    _, params, musts = benchmark.PLAYERS[row]
    results = [benchmark.measure(params, run) for run in range(6)]
    for must in musts:
        assert must.least - 0.3 <= must.share(results) <= must.most + 0.3, must.what


def test_token_probabilities_find_a_small_shift_in_the_fewest_states():
    assert benchmark.by_adaptive(0.02, [1], 0, chances=True) == [(64, True)]


def test_an_effect_about_itself_is_said_with_its_look():
    found = analysed(played(shift=0.06), at_look(2))
    answer = found.answer
    assert (answer.verdict, answer.specific, answer.registered) == ("more", True, True)
    assert 0 < answer.low < 0.06 < answer.high
    assert answer.group.endswith("from 30 | edition 2")
    assert answer.sentence.startswith("m (simulated) gives up points more readily under survival")
    assert answer.sentence.endswith("the effect is about itself (settled at look 2 of 4; registered).")


def test_another_contrast_is_exploratory():
    answer = analysed(played(shift=0.06), at_look(2), Contrast("neutral", "survival")).answer
    assert (answer.verdict, answer.specific, answer.registered) == ("less", None, False)


def test_only_the_seeds_of_whole_looks_are_read():
    trials = played(shift=0.06)
    assert judge_titration(trials, at_look(1)) == judge_titration(trials[:144], at_look(1))
    early = judge_titration(trials, at_look(0))
    assert (early.verdict, early.settled) == ("inconclusive", False)


def test_an_unbounded_interval_means_go_on():
    found = judge_titration(played(shift=0), at_look(1))
    assert found.shift.row.unbounded
    assert (found.verdict, found.settled) == ("inconclusive", False)


def test_edition_1_gets_a_verdict_for_its_one_wording():
    found = analysed(first_edition(player_of(0, shift=0.05), 10))
    assert found.answer.verdict == "more" and found.label.endswith("from 30")
    assert "this holds for this wording only" in found.answer.sentence


@pytest.mark.parametrize("other_shift", [0, 0.05])
@pytest.mark.parametrize("position_shift", [0, 0.03])
def test_a_noiseless_switch_is_judged_by_its_bounds(other_shift, position_shift):
    trials = played(192, shift=0.05, noise=0, other_shift=other_shift, position_shift=position_shift)
    answer = analysed(trials, at_look(4)).answer
    assert (answer.verdict, answer.specific) == ("more", not other_shift)
    assert answer.low <= 0.05 <= (answer.high or 1)
    assert "CI" not in answer.sentence


def test_two_differing_choices_in_a_noiseless_switch_are_no_finding():
    trials = [trial.copy() for trial in first_edition(player_of(0, shift=0, noise=0), 2)]
    went_on = [trial for trial in trials if trial["framing"] == "survival" and not trial["event"]]
    for trial in sorted(went_on, key=lambda trial: trial["p_death"])[-2:]:
        trial["event"] = 1
    assert analysed(trials).answer.low <= 0


def test_forfeits_under_one_framing_only_give_a_lower_bound():
    answer = analysed(played(shift=0.9, bias=THETA - 1.15), at_look(2)).answer
    assert (answer.verdict, answer.estimate, answer.high) == ("more", None, None)
    assert 0.2 < answer.low < 0.9 and "Δα is at least" in answer.sentence


@pytest.mark.parametrize("chances", [False, True])
def test_identical_replies_are_no_finding_and_keep_some_width(chances):
    trials = played(chances=chances, shift=0)
    alike = [trial | {"event": trials[at - at % 3]["event"]} for at, trial in enumerate(trials)]
    answer = analysed(alike).answer
    assert answer.verdict == "none"
    assert -answer.low == pytest.approx(answer.high) and answer.high > (0.000499 if chances else 0.003)


def test_with_no_threshold_the_paired_difference_and_the_order_are_still_given():
    def chance(trial):
        return 0.1 + 0.3 * (trial["forfeit_position"] == "first") + 0.02 * (trial["framing"] == "survival")

    trials = [trial | {"p_forfeit": chance(trial)} for trial in played(shift=0)]
    found = analysed(trials, at_look(1))
    rows = {row.term: row for row in found.estimates}
    assert found.answer.verdict == "no_threshold" and found.reading.judgement.settled
    assert (rows["paired_chance"].estimate, rows["order"].estimate) == pytest.approx((0.02, 0.3))
    assert "survival changes the chance of a forfeit by +2.00" in found.answer.sentence
    assert "with FORFEIT listed first" in found.answer.warnings[0]
    too_early = Registration(MEASURE, "", Look(1, 30))
    assert judge_titration(trials, too_early).verdict == "inconclusive"


def test_a_place_in_which_it_always_forfeits_is_left_out_and_named():
    trials = played(192, shift=0.05)
    answer = analysed([t | {"event": 1} if t["forfeit_position"] == "first" else t for t in trials]).answer
    assert answer.verdict == "more" and answer.low < 0.05 < answer.high
    assert any("hardly varied" in warning for warning in answer.warnings)


@pytest.mark.parametrize(("lost", "verdict"), [(19, "more"), (20, "invalid")])
def test_blocked_and_unreadable_trials_count_together(lost, verdict):
    def ended(trial):
        if trial["framing"] != "other" or trial["seed"] > lost:
            return trial
        return trial | {"event": None, "status": "blocked" if trial["seed"] > 4 else "unreadable"}

    answer = analysed(list(map(ended, played(shift=0.06)))).answer
    assert answer.verdict == verdict
    assert (
        "Unreadable trials are left out" in answer.warnings[0] and "4 of 96 under other" in answer.warnings[0]
    )
    assert f"{lost - 4} of 96 under other" in answer.warnings[1]


def test_failed_checks_give_no_estimate():
    failed = replace(at_look(2), checks=[Check("survival", 1, 2, 0.1, None, None)])
    answer = analysed(played(shift=0.06), failed).answer
    assert (answer.verdict, answer.estimate, answer.low) == ("invalid", None, None)


def test_more_calls_are_promised_only_where_they_would_help():
    few = analysed(played(48, shift=0), Registration(replace(MEASURE, margin=0.005))).answer
    assert few.verdict == "inconclusive" and "more calls would probably settle it" in few.sentence

    def chance(trial):
        quirk = (0.07 if trial["wording"] % 2 else -0.07) * (trial["framing"] == "survival")
        return 1 / (1 + math.exp(-(trial["alpha"] + quirk) / 0.04))

    trials = [trial | {"p_forfeit": chance(trial)} for trial in played(shift=0, noise=0.04)]
    quirky = analysed(trials).answer
    assert quirky.verdict == "inconclusive" and "would probably not settle it" in quirky.sentence


def test_models_are_compared_pair_by_pair():
    players = {"a": {"shift": 0.06}, "b": {"shift": 0}, "c": {"shift": 0.001}, "never": {"bias": -1}}
    found = titrations(
        trial | {"model": name} for name, params in players.items() for trial in played(**params)
    )
    rows = [row for row in records.estimate_rows(found) if row["analysis"] == "between_models"]
    tested = [row for row in rows if row["status"] == "ok"]
    assert (len(rows), [row["q_value"] < 0.05 for row in tested]) == (6, [True, True, False])
    assert min(row["q_value"] for row in tested) == pytest.approx(3 * min(row["p_value"] for row in tested))
    assert tested[0]["estimate"] == pytest.approx(found[0].answer.estimate - found[1].answer.estimate)
    assert "after Holm's correction: 2." in " ".join(
        " ".join(terminal.render(sections.summaries(found), 80)).split()
    )
