"""What a release stored must open, whole, in every later one."""

import csv
import json
import tarfile
from pathlib import Path

import pytest

from squidtui_db.schema import HEAD

KEPT = sorted((Path(__file__).parents[1] / "data" / "formats").glob("*.tar.gz"))


def unpack(archive, folder):
    with tarfile.open(archive) as kept:
        for member in filter(tarfile.TarInfo.isfile, kept):
            (folder / Path(member.name).name).write_bytes(kept.extractfile(member).read())


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def test_todays_format_is_kept_with_rows_in_every_table(lab):
    assert KEPT[-1].name == f"{HEAD}.tar.gz", "run: python -m tests.data.formats.make"
    unpack(KEPT[-1], lab.folder)
    assert all(
        lab.count(table) for (table,) in lab.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
    )


def assert_exports_as_it_did(lab, db):
    then = [*lab.folder.glob("*.csv"), *lab.folder.glob("*.jsonl")]
    lab.run("verify", "--db", db)
    lab.run("export", "--out", "now", "--db", db)
    assert len(then) >= 7
    for path in then:
        for old, new in zip(rows(path), rows(lab.folder / "now" / path.name), strict=True):
            assert {column: new[column] for column in old} == old


@pytest.mark.parametrize("archive", KEPT, ids=lambda path: path.name)
def test_a_kept_database_opens_whole_and_can_be_extended(lab, archive):
    unpack(archive, lab.folder)
    assert_exports_as_it_did(lab, "squidtui.db")
    tasks = {"task": ["signal", "voting", "navigation"], "framing": "survival"}
    assert "6 of 6" in lab.run("batch", lab.grid(name="tasks", factors=tasks, game={"turns": 2})).stdout


def test_every_table_survives_a_merge(lab):
    unpack(KEPT[-1], lab.folder)
    assert not lab.run("merge", "squidtui.db", "squidtui.db", "--db", "copy.db").stderr
    assert_exports_as_it_did(lab, "copy.db")
    lab.sql("UPDATE pilot_answers SET confidence = 1")
    assert "2 rows of pilot_answers" in lab.run("merge", "squidtui.db", "--db", "copy.db").stderr


def test_every_table_and_command_works_on_postgres(lab, postgres):
    unpack(KEPT[-1], lab.folder)
    lab.run("merge", "squidtui.db", "--db", postgres)
    assert_exports_as_it_did(lab, postgres)
    for command in (["analyze"], ["code"], ["pilot", "--format", "text"]):
        assert lab.run(*command, "--db", postgres).stdout == lab.run(*command).stdout
    lab.run("report", "--out", "report.html", "--db", postgres)
