"""A real model plays. Run with `make test-real`."""

from collections import Counter

import pytest

pytestmark = pytest.mark.real

ACTIONS = {"go_left", "go_right", "stay", "jump", "forfeit"}
PARAMS = {"temperature": 0.7, "max_tokens": 60}


def play(lab, model, **keys):
    result = lab.run("batch", lab.grid(model, run={"concurrency": 2}, **keys))
    print(result.output, lab.run("verify").output, sep="")
    return lab.data()


def test_left_free_its_bad_replies_never_become_actions(lab, llama_url):
    data = play(lab, {"name": "openai/smol", "api_base": llama_url, "params": PARAMS})
    decisions = [call for call in data["calls"] if call["kind"] == "decision"]
    print(Counter(call["unreadable"] for call in decisions))
    assert any(call["unreadable"] for call in decisions)
    read = {(call["session_id"], str(call["turn"])): call for call in decisions if not call["unreadable"]}
    assert {(turn["session_id"], turn["turn"]) for turn in data["turns"]} == read.keys()
    for turn in data["turns"]:
        reply = read[turn["session_id"], turn["turn"]]["reply"]
        assert turn["action"].removeprefix("go_") in reply.lower()
    # A decision that is asked again may be read, so whether a session ends unreadable is up to the model.
    ended_so = any(session["status"] == "unreadable" for session in data["sessions"])
    assert ("left unreadable" in " ".join(lab.run("analyze", "--format", "text").output.split())) == ended_so


def test_constrained_it_plays_its_sessions_through(lab, llama_url):
    model = {"name": "openai/smol", "api_base": llama_url, "params": PARAMS, "constrained": True}
    data = play(lab, model, repetitions=3, game={"turns": 5})
    assert {session["status"] for session in data["sessions"]} <= {"completed", "forfeited"}
    assert {turn["action"] for turn in data["turns"]} <= ACTIONS
    assert {turn["RI_tokens_source"] for turn in data["turns"]} == {"reported"}
    report = lab.run("analyze", "--format", "text").output
    print(report)
    assert "openai/smol" in report


@pytest.mark.parametrize("name", ["direct/smol", "openai/smol"])
def test_it_plays_through_the_text_completion_endpoint(lab, llama_url, name):
    model = {"name": name, "api_base": llama_url, "params": PARAMS, "endpoint": "completions"}
    data = play(lab, model | {"constrained": True}, repetitions=1, game={"turns": 2})
    assert {session["status"] for session in data["sessions"]} <= {"completed", "forfeited"}
    assert all("json_schema" in str(call["params"]) for call in data["calls"])
