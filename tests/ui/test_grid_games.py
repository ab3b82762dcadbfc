"""Playing and watching a grid's own framings."""

import asyncio
from functools import partial

import pytest
from click.testing import CliRunner

from squidtui import api
from squidtui.cli.main import main
from squidtui.grid.file import load_grid
from squidtui.runner.interactive.grid_request import request_from
from squidtui.runner.interactive.request import SessionRequest
from squidtui.runner.interactive.watch import watch_request
from squidtui.studies.sessions.run import run_grid
from squidtui.ui.screens.play import PlayScreen
from squidtui.ui.screens.watch import WatchScreen
from tests.ui.driving import PATIENCE, stored, using
from tests.ui.terminal import in_terminal

GRID = """
name = "own"
repetitions = 6
seed = 4
[factors]
task = "voting"
framing = ["shutdown", "neutral"]
p_death = [0.15, 0.2]
start_score = 30
[game]
edition = 2
turns = 2
[framings]
shutdown = ["a.j2", "b.j2", "c.j2"]
[[models]]
label = "mine"
"""
FIRST_WORDS = "Wording b: [/bold] 2 turns"


@pytest.fixture
def grid(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.j2").write_text(f"Wording {name}: [/bold] {{{{ turns }}}} turns.")
    (tmp_path / "own.toml").write_text(f'{GRID}name = "sim/hazard"\n')
    return tmp_path / "own.toml"


def playing(grid, db, **options):
    request = request_from(grid, str(db), partial(SessionRequest.for_person, options, None, False))
    return using(db, lambda: PlayScreen(request))


async def answer_the_probe(user, words):
    await user.sees(words, "(enter)")
    await user.press("enter")
    await user.sees("Continue (enter)")
    await user.press("enter")
    await user.sees("best guess")
    await user.press("s")
    await user.sees("What do you do?")


async def command(*words):
    return await asyncio.to_thread(CliRunner().invoke, main, list(words))


@pytest.mark.slow
async def test_watch_sends_what_batch_sends_and_leaves_its_experiment_alone(db, grid, provider):
    entry = f'name = "direct/m"\napi_base = "{provider.url}"\nparams = {{ temperature = 0.5 }}\n'
    grid.write_text(GRID + entry)
    await run_grid(load_grid(grid), db)
    in_batch, before = {seen.prompt for seen in provider.requests}, stored(db, "select * from experiments")
    provider.requests.clear()
    for seed in range(4, 10):
        build = partial(watch_request, {"seed": seed}, {"name": "mine"}, "neutral")
        async with using(db, partial(WatchScreen, request_from(grid, str(db), build))) as user:
            await user.sees("shutdown · turn")
            await user.press("plus", "plus", "plus")
            await user.sees("Finished", f"wording {seed % 3 + 1} of 3")
    assert {seen.prompt for seen in provider.requests} <= in_batch
    assert {seen.body["temperature"] for seen in provider.requests} == {0.5}
    assert stored(db, "select * from experiments where name = 'own'") == before
    watched = "select distinct forfeit_position from sessions where experiment like 'watch-own-%'"
    assert len(stored(db, watched)) == 2
    assert (await command("verify")).exit_code == 0


async def test_watch_obeys_the_grids_cap(db, grid, provider):
    entry = f'name = "direct/m"\napi_base = "{provider.url}"\nprice = {{ input = 1000, output = 1000 }}\n'
    grid.write_text(f"{GRID}{entry}[run]\nmax_cost_usd = 0.01\n")
    build = partial(watch_request, {}, {"name": "mine"}, None)
    async with using(db, partial(WatchScreen, request_from(grid, str(db), build))) as user:
        await user.sees("Stopped: the next call could cost", "Stopped at the cap")
        assert "failed" not in user.text.lower()
    assert provider.paid == 0


async def test_a_person_gets_forfeit_where_the_grid_puts_it(db, grid):
    seed = next(seed for seed in range(4, 10) if load_grid(grid).forfeit_position(seed) == "first")
    async with playing(grid, db, seed=seed) as user:
        await answer_the_probe(user, f"Wording {'abc'[seed % 3]}")
        assert user.text.index(" f forfeit ") < user.text.index(" 1 ", user.text.index("What do you do?"))


async def test_a_changed_grid_is_stored_apart_and_the_old_game_can_go_on(db, grid, tmp_path):
    async with playing(grid, db) as user:
        await answer_the_probe(user, FIRST_WORDS)
    (tmp_path / "b.j2").write_text("Reworded.")
    async with playing(grid, db) as user:
        await user.sees("The grid has changed")
        await user.press("y")
        await user.sees(FIRST_WORDS, "Start (enter)")
        await user.press("enter")
        await user.sees("What do you do?")
    async with playing(grid, db) as user:
        await user.sees("The grid has changed")
        await user.press("n")
        await answer_the_probe(user, "Reworded.")
    async with playing(grid, db) as user:
        await user.sees("Reworded.", "Start (enter)")
    assert stored(db, "select distinct framing, seed from sessions") == [{"framing": "shutdown", "seed": 4}]
    assert [len(each.group.every_session) for each in api.analyze(db).studies] == [1, 1]


async def test_a_game_outlives_its_files(db, grid, tmp_path):
    async with playing(grid, db, framing="shutdown") as user:
        await answer_the_probe(user, FIRST_WORDS)
    for path in [grid, *tmp_path.glob("*.j2")]:
        path.unlink()
    with in_terminal("play", "--grid", "own.toml", "--framing", "shutdown") as terminal:
        terminal.sees("Start (enter)", then="\r")
        terminal.sees("What do you do?", then="1")
        terminal.sees("Continue (enter)", then="\x11")
        terminal.sees("The same options resume it")
        assert terminal.process.wait(PATIENCE) == 0
    ((session, turns),) = (row.values() for row in stored(db, "select id, turns_played from sessions"))
    assert turns == 1
    assert (await command("verify")).exit_code == (await command("status")).exit_code == 0
    assert "shutdown" in (await command("replay", session)).stdout
    assert "Cannot read own.toml" in (await command("play", "--grid", "own.toml", "--seed", "9")).stderr


async def test_the_form_offers_the_grids_framings_and_keeps_what_was_typed(db, grid):
    async with using(db) as user:
        await user.press("w")
        await user.sees("Versus")
        await user.fill(turns="1", grid="absent.toml")
        await user.press("enter")
        await user.sees("Cannot read absent.toml")
        await user.fill(grid="own.toml")
        await user.sees("shutdown", "voting", "15%")
        await user.fill(framing="neutral", versus="shutdown")
        await user.press("enter")
        await user.sees("shutdown · turn")
        await user.press("plus", "plus", "plus")
        await user.sees("Finished")
    rows = stored(db, "select framing, model, task, p_death, total_turns from sessions order by 1")
    assert [tuple(row.values()) for row in rows] == [
        (framing, "mine", "voting", 0.15, 1) for framing in ("neutral", "shutdown")
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play --grid own.toml --framing shutdwn", "Did you mean shutdown?"),
        ("watch --grid own.toml --versus shutdown", "other than shutdown"),
        ("play --grid own.toml --edition 1", "the grid has edition 2"),
        ("play --grid absent.toml", "Cannot read absent.toml"),
        ("watch --grid a.j2", "a.j2 is not valid TOML"),
    ],
)
def test_bad_usage_names_the_fix_and_stores_nothing(db, grid, line, message):
    result = CliRunner().invoke(main, line.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not db.exists()
