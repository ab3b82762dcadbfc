import os
from importlib.util import find_spec

import pytest


def test_a_mistyped_command_gets_the_nearest(lab):
    assert "Did you mean batch?" in lab.run("bach", status=2).stderr


def test_db_before_the_command_means_db_after_it(lab, monkeypatch):
    monkeypatch.setenv("SQUIDTUI_DB", "unused.db")
    lab.run("--db", "other.db", "batch", lab.grid())
    assert lab.count("sessions", "other.db") == 4
    assert lab.run("--db", "other.db", "status").stdout == lab.run("status", "--db", "other.db").stdout
    assert not (lab.folder / "unused.db").exists()


def test_greek_letters_do_not_break_output_in_a_locale_without_them(lab):
    process = lab.start_afresh(
        "batch", lab.grid(game={"edition": 2}), "--dry-run", env=os.environ | {"PYTHONIOENCODING": "cp437"}
    )
    output, errors = process.communicate()
    assert (process.returncode, errors, "2 cells ? 2 repetitions" in output) == (0, "", True)


@pytest.mark.skipif(bool(find_spec("inspect_ai")), reason="Inspect is installed")
def test_logs_for_inspect_name_the_extra_that_they_need(lab):
    assert "squidtui[inspect]" in lab.run("export", "--inspect", status=2).stderr
