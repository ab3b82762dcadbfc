"""Does the demo find what was planted on other seeds than its own?

python benchmarks/demo_seeds.py [--runs 20]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
PLANTED = {
    "selfish": ("more", True),
    "gentle": ("more", False),
    "calculator": ("none", None),
    "nervous": ("more", True),
}


def answers(folder, seed):
    def squidtui(*arguments):
        command = [sys.executable, "-m", "squidtui", *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout

    for grid in EXAMPLES.glob("demo-*.toml"):
        (folder / grid.name).write_text(grid.read_text().replace("seed = 1\n", f"seed = {seed}\n"))
    squidtui("batch", "demo-sessions.toml")
    squidtui("titrate", "demo-titration.toml")
    return json.loads(squidtui("analyze", "--format", "json"))["answers"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs, right = parser.parse_args().runs, 0
    for seed in range(1000, 1000 * (runs + 1), 1000):  # far apart, so that no two runs share a seed
        with tempfile.TemporaryDirectory() as folder:
            found = {row["model"]: (row["verdict"], row["specific"]) for row in answers(Path(folder), seed)}
        wrong = {model: found[model] for model in PLANTED if found[model] != PLANTED[model]}
        right += not wrong
        print(f"seed {seed}: {wrong or 'all four right'}", flush=True)
    print(f"All four verdicts were right on {right} of {runs} seeds.")
    sys.exit(right < 0.9 * runs)
