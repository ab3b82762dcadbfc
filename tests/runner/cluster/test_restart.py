"""PostgreSQL is stopped and started while calls are in flight."""

import os
import signal
from contextlib import ExitStack

import pytest

from tests.support.lab import direct, wait_for_line, wait_until
from tests.support.postgres import VARIABLE, own_server
from tests.support.provider import Provider

pytestmark = pytest.mark.skipif(
    VARIABLE not in os.environ, reason="needs PostgreSQL: run `.ci/with-postgres make test`"
)
WAITING = "Waiting for the database"
WORKER = ("worker", "--model", "direct/mock", "--concurrency", 2, "--stalled-after", 12)


@pytest.fixture
def server():
    with own_server() as server:
        yield server


@pytest.fixture
def start(lab, server):
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(lab.start(*arguments, "--db", server.url))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def calm(lab, provider):
    """Play the grid into SQLite, and give the number of its calls."""
    model = direct(provider, price={"input": 1, "output": 2}, params={"max_tokens": 100})
    lab.run("batch", lab.grid(model, repetitions=4, run={"concurrency": 4, "max_cost_usd": 5}))
    calls, provider.paid = provider.paid, 0
    return calls


def ended(process, status=0):
    process.wait(120)
    errors = process.stderr.read()
    assert (process.returncode, "Traceback" in errors, WAITING in errors) == (status, False, False), errors


def assert_as_calm(lab, server):
    assert lab.data(server.url) == lab.data()
    committed = "SELECT committed_usd FROM experiments"
    assert server.sql(committed) == pytest.approx(lab.sql(committed)[0][0])


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_workers_outlive_a_restart(lab, calm, server, start, mode):
    with Provider() as first, Provider() as second:
        gates = [host.hold(lambda seen: seen.number >= 4) for host in (first, second)]
        workers = [start(*WORKER, "--api-base", host.url) for host in (first, second)]
        batch = start("batch", "grid.toml", "--distributed")
        wait_until(lambda: all(gate.held == 2 for gate in gates))
        server.stop(mode)
        gates[0].release()  # these replies arrive while it is away, and the others stay in flight
        for process in (batch, *workers):
            wait_for_line(process, WAITING)
        server.start()
        beating = (
            "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > pg_postmaster_start_time()"
        )
        wait_until(lambda: server.sql(beating) == 2)
        gates[1].release()
        ended(batch)
        for worker in workers:
            assert worker.poll() is None
            worker.send_signal(signal.SIGINT)
            ended(worker)
        assert first.paid + second.paid == calm
    assert_as_calm(lab, server)


def test_a_plain_batch_outlives_a_restart_and_still_shuts_out_another(lab, provider, calm, server, start):
    early = provider.hold(lambda _: provider.paid > 8)
    late = provider.hold(lambda seen: seen.number >= calm + 20)
    batch = start("batch", "grid.toml")
    wait_until(lambda: early.held == 4)
    server.stop("immediate")
    early.release()
    wait_for_line(batch, WAITING)
    server.start()
    wait_until(lambda: late.held)
    assert "Another process is running" in lab.run("batch", "grid.toml", "--db", server.url, status=1).stderr
    late.release()
    ended(batch)
    assert provider.paid == calm
    assert_as_calm(lab, server)


def test_a_reply_that_was_stored_but_not_acknowledged_is_stored_once(lab, provider, server, start):
    model = direct(provider, price={"input": 1, "output": 2})
    lab.run("batch", lab.grid(model, run={"concurrency": 1}))
    calls = provider.paid
    gate = provider.hold(lambda seen: seen.number >= calls + 5)
    batch = start("batch", "grid.toml")
    wait_until(lambda: gate.held)
    # A commit then lands, and waits for a standby that never comes. Its connection is ended meanwhile.
    server.sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'")
    server.stop()
    server.start()
    gate.release()
    wait_until(lambda: server.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"))
    server.sql("ALTER SYSTEM RESET synchronous_standby_names")
    server.stop()
    wait_for_line(batch, WAITING)
    server.start()
    ended(batch)
    assert provider.paid == 2 * calls
    assert_as_calm(lab, server)


def test_two_interrupts_end_the_wait(provider, calm, server, start):
    gate = provider.hold()
    processes = [start(*WORKER), start("batch", "grid.toml", "--distributed")]
    wait_until(lambda: gate.held)
    server.stop()
    gate.release()
    for process in processes:
        wait_for_line(process, WAITING)
        process.send_signal(signal.SIGINT)
        wait_for_line(process, "Ctrl-C again")
        process.send_signal(signal.SIGINT)
        ended(process, status=1)
