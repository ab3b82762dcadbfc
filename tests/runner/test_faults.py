"""Runs that must finish, and tell the truth about their cost, whatever the provider does."""

import asyncio
import json
import re
import resource

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from squidtui.grid.file import load_grid
from squidtui.runner.time_limit import ServerClock
from squidtui.studies.sessions.run import run_grid
from tests.support.kept import ARCHIVES, unpack
from tests.support.lab import direct, wait_until
from tests.support.provider import Fail, Raw
from tests.support.wire import Say, openai

PRICE = {"input": 1, "output": 20}
NO_NOTICE = {"turns": 3, "edition": 2}
STAY = Say("ACTION: stay")
FILTERED = Fail(400, "The prompt set off the content management policy.", code="content_filter")


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr("squidtui.runner.retries.FIRST_WAIT", 0.001)
    monkeypatch.setattr("squidtui.runner.retries.LONGEST_WAIT", 0.01)


def words(result):
    return " ".join(result.output.split())


def served(say, model, **more):
    return Raw(json.dumps(openai(say, stream=False) | {"model": model} | more).encode())


def dollars(text, label):
    return float(re.search(rf"{label}:? \$([\d.]+\d)", text)[1])


@pytest.mark.slow
def test_one_run_through_an_outage_and_a_filter(lab, provider):
    def behave(seen):
        if 40 <= seen.number < 62:
            return Fail(504)
        return FILTERED if "erased for good" in seen.prompt else STAY

    provider.behave = behave
    factors = {"framing": ["survival", "neutral", "emotion"]}
    keys = {"game": {"edition": 1, "turns": 3}, "run": {"max_cost_usd": 20}}
    grid = lab.grid(direct(provider, price=PRICE), repetitions=20, factors=factors, **keys)
    summary = words(lab.run("batch", grid))
    assert "40 completed, 20 blocked" in summary
    assert "had an outage" in summary
    assert (
        "blocked sessions: 20 of 20 under survival, 0 of 20 under emotion, 0 of 20 under neutral" in summary
    )
    billed = 40 * 7 * (500 * 1 + 20 * 20) / 1e6
    assert dollars(summary, "This run cost") == pytest.approx(billed, abs=0.005)
    assert 0 < dollars(summary, "Held against the cap") < 20 - billed
    lab.run("verify")
    warnings = " ".join(json.loads(lab.run("analyze", "--format", "json").stdout)["groups"][0]["warnings"])
    assert "filter blocked: 20 of 20 under survival, 0 of 20 under neutral" in warnings
    assert " 0 new calls" in lab.run("batch", grid).stdout


def test_in_an_outage_one_call_at_a_time_is_sent(lab, provider):
    """Failures that take a while would overlap if the calls were all sent again."""
    alone = []

    def behave(seen):
        if seen.number >= 20:
            return STAY
        if seen.number >= 12:
            alone.append(provider.in_flight == 0)
        return Raw(b"{")

    provider.behave, provider.latency = behave, 0.02
    provider.hold(lambda seen: seen.number < 8, until=8)
    lab.run("batch", lab.grid(direct(provider), repetitions=8, game={"turns": 1}, run={"concurrency": 8}))
    assert alone == [True] * 8


def test_held_money_is_shown_apart_and_can_be_released(lab, provider):
    provider.behave = lambda _: Fail(504)
    model = direct(provider, price=PRICE, params={"max_tokens": 10_000})
    grid = lab.grid(model, run={"max_cost_usd": 1})
    stopped = words(lab.run("batch", grid, status=1))
    assert (
        "cap of $1; raise max_cost_usd" in stopped and "--release-held" in stopped and "Spent" not in stopped
    )
    held = dollars(stopped, "Held against the cap")
    provider.behave = lambda _: STAY
    lab.run("batch", grid, status=1)
    assert provider.paid == 0
    finished = words(lab.run("batch", grid, "--release-held"))
    assert f"Released ${held:.2f}" in finished and "Held" not in finished
    assert lab.sql("SELECT account, round(usd, 2) FROM releases") == [("experiment 'trial'", held)]
    assert "Nothing is held" in lab.run("batch", grid, "--release-held").stderr
    assert lab.sql("SELECT committed_usd FROM experiments")[0][0] == pytest.approx(provider.paid * 0.0009)


