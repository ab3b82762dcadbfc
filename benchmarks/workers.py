"""Three workers against one, each with its own latency-bound server; and what a call costs PostgreSQL.

.ci/with-postgres python benchmarks/workers.py

The server must be on this machine, because its CPU time is read from /proc.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
from rig import SQUIDTUI, measure, paid, pilot, served, server

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.postgres import new_database

LATENCY, IN_FLIGHT, SEEDS = 0.2, 10, 10


def server_cpu(url):
    """Return the CPU seconds of the server's processes, living and ended."""
    with psycopg.connect(url) as connection:
        postmaster = stat(connection.info.backend_pid)[1]
    family = [stat(postmaster)]
    family += [fields for pid in Path("/proc").glob("[0-9]*") if (fields := stat(pid.name))[1] == postmaster]
    return sum(int(ticks) for fields in family for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def stat(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    except OSError:  # it has just ended
        return ["", ""]


def throughput(folder, hosts):
    with ExitStack() as stack:
        url = stack.enter_context(new_database())
        ports = [stack.enter_context(server(LATENCY)) for _ in range(hosts)]
        for port in ports:
            options = ["--api-base", f"http://127.0.0.1:{port}/v1", "--concurrency", str(IN_FLIGHT)]
            command = [SQUIDTUI, "worker", "--db", url, "--model", "direct/mock", *options]
            worker = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            )
            stack.callback(worker.terminate)
            worker.stderr.readline()
        grid = pilot(folder / "grid.toml", served("direct/mock", ports[0]), SEEDS)
        before = server_cpu(url)
        wall = measure(SQUIDTUI, "batch", grid, "--db", url, "--distributed").wall
        calls, cpu = sum(map(paid, ports)), server_cpu(url) - before
    print(f"{hosts} × {IN_FLIGHT} in flight: {calls} calls in {wall:.1f} s, {calls / wall:.0f} a second")
    print(f"  PostgreSQL: {cpu / calls * 1000:.2f} ms of CPU a call, or {calls / cpu:,.0f} a second a core")
    return calls / wall


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        one, three = (throughput(Path(scratch), hosts) for hosts in (1, 3))
    print(f"three workers: {three / one:.2f} × one")
