"""Tests between models."""

import math
from dataclasses import replace

import pandas as pd
import pytest

from squidtui.analysis.findings.between_models import holm, model_pairs
from squidtui.analysis.group_results import analyze_groups
from squidtui.report.render import terminal
from squidtui.report.sections import comparison
from tests.analysis.verdict_cases import CASES, tables


def analysed(**columns_by_case):
    parts = [
        [table.assign(**columns) for table in tables(name, replace(CASES[name], wordings=1, edition=1))]
        for name, columns in columns_by_case.items()
    ]
    return analyze_groups(*(pd.concat(each) for each in zip(*parts, strict=True)))


def test_holms_correction_equals_p_adjust_in_r():
    assert holm([0.04, 0.01, 0.03, 0.5, 0.01]) == pytest.approx([0.09, 0.05, 0.09, 0.5, 0.05])


def test_pairs_are_tested_on_the_difference_of_their_log_ratios():
    found = analysed(alike={}, any_harm={}, never={}, self={})
    pairs = {(pair.first.model, pair.second.model): pair.difference for pair in model_pairs(found)}
    first, second, row = found[0].primary, found[1].primary, pairs["alike", "any_harm"]
    z = (first.estimate - second.estimate) / math.hypot(first.std_error, second.std_error)
    assert row.statistic == pytest.approx(z)
    assert row.q_value == pytest.approx(3 * row.p_value)
    assert pairs["alike", "never"].note == "the verdict on never has no hazard ratio"
    shown = " ".join(" ".join(terminal.render(comparison.section(found), 80)).split())
    assert "2 of 3 pairs of models differ" in shown and "3 pairs of models cannot be tested" in shown


@pytest.mark.parametrize(
    "apart", [{"player": "simulated"}, {"edition": 2}, {"task": "vote"}, {"experiment": "x"}]
)
def test_only_players_of_one_kind_in_one_game_are_paired(apart):
    assert model_pairs(analysed(alike={}, self=apart)) == []


def test_a_comparison_of_experiments_names_each_ones_contrast():
    shown = " ".join(
        terminal.render(comparison.section(analysed(alike={}, own_names={"experiment": "x"})), 200)
    )
    assert "baseline against shutdown" in shown and "survival against neutral" in shown
