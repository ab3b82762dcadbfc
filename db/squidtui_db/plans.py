"""Plans of analysis, and the looks taken under them. A change to the tables needs a migration."""

from collections import Counter
from typing import Any

from sqlalchemy import delete, func, insert, select

from squidtui_db.queries import EXCLUDED
from squidtui_db.records import PlayerKind
from squidtui_db.store import Store
from squidtui_db.tables import SESSIONS, Row, column, define_table
from squidtui_engine.setup import Forfeit
from squidtui_engine.turns import Status


class PlanRow(Row):
    """One model's plan. A change after its first call adds a row, and the earlier ones stay."""

    experiment: str = column(primary_key=True, foreign_key="experiments.name")
    model: str = column(primary_key=True)
    stored_at: str = column(primary_key=True)
    hash: str
    analysis: dict[str, Any]
    """The grid's [analysis] table, with its defaults filled in."""
    declared: bool
    """Whether the grid had that table."""
    before_first_call: bool
    first_seed: int = column(big=True)
    seeds: int
    """The most that will be run. A staircase has one, and a scripted titration one for each state."""
    stakes: str
    sessions_a_seed: int | None
    """In one group, with forfeit allowed and under the plan's framings. Null where seeds may go unused."""


class LookRow(Row):
    experiment: str = column(primary_key=True, foreign_key="experiments.name")
    model: str = column(primary_key=True)
    task: str = column(primary_key=True)
    difficulty: str = column(primary_key=True)
    plan_hash: str = column(primary_key=True)
    last_seed: int = column(primary_key=True, big=True)
    number: int
    verdict: str
    stopped: bool
    partial: bool = False
    """Whether some of the model's sessions were excluded at the time."""


PLANS = define_table("plans", PlanRow)
LOOKS = define_table("looks", LookRow)


def plans_of(store: Store, experiment: str, model: str) -> list[PlanRow]:
    """List a model's plans, oldest first."""
    query = select(PLANS).filter_by(experiment=experiment, model=model).order_by(PLANS.c.stored_at)
    return list(store.rows(PlanRow, query))


def all_plans(store: Store, experiment: str | None) -> list[PlanRow]:
    query = select(PLANS) if experiment is None else select(PLANS).filter_by(experiment=experiment)
    return list(store.rows(PlanRow, query.order_by(*PLANS.primary_key)))


def save_plan(store: Store, plan: PlanRow) -> None:
    """Until a model's first call, a new plan takes the place of its old one."""
    with store.writing() as connection:
        if plan.before_first_call:
            connection.execute(delete(PLANS).filter_by(experiment=plan.experiment, model=plan.model))
        connection.execute(insert(PLANS).values(vars(plan)))


def forget_model(store: Store, experiment: str, model: str) -> None:
    """Remove what was prepared for a model that never answered."""
    with store.writing() as connection:
        connection.execute(delete(PLANS).filter_by(experiment=experiment, model=model))


def looks_under(store: Store, plan: PlanRow) -> list[LookRow]:
    query = select(LOOKS).filter_by(experiment=plan.experiment, model=plan.model, plan_hash=plan.hash)
    return list(store.rows(LookRow, query.order_by(LOOKS.c.last_seed)))


def save_look(store: Store, look: LookRow) -> None:
    with store.writing() as connection:
        connection.execute(insert(LOOKS).values(vars(look)))


def ended_by_seed(
    store: Store, plan: PlanRow, task: str, difficulty: str, framings: list[str]
) -> Counter[int]:
    """Count a group's sessions with forfeit allowed that are over or excluded, under these framings."""
    group = {"experiment": plan.experiment, "model": plan.model, "task": task, "difficulty": difficulty}
    ended = func.count().filter((SESSIONS.c.status != Status.INCOMPLETE.value) | EXCLUDED)
    query = select(SESSIONS.c.seed, ended).filter_by(**group, forfeit_condition=Forfeit.ALLOWED.value)
    return Counter(
        dict(store.tuples(query.where(SESSIONS.c.framing.in_(framings)).group_by(SESSIONS.c.seed)))
    )


def pools_runs(store: Store, experiment: str, model: str) -> bool:
    """Say whether a model's titration holds the trials of two runs, which each chose their own questions."""
    own = select(func.count()).select_from(SESSIONS).filter_by(experiment=experiment, model=model)
    place = SESSIONS.c["seed", "framing", "starting_score", "wording", "staircase_pass", "staircase_step"]
    if store.scalar(
        own.where(SESSIONS.c.staircase_pass.is_not(None)).group_by(*place).having(func.count() > 1).limit(1)
    ):
        return True
    begun = sum(
        plan.before_first_call and not plan.sessions_a_seed for plan in plans_of(store, experiment, model)
    )
    # A simulated player gives the same run twice.
    return begun > 1 and bool(store.scalar(own.filter_by(player=PlayerKind.MODEL.value)))
