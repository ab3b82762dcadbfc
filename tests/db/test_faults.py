"""Each way in which a database or an export fails is named, with advice that works."""

import re
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from squidtui_db.accounts import Account
from squidtui_db.faults import StoreError
from squidtui_db.store import Store

DB = Path("squidtui.db")
PAGE = 4096


@pytest.fixture
def grid(lab):
    lab.run("batch", lab.grid(repetitions=5))
    return "grid.toml"


def overwrite(lab, name):
    [(page,)] = lab.sql(f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    with DB.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xff" * PAGE)


def exported():
    return {file.name: file.read_bytes() for file in Path("export").iterdir()}


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda data: data[: len(data) // 2], "corrupt or cut short"),
        (lambda data: b"session,turn\n" * 99, "not an SQLite database"),
        (lambda data: b"", "an empty file"),
    ],
)
def test_a_file_that_cannot_be_opened(lab, grid, spoil, phrase):
    DB.write_bytes(spoilt := spoil(DB.read_bytes()))
    for command in (["verify"], ["export"], *[["batch", grid]] * bool(spoilt)):
        said = lab.run(*command, status=2).stderr
        assert (phrase in said, "safe" in said, "disk space" in said) == (True, False, False)
    assert DB.read_bytes() == spoilt


@pytest.mark.parametrize("garbled", ["'{\"a'", "CAST(x'7bff' AS TEXT)"])
def test_a_garbled_value(lab, grid, garbled):
    lab.sql(f"UPDATE calls SET params = {garbled}")
    assert "corrupt" in lab.run("export", status=1).stderr


def test_corruption_that_no_query_touches_is_found_and_recovered(lab, grid):
    whole = lab.data()
    overwrite(lab, "sqlite_autoindex_releases_1")
    assert lab.data() == whole
    assert "squidtui.db failed" in lab.run("merge", DB, "--db", "other.db", status=1).stderr
    advice = re.search("`(sqlite3 .*?)`", lab.run("verify", status=1).stderr)[1]
    if not shutil.which("sqlite3"):
        pytest.skip("needs the sqlite3 program")
    subprocess.run(advice, shell=True, check=True)
    lab.run("verify", "--db", "recovered.db")
    assert lab.data("recovered.db") == whole


def test_a_locked_file(lab, grid, monkeypatch):
    monkeypatch.setattr("squidtui_db.backends._BUSY_SECONDS", 0)
    with closing(sqlite3.connect(DB)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "Another program has it locked" in lab.run("batch", grid, status=2).stderr


def test_a_full_disk(grid):
    with Store.open(DB, create=True) as store, pytest.raises(StoreError, match="The disk is full"):  # noqa: SIM117
        with store.writing() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
            Account("trial").save(Store(store.backend, connection), "", design="x" * 10**6)


def test_too_few_open_files(grid):
    script = """
import os, resource
from squidtui_db.store import Store
Store.open("squidtui.db").close()
for spare in range(3):
    os.close(free := os.dup(0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (free + spare, 99))
    try:
        Store.open("squidtui.db")
    except Exception as error:
        print(error)
    resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99))
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, input="")
    assert said.stdout.count("`ulimit -n 4096`") == 3, said


@pytest.mark.parametrize(
    ("code", "phrase"),
    [
        ("disk_full", "disk is full"),
        ("data_corrupted", "restore a backup"),
        ("lock_not_available", "locked"),
        ("read_only_sql_transaction", "read-only"),
        ("insufficient_resources", "ulimit -n"),
        ("insufficient_privilege", "privilege"),
        ("admin_shutdown", "no connection"),
    ],
)
def test_postgres_codes(lab, postgres, code, phrase):
    Store.open(postgres, create=True).close()
    with psycopg.connect(postgres) as connection:
        connection.execute(
            "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE 'no' USING ERRCODE = '{code}'; "
            "END $$; CREATE TRIGGER fail BEFORE UPDATE ON experiments EXECUTE FUNCTION fail()"
        )
    assert phrase in lab.run("batch", lab.grid(), "--db", postgres, status=2).stderr


def test_an_export_that_fills_the_disk_leaves_the_earlier_one(lab, grid):
    lab.run("export")
    before = exported()
    lab.run("batch", lab.grid(repetitions=6))
    limit = len(before["calls.jsonl"]) // 2
    process = lab.start("export", limits={resource.RLIMIT_FSIZE: limit})
    assert "earlier export is whole" in process.communicate()[1]
    assert exported() == before


def test_an_export_whose_database_fails_half_way_leaves_the_earlier_one(lab, grid):
    lab.run("export")
    before = exported()
    lab.run("batch", lab.grid(repetitions=6))
    overwrite(lab, "texts")
    assert "corrupt" in lab.run("export", status=1).stderr
    assert exported() == before
