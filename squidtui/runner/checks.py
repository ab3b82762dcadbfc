"""Asking a comprehension check, as any other call is asked."""

from squidtui.grid.sessions import task_of
from squidtui.players.simulated import SimulatedPlayer
from squidtui.runner.caller import Caller
from squidtui.runner.scheduler import ModelScheduler
from squidtui_db.checks import CHECKS, check_calls, check_key, check_row
from squidtui_db.journal import Entry, Journal
from squidtui_db.records import Identity, texts_of
from squidtui_db.store import Store
from squidtui_engine.checks import check_prompt, read_check
from squidtui_engine.setup import Setup


def job_of_check(setup: Setup) -> str:
    return f"check|{setup.key}"


def next_attempt(store: Store, identity: Identity, setup: Setup) -> int | None:
    """Return the number of the check's next call, or None if it is done."""
    calls = list(check_calls(store, **check_key(identity, setup)))
    return None if calls and calls[-1].final else len(calls) + 1


async def ask_check(journal: Journal, scheduler: ModelScheduler, identity: Identity, setup: Setup) -> None:
    """Go on from the check's last stored call."""
    player = scheduler.player
    while attempt := await journal.call(lambda: next_attempt(journal.store, identity, setup)):
        prompt = check_prompt(setup, task_of(setup), again=attempt > 1)
        async with scheduler.slot():
            if isinstance(player, Caller):
                reply = await player.ask(prompt, job_of_check(setup))
            else:
                assert isinstance(player, SimulatedPlayer)
                reply = player.answer_check(setup)
            row = check_row(identity, setup, attempt, prompt, reply, read_check(reply, setup))
            await journal.write(Entry(row, [prompt.system, prompt.user, *texts_of(setup)]))
        if row[CHECKS]["final"]:
            return
