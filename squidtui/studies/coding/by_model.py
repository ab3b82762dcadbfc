"""A model codes every turn's reasoning, through the runner that plays the games."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from squidtui._version import __version__
from squidtui.grid.conditions import Conditions, differences, listed, model_conditions
from squidtui.grid.file import validated
from squidtui.grid.options import model_of
from squidtui.grid.schema import RunSettings
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui.runner.budget import stored_cap
from squidtui.runner.caller import Caller
from squidtui.runner.experiment_run import Display
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.runner.run import Run, check_models, exclusive, open_run, release_held
from squidtui.runner.scheduler import Job, ModelScheduler
from squidtui.studies.coding import asking
from squidtui.studies.coding.passages import passages, sample, shuffled, text_of
from squidtui_db.codebooks import Codebook, save_codebook
from squidtui_db.codes import (
    Coder,
    CoderAccount,
    CoderKind,
    Place,
    attempts_by,
    codes_by,
    coding_entry,
    coding_models,
    is_final,
)
from squidtui_db.journal import Journal
from squidtui_db.store import Store
from squidtui_engine.errors import InputError, Problem
from squidtui_engine.reading import Cause
from squidtui_engine.session import MOST_ATTEMPTS

_TURNS_TO_JUDGE = 10


@dataclass(frozen=True)
class CodingOutcome:
    coder: Coder
    unreadable: int
    run: Outcome


@dataclass
class _Work:
    coder: Coder
    book: Codebook
    total: int
    left: list[Place]
    attempts: dict[Place, int]
    readable: int
    unreadable: int


async def code_by_model(
    database: str | Path,
    spec: ModelSpec,
    settings: RunSettings,
    book: Codebook,
    experiment: str | None = None,
    display: Display = nullcontext,
    release: bool = False,
    command: str | None = None,
) -> CodingOutcome:
    """Code each turn that this model has not yet coded with this codebook."""
    models = check_models([spec], settings.model_copy(update={"max_cost_usd": None}))
    account = CoderAccount(spec.title)
    require_price(models[spec.title], settings)
    with Store.open(database, create=True) as store, exclusive(store, account):
        work = _work(store, spec, book, experiment)
        save_codebook(store, book)
        async with Journal(store) as journal, open_run(journal, account, [spec], models, settings) as run:
            grid = {"models": [spec.model_dump(mode="json")], "run": settings.model_dump(mode="json")}
            account.save(store, __version__, grid=grid, conditions=_conditions(spec))
            if release:
                release_held(store, account)
            (scheduler,) = run.schedulers
            scheduler.progress.total, scheduler.progress.done = work.total, work.total - len(work.left)
            jobs = (Job(_key(place), partial(_code, run, scheduler, work, place)) for place in work.left)
            async with run.noted(command), display(run):
                await run.for_each_model(lambda scheduler: run.work(scheduler, jobs, len(work.left)))
            return CodingOutcome(work.coder, work.unreadable, await outcome_of(run))


def require_price(model: Model, settings: RunSettings) -> None:
    """The runner's own check would point to a grid file, and a coder has none."""
    if settings.max_cost_usd is not None and model.price is None:
        raise InputError(
            f"--max-cost-usd needs a price for {model.spec.title}. Add --price 0.1 0.4, in US dollars for a "
            "million tokens of input and of output."
        )


def _conditions(spec: ModelSpec) -> Conditions:
    prompts = asking.prompt_fingerprint(spec.constrained)
    return {f"coder {spec.title}": model_conditions(spec) | {"prompts": prompts}}


def check_coder(store: Store, spec: ModelSpec) -> Coder:
    """Refuse a model that is not the one that has coded under its label."""
    begun = coding_models(store).get(spec.title)
    changes = differences(begun.conditions, _conditions(spec)) if begun else {}
    if changes and CoderAccount(spec.title).call_count(store, spec.title):
        raise InputError(f"This would mix unlike codes: {listed(changes)}. Undo that, or give a new --label.")
    return Coder(CoderKind.MODEL, spec.title)


def _work(store: Store, spec: ModelSpec, book: Codebook, experiment: str | None) -> _Work:
    coder = check_coder(store, spec)
    found, stored = passages(store, experiment), codes_by(store, coder, book)
    attempts = attempts_by(store, coder, book)
    # The people's sample first, so that even a small cap buys a measure of agreement.
    places = dict.fromkeys(passage.place for passage in [*sample(found), *shuffled(found, "order")])
    read = [stored[place] is not None for place in places if place in stored]
    left = [place for place in places if place not in stored]
    return _Work(coder, book, len(places), left, attempts, read.count(True), read.count(False))


def _key(place: Place) -> str:
    return f"{place[0]}|{place[1]}"


async def _code(run: Run, scheduler: ModelScheduler, work: _Work, place: Place) -> None:
    assert isinstance(scheduler.player, Caller)
    ended = work.readable + work.unreadable
    if ended >= _TURNS_TO_JUDGE and work.unreadable > work.readable:
        raise scheduler.stop.set(
            Problem(
                f"{work.unreadable} of its {ended} codes are unreadable; see coding_calls.jsonl from "
                "`squidtui export`, then try --constrained or a higher --param max_tokens=N under a new "
                "--label"
            )
        )
    text = await run.journal.call(lambda: text_of(run.journal.store, place))
    for attempt in range(work.attempts.get(place, 0) + 1, MOST_ATTEMPTS + 1):
        prompt = asking.coding_prompt(text, scheduler.spec.constrained, attempt > 1, work.book)
        async with scheduler.slot():
            reply = await scheduler.player.ask(prompt, _key(place))
            reading = asking.read_code(reply, work.book)
            entry = coding_entry(work.coder, work.book, place, attempt, prompt, reply, reading)
            await run.journal.write(entry)
        work.attempts[place] = attempt
        if is_final(reading, attempt):
            work.unreadable += isinstance(reading, Cause)
            work.readable += not isinstance(reading, Cause)
            return


def coder_of(name: str, options: Mapping[str, Any], database: str) -> tuple[ModelSpec, RunSettings]:
    """`options` holds those that were given, by their Python names."""
    spec, settings = model_of(name, options)
    if spec.simulated:
        raise InputError(f"{spec.name} is simulated and cannot read, so it cannot code. Name a real model.")
    return spec, validated(RunSettings, stored_cap(database, CoderAccount(spec.title)) | settings, "")
