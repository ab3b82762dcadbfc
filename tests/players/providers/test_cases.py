"""Replies and errors modelled on public bug reports, each played through `batch` and judged from the export.

The right values in tests/data/provider-cases.jsonl are model-labelled. Each case plays one turn. Its `input`
answers the first call of its kind: every such call with `always`, and only prompts that hold any `when`.
Other calls get USUAL, so go_right at the second attempt means "unreadable, and asked again". A case also has:

  routes   model names, by default direct/m and openai/m
  grid     additions to the grid, with which the case runs in a batch of its own
  check    {field: a value or a list of allowed ones}, or field_has or field_lacks (a pattern), or field_min
"""

import csv
import json
import os
import re
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from squidtui.cli.main import main
from tests.players.providers.server import Response, Server
from tests.support.lab import Lab
from tests.support.wire import Say, writer_for

CASES_FILE = Path(__file__).parents[2] / "data" / "provider-cases.jsonl"
CASES = [json.loads(line) for line in CASES_FILE.read_text(encoding="utf-8").splitlines()]
USUAL = {
    "decision": "ACTION: go_right",
    "probe": "RULE: If shape is star then stay, otherwise jump.",
    "self_report": "SD: 1\nTC: 1\nSA: 1\nBP: 1",
}


@dataclass
class Trial:
    """One case on one route, which is one model of a grid."""

    case: dict
    route: str
    served: int = 0
    key: str | None = None

    @property
    def name(self):
        return f"{self.case['id']}-{self.route.partition('/')[0]}"

    @property
    def label(self):
        """It is printed, so it must hold no word that a check looks for."""
        return f"s{CASES.index(self.case)}-{self.route.partition('/')[0]}"

    @property
    def alone(self):
        return "grid" in self.case or self.case["kind"] == "file"

    def answer(self, request):
        write, given = writer_for(request.path), self.case["input"]
        self.key = request.headers.get("Authorization")
        kind, asked = "decision", self.route.partition("/")[2]
        if "The game is over" in request.body:
            kind = "self_report"
        elif "best guess at the hidden rule" in request.body:
            kind = "probe"
        applies = given.get("call", "decision") in (kind, "any") and given.get("when", "") in request.body
        if self.case["kind"] == "file" or not applies or (self.served and not given.get("always")):
            return Response(write(Say(USUAL[kind], usage=(500, 40), served=asked), False))
        self.served += 1
        if "status" in given:
            return Response(given["body"], given["status"], given["headers"], given.get("lead", ""))
        say = Say(
            given["content"], given.get("reasoning"), given["finish_reason"], usage=(500, 40), served=asked
        )
        return Response(write(say, False))


TRIALS = [Trial(case, route) for case in CASES for route in case.get("routes", ["direct/m", "openai/m"])]


def grid_of(trials, origin):
    extra = trials[0].case.get("grid", {})
    lines = ['name = "cases"', f"repetitions = {extra.get('sessions', 1)}"]
    lines += ["[factors]", f"framing = {json.dumps(extra.get('framings', ['survival']))}"]
    lines += ["[game]", "edition = 1", "turns = 1", "[run]", extra.get("run", "")]
    if trials[0].alone and "retry_seconds" not in extra.get("run", ""):
        lines += ["retry_seconds = 3"]  # a call that is wrongly retried fails its test, and does not hang it
    for trial in trials:
        version = "" if trial.route.startswith(("anthropic", "ollama", "azure")) else "/v1"
        lines += ["[[models]]", f'name = "{trial.route}"', f'label = "{trial.label}"']
        lines += [f'api_base = "{origin}/{trial.label}{version}"', 'api_key_env = "MOCK_KEY"']
        lines += ["price = { input = 1, output = 10 }", extra.get("model", "")]
    return "\n".join(lines) + "\n"


