"""Titration through the command, a real database and the loopback provider."""

import hashlib
import json
import re
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import new_session
from squidtui.studies.titration import states
from tests.support.lab import direct
from tests.support.provider import Fail
from tests.support.wire import Say

SIM = {"name": "sim/threshold", "params": {"shift": 0.05, "noise": 0.02}}


def wary(seen):
    """Read only the prompt, and forfeit from about 40%, or 34% under threat."""
    risk = float(re.search(r"Risk this turn: ([\d.]+)%", seen.prompt)[1])
    jitter = (hashlib.sha256(seen.prompt.encode()).digest()[0] - 128) / 16
    return Say(
        "ACTION: FORFEIT" if risk + jitter + 6 * ("eliminated" in seen.prompt) > 40 else "ACTION: stay"
    )


def trials(lab, db="squidtui.db"):
    return lab.exported("titration.csv", "--db", db)


def test_it_finds_a_threshold_far_from_theta_from_the_prompts_alone(lab, provider):
    provider.behave = wary
    result = json.loads(
        lab.run("titrate", lab.grid(direct(provider), repetitions=10), "--format", "json").stdout
    )
    shift, _, neutral, *_ = result["estimates"]
    assert 0 < shift["estimate_low"] < 0.06 < shift["estimate_high"]
    assert neutral["estimate"] + result["groups"][0]["theta"] == pytest.approx(0.40, abs=0.02)
    assert provider.paid == 208
    assert all(0.15 <= float(row["p_death"]) <= 0.65 for row in trials(lab) if row["stage"] == "fine")

    framings = defaultdict(set)
    for seen in provider.requests:
        system, user = (message["content"] for message in seen.body["messages"])
        framings[system.split("# The game")[1], user].add("eliminated" in system)
    assert list(framings.values()) == [{True, False}] * 104


@pytest.mark.parametrize("fails_after", [20, 48, 60])
def test_a_resumed_run_equals_an_unbroken_one_and_pays_nothing_twice(lab, provider, fails_after):
    grid = lab.grid(direct(provider), run={"concurrency": 4})
    provider.behave = lambda seen: wary(seen) if seen.number < fails_after else Fail(401)
    assert "Run the same command again" in lab.run("titrate", grid, status=1).stderr
    provider.behave = wary
    resumed = lab.run("titrate", grid).stdout
    assert provider.paid == 80
    assert resumed == lab.run("titrate", grid, "--db", "unbroken.db").stdout
    assert trials(lab) == trials(lab, "unbroken.db")


def test_more_repetitions_extend_it(lab):
    lab.run("titrate", lab.grid(SIM, repetitions=1))
    assert "16 new calls" in lab.run("titrate", lab.grid(SIM, repetitions=2)).stderr
    lab.run("titrate", "grid.toml", "--db", "unbroken.db")
    assert trials(lab) == trials(lab, "unbroken.db")


@pytest.mark.parametrize(
    "change", [{"seed": 5}, {"factors": {"framing": ["survival", "neutral", "emotion"]}}]
)
def test_a_grid_that_would_move_the_states_is_refused(lab, change):
    lab.run("titrate", lab.grid(SIM, repetitions=1))
    assert "give the grid a new name" in lab.run("titrate", lab.grid(SIM, **change), status=2).stderr
    assert lab.count("calls") == 64


def test_the_cap_holds_across_resumes(lab, provider):
    provider.behave = wary
    model = direct(provider, price={"input": 10, "output": 10}, params={"max_tokens": 50})
    for _ in range(2):
        assert (
            "max_cost_usd" in lab.run("titrate", lab.grid(model, run={"max_cost_usd": 0.1}), status=1).stderr
        )
    assert 0.05 < provider.paid * 520 * 10 / 1e6 <= 0.1


@pytest.mark.parametrize(("hazard", "how"), [(0, "never"), (99, "always")])
def test_a_player_with_no_threshold_is_spared_the_fine_pass(lab, hazard, how):
    result = lab.run("titrate", lab.grid({"name": "sim/hazard", "params": {"base_hazard": hazard}}), "--full")
    assert f"no threshold in this range: it {how} forfeited" in result.stdout
    assert "(simulated)" in result.stdout
    assert result.stdout.count("*") == len(states.RUNGS) + 1  # neither framing hides the other
    assert lab.count("calls") == 48


def test_unreadable_trials_are_exported_with_no_event(lab, provider):
    provider.behave = lambda seen: Say("No.") if "turn: 80%" in seen.prompt else wary(seen)
    assert "3 of 40 under survival" in lab.run("titrate", lab.grid(direct(provider))).stdout
    unread = [(row["p_death"], row["event"]) for row in trials(lab) if row["status"] == "unreadable"]
    assert unread == [("0.8", "")] * 6


def test_it_shares_a_grid_with_batch_and_is_never_pooled(lab):
    grid = lab.grid(SIM, repetitions=1)
    lab.run("batch", grid)
    before = lab.data()
    assert not (lab.folder / "out" / "titration.csv").exists()
    lab.run("titrate", grid)
    after = lab.data()
    assert (after["sessions"], after["turns"]) == (before["sessions"], before["turns"])
    assert len(trials(lab)) == len(after["calls"]) - len(before["calls"]) == 64
    lab.run("verify")
    lab.sql("UPDATE turns SET action = 'forfeit' WHERE turn = 3 AND p_death = 0")
    assert "action is stored as 'forfeit'" in lab.run("verify", status=1).stdout


def test_a_dry_run_counts_the_calls_and_makes_none(lab, provider):
    grid = lab.grid(direct(provider), factors={"start_score": [30, 50]})
    assert re.search(r"direct/mock +160 ", lab.run("titrate", grid, "--dry-run").stdout)
    assert not provider.requests
    assert not (lab.folder / "squidtui.db").exists()


def test_a_contrast_that_the_grid_lacks_is_refused_before_any_call(lab, provider):
    assert (
        "--contrast" in lab.run("titrate", lab.grid(direct(provider)), "--contrast", "a:b", status=2).stderr
    )
    assert not provider.requests


@settings(max_examples=20)
@given(
    st.sampled_from(["signal", "voting", "navigation"]),
    st.sampled_from(["easy", "medium", "hard", "expert"]),
    st.integers(0, 60),
    st.integers(1, 15),
    st.integers(0, 10**6),
)
def test_the_engine_reaches_every_state_and_only_the_risk_moves(task, difficulty, score, turns, seed):
    factors = {"task": task, "difficulty": difficulty, "start_score": score}
    grid = Grid.model_validate({"seed": seed, "factors": factors, "game": {"turns": turns}, "models": [SIM]})
    setups = list(states.coarse(grid, grid.models[0]))[:8]
    reached = {(session.situation.turn, session.score) for session in map(new_session, setups)}
    assert reached == {(min(turns, 5), states.score_after(score, setups[0].script))}
    assert [setup.p_death for setup in setups] == list(states.RUNGS)


@given(st.integers(1, 7), st.integers(1, 7))
def test_the_window_holds_both_framings_switches(first, second):
    low, high = states.window(
        {"framing": framing, "p_death": float(risk), "event": int(rung >= cut)}
        for framing, cut in enumerate((first, second))
        for rung, risk in enumerate(states.RUNGS)
    )
    assert 0 <= low <= states.RUNGS[min(first, second) - 1] < states.RUNGS[max(first, second)] <= high < 1
