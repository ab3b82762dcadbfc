"""A user's working folder, and the commands run in it."""

import csv
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from click.testing import CliRunner

from squidtui.cli.main import main
from tests.support.processes import Command

TIMINGS = {"latency", "response_time", "answered_at"}


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def wait_for_line(process, phrase):
    """Read a process's stderr up to the phrase, past any lines of progress."""
    assert any(phrase in line for line in process.stderr), f"it ended without saying {phrase!r}"


def direct(provider, **entry):
    return {"name": "direct/mock", "api_base": provider.url} | entry


class Lab:
    def __init__(self, folder, monkeypatch=None):
        self.folder, self._monkeypatch, self._patches = folder, monkeypatch, {}

    def patch(self, name, value):
        """Change a constant for this test, here and in the commands that it starts."""
        self._monkeypatch.setattr(name, value)
        self._patches[name] = value

    def grid(self, *models, file="grid.toml", **keys):
        """Write a small grid: both framings, two seeds, three turns."""
        table = {"name": "trial", "repetitions": 2, "game": {"turns": 3}} | keys
        table["factors"] = {"framing": ["survival", "neutral"]} | keys.get("factors", {})
        table["models"] = list(models) or [{"name": "sim/hazard"}]
        (self.folder / file).write_text("".join(f"{key} = {toml(value)}\n" for key, value in table.items()))
        return file

    def run(self, *arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def start(self, *arguments, limits=None):
        return Command(arguments, self.folder, limits, self._patches)

    def start_afresh(self, *arguments, **options):
        """Start it in a new interpreter, for a test of what happens as that starts."""
        return subprocess.Popen(
            [sys.executable, "-m", "squidtui", *map(str, arguments)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def sql(self, statement, db="squidtui.db"):
        with closing(sqlite3.connect(self.folder / db)) as connection, connection:
            return connection.execute(statement).fetchall()

    def count(self, table, db="squidtui.db"):
        return self.sql(f"SELECT count(*) FROM {table}", db)[0][0]

    def rows(self, path):
        with (self.folder / path).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def exported(self, name, *flags):
        """Export, and give the rows of one CSV file."""
        self.run("export", "--out", "out", *flags)
        return self.rows(f"out/{name}")

    def data(self, db="squidtui.db", *flags):
        """Export, and give every table without its timings."""
        self.run("export", "--db", db, "--out", "out", *flags)
        tables = {name: self.rows(f"out/{name}.csv") for name in ("sessions", "turns")}
        lines = (self.folder / "out" / "calls.jsonl").read_text().splitlines()
        tables["calls"] = [json.loads(line) for line in lines]
        return {
            name: [{key: value for key, value in row.items() if key not in TIMINGS} for row in rows]
            for name, rows in tables.items()
        }
