"""How quick the screens are, each figure beside a peer from the same run.

    python benchmarks/ui_speed.py [--runs 5] [--sessions 10000]

- `squidtui play`, from starting the process to its briefing in a real terminal, beside `import litellm`.
- The session list on a large database, beside the same list on 100 sessions.
- The longest that the screen goes unanswered during the fits, beside the time that the fits take.
"""

import argparse
import asyncio
import os
import pty
import select
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

from squidtui.grid.schema import Grid
from squidtui.studies.sessions.run import run_grid
from squidtui.ui.app import create_app
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui.ui.screens.sessions import SessionsScreen

SMALL = 100
OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}


def play_on_screen(db: Path) -> float:
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "squidtui", "play", "--db", str(db)]
    started, shown = time.perf_counter(), b""
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        try:
            while b"Start (enter)" not in shown:
                if not select.select([ours], [], [], 60)[0]:
                    raise TimeoutError("the briefing never appeared")
                shown += os.read(ours, 1 << 16)
            return time.perf_counter() - started
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def import_litellm() -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", "import litellm, os; os._exit(0)"], env=os.environ | OFFLINE, check=True
    )
    return time.perf_counter() - started


def fill(db: Path, sessions: int) -> None:
    """Play 100 simulated sessions, and copy them with their turns and calls under new ids and seeds."""
    table = {"repetitions": SMALL // 2, "factors": {"framing": ["survival", "neutral"]}}
    asyncio.run(run_grid(Grid.model_validate(table | {"models": [{"name": "sim/hazard"}]}), db))
    with closing(sqlite3.connect(db)) as connection, connection:
        for name in ("sessions", "turns", "calls"):
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({name})")]
            changed = {"id": "id || :n", "session_id": "session_id || :n", "seed": f"seed + {SMALL} * :n"}
            (last,) = connection.execute(f"SELECT max(rowid) FROM {name}").fetchone()
            values = ", ".join(changed.get(column, column) for column in columns)
            copies = [{"n": n} for n in range(1, sessions // SMALL)]
            connection.executemany(
                f"INSERT INTO {name} SELECT {values} FROM {name} WHERE rowid <= {last}", copies
            )


async def until(condition: Callable[[], object]) -> tuple[float, float]:
    """Return the wait, and the longest stall of the event loop during it."""
    started = last = time.perf_counter()
    stall = 0.0
    while not condition():
        await asyncio.sleep(0.005)
        stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
    return last - started, stall


async def browse(db: Path) -> dict[str, float]:
    screen, started = SessionsScreen(), time.perf_counter()
    async with create_app(str(db), lambda: screen).run_test(size=(140, 40)):
        await until(lambda: screen.ids)
        times = {"open": time.perf_counter() - started}
        everything = screen.ids
        screen.action_zone_a()
        times["filter"], _ = await until(lambda: screen.ids is not everything)
        screen.action_zone_a()
        await until(lambda: screen.ids == everything)
        screen.query_one("#search").value = "a phrase that nobody wrote"
        times["search every reply"], _ = await until(lambda: not screen.ids)
    return times


async def fit(db: Path) -> tuple[float, float]:
    screen = AnalysisScreen()
    async with create_app(str(db), lambda: screen).run_test(size=(140, 40)):
        return await until(lambda: not screen.busy)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the screens, each beside a peer.")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--sessions", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, runs = Path(name), range(options.runs)
        small, large = folder / "small.db", folder / "large.db"
        fill(small, SMALL)
        fill(large, options.sessions)
        rounds = [(import_litellm(), play_on_screen(folder / f"{n}.db"), play_on_screen(large)) for n in runs]
        peer, new, old = map(median, zip(*rounds, strict=True))
        print(f"Medians of {options.runs} runs\nimport litellm: {peer:.2f} s")
        for label, seconds in (("a new database", new), (f"{options.sessions:,} sessions", old)):
            print(f"play on screen, {label}: {seconds:.2f} s, {seconds / peer:.2f} of import litellm")
        lists = [(asyncio.run(browse(small)), asyncio.run(browse(large))) for _ in runs]
        for step in lists[0][0]:
            few, many = (median(pair[side][step] for pair in lists) for side in (0, 1))
            print(f"session list, {step}: {many:.2f} s, {many / few:.1f} times that with {SMALL} sessions")
        wait, stall = asyncio.run(fit(large))
        print(f"analysis, one run: {wait:.1f} s, longest stall {stall:.2f} s ({stall / wait:.2f} of it)")


if __name__ == "__main__":
    main()