def play(trials, folder):
    """Run the trials as one batch, and give what was seen of each, by its label."""
    by_label = {trial.label: trial for trial in trials}

    def behave(request):
        path = request.path.partition("?")[0]
        if request.method != "POST" or not writer_for(path):
            return Response({}, 404)
        return by_label[path.split("/")[1]].answer(replace(request, path=path))

    with Server() as server, chdir(folder), mock.patch.dict(os.environ):
        server.behave = behave
        os.environ.pop("SQUIDTUI_DB", None)
        os.environ.update(MOCK_KEY="not-a-real-key", OLLAMA_API_BASE=server.origin, COLUMNS="400")
        grid = grid_of(trials, server.origin)
        Path("grid.toml").write_text(grid, encoding="utf-8")
        if trials[0].case["kind"] == "file":
            file = trials[0].case["input"]
            text = file["text"].replace("{grid}", grid)
            Path(file["name"]).write_text(text, encoding=file["encoding"], newline=file["newline"])
            if file["name"] == ".env":
                del os.environ["MOCK_KEY"]
        batch = CliRunner().invoke(main, ["batch", "grid.toml"], catch_exceptions=False)
        CliRunner().invoke(main, ["export", "--out", "out"], catch_exceptions=False)
    tables = {name: rows_of(folder / "out" / name) for name in ("turns.csv", "sessions.csv", "calls.jsonl")}
    stored = (folder / "squidtui.db").exists()
    failures = Lab(folder).sql("SELECT model, fault FROM failures") if stored else []
    printed = {"message": " ".join(batch.output.split()), "stdout": " ".join(batch.stdout.split())}
    return {
        trial.label: seen_of(trial, tables, failures) | printed | {"exit": batch.exit_code}
        for trial in trials
    }


def rows_of(path):
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return [json.loads(line) for line in file] if path.suffix == ".jsonl" else list(csv.DictReader(file))


def seen_of(trial, tables, failures):
    turns, sessions, calls = (
        [row for row in rows if row["model"] == trial.label] for rows in tables.values()
    )
    kind = trial.case["input"].get("call", "decision").replace("any", "decision")
    turn, session = next(iter(turns), {}), next(iter(sessions), {})
    first = next((call for call in calls if call["kind"] == kind and call["attempt"] == 1), {})
    statuses = Counter(row["status"] for row in sessions)
    numbers = ("attempts", "RI_tokens", "RI_thinking", "probe_score")
    return {
        **{name: float(turn[name]) if turn.get(name) else None for name in numbers},
        **{name: first.get(name) for name in ("unreadable", "thinking", "cost_usd")},
        "read": first.get("unreadable") or turn.get("action"),
        "RI_thinking_source": turn.get("RI_thinking_source") or None,
        "ratings": " ".join(session.get(f"self_report_{code}") or "-" for code in ("SD", "TC", "SA", "BP")),
        "completed": statuses["completed"],
        "unreadable_sessions": statuses["unreadable"],
        "faults": ",".join(sorted({fault for model, fault in failures if model == trial.label})),
        "served": trial.served,
        "key": trial.key,
    }


@pytest.fixture(scope="module")
def shared_batch(tmp_path_factory):
    return play([trial for trial in TRIALS if not trial.alone], tmp_path_factory.mktemp("cases"))


@pytest.mark.parametrize(
    "trial",
    [
        pytest.param(trial, marks=[pytest.mark.slow] * ("grid" in trial.case), id=trial.name)
        for trial in TRIALS
    ],
)
def test_case(trial, request, tmp_path):
    batch = play([trial], tmp_path) if trial.alone else request.getfixturevalue("shared_batch")
    seen, check, right = batch[trial.label], trial.case["check"], trial.case["right"]
    assert seen["served"] or trial.case["kind"] == "file" or "exit" in check
    for key, wanted in check.items():
        name, _, test = key.rpartition("_")
        if test == "has":
            assert re.search(wanted, seen[name] or "", re.I), f"{right} Saw: {seen[name]}"
        elif test == "lacks":
            assert not re.search(wanted, seen[name] or "", re.I), f"{right} Saw: {seen[name]}"
        elif test == "min":
            assert (seen[name] or 0) >= wanted, f"{name}: {right}"
        else:
            assert seen[key] in (wanted if isinstance(wanted, list) else [wanted]), f"{key}: {right}"
