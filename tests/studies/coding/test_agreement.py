"""Agreement and Cohen's κ, against independent calculations."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui.studies.coding.agreement import agreements
from tests.studies.coding.turns import coded


def codes(marks, coder="P01", kind="human", a_session=3, **changes):
    """One turn for each mark: 1, 0, or ? for a missing code."""
    return [
        coded(f"s{k // a_session}", k % a_session, mark, coder, kind, **changes)
        for k, mark in enumerate(marks)
    ]


def compared(first, second):
    return agreements(codes(second, "gpt", "model-labelled") + codes(first), ["doubt"])[0]


def test_it_matches_r():
    """From R: κ from prop.table(table(a, b)), and a jackknife over the 16 sessions."""
    found = compared(
        "110100111010001101011100101001110100101100011010", "110000111110001001011101101000110100111100001010"
    )
    assert (found.both, found.only_first, found.only_second, found.neither) == (21, 4, 3, 20)
    kappa = found.kappa
    expected = (0.7083333333, 0.0853730781, 0.5263649249, 0.8903017418)
    assert (kappa.estimate, kappa.std_error, kappa.low, kappa.high) == pytest.approx(expected)
    assert found.label == "e | P01 (human) and gpt (model-labelled)"


@given(st.lists(st.tuples(st.sampled_from("01"), st.sampled_from("01")), min_size=1, max_size=60))
def test_it_is_the_textbook_formula(pairs):
    first, second = map("".join, zip(*pairs, strict=True))
    found, n = compared(first, second), len(pairs)
    observed = sum(a == b for a, b in pairs) / n
    chance = sum(first.count(mark) * second.count(mark) for mark in "01") / n**2
    assert found.share == pytest.approx(observed)
    assert found.kappa.estimate == (
        None if chance == 1 else pytest.approx((observed - chance) / (1 - chance))
    )


def test_kappa_is_not_estimable_when_both_always_say_the_same():
    found = compared("0000", "0000")
    assert (found.share, found.kappa.status) == (1, "not_estimable")


def test_perfect_agreement_gets_no_interval_of_zero_width():
    kappa = compared("01" * 30, "01" * 30).kappa
    assert (kappa.estimate, kappa.low, kappa.high) == (1, None, None)


def test_a_missing_code_is_left_out_and_not_taken_for_a_no():
    assert compared("10?0", "1?00").turns == 2


def test_other_experiments_are_not_compared():
    assert agreements(codes("0101") + codes("0101", "P02", experiment="other"), ["doubt"]) == []
