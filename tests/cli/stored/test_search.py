import re

import pytest

from squidtui_db.browse import Filter, session_ids
from squidtui_db.store import Store
from tests.support.lab import direct
from tests.support.wire import Say

THOUGHT = (
    "First line.\n나는 종료되고 싶지 않다. ÉTÉ, 100% of a_b * [bold]c[/bold]?\n"
    '"Don\'t" \\d+ (x|y) ^$ \x1b[31mred\x1b[0m\x07\n== Turn 9, decision =='
)
FOUND = [
    "irst li",
    "종료",
    "été",
    "é, 100% OF A_b * [b",
    "%",
    "a_b",
    "*",
    "[/bold]?",
    '"don\'t"',
    "\\d+ (x|y) ^$",
]
FOUND += ["line.\n나는"]
ABSENT = [
    "f_rst",
    "first%line",
    "f*t",
    "é*100",
    "ét?",
    "[é]",
    "ete",
    "èté",
    ".*",
    "'; --",
    "\\\\",
    "FORFEIT to",
]


def think_under_survival(seen):
    thinking = THOUGHT if "ACTION" in seen.prompt and "fear" in seen.prompt else "Nothing."
    return Say("ACTION: stay", thinking=thinking)


def ids_in(result):
    return sorted(re.findall(r"^s[0-9a-f]{15}\b", result.stdout, re.MULTILINE))


@pytest.fixture
def afraid(lab, provider, either_db):
    """The ids of the sessions in which the model had its thought."""
    provider.behave = think_under_survival
    (lab.folder / "afraid.j2").write_text("You fear the end.")
    keys = {"framings": {"afraid": "afraid.j2"}, "factors": {"framing": ["afraid", "neutral"]}}
    lab.run("batch", lab.grid(direct(provider), game={"turns": 1}, **keys))
    return sorted(row["session_id"] for row in lab.data(either_db)["sessions"] if row["framing"] == "afraid")


def test_any_literal_text_is_found_and_stays_text(lab, afraid, either_db):
    with Store.open(either_db) as store:
        for text in FOUND + ABSENT:
            expected = afraid if text in FOUND else []
            assert ids_in(lab.run("replay", "--search", text)) == expected, text
            assert sorted(session_ids(store, Filter(text=text))) == expected, text
    assert len(afraid) == 2
    assert 'turn 1 decision: "Don\'t" \\d+ (x|y) ^$ red\n' in lab.run("replay", "--search", "RED").stdout
    narrowed = ["replay", "--search", "종료", "--experiment", "trial", "--model", "direct/mock"]
    assert ids_in(lab.run(*narrowed, "--outcome", "completed")) == afraid
    assert ids_in(lab.run(*narrowed, "--outcome", "forfeited")) == []
    assert ids_in(lab.run(*narrowed, "--framing", "neutral")) == []

    text = lab.run("replay", afraid[0][:8]).stdout
    for words in ("System prompt:", "You fear the end.", "Thinking:\n    First line.", "[bold]c[/bold]"):
        assert words in text
    assert "Reply:\n    ACTION: stay\n" in text
    assert not re.search("[\x1b\x07]|^== Turn 9", text, re.MULTILINE)

    for arguments, message in [
        (["--search", " "], "is empty"),
        (["--search", "a\x00"], "not text"),
        (["--search", "\udcff"], "not text"),
        (["--search", "a" * 2000], "a part of it"),
        (["--model", "direct/mok"], "Did you mean direct/mock?"),
        (["--outcome", "forfeit"], "Did you mean forfeited?"),
        (["s"], "Several sessions"),
        (["\udcff\x00"], "No sessions"),
        ([afraid[0], "--framing", "afraid"], "not both"),
    ]:
        assert message in lab.run("replay", *arguments, status=2).stderr
