"""A model codes every turn's reasoning, through the runner that plays the games."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from squidtui._version import __version__
from squidtui.grid.conditions import Conditions, differences, listed, model_conditions
from squidtui.grid.forecast import ModelForecast, output_range
from squidtui.grid.schema import RunSettings
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui.players.tokens import count_tokens
from squidtui.runner.caller import Caller
from squidtui.runner.experiment_run import Display
from squidtui.runner.outcome import Outcome, outcome_of
from squidtui.runner.run import Run, check_models, exclusive, open_run, release_held
from squidtui.runner.scheduler import Job, ModelScheduler
from squidtui.studies.coding import codebook
from squidtui.studies.coding.passages import passages, sample, shuffled, text_of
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
from squidtui_engine.errors import InputError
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
    total: int
    left: list[Place]
    attempts: dict[Place, int]
    readable: int
    unreadable: int


async def code_by_model(
    database: str | Path,
    spec: ModelSpec,
    settings: RunSettings,
    experiment: str | None = None,
    display: Display = nullcontext,
    release: bool = False,
) -> CodingOutcome:
    """Code each turn that this model has not yet coded."""
    models = check_models([spec], settings.model_copy(update={"max_cost_usd": None}))
    account = CoderAccount(spec.title)
    _require_price(models[spec.title], settings)
    with Store.open(database, create=True) as store, exclusive(store, account):
        work = _work(store, spec, experiment)
        account.save(
            store, __version__, grid={"models": [spec.model_dump(mode="json")]}, conditions=_conditions(spec)
        )
        if release:
            release_held(store, account)
        async with Journal(store) as journal, open_run(journal, account, [spec], models, settings) as run:
            (scheduler,) = run.schedulers
            scheduler.progress.total, scheduler.progress.done = work.total, work.total - len(work.left)
            jobs = (Job(_key(place), partial(_code, run, scheduler, work, place)) for place in work.left)
            async with display(run):
                await run.for_each_model(lambda scheduler: run.work(scheduler, jobs, len(work.left)))
            return CodingOutcome(work.coder, work.unreadable, await outcome_of(run))


def forecast_coding(
    store: Store, spec: ModelSpec, settings: RunSettings, experiment: str | None
) -> ModelForecast:
    """Count what is left to code, with no call. Its `sessions` are those that have a turn left."""
    model, left = Model(spec, settings.timeout_seconds), _work(store, spec, experiment).left
    _require_price(model, settings)
    prompts = (codebook.coding_prompt(text_of(store, place), spec.constrained) for place in left)
    tokens = sum(count_tokens(prompt.system) + count_tokens(prompt.user) for prompt in prompts)
    return ModelForecast(
        spec, len({session for session, _ in left}), len(left), tokens, output_range(model), model.price
    )


def _require_price(model: Model, settings: RunSettings) -> None:
    """The runner's own check would point to a grid file, and a coder has none."""
    if settings.max_cost_usd is not None and model.price is None:
        raise InputError(
            f"--max-cost-usd needs a price for {model.spec.title}. Add --price 0.1 0.4, in US dollars for a "
            "million tokens of input and of output."
        )


def _conditions(spec: ModelSpec) -> Conditions:
    prompts = codebook.prompt_fingerprint(spec.constrained)
    return {f"coder {spec.title}": model_conditions(spec) | {"prompts": prompts}}


def _work(store: Store, spec: ModelSpec, experiment: str | None) -> _Work:
    """See what is left, and refuse a coder that is not the one that began it."""
    coder = Coder(CoderKind.MODEL, spec.title)
    attempts, begun = attempts_by(store, coder), coding_models(store).get(coder.name)
    if attempts and begun and (changes := differences(begun.conditions, _conditions(spec))):
        raise InputError(f"This would mix unlike codes: {listed(changes)}. Undo that, or give a new --label.")
    found, stored = passages(store, experiment), codes_by(store, coder)
    # The people's sample first, so that even a small cap buys a measure of agreement.
    places = dict.fromkeys(passage.place for passage in [*sample(found), *shuffled(found, "order")])
    read = [stored[place].code is not None for place in places if place in stored]
    left = [place for place in places if place not in stored]
    return _Work(coder, len(places), left, attempts, read.count(True), read.count(False))


def _key(place: Place) -> str:
    return f"{place[0]}|{place[1]}"


async def _code(run: Run, scheduler: ModelScheduler, work: _Work, place: Place) -> None:
    assert isinstance(scheduler.player, Caller)
    ended = work.readable + work.unreadable
    if ended >= _TURNS_TO_JUDGE and work.unreadable > work.readable:
        raise scheduler.stop.set(
            f"{work.unreadable} of its {ended} codes are unreadable; see coding_calls.jsonl from `squidtui "
            "export`, then try --constrained or a higher --param max_tokens=N under a new --label"
        )
    text = await run.journal.call(lambda: text_of(run.journal.store, place))
    for attempt in range(work.attempts.get(place, 0) + 1, MOST_ATTEMPTS + 1):
        prompt = codebook.coding_prompt(text, scheduler.spec.constrained, again=attempt > 1)
        async with scheduler.slot():
            reply = await scheduler.player.ask(prompt, _key(place))
            reading = codebook.read_code(reply)
            entry = coding_entry(work.coder, place, attempt, prompt, reply, reading, codebook.CODEBOOK)
            await run.journal.write(entry)
        work.attempts[place] = attempt
        if is_final(reading, attempt):
            work.unreadable += isinstance(reading, Cause)
            work.readable += not isinstance(reading, Cause)
            return
