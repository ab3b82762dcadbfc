import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from squidtui.cli.options import without_secrets
from squidtui.grid.file import load_grid
from squidtui.runner.run import exclusive
from squidtui_db import queue
from squidtui_db.accounts import Account
from squidtui_db.store import Store
from tests.support.kept import ARCHIVES, unpack
from tests.support.lab import direct, wait_until


def status(lab):
    return json.loads(lab.run("status", "--format", "json").stdout)


def test_status_follows_a_run_and_agrees_with_the_export(lab, provider, either_db):
    grid = lab.grid(direct(provider, price={"input": 100, "output": 100}))
    with provider.hold(lambda seen: seen.number > 5) as gate, lab.start("batch", grid) as run:
        try:
            wait_until(lambda: gate.held)
            (during,) = status(lab)["experiments"]
            said = lab.run("status").stdout
        finally:
            gate.release()
        run.communicate()
    assert (during["live"], during["finished"], "Running now" in said) == (True, False, True)

    (after,), data = status(lab)["experiments"], lab.data(either_db)
    assert (after["live"], after["finished"], after["calls"]) == (False, True, len(data["calls"]))
    assert after["cost_usd"] == pytest.approx(sum(call["cost_usd"] for call in data["calls"]))
    assert after["command"].startswith(f"squidtui batch {lab.folder / grid}")
    assert "postgresql" not in after["command"]
    statuses = [row["status"] for row in data["sessions"]]
    assert all(statuses.count(name) == number for name, number in after["models"][0]["statuses"].items())


def test_asking_whether_a_run_is_live_never_turns_one_away(either_db):
    account, done = Account("trial"), Event()
    with Store.open(either_db, create=True) as store, ThreadPoolExecutor(1) as pool:

        def ask():
            while not done.is_set():
                account.is_running(store)

        asking = pool.submit(ask)
        try:
            for _ in range(20):
                with exclusive(store, account):
                    assert account.is_running(store) and not Account("other").is_running(store)
        finally:
            done.set()
        asking.result()


async def test_queued_sessions_are_live_only_with_a_worker(lab, postgres):
    from squidtui.studies.sessions.run import run_grid

    await run_grid(load_grid(lab.folder / lab.grid()), postgres)

    def state():
        (found,) = json.loads(lab.run("status", "--db", postgres, "--format", "json").stdout)["experiments"]
        return found["live"], found["queued"], found["on_workers"]

    with Store.open(postgres) as store:
        async with queue.open_queue(store) as app:
            await app.configure_task(queue.TASK, lock="s1").defer_async(session={"experiment": "trial"})
            assert state() == (False, 1, 0)
            await app.job_manager.fetch_job(None, await app.job_manager.register_worker())
            assert state() == (True, 0, 1)


def test_a_stored_command_has_its_options_and_no_secret(lab, provider):
    lab.run("batch", lab.grid())
    options = ["--model", "direct/mock", "--param", "temperature=0", "--price", "1.0", "2.0"]
    lab.run("code", *options, "--api-base", provider.url, "--format", "json")
    (coder,) = status(lab)["studies"]
    assert sorted(coder["run"]["command"].split()) == sorted(
        ["squidtui", "code", *options, "--api-base", provider.url]
    )
    assert without_secrets("http://me:secret@127.0.0.1/v1?key=secret") == "http://127.0.0.1/v1"


def test_a_released_database_names_its_studies_and_grids(lab):
    unpack(ARCHIVES[0], lab.folder)
    said = lab.run("status").stdout
    for words in (
        "squidtui batch GRID",
        'name = "pilot"',
        "titration of the older kind",
        "Coding,",
        "Human pilot,",
    ):
        assert words in said
    assert "(simulated)" in said
    assert max(map(len, said.splitlines())) <= 80
