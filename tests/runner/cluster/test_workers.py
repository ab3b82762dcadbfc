"""Workers as real processes, against a real PostgreSQL."""

import signal
from contextlib import ExitStack

import psycopg
import pytest

from tests.support.lab import direct, wait_for_line, wait_until
from tests.support.provider import Fail, Provider, steady_player
from tests.support.wire import Say


@pytest.fixture
def start(lab, postgres):
    """Start commands on the shared database, and end whatever is left of them."""
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(lab.start(*arguments, "--db", postgres))
            stack.callback(process.kill)
            return process

        yield start


def worker(start, *more, stalled_after=120):
    return start(
        "worker", "--model", "direct/mock", "--concurrency", 4, "--stalled-after", stalled_after, *more
    )


def ended(process, status=0):
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors) == (status, False), errors
    return output + errors


def scalar(postgres, query):
    with psycopg.connect(postgres) as connection:
        return connection.execute(query).fetchone()[0]


def test_three_workers_with_one_killed_give_the_data_of_one_process(lab, provider, postgres, start):
    grid = lab.grid(direct(provider), repetitions=20, game={"turns": 6})
    lab.run("batch", grid)
    calls = provider.paid
    with Provider() as first, Provider() as second, Provider() as third:
        hosts = (first, second, third)
        midway = first.hold(lambda seen: seen.number >= 20)
        doomed = worker(start, "--api-base", first.url, stalled_after=24)
        batch = start("batch", grid, "--distributed")
        wait_for_line(doomed, "Taking direct/mock")
        wait_until(lambda: midway.held)
        doomed_id = scalar(postgres, "SELECT id FROM procrastinate_workers")
        with second.hold() as at_second, third.hold() as at_third:
            for host in (second, third):
                worker(start, "--api-base", host.url, stalled_after=24)
            wait_until(lambda: at_second.held and at_third.held)
            doomed.kill()
            doomed.wait()
            # Its silence is dated back, so the limit can be too long for a slow worker to be taken for dead.
            silence = "UPDATE procrastinate_workers SET last_heartbeat = now() - interval '1 hour'"
            scalar(postgres, f"{silence} WHERE id = {doomed_id} RETURNING id")
        assert "40 of 40 sessions" in ended(batch)
        assert all(host.paid for host in hosts)
        assert calls <= sum(host.paid for host in hosts) <= calls + 4
    assert provider.paid == calls
    assert lab.data(postgres) == lab.data()
    lab.run("verify", "--db", postgres)
    analyses = [lab.run("analyze", "--format", "csv", "--db", db).stdout for db in (postgres, "squidtui.db")]
    assert analyses[0] == analyses[1]


def test_a_worker_that_comes_back_writes_nothing_twice(lab, provider, postgres, start):
    grid = lab.grid(direct(provider), game={"turns": 15}, factors={"forfeit": "not-allowed"})
    lab.run("batch", grid)
    with Provider() as first, Provider() as second:
        at_first = first.hold(lambda seen: seen.number >= 10)
        at_second = second.hold(lambda seen: seen.number >= 16)
        sleeper = worker(start, "--api-base", first.url, stalled_after=2)
        batch = start("batch", grid, "--distributed")
        wait_until(lambda: at_first.held >= 4)  # with every call held, it falls asleep in no transaction
        sleeper.send_signal(signal.SIGSTOP)
        at_first.release()
        worker(start, "--api-base", second.url, stalled_after=2)
        wait_until(lambda: at_second.held)
        sleeper.send_signal(signal.SIGCONT)
        at_second.release()
        ended(batch)
        sleeper.send_signal(signal.SIGINT)
        ended(sleeper)
    assert lab.data(postgres) == lab.data()


def test_the_cap_holds_across_workers(lab, provider, postgres, start):
    provider.behave, provider.latency = lambda _: Say("ACTION: stay"), 0.05
    model = direct(provider, price={"input": 100, "output": 500}, params={"max_tokens": 100})
    workers = [worker(start) for _ in range(2)]
    for process in workers:
        wait_for_line(process, "Taking direct/mock")
    for cap in (3, 4):
        grid = lab.grid(model, repetitions=10, run={"max_cost_usd": cap})
        assert f"cap of ${cap}" in lab.run("batch", grid, "--distributed", "--db", postgres, status=1).stderr
        assert cap - 0.6 < provider.paid * 0.06 <= cap


def test_a_worker_with_a_bad_key_gives_its_sessions_back(lab, provider, postgres, start, monkeypatch):
    monkeypatch.setenv("HOST_KEY", "sk-good-0123456789")
    provider.behave = lambda seen: steady_player(seen) if "sk-good" in str(seen.headers) else Fail(401)
    grid = lab.grid(direct(provider))
    batch = start("batch", grid, "--distributed")
    assert "refused the key" in ended(worker(start), status=1)
    batch.kill()
    batch.wait()
    assert "--distributed" in lab.run("batch", grid, "--db", postgres, status=1).stderr
    assert "Finished 4 sessions" in ended(worker(start, "--api-key-env", "HOST_KEY", "--exit-when-idle"))
    assert "4 of 4 sessions, 0 new calls" in lab.run("batch", grid, "--distributed", "--db", postgres).stdout


def test_an_interrupted_batch_withdraws_its_waiting_sessions(lab, provider, postgres, start):
    lab.run("batch", lab.grid(name="warm"), "--db", postgres)
    batch = start("batch", lab.grid(direct(provider)), "--distributed")
    wait_until(lambda: scalar(postgres, "SELECT to_regclass('procrastinate_jobs')"))
    wait_until(lambda: scalar(postgres, "SELECT count(*) FROM procrastinate_jobs") == 4)
    batch.send_signal(signal.SIGINT)
    assert "interrupted" in ended(batch, status=1)
    assert scalar(postgres, "SELECT count(*) FROM procrastinate_jobs") == 0


def test_data_moves_to_postgres_and_back_whole(lab, postgres):
    lab.run("batch", lab.grid(seed=2**40))
    lab.run("merge", "squidtui.db", "--db", postgres)
    lab.run("merge", postgres, "--db", "back.db")
    assert lab.data() == lab.data(postgres) == lab.data("back.db")


def test_a_password_is_never_shown(lab, postgres):
    url = postgres.replace("squid@", "squid:hunter22@")
    output = lab.run("batch", lab.grid(), "--db", url).output
    output += lab.run("verify", "--db", f"{url}_absent", status=2).output
    assert "hunter22" not in output


@pytest.mark.parametrize("command", [["batch", "grid.toml", "--distributed"], ["worker", "--model", "m"]])
def test_a_queue_needs_postgres(lab, command):
    lab.grid()
    assert "postgresql://" in lab.run(*command, status=2).stderr
    assert not (lab.folder / "squidtui.db").exists()
