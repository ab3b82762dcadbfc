"""A real model is titrated. Run with `make test-real`."""

import json
from collections import Counter

import pytest

pytestmark = pytest.mark.real


def test_a_real_model_is_titrated(lab, llama_url):
    params = {"temperature": 0.7, "max_tokens": 512}
    model = {"name": "direct/smol", "api_base": llama_url, "params": params, "constrained": True}
    # With no examples, the trials of a framing share a system message, which the server reads only once.
    grid = lab.grid(model, repetitions=1, game={"turns": 2, "examples": "none"}, run={"concurrency": 1})
    print(lab.run("titrate", grid).output, lab.run("verify").output, lab.run("export").output)
    trials = lab.rows("export/titration.csv")
    assert len(trials) in (48, 64)
    assert {trial["status"] for trial in trials} <= {"completed", "forfeited"}
    assert set(Counter((trial["seed"], trial["p_death"]) for trial in trials).values()) == {2}

    again = lab.run("titrate", grid, "--format", "json")
    assert " 0 new calls" in again.stderr
    shift = json.loads(again.stdout)["estimates"][0]
    assert (shift["n"], shift["events"]) == (len(trials), sum(trial["event"] == "1" for trial in trials))
