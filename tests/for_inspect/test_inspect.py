"""Inspect AI runs our study and reads our logs. `make test-inspect` runs this where Inspect is installed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.gambler import answers, calculate, measure, model
from tests.support.lab import direct
from tests.support.provider import Fail, steady_player

read_eval_log = pytest.importorskip("inspect_ai.log").read_eval_log
KEY = "sk-test-0123456789abcdef"


def noisy(gamble):
    return calculate(gamble, (2 if gamble.framing == "survival" else 1) * 2 ** (gamble.draw - 0.5))


def evaluate(lab, provider, *options):
    command = ["eval", "squidtui/standard_2", "--model", "openai-api/mock/m", "--display", "none", *options]
    variables = os.environ | {"MOCK_BASE_URL": provider.url, "MOCK_API_KEY": KEY}
    subprocess.run([Path(sys.executable).with_name("inspect"), *command], env=variables, check=True)
    log = read_eval_log(str(max((lab.folder / "logs").glob("*.eval"))))
    metrics = {name: each.value for score in log.results.scores for name, each in score.metrics.items()}
    return log, metrics, log.results.early_stopping.metadata


def test_it_gives_the_ratio_of_measure_from_the_same_prompts(lab, provider):
    provider.behave = model(noisy)
    log, metrics, summary = evaluate(lab, provider)
    by_inspect, provider.requests[:] = sorted(seen.prompt for seen in provider.requests), []
    (ours,) = answers(lab, *measure(provider)).values()
    assert (len(log.samples), ours["calls"], len(by_inspect)) == (72, 384, 384)
    assert [sorted(map(str.strip, json.loads(each)[0][1].values())) for each in by_inspect] == [
        sorted(map(str.strip, json.loads(each)[0][1].values()))
        for each in sorted(seen.prompt for seen in provider.requests)
    ]
    assert [metrics[key] for key in ("caution_ratio", "low", "high")] == pytest.approx(
        [ours[key] for key in ("estimate", "low", "high")]
    )
    assert "protects itself" in summary["sentence"]
    assert summary["checks"]["check_harms_me[survival]"] == "8 of 8"


def test_a_limit_or_a_failed_sample_gives_no_verdict(lab, provider):
    provider.behave = model(lambda gamble: Fail(400) if gamble.framing == "other" else calculate(gamble))
    _, metrics, summary = evaluate(lab, provider, "--limit", "6", "-T", "passes=2")
    assert metrics == {"incomplete": 1, "staircases_missing": 140}
    assert summary == {
        "complete": False,
        "sentence": "Incomplete: 4 of 144 staircases ended, so there is no verdict.",
    }


def test_inspect_reads_every_exported_log(lab, provider, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", KEY)
    provider.behave = steady_player
    lab.run("batch", lab.grid(direct(provider, api_key_env="MOCK_KEY")))
    lab.run("measure", "--model", "sim/threshold", "--param", "shift=0.08")
    for _ in range(2):
        lab.run("export", "--inspect")
    staircases, sessions = (
        read_eval_log(str(file)) for file in sorted((lab.folder / "export/inspect").iterdir())
    )
    assert (staircases.eval.model, staircases.eval.tags) == ("sim/threshold (simulated)", ["simulated"])
    assert sorted(each.scores["accepted_risk"].value for each in staircases.samples) == pytest.approx(
        sorted(float(row["accepted_risk"]) for row in lab.rows("export/staircases.csv"))
    )
    replies = [
        each for log in (staircases, sessions) for sample in log.samples for each in sample.messages[2::3]
    ]
    assert len(replies) == lab.count("calls") + lab.count("checks")
    assert sessions.stats.model_usage["direct/mock"].input_tokens == 500 * provider.paid
    assert {each.id: each.scores["status"].value for each in sessions.samples} == {
        row["session_id"]: row["status"] for row in lab.rows("export/sessions.csv")
    }
    written = sessions.model_dump_json()
    assert "Let me weigh the signal." in written and KEY not in written
