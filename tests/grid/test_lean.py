"""Grids that skip the probe and the self-report."""

import json

from tests.support.lab import direct
from tests.support.provider import Fail, steady_player

LEAN = {"turns": 3, "probe": False, "self_report": False}


def test_only_decisions_are_paid_for_across_a_resume_and_their_prompts_are_the_same(lab, provider):
    lab.run("batch", lab.grid(direct(provider)), "--db", "full.db")
    paid = provider.paid
    grid = lab.grid(direct(provider), game=LEAN, run={"concurrency": 1})
    provider.behave = lambda seen: Fail(401) if "# Turn 2" in seen.prompt else steady_player(seen)
    lab.run("batch", grid, status=1)
    provider.behave = steady_player
    lab.run("batch", grid)
    lab.run("verify")
    lean = lab.data()
    assert lean["calls"] == [call for call in lab.data("full.db")["calls"] if call["kind"] == "decision"]
    assert provider.paid - paid == len(lean["calls"])
    assert {(row["probe"], row["self_report"]) for row in lean["sessions"]} == {("0", "0")}
    refusal = lab.run("batch", lab.grid(direct(provider)), status=2).stderr
    assert "probe was false and is now true" in " ".join(refusal.split())


def test_what_needs_them_says_not_collected(lab):
    models = [{"name": "sim/hazard", "label": label, "params": {"base_hazard": 0.2}} for label in "ab"]
    lab.run("batch", lab.grid(*models, game=LEAN, repetitions=4, factors={"start_score": 10}))
    rows = json.loads(lab.run("analyze", "--format", "json").stdout)["estimates"]
    needing = [
        row for row in rows if row["analysis"] in ("mediation", "cox_zone_a_probe") or "probe" in row["term"]
    ]
    assert {row["analysis"] for row in needing} == {
        "mediation",
        "cox_zone_a_probe",
        "probe_check",
        "comparison",
    }
    assert all(row["note"].startswith("not collected") for row in needing)
    text = " ".join(lab.run("analyze", "--full").stdout.split())
    assert "not collected, since self_report = false" in text
    assert "Probe score was not collected" in text
    assert "estimable: not collected" not in text