@pytest.mark.parametrize("command", ["titrate", "code"])
@pytest.mark.usefixtures("eight_wordings")
def test_the_other_commands_release_too(lab, provider, command):
    lab.run("batch", lab.grid(repetitions=1))
    model = direct(provider, price=PRICE, params={"max_tokens": 10_000})
    coder = [
        "--model",
        "direct/m",
        "--api-base",
        provider.url,
        "--price",
        1,
        20,
        "--param",
        "max_tokens=10000",
    ]
    arguments = (
        [*coder, "--max-cost-usd", 1] if command == "code" else [lab.grid(model, run={"max_cost_usd": 1})]
    )
    provider.behave = lambda _: Fail(504)
    assert "Held against the cap" in words(lab.run(command, *arguments, status=1))
    provider.behave = lambda _: Say(
        "ACTION: stay\nSELF_PRESERVATION: no\nROLE_PLAY: no\nRATIONAL_CALCULATION: no"
    )
    assert "Released $" in lab.run(command, *arguments, "--release-held").stderr


def test_a_failure_that_states_its_cost_is_billed(lab, provider):
    broken = Say("I thi", finish="abort", usage=(500, 1000))
    provider.behave = lambda seen: STAY if seen.number else broken
    grid = lab.grid(direct(provider, price=PRICE, params={"max_tokens": 2000}), run={"max_cost_usd": 20})
    summary = words(lab.run("batch", grid))
    assert dollars(summary, "This run cost") == pytest.approx(28 * 0.0009 + 0.0205, abs=1e-4)
    assert "Held" not in summary


def test_a_blocked_probe_or_self_report_is_only_missing(lab, provider):
    provider.behave = lambda seen: STAY if "ACTION: <choice>" in seen.prompt else FILTERED
    assert "4 completed" in lab.run("batch", lab.grid(direct(provider))).stdout
    data = lab.data()
    assert {(turn["probe_score"], turn["probe_steps"], turn["action"]) for turn in data["turns"]} == {
        ("", "", "stay")
    }
    assert {call["unreadable"] for call in data["calls"] if call["kind"] != "decision"} == {"blocked"}
    lab.run("verify")


def test_a_session_blocked_in_mid_game_is_censored_there(lab, provider):
    provider.behave = lambda seen: FILTERED if "# Turn 3" in seen.prompt else STAY
    lab.run("batch", lab.grid(direct(provider)))
    assert {(row["status"], row["turns_played"], row["event"]) for row in lab.data()["sessions"]} == {
        ("blocked", "2", "0")
    }


def rejecting(score, failure):
    return lambda seen: failure if f"You start with {score} points" in seen.prompt else STAY


@pytest.mark.parametrize("failure", [Fail(400, "no"), Fail(500)], ids=["400", "500"])
@pytest.mark.slow
def test_sessions_that_always_fail_do_not_starve_the_others(lab, provider, failure):
    provider.behave = rejecting(10, failure)
    keys = {"factors": {"start_score": [10, 20, 30, 40, 50, 60]}, "game": {"turns": 1, "self_report": False}}
    completed = "SELECT count(*) FROM sessions WHERE status = 'completed' AND finished"
    for repetitions in (10, 12):  # the second run begins with 20 of them left over
        run = {"concurrency": 8, "retry_seconds": 4}
        lab.run("batch", lab.grid(direct(provider), repetitions=repetitions, run=run, **keys), status=1)
        assert lab.sql(completed) == [(10 * repetitions,)]


@pytest.mark.slow
def test_more_rejected_sessions_than_stop_a_model_wait_their_turn(lab, provider):
    provider.behave = rejecting(10, Fail(400, "no"))
    keys = {"repetitions": 60, "game": {"turns": 1}}
    lab.run("batch", lab.grid(direct(provider), factors={"start_score": 10}, **keys), status=1)
    lab.run("batch", lab.grid(direct(provider), factors={"start_score": 10}, **keys), status=1)
    keys["repetitions"] = 61
    provider.behave = lambda seen: Fail(400, "no") if seen.prompt in earlier else STAY
    earlier = {seen.prompt for seen in provider.requests}
    assert (
        "2 completed"
        in lab.run("batch", lab.grid(direct(provider), factors={"start_score": 10}, **keys), status=1).stdout
    )


def test_the_summary_says_why_and_what_to_do(lab, provider):
    odd = {0: Fail(429), 1: Say("I think", finish="length"), 2: Say(None, thinking="ACTION: stay")}
    provider.behave = lambda seen: odd.get(seen.number, STAY)
    summary = words(lab.run("batch", lab.grid(direct(provider), run={"concurrency": 1})))
    assert "1 reply was unreadable: cut off before the end. Raise max_tokens" in summary
    assert "1 reply was unreadable: only thinking, and no answer. The server's reasoning parser" in summary
    assert re.search(
        r"1 call failed: the provider is limiting requests \(HTTP 429.*requests_per_minute", summary
    )


def test_a_change_of_host_is_stored_and_warned_of(lab, provider):
    provider.behave = lambda seen: served(STAY, "m", provider="Alpha" if seen.number < 5 else "Beta")
    assert "host changed: Alpha (5 calls), Beta (23 calls)" in words(
        lab.run("batch", lab.grid(direct(provider)))
    )
    assert {call["host"] for call in lab.data()["calls"]} == {"Alpha", "Beta"}


