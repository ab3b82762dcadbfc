"""The batch runner beside bare aiohttp and Inspect AI: whole processes, storage included, in one run.

python -m venv /tmp/inspect && /tmp/inspect/bin/pip install inspect-ai openai
python benchmarks/runner.py /tmp/inspect [--rounds 5]
"""

import argparse
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from statistics import median

from rig import PEERS, SQUIDTUI, Measured, measure, paid, pilot, served, server

CALLS, IN_FLIGHT, LATENCY = 3720, 120, 0.2
PRICE = "price = { input = 0.1, output = 0.4 }\n"


def commands(folder, inspect_env, port):
    """Return each client's command, with a new place to store into."""
    place = folder / uuid.uuid4().hex
    peer = ("--port", port, "--concurrency", IN_FLIGHT)

    def ours(label, name, cap=None):
        model = served(name, port) + (PRICE if cap else "")
        grid = pilot(folder / f"{label}.toml", model, concurrency=IN_FLIGHT, cap=cap)
        return SQUIDTUI, "batch", grid, "--db", f"{place}-{label}.db"

    return {
        "bare aiohttp": (sys.executable, PEERS / "bare_aiohttp.py", *peer),
        "direct/": ours("direct", "direct/mock"),
        "with a cap": ours("capped", "direct/mock", cap=50),
        "litellm": ours("litellm", "openai/mock"),
        "Inspect AI": (inspect_env / "bin/python", PEERS / "inspect_eval.py", *peer, "--log-dir", place),
    }


def medians(runs):
    return Measured(*(median(getattr(run, field) for run in runs) for field in ("wall", "cpu", "megabytes")))


def speed(folder, inspect_env, port, rounds):
    runs = {}
    for _ in range(rounds):  # in turn, so that a busy spell slows them all
        for name, command in commands(folder, inspect_env, port).items():
            before = paid(port)
            runs.setdefault(name, []).append(measure(*command))
            if paid(port) - before != CALLS:
                sys.exit(f"{name} made {paid(port) - before} calls")
    results = {name: medians(measured) for name, measured in runs.items()}
    print(f"{CALLS} calls at {LATENCY} s, {IN_FLIGHT} in flight (medians of {rounds})")
    floor, peer = results["bare aiohttp"].wall, results["Inspect AI"].wall
    for name, result in results.items():
        print(
            f"  {name:12} {result.wall:5.1f} s, {result.wall / floor:.2f} × bare aiohttp, "
            f"{peer / result.wall:.2f} × as fast as Inspect AI, "
            f"{result.cpu:.1f} s CPU, {result.megabytes:.0f} MB"
        )


def kills(folder, inspect_env, port):
    print("Calls paid for twice after kill -9 halfway")
    for name, command in list(commands(folder, inspect_env, port).items())[1:]:
        before = paid(port)
        with subprocess.Popen(
            [*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as run:
            while paid(port) - before < CALLS / 2 and run.poll() is None:
                time.sleep(0.02)
            run.kill()
        measure(*command)
        print(f"  {name:12} {paid(port) - before - CALLS}")


def growth(folder):
    small, large = (
        measure(
            SQUIDTUI, "batch", pilot(folder / "grid.toml", repetitions=seeds), "--db", folder / f"{seeds}.db"
        )
        for seeds in (20, 200)
    )
    print(
        "240 to 2,400 simulated sessions: "
        f"CPU {small.cpu:.1f} to {large.cpu:.1f} s ({large.cpu / small.cpu:.1f} ×), "
        f"{small.megabytes:.0f} to {large.megabytes:.0f} MB ({large.megabytes / small.megabytes:.2f} ×)"
    )


def start_up(inspect_env):
    runs = [
        [measure(tool, "--help").wall for tool in (SQUIDTUI, inspect_env / "bin/inspect")] for _ in range(7)
    ]
    ours, theirs = map(median, zip(*runs, strict=True))
    print(f"--help: {ours:.3f} s against Inspect AI's {theirs:.2f} s ({ours / theirs:.3f} ×)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inspect_env", type=Path, help="a virtual environment that has Inspect AI")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, server(LATENCY) as mock:
        speed(Path(scratch), arguments.inspect_env, mock, arguments.rounds)
        kills(Path(scratch), arguments.inspect_env, mock)
        growth(Path(scratch))
        start_up(arguments.inspect_env)
