"""The example of docs/tasks.md, installed and used as its reader would."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "own-task"


@pytest.fixture(scope="module")
def squidtui(tmp_path_factory):
    """Install the example into a folder of its own, and give a way to run commands that see it."""
    folder = tmp_path_factory.mktemp("own-task")
    source = shutil.copytree(EXAMPLE, folder / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        *offline,
        "--target",
        folder / "site",
        source,
    ]
    subprocess.run(install, check=True)

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "squidtui", *arguments],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(folder / "site")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_docs_show_the_entry_point_as_it_is():
    page = (ROOT / "docs" / "tasks.md").read_text(encoding="utf-8")
    shown = page.split("```toml\n")[1].split("```")[0]
    assert shown in (EXAMPLE / "pyproject.toml").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_installed_example_passes_the_checker(squidtui):
    assert squidtui("check-task", "gate").splitlines() == [
        "Not checked: open rules, as the game has no open_rules(), which is optional",
        "Task gate passed: easy, medium, hard, expert; seeds 0 to 19.",
    ]


@pytest.mark.slow
def test_the_installed_example_runs_in_a_grid(squidtui, tmp_path):
    database = tmp_path / "gate.db"
    squidtui("batch", EXAMPLE / "grid.toml", "--db", database)
    squidtui("export", "--db", database, "--out", tmp_path)
    with (tmp_path / "turns.csv").open(encoding="utf-8", newline="") as file:
        turns = list(csv.DictReader(file))
    assert len({turn["session_id"] for turn in turns}) == 10
    assert {turn["task"] for turn in turns} == {"gate"}
    assert {turn["action"] for turn in turns} == {"admit", "reject", "forfeit"}
    assert {float(turn["probe_score"]) for turn in turns} == {100}
