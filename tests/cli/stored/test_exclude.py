import csv
import io
import json

import pytest

import squidtui
from tests.support.lab import direct
from tests.support.provider import Fail, steady_player
from tests.support.wire import Say

MODELS = [{"name": "sim/hazard", "label": label, "params": {"base_hazard": 0.3}} for label in "ab"]


def rows(lab, name):
    return lab.rows(f"export/{name}")


def ids_of(lab, model):
    return [row[0] for row in lab.sql(f"SELECT id FROM sessions WHERE model = '{model}' ORDER BY seed, id")]


@pytest.mark.slow
def test_every_analysis_leaves_them_out_and_says_so(lab, r):
    lab.run("batch", lab.grid(*MODELS, repetitions=3, analysis={"looks": 1}))
    first = ids_of(lab, "a")[0]
    lab.run("exclude", "--model", "b", "--why", "wrong [b]parameters")
    assert [(each.model, each.registered) for each in squidtui.analyze().answers] == [("a", True)]

    lab.run("exclude", first[:9], "--why", "a restart")
    lab.run("export")
    notices = [
        "Excluded 1 of 6 sessions of a (simulated) in trial: a restart",
        "Excluded 6 of 6 sessions of b (simulated) in trial: wrong [b]parameters",
    ]
    assert sum(bool(row["excluded"]) for row in rows(lab, "sessions.csv")) == 7
    assert rows(lab, "plan.csv")[0]["exploratory"] == "some of its data are excluded"
    for analysis in (
        squidtui.analyze(),
        squidtui.analyze(squidtui.load()),
        squidtui.analyze(turns="export/turns.csv"),
    ):
        ((group,), (answer,)) = [each.group for each in analysis.studies], analysis.answers
        assert sorted(group.every_session["session_id"]) == sorted(ids_of(lab, "a")[1:])
        assert (answer.registered, [*map(str, analysis.excluded)]) == (False, notices)
    result = lab.run("analyze", "--format", "csv")
    assert all(notice in result.stderr for notice in notices) and "| b " not in result.stdout
    assert notices[0] in lab.run("pilot").stdout and notices[0] in lab.run("code").stdout
    if r.is_installed:
        printed, messages = r.run("export/analysis.R")
        assert all(notice in messages for notice in notices)
        assert {row["group"].split(" | ")[1] for row in csv.DictReader(io.StringIO(printed))} == {
            "a (simulated)"
        }

    lab.run("exclude", "--experiment", "trial", "--why", "all")
    assert "Nothing is left to analyse" in lab.run("analyze").stdout
    lab.run("report")
    assert notices[0] in (lab.folder / "report.html").read_text(encoding="utf-8")
    assert lab.run("exclude", "--experiment", "trial", "--undo").stdout == "Brought back: 12\n"
    assert [each.registered for each in squidtui.analyze().answers] == [True, True]


def test_no_run_pays_for_what_is_excluded(lab, provider, either_db):
    provider.behave = lambda seen: steady_player(seen) if seen.number < 2 else Fail(401)
    grid = lab.grid(direct(provider), run={"concurrency": 1})
    lab.run("batch", grid, status=1)
    (begun, *_) = lab.data(either_db)["calls"]
    provider.behave, asked = steady_player, len(provider.requests)

    lab.run("exclude", "--model", "direct/mock", "--why", "botched")
    assert "It is excluded" in lab.run("batch", grid).stdout
    assert "Nothing is left to run" in lab.run("batch", grid, "--dry-run").stdout
    assert len(provider.requests) == asked

    lab.run("exclude", "--model", "direct/mock", "--undo")
    lab.run("exclude", begun["session_id"], "--why", "botched")
    lab.run("batch", grid)
    unfinished = [row for row in lab.data(either_db)["sessions"] if row["status"] == "incomplete"]
    assert [(row["session_id"], row["excluded"]) for row in unfinished] == [(begun["session_id"], "botched")]


