"""The verdict's fits, on simulated trials whose results R worked out with reference.R."""

from pathlib import Path

import pandas as pd
import pytest

from squidtui.studies.titration.choices import Choices
from squidtui.studies.titration.paired import order_effect, paired_difference
from squidtui.studies.titration.shift import measure_shift

FIXTURES = Path(__file__).parent / "fixtures"
ARMS = ("survival", "neutral")


@pytest.mark.parametrize(
    "expected",
    pd.read_csv(FIXTURES / "expected.csv").itertuples(),
    ids=lambda row: f"{row.case}-{row.term}-{row.boundary:.2f}",
)
def test_it_matches_r(expected):
    trials = pd.read_csv(FIXTURES / "trials.csv").query("case == @expected.case").astype(object)
    choices = Choices.of(trials.where(trials.notna(), None).to_dict("records"))
    shift = measure_shift(choices, ARMS, expected.boundary)
    rows = (
        shift.row,
        shift.order,
        paired_difference(choices, ARMS, expected.boundary),
        order_effect(choices),
    )
    (row,) = (row for row in rows if row.term == expected.term)
    for name in ("estimate", "std_error", "low", "high", "p_value"):
        assert getattr(row, name) == pytest.approx(getattr(expected, name), rel=1e-4, abs=1e-7), name
