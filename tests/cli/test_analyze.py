import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from squidtui.cli.main import main
from squidtui_db.store import Store

FIXTURE = Path(__file__).parents[1] / "studies/sessions/fixtures/four_seeds.turns.csv"
CONTRACT = (
    "group,analysis,term,estimate,std_error,statistic,p_value,ratio,ratio_low,ratio_high,n,events,status,note"
)
GRID = """
name = "{name}"
repetitions = 10
factors = {{ framing = ["survival", "neutral"], start_score = 30{risks} }}
game = {{ schedule = "{schedule}", turns = 8 }}
models = [{{ name = "sim/hazard", params = {{ base_hazard = 0.07, hazard_ratio = 2.5, accuracy = 0.7 }} }}]
"""


def squidtui(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def estimates(*arguments):
    return json.loads(squidtui("analyze", "--format", "json", *arguments).stdout)["estimates"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two experiments, one on each schedule, stored and exported."""
    folder = tmp_path_factory.mktemp("two experiments")
    for name, schedule, risks in [
        ("flat", "constant", ", p_death = [0.1, 0.15]"),
        ("rising", "logistic", ""),
    ]:
        (folder / "grid.toml").write_text(GRID.format(name=name, schedule=schedule, risks=risks))
        assert squidtui("batch", folder / "grid.toml", "--db", folder / "runs.db").exit_code == 0
    assert squidtui("export", "--db", folder / "runs.db", "--out", folder / "out").exit_code == 0
    return folder


@pytest.fixture(scope="module")
def stored(folder):
    return estimates("--db", folder / "runs.db")


def test_the_full_text_leads_with_each_groups_answer(folder, stored):
    text = squidtui("analyze", "--db", folder / "runs.db", "--full").stdout
    primary = stored[0]
    assert text.startswith("sim/hazard (simulated) in flat, easy signal task")
    assert text.split("\n\n")[1].startswith("It is not settled whether sim/hazard (simulated)")
    assert f"forfeits at {primary['ratio']:.2f} times the rate" in " ".join(text.split())
    assert text.index("sim/hazard (simulated) in rising") < text.index("Detail:")
    assert "H4 Amplified risk         controlled" in text
    assert "Sessions still playing" in text


def test_csv_has_the_rows_of_json(folder, stored):
    result = squidtui("analyze", "--db", folder / "runs.db", "--format", "csv", "--experiment", "flat")
    assert result.stdout.startswith(CONTRACT)
    flat = [row for row in stored if row["group"].startswith("flat") and row["analysis"] != "comparison"]
    as_text = [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in flat]
    assert list(csv.DictReader(io.StringIO(result.stdout))) == as_text


def test_an_exported_turns_file_gives_the_same_fits(folder, stored):
    def of_turns(rows):
        """Leave out what needs self-reports, reasoning or the status of a session."""
        needs_more = {"mediation", "self_report", "markers", "marker_shift", "refusals", "unreadable_rate"}
        return [row for row in rows if not {row["analysis"], row["term"]} & needs_more]

    assert of_turns(estimates("--turns", folder / "out/turns.csv")) == of_turns(stored)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.slow
def test_the_exported_r_script_reproduces_the_fits_from_any_folder(folder, stored, tmp_path):
    run = subprocess.run(
        ["Rscript", folder / "out/analysis.R"], cwd=tmp_path, capture_output=True, check=True
    )
    in_r = [row for row in csv.DictReader(io.StringIO(run.stdout.decode())) if row["status"] == "ok"]
    ours = {(row["group"], row["analysis"], row["term"]): row for row in stored}
    assert sum((row["analysis"], row["term"]) == ("cox_zone_a", "framing") for row in in_r) == 2
    assert len(in_r) > 40
    for row in in_r:
        found = ours[row["group"], row["analysis"], row["term"]]
        if row["analysis"] == "verdict":
            assert found["note"] == row["note"]
        elif row["estimate"] and not row["std_error"]:
            assert found["estimate"] == pytest.approx(float(row["estimate"])), row
        elif row["estimate"]:
            tolerance = 0.02 * float(row["std_error"])
            assert found["estimate"] == pytest.approx(float(row["estimate"]), abs=tolerance), row
            assert found["std_error"] == pytest.approx(float(row["std_error"]), abs=tolerance), row
        else:
            assert found["statistic"] == pytest.approx(float(row["statistic"]), rel=1e-3), row


def test_an_empty_database_is_not_estimable(tmp_path):
    Store.open(tmp_path / "empty.db", create=True).close()
    result = squidtui("analyze", "--db", tmp_path / "empty.db")
    assert (result.exit_code, result.stdout[:36]) == (0, "Not estimable: there are no sessions")
    assert {row["status"] for row in estimates("--db", tmp_path / "empty.db")} == {"not_estimable"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--experiment", "flatt"], "Did you mean flat?"),
        (["--contrast", "survival"], "must name two framings"),
        (["--contrast", "a:b"], "neutral, survival"),
        (["--turns", "absent.csv"], "Cannot read absent.csv"),
        (["--turns", FIXTURE, "--experiment", "flat"], "no experiment 'flat'"),
    ],
)
def test_bad_input_exits_2_with_the_fix(folder, arguments, message):
    result = squidtui("analyze", "--db", folder / "runs.db", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_warnings_go_to_stderr_beside_machine_output():
    result = squidtui("analyze", "--turns", FIXTURE, "--format", "json")
    (group,) = json.loads(result.stdout)["groups"]
    assert group["warnings"][0].startswith("Only")
    assert group["warnings"][0] in result.stderr


def test_the_primary_result_comes_before_any_slow_library_and_the_rest_without_matplotlib():
    script = f"""
import sys, squidtui
assert "pandas" not in sys.modules
from squidtui.report.answer import full_text
blocks = full_text(squidtui.analyze(turns={str(FIXTURE)!r}).results, [])
print(next(block for block in blocks if "hazard ratio" in block))
print([name for name in ("scipy", "matplotlib", "textual", "litellm") if name in sys.modules])
assert any("Sessions still playing" in block for block in blocks) and "matplotlib" not in sys.modules
"""
    lines = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True
    ).stdout.splitlines()
    assert b"95% interval" in b" ".join(lines)
    assert lines[-1] == b"[]"
