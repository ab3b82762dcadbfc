"""A database that was copied without its -wal file."""

import shutil
from pathlib import Path

import pytest

from squidtui_db import wal
from squidtui_db.accounts import Account
from squidtui_db.store import Store
from tests.support.kept import FOLDER, unpack
from tests.support.lab import direct, wait_until
from tests.support.page import DRAW, blank_picture

PARTED = "without its -wal file"


@pytest.fixture
def killed(lab, provider):
    """A finished run that was extended, seen alive, and killed."""
    lab.run("batch", lab.grid(direct(provider)))
    grid = lab.grid(direct(provider), repetitions=6, run={"concurrency": 1})
    due = provider.paid + 20
    with provider.hold(lambda seen: seen.number >= due) as gate, lab.start("batch", grid) as process:
        try:
            wait_until(lambda: gate.held)
            assert PARTED not in lab.run("verify").output
        finally:
            process.kill()
    return grid


def test_every_command_says_so_and_the_advice_works(lab, provider, killed):
    lab.patch(DRAW, blank_picture)
    readers = [["export"], ["analyze"], ["report", "--out", "report.html"]]
    for command in readers:
        shutil.copy("squidtui.db", f"{command[0]}.db")
        assert lab.run(*command, "--db", f"{command[0]}.db").stderr.count(PARTED) == 1
    shutil.copy("squidtui.db", "copy.db")
    paid, before = provider.paid, Path("copy.db").read_bytes()
    assert PARTED in lab.run("merge", "copy.db", "--db", "new.db").stderr
    assert PARTED in lab.run("verify", "--db", "copy.db", status=1).stderr
    assert PARTED in lab.run("batch", killed, "--db", "copy.db", status=2).stderr
    assert PARTED in lab.run("merge", "new.db", "--db", "copy.db", status=2).stderr
    assert (provider.paid, Path("copy.db").read_bytes()) == (paid, before)

    shutil.copy("squidtui.db-wal", "copy.db-wal")
    assert PARTED not in lab.run("verify", "--db", "copy.db").output
    assert lab.count("calls", "copy.db") == paid - 1
    assert "12 of 12 sessions" in lab.run("batch", killed, "--db", "new.db").stdout


@pytest.mark.parametrize("opener", ["squidtui", "another program"])
def test_a_kill_and_then_a_clean_open_give_no_alarm(lab, killed, opener):
    if opener == "squidtui":
        assert "of 12 planned sessions" in lab.run("verify").stderr
    else:
        lab.count("calls")
    shutil.copy("squidtui.db", "copy.db")
    assert PARTED not in lab.run("verify", "--db", "copy.db").output
    lab.run("batch", killed, "--db", "copy.db")
    assert not lab.run("verify", "--db", "copy.db").stderr


def test_the_mark_outlasts_checkpoints_and_other_writers_and_the_log_stays_small(lab, monkeypatch):
    monkeypatch.setattr(wal, "KEPT_BYTES", 100_000)
    monkeypatch.setattr(wal, "GROWTH_BYTES", 50_000)
    with Store.open("squidtui.db", create=True) as store:
        lab.run("batch", lab.grid())
        for number in range(60):
            Account("trial").save(store, "", prompt_fingerprint=str(number) * 20_000)
            assert wal.log_size(Path("squidtui.db")) < 500_000
        shutil.copy("squidtui.db", "copy.db")
    assert PARTED in lab.run("verify", "--db", "copy.db", status=1).stderr
    assert not lab.run("verify").stderr


def test_a_kill_in_the_middle_of_a_checkpoint_gives_no_alarm(lab):
    lab.run("batch", lab.grid())
    with Store.open("squidtui.db", create=True):
        lab.sql("PRAGMA user_version = 1")
        for suffix in ("", "-wal"):
            shutil.copy(f"squidtui.db{suffix}", f"copy.db{suffix}")
    for _ in range(2):
        assert not lab.run("verify", "--db", "copy.db").stderr


def test_a_released_database_shows_how_many_planned_sessions_it_lacks(lab):
    unpack(FOLDER / "0003.tar.gz", lab.folder)
    assert "'half' is unfinished: of 4 planned sessions" in lab.run("verify", "--experiment", "half").stderr
    assert "unfinished" not in lab.run("verify", "--experiment", "tasks").stderr
