"""How soon does `analyze` answer, against R making the reference fits on the same data in the same run?

python benchmarks/analysis_speed.py [ORACLE_R] [--rounds 5]
python benchmarks/analysis_speed.py --reasoning [--sessions 120 400 1200] [--rounds 5]

The peer is ORACLE_R, a script that takes a turns.csv, or else the exported analysis.R.

With --reasoning, every call has 2,000 words of it, and the peer is `export` on the same database. That
compares CPU seconds, and fails if the full analysis costs more than four exports.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from reasoning_texts import OWN_MARKERS, add_reasoning
from rig import measure

MOST_EXPORTS = 4
PILOT = Path(__file__).parents[1] / "examples/pilot.toml"
SQUIDTUI = Path(sys.executable).with_name("squidtui")


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


def stored(folder, name, grid):
    (folder / f"{name}.toml").write_text(grid)
    run(SQUIDTUI, "batch", folder / f"{name}.toml", "--db", folder / f"{name}.db")
    return SQUIDTUI, "analyze", "--format", "text", "--db", folder / f"{name}.db"


def main(oracle, rounds, folder):
    pilot = PILOT.read_text()
    design, model = pilot.split("[[models]]")
    short = {
        "pilot": stored(folder, "pilot", pilot),
        "ten times the seeds": stored(
            folder, "seeds", re.sub(r"repetitions = 10\b", "repetitions = 100", pilot)
        ),
        "ten models": stored(
            folder, "models", design + "".join(f'[[models]]\nlabel = "m{k}"{model}\n' for k in range(10))
        ),
    }
    commands = short | {f"{name}, full": (*command, "--full") for name, command in short.items()}
    run(SQUIDTUI, "export", "--db", folder / "pilot.db", "--out", folder)
    commands["R"] = (
        ("Rscript", oracle, folder / "turns.csv") if oracle else ("Rscript", folder / "analysis.R")
    )
    times = {name: [] for name in commands}
    for _ in range(rounds):  # in turn, so that a busy spell slows them all
        for name, command in commands.items():
            times[name].append(measure(*command).wall)
    print(f"Whole processes, medians of {rounds}. R fits the pilot.")
    peer = statistics.median(times["R"])
    for name, runs in times.items():
        print(f"{name}: {statistics.median(runs):.2f} s, {statistics.median(runs) / peer:.2f} × R")


def against_export(sizes, rounds, folder):
    """Return the highest ratio of the full analysis to the export."""
    (markers := folder / "markers.toml").write_text(OWN_MARKERS, encoding="utf-8")
    cases = {
        "thinking, ASCII": (False, True, []),
        "thinking, not ASCII": (False, False, []),
        "in the reply, not ASCII": (True, False, []),
        "thinking, not ASCII, 50 own markers": (False, False, ["--markers", markers]),
    }
    ratios = []
    print(f"CPU seconds, medians of {rounds}")
    for size in sizes:
        seeds = max(1, round(size / 12))  # the pilot has 12 sessions a seed
        *_, played = stored(
            folder, size, re.sub(r"repetitions = 10\b", f"repetitions = {seeds}", PILOT.read_text())
        )
        for name, (in_reply, only_ascii, options) in cases.items():
            db = shutil.copy(played, folder / "reasoning.db")
            add_reasoning(db, in_reply, only_ascii)
            commands = ["export", "--out", folder / "export"], ["analyze", "--format", "json", *options]
            runs = [[measure(SQUIDTUI, *words, "--db", db).cpu for words in commands] for _ in range(rounds)]
            export, analysis = map(statistics.median, zip(*runs, strict=True))
            ratios.append(analysis / export)
            print(f"{12 * seeds:,} sessions, {name}: {analysis:.2f} s, {ratios[-1]:.2f} × export")
    return max(ratios)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle", nargs="?", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--reasoning", action="store_true")
    parser.add_argument("--sessions", type=int, nargs="+", default=[120, 400, 1200])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.reasoning:
            sys.exit(against_export(arguments.sessions, arguments.rounds, Path(scratch)) > MOST_EXPORTS)
        main(arguments.oracle, arguments.rounds, Path(scratch))