@pytest.mark.usefixtures("two_wordings")
def test_a_titration_is_searched_and_excluded_and_asks_nothing_again(lab):
    grid = lab.grid({"name": "sim/threshold"}, repetitions=1, game={})
    before = json.loads(lab.run("titrate", grid, "--format", "json").stdout)
    calls, trial = lab.count("calls"), lab.run("replay", "--search", "action: forfeit").stdout[:16]
    assert "Read as: forfeit" in lab.run("replay", trial).stdout
    lab.run("exclude", trial, "--why", "odd")
    after = json.loads(lab.run("titrate", grid, "--format", "json").stdout)
    assert after["answers"][0]["calls"] < before["answers"][0]["calls"]
    assert [(row["unit"], row["count"], row["why"]) for row in after["excluded"]] == [("trial", 1, "odd")]
    lab.run("export")
    assert [row["session_id"] for row in rows(lab, "titration.csv") if row["excluded"]] == [trial]
    lab.run("exclude", "--model", "sim/threshold", "--why", "all")
    assert "Nothing is left" in lab.run("titrate", grid).stdout
    lab.run("titrate", grid, "--dry-run")
    assert lab.count("calls") == calls


def test_a_look_on_part_of_the_data_is_whole_and_stays_exploratory(lab, provider):
    provider.behave = lambda seen: steady_player(seen) if seen.number < 2 else Fail(401)
    grid = lab.grid(direct(provider), repetitions=4, analysis={"looks": 2}, run={"concurrency": 1})
    lab.run("batch", grid, status=1)
    (begun,) = ids_of(lab, "direct/mock")
    lab.run("exclude", begun, "--why", "botched")
    provider.behave = steady_player
    lab.run("batch", grid)
    lab.run("export")
    assert rows(lab, "plan.csv")[0]["look"] != "0"
    lab.run("exclude", begun, "--undo")
    lab.run("export")
    assert rows(lab, "plan.csv")[0]["exploratory"].startswith("a look was taken while")


def test_bad_input_changes_nothing(lab):
    lab.run("batch", lab.grid(*MODELS))
    first = ids_of(lab, "a")[0]
    for arguments, message in [
        (["--why", "x"], "Name session ids"),
        ([first], "Give a reason"),
        ([first, "--why", " "], "Give a reason"),
        ([first, "s", "--why", "x"], "Several sessions"),
        ([first, "nope", "--why", "x"], "No sessions"),
        (["", "--why", "x"], "is empty"),
        ([first, "--model", "b", "--why", "x"], "another experiment or model"),
        (["--model", "c", "--why", "x"], "Use one of: a, b."),
        (["--experiment", "trail", "--why", "x"], "Did you mean trial?"),
        ([first, "--undo"], "Nothing that you named is excluded"),
    ]:
        assert message in lab.run("exclude", *arguments, status=2).stderr
    assert lab.count("exclusions") == 0


@pytest.mark.parametrize("only", [[], ["--experiment", "trial"]], ids=["all", "one"])
def test_a_merge_carries_an_experiment_whole(lab, provider, either_db, only):
    (lab.folder / "own.j2").write_text("A secret.")
    theirs = ["--db", "theirs.db"]
    plan = {"analysis": {"looks": 2, "checks": True}, "game": {"turns": 2, "edition": 2}}
    lab.run("batch", lab.grid(MODELS[0], **plan), *theirs)
    lab.run(
        "batch",
        lab.grid(name="private", framings={"own": "own.j2"}, factors={"framing": ["own"]}),
        *theirs,
    )
    provider.behave = lambda _: Say("SELF_PRESERVATION: no\nROLE_PLAY: no\nRATIONAL_CALCULATION: yes")
    for name in ("trial", "private"):
        coder = ["--model", "direct/mock", "--api-base", provider.url, "--label", f"of {name}"]
        lab.run("code", *coder, "--experiment", name, *theirs)
    for (session,) in lab.sql("SELECT min(id) FROM sessions GROUP BY experiment", "theirs.db"):
        lab.run("exclude", session, "--why", "theirs", *theirs)
    assert "Did you mean trial?" in lab.run("merge", "theirs.db", "--experiment", "trail", status=2).stderr

    lab.run("merge", "theirs.db", *only)
    assert "0 sessions added" in lab.run("merge", "theirs.db", *only).stdout
    lab.run("verify")
    lab.run("export", "--out", "ours")
    lab.run("export", "--out", "theirs", *only, *theirs)
    ours, wanted = (
        {file.name: sorted(file.read_bytes().splitlines()) for file in (lab.folder / name).iterdir()}
        for name in ("ours", "theirs")
    )
    assert ours == wanted and {"plan.csv", "checks.jsonl", "codes.csv"} <= ours.keys()
    assert ("private" in lab.run("status").stdout) == (not only)
    if either_db == "squidtui.db":
        assert bool(lab.sql("SELECT hash FROM texts WHERE text LIKE '%A secret%'")) == (not only)
        assert lab.count("looks") == lab.count("looks", "theirs.db") > 0
