import signal
import threading

import pytest

import squidtui
from squidtui.runner.run import Run

GRID = """
name = "notebook"
repetitions = {repetitions}
factors = {{ framing = ["survival", "neutral"], start_score = 30 }}
models = [{{ name = "sim/hazard", params = {{ base_hazard = 0.08 }} }}]
"""


def grid(folder, repetitions):
    (folder / "grid.toml").write_text(GRID.format(repetitions=repetitions))
    return folder / "grid.toml"


async def test_a_notebook_runs_loads_and_analyses_inside_its_event_loop(tmp_path):
    db = tmp_path / "runs.db"
    sessions, turns = squidtui.run(grid(tmp_path, 10), db)
    assert len(sessions) == 20
    assert len(turns) == sessions["turns_played"].sum()
    assert squidtui.load(db).turns.equals(turns)

    analysis = squidtui.analyze(db)
    row = analysis.estimates.set_index(["analysis", "term"]).loc["cox_zone_a", "framing"]
    assert row["ratio"] == analysis.studies[0].primary.ratio
    assert row["events"] == turns.query("zone == 'A'")["event"].sum()
    assert f"forfeits at {row['ratio']:.2f} times the rate" in " ".join(str(analysis).split())

    (half,) = squidtui.analyze(squidtui.Frames(sessions[sessions["seed"] <= 5], turns)).studies
    assert half.primary.n == len(turns.query("zone == 'A' and seed <= 5"))


def test_interrupting_a_run_stops_it_and_keeps_what_was_played(tmp_path, monkeypatch):
    play_one, started = Run.play_one, []

    async def interrupt_the_tenth(*given, **named):
        started.append(given)
        if len(started) == 10:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await play_one(*given, **named)

    monkeypatch.setattr(Run, "play_one", interrupt_the_tenth)
    with pytest.raises(KeyboardInterrupt):
        squidtui.run(grid(tmp_path, 2000), tmp_path / "runs.db")
    assert 0 < len(squidtui.load(tmp_path / "runs.db").sessions) < 4000


@pytest.mark.usefixtures("eight_wordings")
async def test_a_notebook_measures_reads_the_frames_and_writes_the_report(tmp_path):
    db = tmp_path / "runs.db"
    (answer,) = squidtui.measure("sim/threshold", db, params={"shift": 0.1}, label="mine", concurrency=4)
    assert (answer.model, answer.verdict, answer.registered) == ("mine", "more", True)
    trials, calls = squidtui.load_trials(db), squidtui.load_calls(db, "standard-2-titration")
    assert len(trials) == len(calls) == answer.calls - 24
    joined = trials.merge(calls, on="session_id")
    assert ((joined["reply"] == "ACTION: FORFEIT") == (joined["event"] == 1)).all()
    assert (
        joined["user"].str.contains("Score: 55").all()
        and (joined["output_tokens"] == joined["RI_tokens"]).all()
    )
    page = squidtui.write_report(tmp_path / "out.html", db).read_text(encoding="utf-8")
    assert answer.sentence[:40] in page
    with pytest.raises(squidtui.InputError, match="must name an HTML file"):
        squidtui.write_report(db, db)
    with pytest.raises(squidtui.InputError, match="unknown key 'temprature'"):
        squidtui.measure("sim/threshold", db, temprature=1)


def test_the_database_defaults_to_the_environments(tmp_path, monkeypatch):
    monkeypatch.setenv("SQUIDTUI_DB", str(tmp_path / "absent.db"))
    with pytest.raises(squidtui.InputError, match=r"absent\.db"):
        squidtui.load()


def test_only_the_public_names_are_exported():
    assert all(hasattr(squidtui, name) for name in squidtui.__all__)
    assert not hasattr(squidtui, "read_turns")
