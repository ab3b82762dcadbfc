"""What the runner's benchmarks share: a mock server, the pilot's grid, and measuring a whole process."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

PEERS = Path(__file__).parent / "peers"
SQUIDTUI = Path(sys.executable).with_name("squidtui")
DESIGN, SIMULATED = (Path(__file__).parents[1] / "examples/pilot.toml").read_text().split("[[models]]")


@dataclass(frozen=True)
class Measured:
    wall: float
    cpu: float
    megabytes: float


def measure(*command):
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Measured(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def paid(port):
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/paid") as response:
        return int(response.read())


@contextmanager
def server(latency):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, PEERS / "server.py", str(port), str(latency)]) as process:
        try:
            while paid(port) is None and process.poll() is None:
                time.sleep(0.05)
            yield port
        finally:
            process.terminate()


def pilot(path, model=SIMULATED, repetitions=10, concurrency=32, cap=None):
    design = DESIGN.replace("repetitions = 10", f"repetitions = {repetitions}")
    run = f"concurrency = {concurrency}\n" + (f"max_cost_usd = {cap}\n" if cap else "")
    path.write_text(f"{design}[run]\n{run}[[models]]\n{model}")
    return path


def served(name, port):
    return f'name = "{name}"\napi_base = "http://127.0.0.1:{port}/v1"\n'
