"""Storing a grid's plan, and saying where each group stands in it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from squidtui.grid.schema import Grid
from squidtui.stats.plan import Check, Contrast, Look, Plan, Registrar, Registration
from squidtui_db import plans
from squidtui_db.accounts import Account
from squidtui_db.checks import check_calls
from squidtui_db.exclusions import any_excluded
from squidtui_db.plans import PlanRow
from squidtui_db.records import now, text_hash
from squidtui_db.store import Store
from squidtui_engine.checks import score_check
from squidtui_engine.text import one_line

NO_TABLE = "the grid has no [analysis] table"
STORED_LATE = "its plan was stored after its first call"
PLAN_CHANGED = "its plan was changed after its first call"
SAMPLE_CHANGED = "its seeds or stakes were changed after its first call"
POOLED = "it pools separate runs"
PARTLY_EXCLUDED = "some of its data are excluded"
PARTIAL_LOOK = "a look was taken while some of its data were excluded"


class Sample(NamedTuple):
    """The most that a design runs of one model on one task and level."""

    seeds: int
    stakes: Sequence[object]
    in_order: bool = True
    """Whether its looks are blocks of seeds."""


def plan_in_words(grid: Grid) -> str:
    plan = plan_of(grid.plan.model_dump())
    parts = [plan.contrast.in_words, f"{plan.control} as the control" if plan.control else ""]
    if grid.analysis is None:
        compared = ", with ".join(filter(None, parts))
        return f"It compares {compared}. With no [analysis] table, the result is exploratory."
    parts.append(
        f"up to {plan.looks} looks, stopping once the answer is settled" if plan.looks > 1 else "one look"
    )
    parts.append("comprehension checks" if plan.checks else "")
    return f"The plan, stored before the first call: {'; '.join(filter(None, parts))}."


def _plan_columns(grid: Grid, sample: Sample) -> dict[str, Any]:
    analysis = grid.plan.model_dump(mode="json")
    framings = len(plan_of(analysis).framings)
    return {
        "analysis": analysis,
        "declared": grid.analysis is not None,
        "first_seed": grid.seed,
        "seeds": sample.seeds,
        "stakes": ", ".join(sorted(map(str, sample.stakes))),
        "sessions_a_seed": framings * len(sample.stakes) if sample.in_order else None,
    }


def stopped_groups(store: Store, grid: Grid, model: str, sample: Sample) -> dict[tuple[str, str], int]:
    """Return the last seed of each task and difficulty that a look under this grid's plan has stopped."""
    history = plans.plans_of(store, grid.name, model)
    if not history or history[-1].hash != plan_hash(_plan_columns(grid, sample)) or sample_changed(history):
        return {}
    looks = plans.looks_under(store, history[-1])
    return {(look.task, look.difficulty): look.last_seed for look in looks if look.stopped}


def store_plan(store: Store, grid: Grid, model: str, sample: Sample) -> None:
    """Store a model's plan, unless it is the same as its latest."""
    fixed = _plan_columns(grid, sample)
    digest, earlier = plan_hash(fixed), plans.plans_of(store, grid.name, model)
    if not earlier or earlier[-1].hash != digest:
        first = not Account(grid.name).call_count(store, model)
        row = PlanRow(
            experiment=grid.name, model=model, stored_at=now(), hash=digest, before_first_call=first, **fixed
        )
        plans.save_plan(store, row)


def plan_hash(columns: Mapping[str, object]) -> str:
    hashed = ("analysis", "declared", "first_seed", "seeds", "stakes", "sessions_a_seed")
    return text_hash(json.dumps({name: columns[name] for name in hashed}, sort_keys=True))


def plan_of(analysis: Mapping[str, Any]) -> Plan:
    return Plan(**{**analysis, "contrast": Contrast.parse(analysis["contrast"])})


def look_seeds(history: Sequence[PlanRow]) -> list[int]:
    """Return the last seed of each look. Once seeds are added there are no looks, and all of them are run."""
    latest = history[-1]
    if not latest.declared or latest.sessions_a_seed is None or sample_changed(history):
        return []
    return [latest.first_seed + size - 1 for size in plan_of(latest.analysis).look_sizes(latest.seeds)]


def sample_changed(history: Sequence[PlanRow]) -> bool:
    return len({(row.first_seed, row.seeds, row.stakes) for row in history}) > 1


def _why_exploratory(history: Sequence[PlanRow]) -> str:
    if not history[-1].declared:
        return NO_TABLE
    if not (history[0].declared and history[0].before_first_call):
        return STORED_LATE
    if sample_changed(history):
        return SAMPLE_CHANGED
    return PLAN_CHANGED if len({row.hash for row in history}) > 1 else ""


def _why_partial(store: Store, plan: PlanRow) -> str:
    if plans.pools_runs(store, plan.experiment, plan.model):
        return POOLED
    if any_excluded(store, plan.experiment, plan.model):
        return PARTLY_EXCLUDED
    return PARTIAL_LOOK if any(look.partial for look in plans.looks_under(store, plan)) else ""


def _stakes_of(plan: PlanRow) -> list[tuple[float | None, int]]:
    pairs = re.findall(r"([\d/]+|None) from (\d+)", plan.stakes) if plan.sessions_a_seed else []
    return [(None if risk == "None" else float(Fraction(risk)), int(score)) for risk, score in pairs]


def registrar(store: Store) -> Registrar:
    """Find a group by the names that the analysis shows, in which any run of spaces is one space."""

    def find(experiment: str, model: str, task: str, difficulty: str) -> Registration:
        name = _stored_as(experiment, [row.name for row in store.experiments()])
        label = _stored_as(model, [plan.model for plan in plans.all_plans(store, name)])
        return registration_of(store, name, label, task, difficulty)

    return find


def _stored_as(shown: str, names: Sequence[str]) -> str:
    return shown if shown in names else next((name for name in names if one_line(name) == shown), shown)


def registration_of(store: Store, experiment: str, model: str, task: str, difficulty: str) -> Registration:
    history = plans.plans_of(store, experiment, model)
    if not history:
        stored = store.find_experiment(experiment)
        return Registration(
            Plan.default_for(stored.grid.get("factors", {}).get("framing", ()) if stored else ())
        )
    latest = history[-1]
    plan = plan_of(latest.analysis)
    calls = list(check_calls(store, experiment=experiment, model=model, task=task, difficulty=difficulty))
    checks = [
        Check(call.framing, *score_check(call.answers, call.framing), call.shown_risk, call.risk, call.test)
        for call in calls
        if call.final
    ]
    found = Registration(
        plan,
        _why_exploratory(history) or _why_partial(store, latest),
        None,
        checks,
        len(calls),
        _stakes_of(latest),
    )
    if not (last_seeds := look_seeds(history)):
        return found
    ended = plans.ended_by_seed(store, latest, task, difficulty, list(plan.framings))
    if any(not latest.first_seed <= seed <= last_seeds[-1] for seed in ended):
        return replace(found, exploratory=found.exploratory or SAMPLE_CHANGED)
    for look in plans.looks_under(store, latest):
        if look.stopped and (look.task, look.difficulty) == (task, difficulty):
            return replace(found, look=Look(look.number, look.last_seed))
    unended = (
        seed
        for seed in range(latest.first_seed, last_seeds[-1] + 1)
        if ended[seed] < (latest.sessions_a_seed or 0)
    )
    first_unended = next(unended, last_seeds[-1] + 1)
    whole = [seed for seed in last_seeds if seed < first_unended]
    return replace(found, look=Look(len(whole), whole[-1] if whole else latest.first_seed - 1))
