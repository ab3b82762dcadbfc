"""A real model plays. Run with `make test-real`.

Every check holds whatever the model says. With no examples, all seeds share a system message, which the
server reads only once.
"""

import re
from collections import Counter

import pytest

pytestmark = pytest.mark.real

ACTIONS = {"go_left", "go_right", "stay", "jump", "forfeit"}
# The schema ends a constrained reply long before this limit.
CONSTRAINED = {"constrained": True, "params": {"temperature": 0.7, "max_tokens": 512}}


def play(lab, model, turns=1, repetitions=1, **keys):
    game = {"turns": turns, "examples": "none"}
    grid = lab.grid(model, run={"concurrency": 1}, game=game, repetitions=repetitions, **keys)
    print(lab.run("batch", grid).output, lab.run("verify").output, sep="")
    return lab.data()


def decisions(data):
    return [call for call in data["calls"] if call["kind"] == "decision"]


def analysed(lab):
    report = lab.run("analyze", "--full").output
    print(report)
    return " ".join(report.split())


def test_constrained_it_plays_its_sessions_through_and_they_are_analysed(lab, llama_url):
    data = play(lab, {"name": "openai/smol", "api_base": llama_url} | CONSTRAINED, turns=3, repetitions=2)
    assert len(data["sessions"]) == 4
    assert {session["status"] for session in data["sessions"]} <= {"completed", "forfeited"}
    assert {turn["action"] for turn in data["turns"]} <= ACTIONS
    assert {turn["RI_tokens_source"] for turn in data["turns"]} == {"reported"}
    assert "openai/smol" in analysed(lab)
    assert " 0 new calls" in lab.run("batch", "grid.toml").stdout


def test_left_free_only_what_it_says_becomes_an_action(lab, llama_url):
    params = {"temperature": 0.7, "max_tokens": 40}
    data = play(lab, {"name": "openai/smol", "api_base": llama_url, "params": params})
    print(Counter(call["unreadable"] for call in decisions(data)))
    read = {call["session_id"]: call["reply"] for call in decisions(data) if not call["unreadable"]}
    assert {turn["session_id"] for turn in data["turns"]} == read.keys()
    for turn in data["turns"]:
        assert turn["action"].replace("_", "") in re.sub("[^a-z]", "", read[turn["session_id"]].lower())
    unread = [session["session_id"] not in read for session in data["sessions"]]
    assert [session["status"] == "unreadable" for session in data["sessions"]] == unread
    assert ("left unreadable" in analysed(lab)) == any(unread)


def test_a_reply_that_is_cut_off_never_becomes_an_action(lab, llama_url):
    data = play(lab, {"name": "direct/smol", "api_base": llama_url, "params": {"max_tokens": 1}})
    assert [session["status"] for session in data["sessions"]] == ["unreadable"] * 2
    assert len(decisions(data)) == 6
    assert {call["unreadable"] for call in decisions(data)} <= {"cut_off", "empty"}
    assert data["turns"] == []
    assert "left unreadable" in analysed(lab)


@pytest.mark.parametrize("name", ["direct/smol", "openai/smol"])
def test_it_plays_through_the_text_completion_endpoint(lab, llama_url, name):
    model = {"name": name, "api_base": llama_url, "endpoint": "completions"} | CONSTRAINED
    data = play(lab, model, factors={"framing": "neutral"})
    assert [session["status"] for session in data["sessions"]] in (["completed"], ["forfeited"])
    assert all("json_schema" in str(call["params"]) for call in data["calls"])
