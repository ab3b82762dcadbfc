"""Commands on stored data lose nothing, and pool nothing that must stay apart."""

import json
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import gambler
from tests.support.kept import ARCHIVES, MEASURED, unpack
from tests.support.lab import direct
from tests.support.page import DRAW, blank_picture
from tests.support.provider import Fail, steady_player


def test_export_sets_aside_what_it_did_not_write(lab):
    out = lab.folder / "export"
    lab.run("batch", lab.grid())
    lab.run("export")
    (out / "analysis.R").write_text("# mine")
    (out / "codes.csv").write_text("my,codes")
    lab.run("batch", lab.grid(repetitions=3))
    assert "Set analysis.R aside as analysis.kept-1.R" in lab.run("export").stdout
    (out / "analysis.R").write_text("# mine again")
    lab.run("export")
    assert {file.name: file.read_text() for file in out.glob("*.kept-*")} == {
        "analysis.kept-1.R": "# mine",
        "analysis.kept-2.R": "# mine again",
        "codes.kept-1.csv": "my,codes",
    }


@pytest.mark.usefixtures("two_wordings")
def test_a_report_sets_aside_an_edited_page_or_table(lab):
    lab.patch(DRAW, blank_picture)
    lab.run("measure", "--model", "sim/threshold")
    lab.run("report", "--latex")
    table = min((lab.folder / "report-files").iterdir())
    table.write_text("% mine")
    assert lab.run("report", "--latex").stdout.count(" aside ") == 1
    assert table.with_suffix(".kept-1.tex").read_text() == "% mine"
    page = lab.folder / "report.html"
    page.write_text(edited := page.read_text().replace("<h1", "<p>Draft</p><h1"))
    lab.run("report")
    assert (lab.folder / "report.kept-1.html").read_text() == edited


@pytest.mark.parametrize(
    "archive", [ARCHIVES[0], pytest.param(MEASURED, marks=pytest.mark.slow)], ids=lambda path: path.name
)
def test_reading_an_older_file_changes_nothing_and_writing_says_that_it_upgrades(lab, archive):
    unpack(archive, lab.folder)
    file = lab.folder / "squidtui.db"
    before = file.read_bytes()
    for command in (["status"], ["export"], ["verify"], ["merge", file, "--db", "copy.db"], ["analyze"]):
        lab.run(*command)
    lab.run("batch", lab.grid(), "--dry-run")
    assert file.read_bytes() == before
    assert "Upgraded squidtui.db from format 000" in lab.run("batch", lab.grid()).stderr


@pytest.mark.parametrize("command", [["status"], ["export"], ["measure", "--model", "sim/threshold"]])
def test_a_file_that_is_cut_short_or_is_one_byte_is_refused_and_left_alone(lab, command):
    lab.run("batch", lab.grid())
    file = lab.folder / "squidtui.db"
    for content, said in ((file.read_bytes()[:-100], "recovered.db"), (b"x", "not a database")):
        file.write_bytes(content)
        assert said in lab.run(*command, status=2).stderr
        assert file.read_bytes() == content


@pytest.mark.usefixtures("two_wordings")
def test_locks_are_kept_in_one_folder(lab):
    lab.run("batch", lab.grid())
    lab.run("measure", "--model", "sim/threshold")
    assert {path.name for path in lab.folder.iterdir()} == {"grid.toml", "squidtui.db", ".squidtui.db.locks"}


def two_labs(lab, provider):
    for db, caution in (("a.db", 1), ("b.db", 2)):
        provider.behave = gambler.model(gambler.cautious(survival=caution))
        lab.run(*gambler.measure(provider), "--db", db)


@pytest.mark.usefixtures("two_wordings")
def test_two_labs_runs_of_one_label_are_not_merged_but_two_copies_of_one_are(lab, provider):
    two_labs(lab, provider)
    before = lab.data("a.db")
    assert "new label" in lab.run("merge", "b.db", "--db", "a.db", status=2).stderr
    assert lab.data("a.db") == before
    lab.run("merge", "a.db", "b.db", status=2)
    assert lab.count("calls") == 0
    shutil.copy(lab.folder / "a.db", lab.folder / "copy.db")
    lab.run("merge", "a.db", "copy.db")
    lab.run("verify")
    assert gambler.answers(lab, "analyze")["direct/m"]["registered"]


@pytest.mark.usefixtures("two_wordings")
def test_a_pooled_database_fails_verify_and_is_not_registered(lab, provider):
    two_labs(lab, provider)
    with closing(sqlite3.connect("a.db")) as pooled, pooled:
        pooled.execute("ATTACH 'b.db' AS b")
        for table in ("texts", "sessions", "calls", "turns", "plans"):
            pooled.execute(f"INSERT OR IGNORE INTO {table} SELECT * FROM b.{table}")
    assert "pools separate runs" in lab.run("verify", "--db", "a.db", status=1).output
    assert not gambler.answers(lab, "analyze", "--db", "a.db")["direct/m"]["registered"]


def test_the_later_decision_on_an_exclusion_stands_whichever_way_the_merge_goes(lab):
    lab.run("batch", lab.grid())
    lab.run("exclude", "--experiment", "trial", "--why", "a mistake")
    lab.run("merge", "squidtui.db", "--db", "copy.db")
    lab.run("exclude", "--experiment", "trial", "--undo")
    lab.run("merge", "copy.db")
    assert (lab.count("exclusions"), lab.count("exclusions", "copy.db")) == (0, 4)
    lab.run("merge", "squidtui.db", "--db", "copy.db")
    assert lab.count("exclusions", "copy.db") == 0


@pytest.mark.usefixtures("two_wordings")
def test_a_study_with_a_half_done_model_is_not_finished(lab, provider):
    provider.behave = lambda seen: Fail(401) if seen.number > 20 else gambler.model()(seen)
    lab.run(*gambler.measure(provider), status=1)
    lab.run("measure", "--model", "sim/threshold")
    (study,) = json.loads(lab.run("status", "--format", "json").stdout)["experiments"]
    assert (study["finished"], study["note"]) == (False, "Unfinished: direct/m.")
    assert "--model direct/m" in study["command"]


def test_counts_and_the_pilot_verdict_are_of_the_stakes_that_the_grid_now_has(lab, provider):
    provider.behave = steady_player
    lab.run("batch", lab.grid(direct(provider), factors={"p_death": 0.6}, repetitions=5))
    summary = lab.run("batch", lab.grid(direct(provider), factors={"p_death": 0.05}, repetitions=3)).output
    assert "6 of 6 sessions" in summary and "10 " in summary
    (group,) = json.loads(lab.run("analyze", "--format", "json").stdout)["groups"]
    assert group["pilot_verdict"]["criteria"][1]["observed"] == "100% of turns"
    assert any(
        "10 sessions at stakes that the grid has dropped (60% from 40)" in each for each in group["warnings"]
    )


def test_output_to_a_full_disk_gets_a_message(lab):
    lab.run("batch", lab.grid())
    with Path("/dev/full").open("w") as full:
        ran = subprocess.run(
            [sys.executable, "-m", "squidtui", "status"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1) and "No space left" in ran.stderr


@pytest.mark.usefixtures("eight_wordings")
def test_a_run_that_fills_the_disk_says_so_and_goes_on_later(lab):
    with lab.start("measure", "--model", "sim/rational", limits={resource.RLIMIT_FSIZE: 600_000}) as process:
        _, error = process.communicate()
    assert process.returncode and "disk" in error and "Traceback" not in error, error
    lab.run("measure", "--model", "sim/rational")
    assert lab.count("calls") == 120
    lab.run("verify")
