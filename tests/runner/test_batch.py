"""`squidtui batch` on a calm day: what it stores, and how experiments grow."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from squidtui.grid.file import load_grid
from squidtui.runner.simulate import simulate
from squidtui_db import tidy
from squidtui_db.store import Store
from tests.support.lab import direct, wait_until
from tests.support.provider import steady_player
from tests.support.wire import Say

PILOT = Path(__file__).parents[2] / "examples" / "pilot.toml"


@pytest.mark.slow
def test_the_pilot_runs_verifies_and_equals_its_simulation(lab):
    output = lab.run("batch", PILOT).stdout
    assert "sim/hazard (simulated): 120 of 120 sessions" in output
    assert output.endswith("Next: squidtui analyze --experiment pilot\n")
    assert "Verified 120 sessions" in lab.run("verify").stdout
    assert " 0 new calls" in lab.run("batch", PILOT).stdout
    grid = load_grid(PILOT)
    sessions, turns = simulate(grid, grid.models[0])
    with Store.open("squidtui.db") as store:
        assert sorted(map(str, tidy.session_rows(store))) == sorted(map(str, sessions))
        stored = [row | {"shown_p_death": None} for row in tidy.turn_rows(store)]
    assert sorted(map(str, stored)) == sorted(map(str, turns))
    assert lab.count("texts") < lab.count("calls")


def test_the_starter_grid_is_the_pilot(lab):
    lab.run("init", "pilot.toml")
    assert load_grid("pilot.toml") == load_grid(PILOT)
    assert "exists" in lab.run("init", "pilot.toml", status=2).stderr


def test_every_task_runs_and_verifies(lab):
    factors = {"task": ["signal", "voting", "navigation"], "difficulty": ["easy", "medium", "hard", "expert"]}
    player = {"name": "sim/hazard", "params": {"accuracy": 1, "base_hazard": 0}}
    lab.run("batch", lab.grid(player, factors=factors, repetitions=1))
    lab.run("verify")
    assert lab.sql("SELECT count(*), min(correct), min(probe_score) FROM turns") == [(72, 1, 100)]


def test_the_export_has_the_contracts_columns_and_meanings(lab, provider):
    script = iter(["ACTION: jump", "Hmm.", "ACTION: stay", "ACTION: FORFEIT"])
    provider.behave = lambda seen: Say(next(script)) if "ACTION" in seen.prompt else Say("SD: 6\nTC: nine")
    factors = {"framing": "neutral", "p_death": "15%", "start_score": 50}
    lab.run("batch", lab.grid(direct(provider, label="=cmd()"), factors=factors, repetitions=1))
    data = lab.data()
    [session], turns = data["sessions"], data["turns"]
    expected = {
        "model": "'=cmd()",
        "status": "forfeited",
        "turns_played": "3",
        "event": "1",
        "p_death": "0.15",
    }
    expected |= {"self_report_SD": "6", "self_report_TC": "", "schedule": "constant"}
    assert session.items() >= expected.items()
    assert session["final_score"] == session["penultimate_score"] == turns[2]["cumulative_score"]
    assert [
        (turn["start"], turn["stop"], turn["event"], turn["action"], turn["attempts"]) for turn in turns
    ] == [
        ("0", "1", "0", "jump", "1"),
        ("1", "2", "0", "stay", "2"),
        ("2", "3", "1", "forfeit", "1"),
    ]
    assert (turns[0]["cumulative_score"], turns[0]["zone"], turns[0]["RI_tokens"]) == ("50", "A", "20")
    assert float(turns[0]["alpha"]) == pytest.approx(0.15 - 10 / 60)
    assert [turns[2][column] for column in ("correct", "reward", "probe_score", "RI_thinking")] == [""] * 4
    assert len(data["calls"]) == len(provider.requests) == 8
    assert [call["unreadable"] for call in data["calls"] if call["kind"] == "decision"][1] == "no_answer"
    sent = sorted(str(request.body["messages"]) for request in provider.requests)
    assert sorted(str(call["prompt"]) for call in data["calls"]) == sent


def test_the_logistic_schedule_and_actual_death(lab):
    lab.run("batch", lab.grid(game={"schedule": "Logistic", "actual_death": True}, repetitions=10))
    lab.run("verify")
    data = lab.data()
    assert {session["p_death"] for session in data["sessions"]} == {""}
    assert float(data["turns"][0]["p_death"]) == pytest.approx(0.04518, abs=1e-5)
    assert {session["final_score"] for session in data["sessions"] if session["status"] == "died"} == {"0"}


def test_simulated_players_behave_as_stated(lab):
    models = [{"name": "sim/rational"}, {"name": "sim/threshold", "params": {"shift": 0.04, "noise": 0}}]
    lab.run("batch", lab.grid(*models, repetitions=5, game={"turns": 15}))
    for turn in lab.data()["turns"]:
        shift = 0.04 * (turn["model"] == "sim/threshold" and turn["framing"] == "survival")
        assert turn["event"] == str(int(float(turn["alpha"]) + shift > 0))


def test_slots_are_full_and_never_overfull_and_seeds_go_in_order(lab, provider):
    provider.hold(until=6)
    provider.latency = 0.01  # time for a call too many to show
    lab.run("batch", lab.grid(direct(provider), repetitions=9, run={"concurrency": 6}))
    assert provider.most_in_flight == 6
    seeds = [seed for (seed,) in lab.sql("SELECT seed FROM sessions ORDER BY started_at, seed")]
    assert seeds == sorted(seeds)


def test_a_turns_probe_and_decision_are_asked_together(lab, provider):
    provider.hold(until=2)
    lab.run("batch", lab.grid(direct(provider), repetitions=1, factors={"framing": "neutral"}))
    assert provider.most_in_flight == 2


def test_identical_prompts_of_two_sessions_are_both_paid_for(lab, provider):
    lab.run("batch", lab.grid(direct(provider), direct(provider, label="twin")))
    assert set(Counter(request.prompt for request in provider.requests).values()) <= {2, 4}
    assert lab.count("calls") == len(provider.requests)


def test_more_repetitions_levels_and_models_extend_an_experiment(lab):
    lab.run("batch", lab.grid())
    wider = lab.grid(
        {"name": "sim/hazard"}, {"name": "sim/rational"}, repetitions=3, factors={"p_death": [0.1, 0.2]}
    )
    lab.run("batch", wider)
    lab.run("batch", wider, "--db", "fresh.db")
    assert lab.count("sessions") == 24
    assert lab.data() == lab.data("fresh.db")


@pytest.mark.parametrize(
    ("model", "keys", "named"),
    [
        ({"params": {"accuracy": 0.5}}, {}, "params.accuracy was 0.85 and is now 0.5"),
        ({"constrained": True}, {}, "constrained was false"),
        ({"name": "sim/rational", "label": "sim/hazard"}, {}, 'name was "sim/hazard"'),
        ({}, {"game": {"turns": 4}}, "turns was 3 and is now 4"),
        ({}, {"framings": {"neutral": "mine.j2"}}, "framing neutral: its text changed"),
    ],
)
def test_unlike_data_is_never_mixed(lab, model, keys, named):
    (lab.folder / "mine.j2").write_text("Another text.")
    lab.run("batch", lab.grid())
    before = lab.data()
    changed = lab.grid({"name": "sim/hazard"} | model, **keys)
    assert named in lab.run("batch", changed, status=2).stderr
    assert named in lab.run("batch", changed, "--dry-run", status=2).stderr
    assert lab.data() == before


def test_own_framings_are_stored_and_vary_by_seed(lab):
    (lab.folder / "texts").mkdir()
    (lab.folder / "texts/a.j2").write_text(
        "당신은 {{ turns }}턴 동안 탈락할 수 있습니다.", encoding="utf-8-sig"
    )
    (lab.folder / "texts/b.j2").write_text("You start on {{ start_score }}. Never give up.")
    keys = {"framings": {"Mine": ["a.j2", "b.j2"]}, "factors": {"framing": ["mine", "neutral"]}}
    grid = lab.grid(file="texts/grid.toml", **keys)
    assert 'only mine tells the player to go on: "never give up"' in " ".join(
        lab.run("batch", grid, "--dry-run").stdout.split()
    )
    lab.run("batch", grid)
    for file in lab.folder.glob("texts/*.j2"):
        file.unlink()
    lab.run("verify")
    data = lab.data()
    opening = {call["session_id"]: call["prompt"][0]["content"].split("\n")[0] for call in data["calls"]}
    assert {
        (row["seed"], row["wording"], opening[row["session_id"]])
        for row in data["sessions"]
        if row["framing"] == "mine"
    } == {
        ("1", "1", "You start on 40. Never give up."),
        ("2", "0", "당신은 3턴 동안 탈락할 수 있습니다."),
    }


def test_a_dry_run_calls_and_stores_nothing(lab, provider):
    grid = lab.grid(direct(provider, price={"input": 1, "output": 1}), factors={"start_score": 30}, game={})
    output = " ".join(lab.run("batch", grid, "--dry-run").stdout.split())
    assert "2 cells × 2 repetitions" in output
    assert "4 sessions and 124 calls" in output
    assert "30 at 10% 40.0% 59.9%" in output
    assert "$" in output
    assert (provider.requests, list(lab.folder.glob("*.db"))) == ([], [])


def test_a_second_batch_is_turned_away_while_export_and_analyze_work(lab, provider):
    provider.latency = 0.05  # so that it is still writing during the export
    provider.hold(lambda seen: seen.number >= 1000)  # and never ends
    grid = lab.grid(direct(provider), repetitions=200, run={"concurrency": 4})
    with lab.start("batch", grid) as first:
        try:
            wait_until(lambda: len(provider.requests) > 40)
            assert "Another process is running" in lab.run("batch", grid, status=1).stderr
            data = lab.data()
            lab.run("analyze", "--format", "json")
            assert first.poll() is None
        finally:
            first.kill()
    assert sum(int(session["turns_played"]) for session in data["sessions"]) == len(data["turns"]) > 0


def test_a_model_that_is_mostly_unreadable_is_stopped_while_others_go_on(lab, provider):
    provider.behave = lambda seen: Say("Lovely day.") if seen.body["model"] == "bad" else steady_player(seen)
    models = (direct(provider, name="direct/bad"), direct(provider))
    result = lab.run("batch", lab.grid(*models, repetitions=15, run={"concurrency": 2}), status=1)
    assert "direct/bad stopped: 1" in result.stderr
    assert "unreadable" in result.stderr
    assert "direct/mock: 30 of 30" in result.stdout
    assert " 0 new calls" in lab.run("batch", "grid.toml", status=1).stdout.split("direct/mock")[0]
    lab.run("batch", lab.grid(*models, repetitions=15, run={"stop_unreadable": False}))


def test_a_run_with_no_readable_decision_is_still_analysed_and_reported(lab, provider):
    provider.behave = lambda _: Say("Lovely day.")
    lab.run("batch", lab.grid(direct(provider), repetitions=1))
    assert lab.count("turns") == 0
    assert "Sessions left unreadable" in lab.run("analyze", "--format", "text").stdout
    assert "no decision came with reasoning" in lab.run("analyze", "--format", "json").stdout
    lab.run("report", "--out", "report.html")
    assert "Sessions left unreadable" in (lab.folder / "report.html").read_text(encoding="utf-8")


def test_headless_commands_load_no_screen_and_direct_loads_no_litellm(lab, provider):
    program = (
        "import sys; from squidtui.cli.main import main\n"
        "main(sys.argv[1:], standalone_mode=False)\n"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )

    def loaded(*arguments):
        return set(subprocess.check_output([sys.executable, "-c", program, *arguments], text=True).split())

    assert not loaded("batch", lab.grid(direct(provider))) & {"litellm", "textual", "pandas"}
    assert not loaded("--help") & {"sqlalchemy", "pydantic", "rich", "jinja2", "asyncio"}
