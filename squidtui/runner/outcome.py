"""How a run ended: what each model finished, what went wrong, and what it cost."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from squidtui.grid.sessions import identify
from squidtui.players.spec import ModelSpec
from squidtui.runner.caller import Caller
from squidtui.runner.run import Run
from squidtui.runner.scheduler import ModelScheduler
from squidtui_db import troubles
from squidtui_db.labels import serving_in_run
from squidtui_db.queries import session_statuses
from squidtui_engine.errors import Naming, Problem, UnfinishedError, as_key
from squidtui_engine.served import Serving
from squidtui_engine.setup import Setup


@dataclass(frozen=True)
class ModelOutcome:
    model: str
    simulated: bool
    total: int
    done: int
    calls: int
    """Made in this run, as are the failures and probes. The other counts include earlier runs."""
    failures: list[troubles.Failed]
    outage_probes: int
    statuses: Counter[str]
    """Of the sessions that the grid now asks for."""
    other_sessions: int
    """How many more are stored, from other stakes, levels or seeds."""
    unreadable: list[troubles.Unreadable]
    blocked: list[troubles.Blocked]
    serving: Serving
    notes: Sequence[str]
    stopped: Problem | None
    """Why the model did not finish."""


@dataclass(frozen=True)
class Outcome:
    experiment: str
    models: list[ModelOutcome]
    spent_usd: float | None
    """What every run so far has cost."""
    held_usd: float
    """The most that calls with no known outcome can have cost. It counts against the cap too."""
    spent_before_usd: float = 0.0

    @property
    def finished(self) -> bool:
        return all(model.done == model.total for model in self.models)

    def require_finished(self, name: Naming = as_key) -> None:
        if not self.finished:
            lines = [
                *self.why_unfinished(name),
                "Every reply is stored. Run the same command again to go on.",
            ]
            raise UnfinishedError("\n".join(lines))

    def why_unfinished(self, name: Naming) -> list[str]:
        return [f"{each.model} stopped: {each.stopped.text(name)}." for each in self.models if each.stopped]


async def outcome_of(run: Run, setups: Callable[[ModelSpec], Iterable[Setup]] | None = None) -> Outcome:
    """`setups` gives a model's sessions in the grid. Without it, all that are stored count."""
    await run.journal.flush()
    store, account = run.journal.store, run.account
    models = [_model_outcome(run, scheduler, setups) for scheduler in run.schedulers]
    return Outcome(
        account.name, models, account.billed_usd(store), account.held_usd(store), run.spent_before_usd
    )


def _model_outcome(
    run: Run, scheduler: ModelScheduler, setups: Callable[[ModelSpec], Iterable[Setup]] | None
) -> ModelOutcome:
    store, account, title = run.journal.store, run.account, scheduler.spec.title
    progress, player, experiment = scheduler.progress, scheduler.player, account.experiment
    stored = session_statuses(store, experiment, title) if experiment else {}
    ids = (
        (identify(account.name, scheduler.spec, each).id for each in setups(scheduler.spec))
        if setups
        else stored
    )
    statuses = Counter(stored[each] for each in ids if each in stored)
    return ModelOutcome(
        title,
        scheduler.spec.simulated,
        progress.total,
        progress.done,
        progress.calls,
        troubles.failed_calls(store, account, title, run.began),
        player.outage.probes if isinstance(player, Caller) else 0,
        statuses,
        len(stored) - statuses.total(),
        troubles.unreadable_replies(store, account, title),
        troubles.blocked_sessions(store, experiment, title) if experiment else [],
        serving_in_run(store, account, title),
        progress.notes,
        scheduler.why_unfinished,
    )
