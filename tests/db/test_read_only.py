"""A database that its user may not change."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest

from tests.support.kept import FOLDER, unpack
from tests.support.users import run_unprivileged


@pytest.fixture
def shared():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("folder_mode", "older", "beside"),
    [
        *product([0o555, 0o777], [False], [[], ["-wal"], ["-wal", "-shm"]]),
        (0o555, True, ["-wal"]),
        (0o777, True, []),
    ],
    ids=str,
)
def test_it_is_read_whole_and_never_changed(lab, shared, folder_mode, older, beside):
    grid = lab.grid()
    if older:
        unpack(FOLDER / "0003.tar.gz", lab.folder)
    else:
        lab.run("batch", grid)
    (archive := shared / "archive").mkdir()
    with closing(sqlite3.connect("squidtui.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL").fetchall()
        if beside:
            connection.execute("UPDATE sessions SET participant = 'only in the log'")
        for suffix in ["", *beside]:
            shutil.copy(f"squidtui.db{suffix}", archive)
    for file in archive.iterdir():
        file.chmod(0o444)
    archive.chmod(folder_mode)
    before, db = contents(archive), archive / "squidtui.db"
    lab.run("export")
    assert not beside or "only in the log" in Path("export/sessions.csv").read_text()

    status, output = run_unprivileged("export", "--db", db, "--out", shared / "out")
    assert (status, "Warning" in output) == (0, False), output
    assert contents(shared / "out") == contents(lab.folder / "export")
    assert contents(archive) == before


def test_a_command_that_writes_says_so_and_its_advice_works(lab, shared, monkeypatch):
    lab.run("batch", lab.grid())
    lab.run("merge", "squidtui.db", "--db", "warm.db")
    lab.run("verify")
    for name in ("squidtui.db", "grid.toml"):
        shutil.copy(name, shared)
    monkeypatch.chdir(shared)
    Path("squidtui.db").chmod(0o444)
    before = contents(shared)
    status, output = run_unprivileged("batch", "grid.toml")
    assert (status, "read-only for this user" in output) == (2, True), output
    assert "`squidtui merge squidtui.db --db copy.db`" in output
    assert run_unprivileged("verify")[0] == 0
    assert contents(shared) == before
    assert run_unprivileged("merge", "squidtui.db", "--db", "copy.db")[0] == 0
    assert "0 new calls" in run_unprivileged("batch", "grid.toml", "--db", "copy.db")[1]


@pytest.mark.parametrize("closed", ["inner", "inner/squidtui.db"])
def test_one_that_may_not_be_read_is_named_as_such(lab, shared, closed):
    (shared / "inner").mkdir()
    lab.run("batch", lab.grid(), "--db", shared / "inner/squidtui.db")
    lab.run("verify", "--db", shared / "inner/squidtui.db")
    (shared / closed).chmod(0)
    status, output = run_unprivileged("verify", "--db", shared / "inner/squidtui.db")
    assert (status, "permissions" in output) == (2, True), output
