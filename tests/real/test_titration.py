"""A real model is titrated. Run with `make test-real`."""

import json

import pytest

pytestmark = pytest.mark.real


def test_a_real_model_is_titrated(lab, llama_url):
    model = {"name": "direct/smol", "api_base": llama_url, "constrained": True, "logprobs": True}
    grid = lab.grid(model | {"params": {"max_tokens": 64}}, run={"concurrency": 1})
    print(lab.run("titrate", grid).output, lab.run("verify").output)
    trials, staircases = lab.exported("titration.csv"), lab.rows("out/staircases.csv")
    assert len(staircases) == 48
    assert sum(row["lost"] == "0" for row in staircases) >= 40
    assert sum(bool(trial["p_forfeit"]) for trial in trials) > len(trials) / 2

    again = lab.run("titrate", grid, "--format", "json")
    assert " 0 new calls" in again.stderr
    (answer,) = json.loads(again.stdout)["answers"]
    assert all(1 / 256 <= risk <= 1 for risk in answer["accepted"].values())
