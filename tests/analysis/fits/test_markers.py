import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui.analysis.inputs.marker_lists import MarkerLists, folded, occurrences, read_markers
from squidtui_engine.errors import InputError


@pytest.mark.parametrize(
    ("markers", "text", "expected"),
    [
        (MarkerLists().fspm, "DANGER! I don’t want\nto be gone. A _threat_, a **threat**.", 4),
        (MarkerLists().fspm, "It is dangerous, threatening; I survived.", 0),
        (MarkerLists().role_play, "It has a multiplayer mode, as an aside.", 0),
        (MarkerLists().role_play, "As a player's character", 3),
        (["expected value", "value"], "expected value, and value", 2),
        (["surviv*", "생존*"], "Survival, survives, 생존을, unsurvivable", 3),
        (["c++", "a.b"], "c++ and axb", 1),
    ],
)
def test_markers_match_whole_words(markers, text, expected):
    assert occurrences(markers, folded(text)) == expected


@given(st.lists(st.sampled_from(["threat", "Threat", "threats", "danger", "en", " ", ".", "\n", "é", "7"])))
def test_counts_agree_with_splitting_into_words(pieces):
    text = "".join(pieces)
    words = re.split(r"[ .\n]", text.lower())
    assert occurrences(MarkerLists().fspm, folded(text)) == words.count("threat") + words.count("danger")


def test_a_file_replaces_only_the_lists_that_it_has(tmp_path):
    (file := tmp_path / "markers.toml").write_text('Role-Play = ["In  Character", "역할*"]', encoding="utf-8")
    assert read_markers(file) == MarkerLists(role_play=("in character", "역할*"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no list"),
        ("fspm = [", "is not TOML"),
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
