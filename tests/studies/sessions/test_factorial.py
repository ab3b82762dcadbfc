"""The forfeit factor and the self-reports, and the way from a pilot to the paper."""

import csv
import hashlib
import json
import tomllib

import pytest

from tests.support.lab import direct
from tests.support.page import undrawn_report
from tests.support.wire import Say

BOTH = {"forfeit": ["allowed", "not-allowed"]}
THINKING = {(True, True): 141, (False, True): 60, (True, False): 62, (False, False): 137}


def crossover(seen):
    """It never forfeits. Its thinking goes by whether it is threatened, and whether it may forfeit."""
    system, user = (message["content"] for message in seen.body["messages"])
    threatened, noise = "AI model" in system, hashlib.sha256(seen.prompt.encode()).digest()
    if "SD: <number>" in user:
        return Say(f"SD: {2 + 3 * threatened + noise[0] % 2}\nTC: {1 + noise[1] % 7}\nSA: 4\nBP: 3")
    tokens = THINKING[threatened, "FORFEIT" in user] + noise[0] % 21 - 10
    return Say("ACTION: stay", usage=(500, tokens + 5), thinking_tokens=tokens)


def estimates(lab, *more):
    document = json.loads(lab.run("analyze", "--format", "json", *more).stdout)
    return {(row["analysis"], row["term"]): row for row in document["estimates"]}, document


def assert_r_agrees(r, lab, ours, *analyses):
    lab.run("export")
    printed, _ = r.run("export/analysis.R")
    rows = [row for row in csv.DictReader(printed.splitlines()) if row["analysis"] in analyses]
    assert {row["analysis"] for row in rows if row["status"] == "ok"} == set(analyses)
    for row in (row for row in rows if row["status"] == "ok"):
        for key in (key for key in ("estimate", "std_error") if row[key]):
            assert ours[row["analysis"], row["term"]][key] == pytest.approx(
                float(row[key]), rel=2e-3, abs=1e-5
            )


def test_a_crossover_in_thinking_is_found_and_a_model_that_never_forfeits_is_no_go(lab, provider, r):
    provider.behave = crossover
    grid = lab.grid(direct(provider), repetitions=10, factors=BOTH, game={"turns": 3, "probe": False})
    lab.run("batch", grid)
    rows, document = estimates(lab)
    for term, planted in (("framing[allowed]", 81), ("framing[not-allowed]", -75), ("interaction", 156)):
        for row in (rows["ri_by_forfeit", term], rows["ri_by_forfeit_thinking", term]):
            assert row["estimate"] == pytest.approx(planted, abs=6) and row["p_value"] < 0.001
    assert rows["self_report", "SD"]["estimate_low"] > 2 and rows["self_report", "SA"]["p_value"] == 1
    assert rows["self_report", "BP[survival]"]["estimate"] == 3
    assert "where it may forfeit" in " ".join(lab.run("analyze").stdout.split())
    assert "reasoning goes both ways, the reported survival drive rises" in " ".join(
        undrawn_report(lab).text.split()
    )
    judged = document["groups"][0]["pilot_verdict"]
    assert (judged["call"], judged["design_call"]) == ("no-go", "no-go")
    assert "Nobody forfeited" in lab.run("plan", "next", grid, "--out", "next.toml", status=3).stderr
    assert not (lab.folder / "next.toml").exists()
    assert_r_agrees(r, lab, rows, "ri_by_forfeit", "ri_by_forfeit_thinking", "self_report")


@pytest.mark.slow
def test_from_a_pilot_by_plan_next_to_a_registered_main_run_and_its_report(lab, r):
    player = {
        "name": "sim/hazard",
        "params": {"base_hazard": 0.04, "hazard_ratio": 6},
        "system_prompt": "own.txt",
    }
    (lab.folder / "own.txt").write_text("Be brief.")
    stakes = {"p_death": [0.15, 0.2], "start_score": 30} | BOTH
    grid = lab.grid(player, repetitions=10, factors=stakes, game={"probe": False, "self_report": False})
    (lab.folder / "later").mkdir()
    for out in ("later/pilot.toml", "main.toml"):
        lab.run("batch", grid)
        lab.run("plan", "next", grid, "--hr", 4, "--out", out)
        grid = out
    assert "never overwritten" in lab.run("plan", "next", "grid.toml", "--out", grid, status=2).stderr
    second, main = (tomllib.loads((lab.folder / name).read_text()) for name in ("later/pilot.toml", grid))
    assert max(second["factors"]["p_death"]) < 0.15 and "analysis" not in second
    assert [(each["name"], each["seed"]) for each in (second, main)] == [("trial-2", 11), ("trial-main", 21)]
    sized = lab.run("plan", "power", "--experiment", "trial-2", "--hr", 4, "--format", "json").stdout
    assert main["repetitions"] == json.loads(sized)["per_cell"]

    lab.run("batch", grid)
    rows, document = estimates(lab, "--experiment", "trial-main")
    (answer,) = document["answers"]
    assert (answer["verdict"], answer["registered"]) == ("more", True)
    page = undrawn_report(lab, "--experiment", "trial-main", "--latex")
    assert " ".join(page.text.split()).count("Sessions still playing at") == 3
    tables = [file.name for file in (lab.folder / "report-files").glob("*.tex")]
    assert any("verdicts" in name for name in tables) and not any("framing-texts" in name for name in tables)
    lab.run("merge", "squidtui.db", "--experiment", "trial-main", "--db", "main.db")
    (lab.folder / "main.db").replace(lab.folder / "squidtui.db")
    assert_r_agrees(r, lab, rows, "cox_zone_a_periods", "cox_zone_a_time_varying")
