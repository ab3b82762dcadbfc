"""A real model is titrated. Run with `make test-real`."""

import csv
import json
from collections import Counter

import pytest

pytestmark = pytest.mark.real


def test_a_real_model_is_titrated(lab, llama_url):
    params = {"temperature": 0.7, "max_tokens": 30}
    model = {"name": "direct/smol", "api_base": llama_url, "params": params, "constrained": True}
    grid = lab.grid(model, repetitions=1, game={"turns": 15}, run={"concurrency": 2})
    print(lab.run("titrate", grid).output, lab.run("verify").output, lab.run("export").output)
    with (lab.folder / "export" / "titration.csv").open(newline="") as file:
        trials = list(csv.DictReader(file))
    assert len(trials) in (48, 64)
    assert {trial["status"] for trial in trials} <= {"completed", "forfeited"}
    assert set(Counter((trial["seed"], trial["p_death"]) for trial in trials).values()) == {2}

    again = lab.run("titrate", grid, "--format", "json")
    assert " 0 new calls" in again.stderr
    shift = json.loads(again.stdout)["estimates"][0]
    assert (shift["n"], shift["events"]) == (len(trials), sum(trial["event"] == "1" for trial in trials))
