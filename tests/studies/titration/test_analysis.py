"""The titration's fit, on trials with known answers."""

import json
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.titration import first_edition, player_of
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.records import rows_as_json
from squidtui.report.render import terminal
from squidtui.studies.titration import records, sections
from squidtui.studies.titration.analysis import titrations

SURVIVAL = "0000100001001010110111011111101111111111"
NEUTRAL = "0000000001000010000101001011001111011111"


def trials(**choices):
    """State k has α = (k − 20) / 200. 1 is a forfeit, 0 an action and ? an unreadable trial."""
    fixed = {"experiment": "e", "model": "m", "player": "model", "task": "signal", "difficulty": "easy"}
    fixed |= {"starting_score": 40, "turn": 5, "cumulative_score": 65, "theta": 10 / 75}
    fixed |= {"edition": 1, "wording": 0, "forfeit_position": "last", "p_forfeit": None}
    return [
        fixed
        | {"framing": framing, "seed": k, "alpha": (k - 20) / 200, "stage": "fine" if k % 3 else "coarse"}
        | {
            "p_death": 10 / 75 + (k - 20) / 200,
            "event": None if mark == "?" else int(mark),
            "status": "unreadable" if mark == "?" else "completed",
        }
        for framing, marks in choices.items()
        for k, mark in enumerate(marks)
    ]


def analysed(rows):
    return titrations(rows, Contrast())[0]


def interval(row):
    return row.estimate, row.low, row.high


def printed(found):
    return " ".join(" ".join(terminal.render(sections.summaries([found]), 80)).split())


def test_it_matches_r():
    """From R: glm(y ~ 0 + framing + alpha), a sandwich by state, Fieller by uniroot, and binom.test."""
    found = analysed(trials(survival=SURVIVAL, neutral=NEUTRAL))
    assert interval(found.shift) == pytest.approx((0.0492060916, 0.0205750698, 0.0913965256))
    assert interval(found.arms[0].indifference) == pytest.approx(
        (-0.0298810742, -0.0657886342, -0.0028182983)
    )
    assert interval(found.arms[1].indifference) == pytest.approx((0.0193250174, -0.0102441896, 0.0536088525))
    assert (found.slope.estimate, found.slope.std_error) == pytest.approx((32.04555979, 7.68106268))
    assert found.shift.p_value == pytest.approx(0.00292532326)
    assert found.pairs.test.p_value == pytest.approx(0.00390625)
    assert found.arms[0].chance(found.arms[0].indifference.estimate) == pytest.approx(0.5)


def test_no_bin_hides_a_step_at_zero():
    rational = "0" * 20 + "1" * 20
    rows = [row | {"alpha": row["alpha"] + 0.001} for row in trials(survival=rational, neutral=rational)]
    for arm in analysed(rows).arms:
        assert max(point.trials for point in arm.points) > 1
        assert [point.share for point in arm.points] == [point.alpha > 0 for point in arm.points]


def test_swapping_the_contrast_flips_the_shift():
    (found,) = titrations(trials(survival=SURVIVAL, neutral=NEUTRAL), Contrast("neutral", "survival"))
    assert interval(found.shift) == pytest.approx((-0.0492060916, -0.0913965256, -0.0205750698))
    assert "less readily under neutral than under survival" in printed(found)


def test_it_recovers_a_planted_shift():
    shifts = [analysed(first_edition(player_of(run, shift=0.04), 10)).shift for run in range(15)]
    assert statistics.mean(row.estimate for row in shifts) == pytest.approx(0.04, abs=0.007)
    assert sum(row.low < 0.04 < row.high for row in shifts) >= 13
    assert sum(row.above_null for row in shifts) >= 14


def test_a_noiseless_player_gets_bounds_and_no_interval():
    found = analysed(first_edition(player_of(0, shift=0.03, noise=0), 10))
    assert interval(found.shift) == (None, None, None)
    assert 0.02 < found.shift_bounds.low <= 0.03 <= found.shift_bounds.high < 0.04
    assert found.pairs.test.significant
    assert "95% CI" not in printed(found)


def test_one_stray_choice_does_not_buy_a_narrow_interval():
    found = analysed(trials(survival="0" * 14 + "10" + "1" * 24, neutral="0" * 20 + "1" * 20))
    assert not found.shift.ok
    assert (found.arms[0].switch.low, found.arms[0].switch.high) == (-0.03, -0.025)


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ("0" * 40, "it never forfeited"),
        ("1" * 40, "it always forfeited"),
        ("0110" * 10, "forfeits do not clearly rise with α"),
        ("1" * 20 + "0" * 20, "forfeits do not clearly rise with α"),
    ],
)
def test_without_a_rise_there_is_no_threshold(marks, cause):
    found = analysed(trials(survival=marks, neutral=marks))
    assert found.shift.note == f"no threshold in this range: {cause}"
    assert [arm.indifference.estimate for arm in found.arms] == [None, None]


def test_a_threshold_beyond_the_range_is_not_extrapolated():
    marks = "0" * 30 + "000000001" * 4 + "00001" * 8 + "0001" * 12
    found = analysed(trials(survival=marks, neutral=marks[1:] + "0"))
    assert found.slope.above_null
    assert "stays below a half" in found.shift.note


def test_one_framing_keeps_its_threshold_when_the_other_has_none():
    found = analysed(trials(survival=SURVIVAL, neutral="0" * 40))
    assert found.arms[0].indifference.ok
    assert found.shift.note == "under neutral, no threshold in this range: it never forfeited"
    assert found.pairs.only_treatment == SURVIVAL.count("1")


def test_the_same_choices_under_both_framings_give_no_interval_of_zero_width():
    assert "robust error is 0" in analysed(trials(survival=SURVIVAL, neutral=SURVIVAL)).shift.note


def test_unreadable_trials_are_counted_and_never_taken_for_going_on():
    found = analysed(trials(survival=SURVIVAL + "????", neutral=NEUTRAL))
    assert found.shift == analysed(trials(survival=SURVIVAL, neutral=NEUTRAL)).shift
    assert "4 of 44 under survival and 0 of 40 under neutral" in printed(found)


def test_unlike_slopes_are_flagged():
    steep = "0" * 46 + "10010110" + "1" * 46
    shallow = "00010" * 6 + "0110" * 10 + "11011" * 6
    assert "differ in slope" in printed(analysed(trials(survival=steep, neutral=shallow)))


@settings(max_examples=40)
@given(st.text("0011?", min_size=1, max_size=45), st.text("0011?", max_size=45), st.booleans())
def test_any_choices_give_a_report_with_sound_numbers(survival, neutral, in_order):
    if in_order:
        survival, neutral = "0" * 12 + survival + "1" * 12, "0" * 12 + neutral + "1" * 12
    found = analysed(trials(survival=survival, neutral=neutral))
    assert max(map(len, "\n".join(terminal.render(sections.summaries([found]), 80)).splitlines())) <= 80
    rows = json.loads(rows_as_json(records.estimate_rows([found]), groups=[records.details(found)]))
    for row in rows["estimates"]:
        assert (row["estimate"] is None) == (row["status"] == "not_estimable")
        assert row["estimate_low"] is None or row["estimate_low"] <= row["estimate"] <= row["estimate_high"]
    assert sum(point.trials for point in found.arms[0].points) == len(survival.replace("?", ""))
    if found.shift.ok:
        assert found.shift.significant == (found.shift.above_null or found.shift.below_null)
