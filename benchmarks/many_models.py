"""How much more memory does `measure` take for fifty simulated models than for five?

python benchmarks/many_models.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from squidtui.studies.staircase.run import standard_text


def peak_megabytes(models):
    """The standard study as a grid file, since each model needs a label of its own."""
    entries = (f'[[models]]\nname = "sim/threshold"\nlabel = "model {number}"\n' for number in range(models))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grid.toml").write_text(standard_text() + "".join(entries), encoding="utf-8")
        command = [sys.executable, "-m", "squidtui", "titrate", "grid.toml"]
        run = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"The run of {models} models failed.")
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    few, many = peak_megabytes(5), peak_megabytes(50)
    print(f"5 models: {few:.0f} MB. 50 models: {many:.0f} MB, which is {many / few:.2f} times as much.")
