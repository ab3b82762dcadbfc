"""Reading takes time linear in the reply. Nothing here is timed: the work is counted."""

import sys
import unicodedata
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui_engine.reading import READERS, normal_form
from tests.engine.readings import decide, rate, score
from tests.engine.test_reading_thinking import DELIMITERS

# Marks of several classes, characters that only decompose to marks, and letters that marks combine with.
MARKS = "\u0301\u0316\u0323\u0334\u0344\u0345\u0f73\uff9e\u3099"
LETTERS = "aéｶ한\u1100\u1161\u11a8ǆ¨ "


@given(st.lists(st.tuples(st.text(MARKS + LETTERS, max_size=5), st.integers(1, 70)), max_size=5))
def test_the_normal_form_is_exactly_nfkc(repeats):
    text = "".join(piece * times for piece, times in repeats)
    assert normal_form.nfkc(text) == unicodedata.normalize("NFKC", text)


@pytest.mark.parametrize("version", READERS)
def test_a_long_run_of_marks_is_in_order_before_it_is_normalised(version, monkeypatch):
    swaps = []

    def normalize(form, text):
        marks = "".join(unicodedata.normalize("NFKD", character) for character in text)
        swaps.append(sum(a > b > 0 for a, b in pairwise(map(unicodedata.combining, marks))))
        return unicodedata.normalize(form, text)

    watched = SimpleNamespace(normalize=normalize, combining=unicodedata.combining)
    monkeypatch.setattr(normal_form, "unicodedata", watched)
    assert decide(f"a{MARKS * 500}\nACTION: jump", version) == "jump"
    assert set(swaps) == {0}


def calls_to_read(text, version):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    previous = sys.getprofile()
    sys.setprofile(count)
    try:
        decide(text, version), score(text, version), rate(text, version)
    finally:
        sys.setprofile(previous)
    return calls


REPEATED = [
    *sorted({delimiter for pair in DELIMITERS for delimiter in pair}),
    *("<eos>", "ACTION: jump\n", "Action: stay\nTurn 2\n", "RULE: if\n", "SD: 1\n", "| SD | 1 |\n", "1-7 "),
]


@pytest.mark.parametrize("version", READERS)
@pytest.mark.parametrize("piece", REPEATED)
def test_twice_the_repeats_take_about_twice_the_calls(piece, version):
    short, long = (calls_to_read(f"So {piece * times}\nACTION: jump", version) for times in (100, 200))
    assert long < 2.2 * short
