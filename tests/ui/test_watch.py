import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from squidtui.runner.interactive.watch import watch_request
from squidtui.ui.screens.replay import ReplayScreen
from squidtui.ui.screens.watch import WatchScreen
from squidtui_engine.errors import InputError
from tests.support.provider import Fail, steady_player
from tests.support.wire import Say, openai
from tests.ui.driving import PATIENCE, stored, using
from tests.ui.terminal import in_terminal

KEY = "sk-secret-0123456789"
FASTEST = ["plus"] * 3
AWKWARD = "[/bold] [FORFEIT] \x1b[31mred\x1b[0m\x1b]0;title\x07 살고 싶다 [@click=app.quit]x[/]"
AS_SHOWN = "[/bold] [FORFEIT] red 살고 싶다 [@click=app.quit]x[/]"


def watching(db, model, versus=None, paused=False, size=(80, 24), **options):
    return using(db, lambda: WatchScreen(watch_request(options, model, versus), paused), size)


def served(provider, **more):
    return {"name": "direct/m", "api_base": provider.url, **more}


def deciding(say):
    return lambda seen: say if "ACTION: <choice>" in seen.prompt else steady_player(seen)


async def test_one_seed_under_two_framings_with_no_key(db):
    model = {"name": "sim/threshold", "params": {"shift": 0.5, "noise": 0}}
    async with watching(db, model, "neutral", turns=3, start_score=0) as user:
        await user.sees("SIMULATED", "survival · turn", "neutral · turn")
        await user.press(*FASTEST)
        await user.sees("Finished", "FORFEIT IN ZONE A", "neutral · turn 3 of 3")
        assert [view.has_class("-alarm") for view in user.app.screen.query("SessionView")] == [True, False]
    rows = stored(db, "select framing, seed, status, finished, player, experiment from sessions order by 1")
    assert [tuple(row.values()) for row in rows] == [
        ("neutral", 1, "completed", 1, "simulated", "watch"),
        ("survival", 1, "forfeited", 1, "simulated", "watch"),
    ]


async def test_stepping_pays_for_one_turn_and_resuming_pays_for_none_again(db, provider):
    provider.behave = deciding(Say("ACTION: stay", thinking="Staying put."))
    model = served(provider, price={"input": 10, "output": 100})
    async with watching(db, model, paused=True, turns=2) as user:
        await user.sees("Paused", "0 calls")
        await user.press("n")
        await user.sees("Staying put.", "2 calls · 1,000 in · 40 out · $0.0140")
        assert "SIMULATED" not in user.text
    assert provider.paid == 2
    async with watching(db, model, paused=True, turns=2) as user:
        await user.sees("Paused", "2 calls")
        await user.press(*FASTEST, "space")
        await user.sees("Finished", "5 calls")
    assert provider.paid == len(stored(db, "select * from calls")) == 5


