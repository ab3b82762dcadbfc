"""Merging plans. A plan is for one run, so two runs under it are never pooled."""

from squidtui_db import plans
from squidtui_db.merge import Merger
from squidtui_db.store import Record
from squidtui_engine.errors import InputError


def merge_plans(merger: Merger) -> None:
    """Call it once the sessions are copied. A refusal undoes that."""
    for pair in sorted(merger.ours & merger.theirs):
        _refuse_separate_runs(merger, *pair)
    for pair in merger.theirs - merger.ours:
        plans.forget_model(merger.target, *pair)
    first = {
        (plan.experiment, plan.model, plan.hash)
        for plan in plans.all_plans(merger.target, merger.experiment)
        if plan.before_first_call
    }

    def is_new(plan: Record) -> bool:
        pair = plan["experiment"], plan["model"]
        unused = pair in merger.ours and pair not in merger.theirs
        return not unused and not (plan["before_first_call"] and (*pair, plan["hash"]) in first)

    merger.copy_table(plans.PLANS, is_new)


def _refuse_separate_runs(merger: Merger, experiment: str, model: str) -> None:
    ours, theirs = (plans.plans_of(store, experiment, model) for store in (merger.target, merger.source))
    if not (ours and theirs):
        return
    titration, begun_apart = not ours[0].sessions_a_seed, ours[0].stored_at != theirs[0].stored_at
    clashed, grown = ((experiment, model) in found for found in (merger.clashed, merger.grown))
    planned = titration or ours[-1].declared or theirs[-1].declared
    # A titration's questions follow from its own replies, so even a run that agrees so far cannot extend it.
    if (planned and clashed) or (titration and begun_apart and (grown or ours[0].hash != theirs[0].hash)):
        raise InputError(
            f"{merger.source.name} and {merger.target.name} hold separate runs of {model} in {experiment!r}, "
            "and a verdict that pooled them would follow neither plan. Nothing was merged. Analyse each "
            "database by itself, merge other experiments with --experiment, or rerun it under a new label."
        )
