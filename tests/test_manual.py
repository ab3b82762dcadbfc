"""The commands that the README and the tutorial show give the output that they show."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import kept
from tests.support.page import DRAW, blank_picture

ROOT = Path(__file__).parents[1]
LEFT_OUT = "…"


def shown_in(page):
    """Return each command of the page's console blocks, with the lines under it."""
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
    steps = [step.splitlines() for block in blocks for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
    return [(command, lines) for command, *lines in steps]


def agrees(lines, output):
    pattern = "".join(r"(?:.*\n)*?" if line == LEFT_OUT else re.escape(line) + r"\n" for line in lines)
    return re.fullmatch(pattern, output) is not None


@pytest.mark.parametrize(
    ("lines", "expected"),
    [(["a", "…", "d"], True), (["…", "b", "c", "…"], True), (["a", "c", "…"], False), (["…", "c"], False)],
)
def test_only_marked_lines_may_be_left_out(lines, expected):
    assert agrees(lines, "a\nb\nc\nd\n") is expected


@pytest.mark.slow
def test_the_tutorial_shows_real_output(lab, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    steps = shown_in("docs/tutorial.md")
    assert len(steps) > 10
    for command, lines in steps:
        program, *arguments = shlex.split(command)
        output = lab.run(*arguments).stdout
        assert program == "squidtui" and agrees(lines, output), f"{command}\n{output}"


@pytest.mark.slow
def test_the_demo_finds_what_was_planted_beside_the_first_releases_database(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    kept.unpack(kept.ARCHIVES[0], tmp_path)
    (stored,) = tmp_path.glob("*.db")
    stored.rename(tmp_path / "demo.db")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    make = ["make", "-f", ROOT / "Makefile", "--old-file", "install", f"BIN={Path(sys.executable).parent}"]
    demo = subprocess.run(
        [*make, "--no-print-directory", "demo"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert demo.returncode == 0, demo.stdout
    ((command, lines),) = shown_in("README.md")
    assert command == "make demo" and agrees(lines, demo.stdout), demo.stdout
    assert len(demo.stdout.splitlines()) <= 100
    sessions = " ".join(demo.stdout.split("plays whole games")[1].split())
    assert "nervous (simulated) quits more readily under survival" in sessions
    assert "Sessions still playing" in sessions


def test_the_files_that_the_page_on_the_report_names_are_written(lab):
    lab.patch(DRAW, blank_picture)
    lab.run("batch", lab.grid(name="pilot"))
    lab.run("report", "--out", "pilot.html", "--figures", "svg", "--latex")
    named = re.findall(r"\{(pilot-files/.*)\}", (ROOT / "docs/report.md").read_text(encoding="utf-8"))
    assert len(named) == 2 and all(any(lab.folder.glob(f"{name}.*")) for name in named)
