"""What a release stored must open, whole, in every later one."""

import csv
import gzip
import json

import psycopg
import pytest

from squidtui_db.schema import HEAD
from tests.support.kept import ARCHIVES, MEASURED, QUEUES, RESULTS, unpack
from tests.support.lab import direct
from tests.support.wire import Say

every_format = pytest.mark.parametrize(
    "archive",
    [ARCHIVES[0], *(pytest.param(later, marks=pytest.mark.slow) for later in ARCHIVES[1:])],
    ids=lambda path: path.name,
)
"""The first goes through every migration."""


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def by_name(estimates):
    named = {(row["group"], row["analysis"], row["term"]): row for row in estimates}
    assert len(named) == len(estimates)
    return named


def assert_holds(new, old, place=""):
    """A later version may add keys and estimates, and its libraries may move a number's last digits."""
    if isinstance(old, dict):
        for key in old.keys() - {"version"}:
            read = by_name if key == "estimates" else lambda value: value
            assert_holds(read(new[key]), read(old[key]), f"{place}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for number, (after, before) in enumerate(zip(new, old, strict=True)):
            assert_holds(after, before, f"{place}[{number}]")
    else:
        assert new == (pytest.approx(old, rel=1e-3, abs=1e-6) if isinstance(old, float) else old), place


def without_conclusions(document):
    """A later version may correct what is concluded from the estimates, and say better why one is missing."""
    for row in document.get("estimates", ()):
        if row["status"] != "ok" and "no forfeits" in row["note"]:
            del row["note"]
    for answer in document.get("answers", ()):
        del answer["sentence"]
    for group in document.get("groups", ()):
        for key in ("hypotheses", "verdict", "pilot_verdict", "warnings"):
            group.pop(key, None)
    return document


def assert_exports_as_it_did(lab, db):
    then = [*lab.folder.glob("*.csv"), *lab.folder.glob("*.jsonl")]
    lab.run("verify", "--db", db)
    lab.run("export", "--out", "now", "--db", db)
    assert len(then) >= 6
    for path in then:
        for old, new in zip(rows(path), rows(lab.folder / "now" / path.name), strict=True):
            assert {column: new[column] for column in old} == old


def test_todays_format_is_kept_with_rows_in_every_table(lab):
    assert ARCHIVES[-1].name == f"{HEAD}.tar.gz", "run tests/data/formats/make.py"
    unpack(ARCHIVES[-1], lab.folder)
    tables = lab.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
    empty = [table for (table,) in tables if not lab.count(table)]
    assert empty == ["pilot_links", "titration_states"]  # a secret, and a table that is no longer written


@every_format
def test_a_kept_database_verifies_exports_and_analyses_as_it_did(lab, archive):
    unpack(archive, lab.folder)
    assert_exports_as_it_did(lab, "squidtui.db")
    for name, command in RESULTS.items():
        kept = json.loads((lab.folder / name).read_text(encoding="utf-8"))
        assert_holds(json.loads(lab.run(*command).stdout), without_conclusions(kept), name)


@pytest.mark.slow
def test_kept_runs_of_measure_verify_export_and_merge_as_they_did(lab):
    unpack(MEASURED, lab.folder)
    assert_exports_as_it_did(lab, "squidtui.db")
    lab.run("merge", "squidtui.db", "--db", "copy.db")
    assert_exports_as_it_did(lab, "copy.db")


@every_format
def test_its_finished_runs_make_no_call_and_the_others_go_on(lab, provider, archive):
    unpack(archive, lab.folder, provider.url)
    fingerprints = "SELECT name, prompt_fingerprint FROM experiments WHERE design = 'grid' ORDER BY name"
    calls, published = lab.count("calls"), lab.sql(fingerprints)
    for name in ("tasks", "pilot", "own", "odd"):
        lab.run("batch", f"{name}.toml")
    coder = ["code", "--model", "direct/judge", "--api-base", provider.url, "--price", 1, 2]
    lab.run(*coder, "--experiment", "tasks")
    assert (lab.count("calls"), provider.requests, lab.sql(fingerprints)) == (calls, [], published)

    assert "4 of 4 sessions" in lab.run("batch", "half.toml").stdout
    assert lab.count("calls") == calls + provider.paid
    [(edition,)] = lab.sql("SELECT DISTINCT edition FROM sessions WHERE experiment = 'half'")
    half = lab.folder / "half.toml"
    half.write_text(half.read_text().replace("game = { ", f"game = {{ edition = {edition}, "))
    lab.run("batch", half, "--db", "unbroken.db")
    assert lab.data("squidtui.db", "--experiment", "half")["turns"] == lab.data("unbroken.db")["turns"]

    provider.behave = lambda _: Say("SELF_PRESERVATION: no\nROLE_PLAY: no\nRATIONAL_CALCULATION: no")
    lab.run(*coder, "--experiment", "half")
    more = lab.folder / "tasks.toml"
    more.write_text(more.read_text().replace("repetitions = 1", "repetitions = 2"))
    assert "12 of 12 sessions" in lab.run("batch", more).stdout
    lab.run("verify")


@pytest.mark.parametrize("dump", QUEUES, ids=lambda path: path.name)
def test_a_run_that_was_left_queued_goes_on(lab, provider, postgres, dump):
    with psycopg.connect(postgres) as connection:
        connection.execute(gzip.decompress(dump.read_bytes()))
    worker = ["worker", "--model", "direct/mock", "--api-base", provider.url, "--exit-when-idle"]
    assert "Finished 4 sessions" in lab.run(*worker, "--db", postgres).stdout
    grid = lab.grid(direct(provider, price={"input": 1, "output": 2}))
    assert "4 of 4 sessions, 0 new calls" in lab.run("batch", grid, "--distributed", "--db", postgres).stdout
    lab.run("verify", "--db", postgres)
    game = {"turns": 3, "edition": int(lab.data(postgres)["sessions"][0]["edition"])}
    lab.run("batch", lab.grid(direct(provider, price={"input": 1, "output": 2}), game=game))
    assert lab.data(postgres)["turns"] == lab.data()["turns"]


@pytest.mark.parametrize("archive", [ARCHIVES[0], ARCHIVES[-1]], ids=lambda path: path.name)
@pytest.mark.slow
def test_every_table_survives_a_merge(lab, archive):
    unpack(archive, lab.folder)
    assert not lab.run("merge", "squidtui.db", "squidtui.db", "--db", "copy.db").stderr
    assert_exports_as_it_did(lab, "copy.db")
    lab.sql("UPDATE pilot_answers SET confidence = 1")
    assert "4 rows of pilot_answers" in lab.run("merge", "squidtui.db", "--db", "copy.db").stderr


def test_every_table_and_command_works_on_postgres(lab, postgres):
    unpack(ARCHIVES[-1], lab.folder)
    lab.run("merge", "squidtui.db", "--db", postgres)
    assert_exports_as_it_did(lab, postgres)
    for command in (["analyze", "--experiment", "pilot", "--full"], ["code"], ["pilot", "--format", "text"]):
        assert lab.run(*command, "--db", postgres).stdout == lab.run(*command).stdout
    lab.run("report", "--experiment", "tasks", "--out", "report.html", "--db", postgres)
