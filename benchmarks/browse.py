"""How quick `status` and a search are on a large database, beside `export` in the same run.

    python benchmarks/browse.py [--runs 3] [--sessions 10000]

Each is a whole command, start-up included. It fails if one takes over a tenth of the time of `export`.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from rig import SQUIDTUI, measure
from ui_speed import fill

TARGET = 0.1
COMMANDS = {
    "status": ["status"],
    "search, found nowhere": ["replay", "--search", "a phrase that nobody wrote"],
    "search, found in some sessions": ["replay", "--search", "action: forfeit"],
    "search, found in every session": ["replay", "--search", "action:"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time status and searches beside export.")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--sessions", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        db = Path(name) / "large.db"
        fill(db, options.sessions)
        commands = {"export": ["export", "--out", Path(name) / "export"]} | COMMANDS
        rounds = [
            {label: measure(SQUIDTUI, *words, "--db", db) for label, words in commands.items()}
            for _ in range(options.runs)
        ]
    wall = {label: median(each[label].wall for each in rounds) for label in commands}
    cpu = {label: median(each[label].cpu for each in rounds) for label in commands}
    print(f"{options.sessions:,} simulated sessions, medians of {options.runs} runs")
    print(f"export: {wall['export']:.1f} s")
    for label in COMMANDS:
        shares = (f"{seconds[label] / seconds['export']:.3f}" for seconds in (wall, cpu))
        print("{}: {:.2f} s, {} of export ({} of its CPU time)".format(label, wall[label], *shares))
    sys.exit(any(wall[label] > TARGET * wall["export"] for label in COMMANDS))


if __name__ == "__main__":
    main()
