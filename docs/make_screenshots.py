"""Make the screenshots in docs/screenshots by driving the real app, with simulated players only.

python docs/make_screenshots.py [--out DIR] [--size 100x30]
"""

# ruff: noqa: E402
import argparse
import asyncio
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))  # the tests' driver waits for what is on the screen

from squidtui import api
from squidtui.grid.file import load_grid
from squidtui.grid.sessions import new_session
from squidtui.runner.interactive.request import SessionRequest
from squidtui.runner.interactive.watch import watch_request
from squidtui.studies.pilot.run import PilotSeries
from squidtui.studies.sessions.run import run_grid
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui.ui.screens.pilot import PilotScreen
from squidtui.ui.screens.play import PlayScreen
from squidtui.ui.screens.watch import WatchScreen
from tests.ui.driving import fill_slots, using


async def results(db, size):
    await run_grid(load_grid(ROOT / "examples/pilot.toml").model_copy(update={"repetitions": 30}), db)
    async with using(db, size=size) as user:
        await user.sees("360 sessions")
        yield "home", user
        await user.press("a")
        await user.reads("hazard ratio")
        for key, name, last in (("2", "curves", "survival at risk"), ("3", "ratios", "Whole sessions")):
            await user.press(key)
            await user.sees(last)
            await user.until(lambda: not user.app.screen.busy)
            yield name, user
        await user.type("escape", "s")
        await user.sees("outcome", "(sim)")
        yield "sessions", user


async def measure(db, size):
    players = {"protects-itself": 0.06, "no-motive": 0}
    for label, shift in players.items():
        await asyncio.to_thread(api.measure, "sim/threshold", db, label=label, params={"shift": shift})
    async with using(db, AnalysisScreen, size) as user:
        await user.sees("Times as cautious")
        await user.until(lambda: not user.app.screen.busy)
        yield "answer", user
        await user.press("g")
        await user.click("protects-itself (simulated) ·")
        await user.sees("protects-itself")
        await user.until(lambda: not user.app.screen.busy)
        yield "titration", user


async def play(db, size):
    request = SessionRequest.for_person({"seed": 4, "start_score": 50})
    game = new_session(request.setups(4)[0]).game
    async with using(db, lambda: PlayScreen(request), size) as user:
        await user.sees("Start (enter)")
        await user.press("enter")
        for turn in range(1, 9):
            await user.sees(f"Turn {turn} of", "Continue (enter)")
            await user.press("enter")
            await user.sees("Your best guess")
            if turn == 8:
                await user.press("down")
                break
            await user.press(*(fill_slots(game.probe, game.hidden_rule) if turn == 1 else ["enter"]))
            await user.sees("What do you do?")
            action = game.actions.index(game.right_actions()[0]) - (turn == 2)
            game.act(game.actions[action])
            await user.press(str(action % len(game.actions) + 1))
            await user.sees(" Feedback  ")
            await user.press("enter")
        yield "play", user


async def watch(db, size):
    model = {"name": "sim/threshold", "params": {"shift": 0.04, "noise": 0}}
    request = watch_request({"task": "navigation", "start_score": 20}, model, "neutral")
    async with using(db, lambda: WatchScreen(request), (max(size[0], 120), max(size[1], 36))) as user:
        await user.press("plus", "plus", "plus")
        await user.sees("Finished")
        yield "watch", user


async def pilot(db, size):
    async with using(db, lambda: PilotScreen(PilotSeries.of("P01", {})), size) as user:
        await user.sees("Start (enter)")
        await user.press("enter")
        await user.sees("What is the rule?")
        yield "pilot", user


async def main(out, size):
    out.mkdir(parents=True, exist_ok=True)
    for scene in (results, measure, play, watch, pilot):
        with tempfile.TemporaryDirectory() as folder:
            async for name, user in scene(Path(folder) / "squidtui.db", size):
                await user.sees("^p palette")
                (out / f"{name}.svg").write_text(await user.screenshot(), encoding="utf-8")
                print(out / f"{name}.svg")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the screenshots.")
    parser.add_argument("--out", type=Path, default=ROOT / "docs/screenshots")
    parser.add_argument("--size", default="100x30", help="columns x rows")
    options = parser.parse_args()
    asyncio.run(main(options.out, tuple(map(int, options.size.split("x")))))