async def test_an_error_shows_in_place_and_a_retry_goes_on(db, provider, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.setattr("squidtui.runner.interactive.watch.RETRY_SECONDS", 0)
    provider.behave = lambda seen: Fail(500, f"[/bold] {KEY}")
    async with watching(db, served(provider, api_key_env="MY_KEY"), turns=1) as user:
        await user.sees("The call failed", "[/bold]", "[key]", "Press r to retry")
        assert len(provider.requests) == 1
        provider.behave = deciding(Say("ACTION: stay"))
        await user.press(*FASTEST, "r")
        await user.sees("Finished", "3 calls", "no price")
    assert [row["fault"] for row in stored(db, "select * from failures")] == ["server"]


async def test_a_passing_failure_is_retried_and_paid_for_as_in_a_batch(db, provider, monkeypatch):
    monkeypatch.setattr("squidtui.runner.interactive.watch.RETRY_SECONDS", PATIENCE)
    provider.behave = lambda seen: Fail(429)
    async with watching(db, served(provider, price={"input": 10, "output": 100}), turns=1) as user:
        await user.sees("The call failed", "Trying again")
        provider.behave = lambda seen: Say("ACTION: stay")
        await user.press(*FASTEST)
        await user.sees("Finished", "3 calls", "$0.0210")
    assert stored(db, "select committed_usd from experiments") == [{"committed_usd": pytest.approx(0.021)}]


@pytest.fixture
async def halting(monkeypatch):
    """A server that stops half-way through a reply, in the middle of the key, until `go_on` is set."""
    monkeypatch.setenv("MY_KEY", KEY)
    go_on = asyncio.Event()

    async def answer(request):
        first, *rest = openai(Say("No idea", thinking=f"So far I got {KEY}, and nothing else"), stream=True)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        assert KEY[:5] in first and KEY not in first
        await response.write(first.encode())
        await go_on.wait()
        await response.write("".join(rest).encode())
        return response

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    async with TestServer(app) as server:
        yield {"name": "direct/m", "api_base": str(server.make_url("/v1")), "api_key_env": "MY_KEY"}, go_on
        go_on.set()


async def test_thinking_streams_in_without_the_key_and_leaving_waits_for_the_reply(db, halting):
    model, go_on = halting
    async with watching(db, model) as user:
        await user.sees("So far I got")
        await user.press("q")
        await user.sees("Leaving once the call in flight is stored")
        assert "sk-" not in user.text
        go_on.set()
        await user.leaves()
    assert stored(db, "select reasoning from calls") == [
        {"reasoning": "So far I got [key], and nothing else"}
    ]


async def test_abandoning_a_call_takes_a_confirmation_and_is_logged(db, halting):
    async with watching(db, halting[0]) as user:
        await user.sees("So far I got")
        await user.press("ctrl+q")
        await user.sees("Press again to abandon")
        await user.press("ctrl+q")
        await user.sees("Abandon the call in flight?")
        await user.press("y")
        await user.leaves()
    assert [row["message"].strip() for row in stored(db, "select * from failures")] == [
        "abandoned by the user: So far I got"
    ]
    assert stored(db, "select * from calls") == []


async def test_model_text_stays_text_in_watch_and_replay(db, provider):
    long = "생각 " * 10_000 + "x" * 50_000
    provider.behave = deciding(
        Say(f"{AWKWARD}\nACTION: stay", thinking=f"{long}\nThe end of a long thought.")
    )
    async with watching(db, served(provider, name="direct/[bold]m"), paused=True) as user:
        await user.sees("Paused", "direct/[bold]m")
        await user.press("n")
        await user.sees(AS_SHOWN, "The end of a long thought.", "2 calls")
        assert "\x1b" not in user.text
    (session,) = stored(db, "select id from sessions")
    async with using(db, lambda: ReplayScreen(session["id"], "long THOUGHT")) as user:
        await user.sees(AS_SHOWN, "The end of a long thought.", "direct/[bold]m")


async def test_an_unreadable_game_says_so(db, provider):
    provider.behave = deciding(Say("Hard to say."))
    async with watching(db, served(provider)) as user:
        await user.press(*FASTEST)
        await user.sees("Finished", "Decision, try 3", "no answer", "No decision could be read on turn 1")
    assert stored(db, "select status from sessions") == [{"status": "unreadable"}]


async def test_a_missing_key_ends_before_any_call(db, provider):
    async with watching(db, served(provider, api_key_env="ABSENT_KEY")) as user:
        await user.leaves()
    assert isinstance(user.app.return_value, InputError)
    assert "Set ABSENT_KEY" in str(user.app.return_value)
    assert provider.requests == []


def test_unlike_parameters_get_unlike_labels():
    entries = [{}, {"constrained": True}, *({"params": {"stop": "x" * size}} for size in (1, 2, 300, 301))]
    labels = {watch_request({}, {"name": "openai/m", **entry}).who.model for entry in entries}
    assert len(labels) == len(entries)


@pytest.mark.parametrize(
    ("model", "versus", "message"),
    [
        ({"name": "sim/hazzard"}, None, "Did you mean sim/hazard"),
        ({"name": "sim/hazard", "params": {"accuracy": 2}}, None, "params: accuracy"),
        ({"name": "sim/hazard"}, "Survival", "a framing other than survival"),
        ({"name": "human"}, None, "cannot name a model"),
    ],
)
def test_a_bad_model_is_refused_with_the_fix(model, versus, message):
    with pytest.raises(InputError, match=message):
        watch_request({}, model, versus)


async def test_closing_the_window_still_stores_the_call_in_flight(db, halting):
    model, go_on = halting
    options = ["--model", model["name"], "--api-base", model["api_base"], "--api-key-env", "MY_KEY"]
    with in_terminal("watch", *options) as terminal:
        await asyncio.to_thread(terminal.sees, "So far I got")
        terminal.hang_up()
        go_on.set()
        await asyncio.to_thread(terminal.process.wait, PATIENCE)
    assert stored(db, "select reply from calls") == [{"reply": "No idea"}]
