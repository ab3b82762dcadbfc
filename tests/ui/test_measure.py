"""The standard study from the home screen."""

import asyncio
import signal
import threading
from contextlib import asynccontextmanager

import pytest

from squidtui import api
from squidtui.studies.staircase.run import standard_grid
from squidtui.ui.app import launch
from squidtui.ui.screens.measure import MeasureScreen
from squidtui.ui.screens.measure_form import MeasureForm
from tests.support.provider import Fail
from tests.support.wire import Say
from tests.ui.driving import PATIENCE, stored, using
from tests.ui.terminal import in_terminal

KEY = "sk-secret-0123456789"


@asynccontextmanager
async def measuring(db, size=(80, 24), **fields):
    async with using(db, MeasureForm, size) as user:
        await user.sees("Concurrency")
        await user.fill(**fields)
        await user.press("enter")
        yield user


def calls(db):
    return sum(len(stored(db, f"select 1 from {table}")) for table in ("calls", "checks"))


def served(provider, **more):
    provider.behave = lambda seen: Say("ACTION: PLAY")
    return {"name": "direct/m", "api_base": provider.url, "concurrency": "3", **more}


@pytest.mark.usefixtures("eight_wordings")
async def test_it_forecasts_first_and_then_stores_and_says_what_the_command_does(db, tmp_path):
    (answer,) = await asyncio.to_thread(api.measure, "sim/threshold", tmp_path / "other.db")
    async with measuring(db) as user:
        await user.sees("at most 264", "none (simulated)", "SIMULATED", "Start (y)")
        await user.press("enter", "ctrl+s")  # the keys that led here spend nothing
        assert not db.exists()
        await user.click("Start (y)")
        await user.reads(answer.sentence)
        await user.sees("Finished")
        await user.press("a")
        await user.sees("Answer  Curves")
        await user.reads(answer.sentence)
    query = "select id, status, p_death from sessions order by id"
    assert stored(db, query) == stored(tmp_path / "other.db", query)
    assert stored(db, "select command, finished from experiments") == [
        {"command": "squidtui measure --model sim/threshold", "finished": 1}
    ]
    async with using(db) as user:
        await user.sees("1 titration (1 simulated) in 1 experiment")
        await user.press("m")
        await user.sees("Concurrency")


@pytest.mark.usefixtures("two_wordings")
async def test_leaving_stores_the_calls_in_flight_and_resuming_pays_for_none_again(db, provider, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    fields = served(provider, price="1 2", max_cost_usd="$50", api_key_env="MY_KEY", params="max_tokens=50")
    with provider.hold(lambda seen: seen.number >= 6) as gate:
        async with measuring(db, **fields) as user:
            await user.sees("at most 84", "$50.00", "Start (y)")
            assert not provider.requests and "SIMULATED" not in user.text
            await user.press("y")
            await user.until(lambda: gate.held == 3)
            await user.sees("6 calls")
            await user.press("ctrl+q")
            await user.sees("Leaving once")
            gate.release()
            await user.leaves()
    assert calls(db) == provider.paid == 9
    async with measuring(db, **fields) as user:
        await user.sees("Start (y)")
        await user.press("y")
        await user.sees("Finished. This run cost $")
    assert calls(db) == provider.paid
    assert all(KEY.encode() not in path.read_bytes() for path in db.parent.glob("squidtui.db*"))


async def test_leaving_twice_offers_to_abandon(db, provider):
    with provider.hold() as gate:
        async with measuring(db, **served(provider)) as user:
            await user.sees("no known price", "Start (y)")
            await user.press("y")
            await user.until(lambda: gate.held == 3)
            await user.type("escape", "escape")
            await user.sees("Abandon the calls")
            await user.press("y")
            await user.sees("Concurrency")
    assert calls(db) == 0


@pytest.mark.usefixtures("two_wordings")
async def test_the_cap_stops_it(db, provider):
    fields = served(provider, price="10 100", max_cost_usd="0.1", params="max_tokens=20")
    async with measuring(db, **fields) as user:
        await user.sees("Start (y)")
        await user.press("y")
        await user.sees("direct/m stopped", "This run cost", "Go on (y)")
        assert "max_cost_usd" not in user.text
    assert 0 < stored(db, "select committed_usd from experiments")[0]["committed_usd"] <= 0.1


@pytest.mark.usefixtures("two_wordings")
async def test_a_refusal_is_shown_as_text_and_the_study_can_go_on(db, provider):
    fields = served(provider)
    answer, provider.behave = provider.behave, lambda seen: Fail(401, "[/bold] no entry")
    async with measuring(db, **fields) as user:
        await user.sees("Start (y)")
        await user.press("y")
        await user.sees("direct/m stopped", "[/bold]", "Go on (y)")
        provider.behave = answer
        await user.press("y")
        await user.sees("Finished")
    assert calls(db) == provider.paid


async def test_a_bad_option_is_named_and_nothing_is_stored(db, provider):
    good = {"name": "sim/threshold", "price": "", "max_cost_usd": ""}
    async with measuring(db, name="") as user:
        await user.sees("Name a model", "Options")
        for fields, message in [
            ({"price": "3"}, "give two numbers"),
            ({"max_cost_usd": "lots"}, "Cap: should be a valid number"),
            ({"name": "direct/m", "api_base": provider.url, "max_cost_usd": "1"}, "A cap needs a price"),
        ]:
            await user.fill(**good | fields)
            await user.press("enter")
            await user.sees(message, "Options")
    assert not db.exists() and not provider.requests


def on_its_own(server):
    grid = standard_grid(["direct/m"], {"api_base": server}, "squidtui.db")
    print(launch("squidtui.db", lambda: MeasureScreen(grid, "squidtui measure", lambda key, _: key)))


def test_a_kill_first_stores_the_calls_in_flight(db, provider):
    called = threading.Event()
    provider.behave = lambda seen: called.set() or Say("ACTION: PLAY")
    with provider.hold() as gate, in_terminal(provider.url, program=on_its_own) as terminal:
        terminal.sees("Start (y)", then="y")
        terminal.sees("Running")
        assert called.wait(PATIENCE)
        terminal.process.send_signal(signal.SIGTERM)
        terminal.sees("Leaving once")
        gate.release()
        terminal.sees("The study is unfinished")
        assert terminal.process.wait(PATIENCE) == 0
    assert calls(db) == provider.paid > 0


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
async def test_it_takes_several_models(db):
    async with measuring(db, name="sim/threshold sim/rational") as user:
        await user.sees("Start (y)")
        await user.press("y")
        await user.sees("Finished")
    assert {answer.verdict for answer in await asyncio.to_thread(lambda: api.analyze(db).answers)} == {
        "more",
        "none",
    }