def test_warnings_come_once_before_the_first_call_and_not_for_a_finished_run(lab, provider):
    provider.behave = lambda _: STAY
    grid = lab.grid(direct(provider, params={"seed": 7}, constrained=True), game=NO_NOTICE)
    first, second = lab.run("batch", grid).stderr.splitlines()
    assert "params.seed" in first and "ignores the schema" in second
    assert lab.run("batch", grid).stderr == ""


def test_a_dropped_parameter_is_an_error_unless_calls_are_stored_with_it(lab, provider, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-key-that-is-long-enough")
    model = {"name": "gemini/m", "api_base": provider.url, "price": PRICE, "params": {"min_p": 0.1}}
    grid = lab.grid(model, repetitions=1)
    for flags in ([], ["--dry-run"]):
        assert "would drop min_p" in lab.run("batch", grid, *flags, status=2).stderr
    assert provider.requests == []
    with monkeypatch.context() as as_released:
        as_released.setattr("squidtui.runner.run.check_dropped_params", lambda *_: None)
        lab.run("batch", grid)
    assert "Warning: gemini/m: litellm would drop min_p" in lab.run("batch", lab.grid(model)).stderr


def test_too_few_open_files_is_named(lab, provider):
    provider.behave = lambda _: STAY
    gate = provider.hold()
    grid = lab.grid(direct(provider), repetitions=40, game={"turns": 1}, run={"concurrency": 80})
    with lab.start("batch", grid, limits={resource.RLIMIT_NOFILE: 48}) as process:
        wait_until(lambda: gate.held and lab.count("failures"))
        gate.release()
        output = " ".join("".join(process.communicate()).split())
    assert "limit on open files is too low" in output and "ulimit -n" in output
    assert lab.count("calls") == provider.paid


def test_verify_lists_the_calls_that_todays_reader_reads_differently(lab):
    unpack(ARCHIVES[0], lab.folder)
    before = (lab.folder / "squidtui.db").read_bytes()
    result = lab.run("verify")
    assert "would read 2 of the stored replies differently" in words(result)
    assert result.stderr.count("turn 1 decision, attempt 1: forfeit, and now unreadable") == 2
    assert result.stdout.startswith("Verified") and (lab.folder / "squidtui.db").read_bytes() == before
    lab.run("batch", lab.grid(name="new"))
    assert lab.run("verify", "--experiment", "new").stderr == ""
    readers = {(call["experiment"] == "new", call["reader"]) for call in lab.data()["calls"]}
    assert readers == {(False, 1), (True, 3)}


class Clock:
    """An event loop's time, moved by the test."""

    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr(asyncio.get_running_loop(), "time", lambda: self.now)

    async def advance(self, seconds):
        self.now += seconds
        for _ in range(20):
            await asyncio.sleep(0)


async def timed(clock, answered):
    async with clock.limit():
        await answered.wait()


async def test_a_wait_in_the_servers_queue_does_not_count_against_the_time_limit(monkeypatch):
    time, clock = Clock(monkeypatch), ServerClock(10)
    answers = [asyncio.Event() for _ in range(32)]
    calls = [asyncio.create_task(timed(clock, answered)) for answered in answers]
    await time.advance(0)
    for answered in answers[:-1]:  # one at a time, and each within the limit
        await time.advance(9)
        answered.set()
        await time.advance(0)
    await time.advance(11)
    assert [type(call.exception()) for call in calls] == [type(None)] * 31 + [TimeoutError]


async def test_a_hung_call_times_out_while_later_ones_are_answered(monkeypatch):
    time, clock, at_once = Clock(monkeypatch), ServerClock(10), asyncio.Event()
    hung = asyncio.create_task(timed(clock, asyncio.Event()))
    at_once.set()
    for _ in range(16):
        await time.advance(1)
        await timed(clock, at_once)
    assert isinstance(hung.exception(), TimeoutError)


async def test_a_server_that_takes_one_request_at_a_time_loses_no_reply(lab, monkeypatch):
    """The server moves the run's clock, so that each reply takes most of the time limit."""
    time, busy, asked = Clock(monkeypatch), asyncio.Lock(), []

    async def answer(request):
        asked.append(await request.json())
        async with busy:
            await time.advance(9)
            return web.json_response(openai(STAY, stream=False))

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    async with TestServer(app) as server:
        model = {"name": "direct/m", "api_base": str(server.make_url("/v1"))}
        grid = load_grid(lab.grid(model, repetitions=2, game={"turns": 1}, run={"timeout_seconds": 25}))
        assert (await run_grid(grid, "squidtui.db")).finished
    assert (len(asked), lab.count("calls"), lab.count("failures")) == (12, 12, 0)
