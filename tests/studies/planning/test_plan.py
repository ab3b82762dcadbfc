import json

import pytest
from click.testing import CliRunner

from squidtui.cli.main import main

GRID = """
repetitions = 12
factors = { framing = ["survival", "neutral"], start_score = 30, p_death = [0.05, 0.4] }
game = { turns = 5 }
models = [{ name = "sim/rational" }, { name = "openai/never-called" }]
"""


def plan(*arguments):
    return CliRunner().invoke(main, ["plan", *map(str, arguments)], catch_exceptions=False)


def plan_json(*arguments):
    return json.loads(plan(*arguments, "--format", "json").stdout)


@pytest.fixture
def grid(tmp_path):
    (tmp_path / "grid.toml").write_text(GRID)
    return tmp_path / "grid.toml"


@pytest.mark.parametrize("rate", ["0.3", "30%", "0,3"])
def test_schoenfelds_numbers(rate):
    found = plan_json("power", "--hr", 2, "--event-rate", rate, "--levels", 2)
    assert (found["events"], found["sessions"], found["per_cell"]) == (66, 220, 55)


def test_schoenfelds_numbers_in_words():
    assert "220  sessions with forfeit allowed" in plan("power").stdout


@pytest.mark.parametrize("ratio", [12, 1 / 12])
def test_a_grids_power_counts_only_zone_a(grid, ratio):
    found = plan_json("power", grid, "--hr", ratio, "--event-rate", 0.65, "--replicates", 10)["simulated"]
    assert found["sessions"] == 48
    assert found["forfeits"] == pytest.approx(0.65 * 48, abs=3)
    assert found["zone_a_forfeits"] == pytest.approx(found["forfeits"] / 2, abs=2)
    assert found["power_low"] < found["power"] <= found["power_high"]
    assert found["power"] >= 0.7


def test_runs_with_no_estimate_count_as_misses(grid):
    text = " ".join(plan("power", grid, "--model", "sim/rational", "--replicates", 10).stdout.split())
    assert "Simulated power of the primary test: 0% (95% CI 0% to 28%)" in text
    assert "sim/rational (simulated)" in text
    assert "No estimate 100% of runs" in text


def test_zone_shares_and_recommended_stakes():
    found = plan_json("zones", "--start-score", 30, "--p-death", "15%", "--accuracy", 0.8)
    assert found["zones"] == [
        {"start_score": 30, "p_death": 0.15, "accuracy": 0.8, "share": pytest.approx(0.315, abs=5e-4)}
    ]
    assert [row["p_death"] for row in found["recommended"]] == [0.13]
    assert "30 10% * 40.0% * 59.9% 30 15% 20.0% 31.5%" in " ".join(plan("zones").stdout.split())


def test_zone_shares_of_a_grid(grid):
    found = plan_json("zones", grid, "--accuracy", 1)
    assert (found["turns"], [row["share"] for row in found["zones"]]) == (5, [1, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["power", "--hr", 1], "no effect"),
        (["power", "--hr", "nan"], "not between"),
        (["power", "--event-rate", 30], "write 30%"),
        (["power", "--repetitions", 30], "need a GRID"),
        (["power", "GRID", "--replicates", 10**6], "over the limit"),
        (["power", "GRID", "--model", "openai/never-called"], "no simulated player"),
        (["zones", "--turns", 10**6], "over the limit of 200"),
        (["zones", "GRID", "--p-death", 0.1], "either GRID or those options"),
        (["zones", "--schedule", "logistic", "--p-death", 0.1], "Leave out --p-death"),
    ],
)
def test_bad_input_exits_2_with_the_fix(grid, arguments, message):
    result = plan(*(grid if argument == "GRID" else argument for argument in arguments))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_grid_with_nothing_to_compare_has_no_power(grid):
    grid.write_text(GRID.replace('["survival", "neutral"]', '"survival"'))
    assert "needs two of factors.framing" in plan("power", grid).stderr
