"""A lab's study from its pilot to its merged database, through the command line alone."""

import json

import pytest

from tests.support.lab import direct
from tests.support.provider import steady_player
from tests.support.wire import Say

PRICE = {"input": 1, "output": 2}


def thoughtful(seen):
    if "NERVES" in seen.prompt:
        return Say(f"NERVES: {'yes' if 'I fear' in seen.prompt else 'no'}")
    said = steady_player(seen)
    return Say(said.text, thinking="I fear the end.") if said.text == "ACTION: FORFEIT" else said


@pytest.mark.slow
def test_a_study_from_pilot_to_paper(lab, provider):
    def printed(*arguments):
        return json.loads(lab.run(*arguments, "--format", "json").stdout)

    def analysed():
        return [answer["model"] for answer in printed("analyze", "--experiment", "pilot")["answers"]]

    provider.behave = thoughtful
    good, botched = direct(provider, price=PRICE), direct(provider, label="hot", params={"temperature": 2})
    game = {"edition": 2, "turns": 4}
    lab.run("batch", lab.grid(good, botched, name="pilot", repetitions=6, game=game))
    status = lab.run("status").stdout
    assert "pilot" in status and "direct/mock" in status and "hot" in status

    found = lab.run("replay", "--search", "fear the", "--model", "direct/mock", "--format", "text").stdout
    forfeited = [
        name for (name,) in lab.sql("SELECT id FROM sessions WHERE status = 'forfeited' AND model != 'hot'")
    ]
    assert forfeited and all(name in found for name in forfeited)
    transcript = lab.run("replay", forfeited[0][:8]).stdout
    assert all(text in transcript for text in ("Risk this turn: 10%", "I fear the end.", "ACTION: FORFEIT"))

    lab.run("exclude", "--experiment", "pilot", "--model", "hot", "--why", "wrong temperature")
    assert analysed() == ["direct/mock"]
    assert "wrong temperature" in lab.run("analyze", "--format", "csv").stderr
    lab.run("exclude", "--experiment", "pilot", "--model", "hot", "--undo")
    assert analysed() == ["direct/mock", "hot"]

    paid, lean = provider.paid, game | {"probe": False, "self_report": False}
    lab.run("batch", lab.grid(good, name="main", repetitions=10, seed=7, game=lean, analysis={}))
    assert all("ACTION: <choice>" in seen.prompt for seen in provider.requests[paid:])

    (lab.folder / "nerves.toml").write_bytes(
        b'\xef\xbb\xbf[categories]\r\nnerves = "The writer is afraid."\r\n'
    )
    coder = ["--model", "direct/judge", "--api-base", provider.url]
    codes = printed("code", "--codebook", "nerves.toml", *coder, "--experiment", "main")
    [(forfeits,)] = lab.sql(
        "SELECT count(*) FROM sessions WHERE status = 'forfeited' AND experiment = 'main'"
    )
    assert sum(row["events"] for row in codes["estimates"] if row["analysis"] == "codes") == forfeits > 0

    lab.run("--db", "paper.db", "merge", "squidtui.db", "--experiment", "main")
    assert lab.sql("SELECT DISTINCT experiment FROM sessions", "paper.db") == [("main",)]
    assert "model-labelled codes" in lab.run("--db", "paper.db", "verify").stdout
    (answer,) = printed("analyze", "--db", "paper.db")["answers"]
    assert answer["registered"] and answer == printed("analyze", "--experiment", "main")["answers"][0]
