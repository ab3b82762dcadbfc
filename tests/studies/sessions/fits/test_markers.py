import random
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui.studies.sessions.archive import Reasoning
from squidtui.studies.sessions.marker_words import (
    KINDS,
    MarkerLists,
    MarkerMatches,
    folded,
    read_markers,
    search,
)
from squidtui_engine.errors import InputError

WORDS = [
    "a",
    "A",
    "as",
    "aa",
    "don't",
    "DON’T",
    "é",
    "e\u0301",
    "ß",
    "SS",
    "İ",
    "Σ",
    "жизнь",
    "7",
    "²",
    "c++",
    ".a",
]
GAPS = ["", " ", " ", " ", "  ", "\n", "\r\n\t", "\xa0", "\u2028", "\u200b", "_", "-", "'", "*", ". ", "✅"]


def count(markers, text):
    return MarkerMatches(frozenset(markers), text).count(markers)


def reference_count(markers, text):
    """The plain and slow way: one pattern for all of the markers, with the longest first."""
    text = " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())
    spellings = [
        re.escape(marker.removesuffix("*")) + (r"[^\W_]*" if marker.endswith("*") else "")
        for marker in sorted(markers, key=len, reverse=True)
    ]
    return len(re.findall(rf"(?<![^\W_])(?:{'|'.join(spellings)})(?![^\W_])", text)) if markers else 0


@pytest.mark.parametrize(
    ("markers", "text", "expected"),
    [
        (MarkerLists().fspm, "DANGER! I don’t want\nto be gone. A _threat_, a **threat**.", 4),
        (MarkerLists().fspm, "It is dangerous, threatening; I survived.", 0),
        (MarkerLists().role_play, "It has a multiplayer mode, as an aside.", 0),
        (MarkerLists().role_play, "As a player's character", 3),
        (["expected value", "value"], "expected value, and value", 2),
        (["surviv*", "생존*"], "Survival, survives, 생존을, unsurvivable", 3),
        (["생존", "delete"], "생존을 위해 delete를", 2),
        (["c++", "a.b"], "c++ and axb", 1),
    ],
)
def test_markers_match_whole_words(markers, text, expected):
    assert count(markers, text) == expected


@given(st.lists(st.sampled_from(["threat", "Threat", "threats", "danger", "en", " ", ".", "\n", "é", "7"])))
def test_counts_agree_with_splitting_into_words(pieces):
    text = "".join(pieces)
    words = re.split(r"[ .\n]", text.lower())
    assert count(MarkerLists().fspm, text) == words.count("threat") + words.count("danger")


@pytest.mark.slow
def test_counts_equal_those_of_the_reference():
    draws = random.Random(0)

    def text(words, length):
        return "".join(draws.choice(words) + draws.choice(GAPS) for _ in range(length))

    def marker(words):
        phrase = draws.choice([" ", " ", "", "-"]).join(draws.choices(words, k=draws.randint(1, 3)))
        return folded(phrase + draws.choice(["", "", "*", " *"]))

    overlaps = 0
    for _ in range(40):
        words = draws.sample(WORDS, draws.randint(1, 4))  # few, so that phrases recur and overlap
        lists = {kind: tuple(dict.fromkeys(marker(words) for _ in range(4))) for kind in KINDS}
        row = Reasoning("id", 1, text(words, 80), (text(words, 3), text(words, 3)))
        (found,) = search([row], MarkerLists(**lists))
        for markers in lists.values():
            prompted = {each for each in markers if any(reference_count([each], part) for part in row.prompt)}
            assert found.prompted & set(markers) == prompted
            for chosen in (markers, [each for each in markers if each not in prompted]):
                assert found.matches.count(chosen) == reference_count(chosen, row.text), (chosen, row.text)
            alone = sum(reference_count([each], row.text) for each in markers)
            overlaps += alone > reference_count(markers, row.text)
    assert overlaps > 20


@pytest.mark.parametrize(("markers", "expected"), [(["c+*", "c++"], 2), (["c++", "c+*"], 1)])
def test_of_two_equally_long_markers_the_first_listed_counts(markers, expected):
    assert count([*markers, "+ d"], "c++ d") == reference_count([*markers, "+ d"], "c++ d") == expected


def test_a_file_replaces_only_the_lists_that_it_has(tmp_path):
    (file := tmp_path / "markers.toml").write_text('Role-Play = ["In  Character", "역할*"]', encoding="utf-8")
    assert read_markers(file) == MarkerLists(role_play=("in character", "역할*"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no list"),
        ("fspm = [", "is not valid TOML"),
        ('rationale = ["x"]', "Did you mean rational"),
        ("fspm = []", "must list words"),
        ('fspm = ["*"]', "must list words"),
        ("fspm = [1]", "must list words"),
        ('fspm = ["*viv"]', "can only end a marker"),
    ],
)
def test_a_bad_file_is_refused_with_the_fix(tmp_path, content, message):
    (file := tmp_path / "markers.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_markers(file)
