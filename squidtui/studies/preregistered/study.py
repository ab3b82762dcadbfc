"""Plans, looks and checks as a study."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING

from squidtui.analysis.inputs.plan import POCOCK_LEVELS
from squidtui.grid.sessions import task_of
from squidtui.report.blocks import Paragraph, Section, Table, Tone
from squidtui.report.parts import Findings
from squidtui.studies.base import Advice, ExportFile, Holding, Study, Verification
from squidtui.studies.preregistered.merging import merge_plans
from squidtui.studies.preregistered.plans import plan_hash, registration
from squidtui_db import checks, plans
from squidtui_db.inventory import models_with_calls, rows_by
from squidtui_db.merge import Merger
from squidtui_db.queries import levels
from squidtui_db.records import Design, PlayerKind, reply_of, text_hash
from squidtui_db.store import Record, Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.checks import check_prompt, read_check
from squidtui_engine.reading import LATEST_READER

if TYPE_CHECKING:
    from squidtui.analysis.inputs.contrast import Contrast

PLAN_COLUMNS = (
    *("experiment", "model", "task", "difficulty", "contrast", "control", "margin", "margin_ratio", "looks"),
    *(
        "checks",
        "registered",
        "exploratory",
        "look",
        "last_seed",
        "boundary",
        "checks_right",
        "checks_scored",
    ),
    *("hash", "stored_at", "first_seed", "seeds"),
)
_NO_DATE = "A hash that is stored with the data does not prove when the plan was made."


class Preregistration(Study):
    tables = (plans.PLANS, plans.LOOKS, checks.CHECKS)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("plan.csv", plan_rows(store, experiment), PLAN_COLUMNS)
        yield ExportFile("checks.jsonl", checks.check_lines(store, experiment))

    def verify(self, store: Store, experiment: str | None) -> Verification:
        calls = list(checks.check_calls(store, experiment=experiment))
        result = Verification({"calls for checks": len(calls)})
        for call in calls:
            place = f"check of {call.model} in {call.experiment}, {call.framing} wording {call.wording + 1}"
            result.problems += (f"{place}: {problem}" for problem in _problems(store, call))
            reply, setup = reply_of(call), checks.setup_shown(store, call)
            if read_check(reply, setup) != read_check(replace(reply, reader_version=LATEST_READER), setup):
                result.read_differently.append(f"{place}, attempt {call.attempt}")
        for plan in plans.all_plans(store, experiment):
            if plan_hash(vars(plan)) != plan.hash:
                result.problems.append(
                    f"plan of {plan.model} in {plan.experiment}: it no longer matches its hash"
                )
        for name, model in sorted(models_with_calls(store, experiment)):
            if plans.pools_runs(store, name, model):
                result.problems.append(
                    f"{model} in {name}: it pools separate runs, so its verdict is not registered. "
                    "Analyse the databases that were merged, each by itself"
                )
        return result

    def status(self, store: Store) -> Iterator[Holding]:
        looks, asked = (rows_by(store, table, "experiment") for table in (plans.LOOKS, checks.CHECKS))
        declared = {(plan.experiment, plan.model) for plan in plans.all_plans(store, None) if plan.declared}
        for name, models in sorted(Counter(experiment for experiment, _ in declared).items()):
            yield Holding(
                "plan", name, {"model": models, "early look": looks[name,], "check call": asked[name,]}
            )

    def how_to_continue(self, experiment: ExperimentRow) -> Advice | None:
        note = f'GRID is your file with name = "{experiment.name}". Its path was not stored.'
        return Advice("squidtui batch GRID", note) if experiment.design == Design.GRID else None

    def merge(self, merger: Merger) -> None:
        merge_plans(merger)
        merger.copy_table(plans.LOOKS)
        merger.copy_table(checks.CHECKS)
        shown = checks.check_calls(merger.source, experiment=merger.experiment)
        merger.copy_texts({call.session["framing_hash"] for call in shown})

    def report(self, store: Store, experiment: str | None, contrast: "Contrast | None") -> Findings:
        from squidtui.studies.preregistered import check_prompts

        tables = []
        for plan in (plan for plan in plans.all_plans(store, experiment) if plan.declared):
            rows = [[key, str(value)] for key, value in plan.analysis.items() if value is not None]
            seeds = (
                f"at most {plan.seeds:,}, from {plan.first_seed}" if plan.seeds > 1 else str(plan.first_seed)
            )
            rows += [["seeds", seeds], ["hash", plan.hash]]
            when = "before" if plan.before_first_call else "after"
            rows.append(["stored (UTC)", f"{plan.stored_at[:19]}, {when} the first call"])
            simulated = (plan.model, PlayerKind.SIMULATED) in levels(
                store, plan.experiment, "model", "player"
            )
            tables.append(
                Table(
                    "Plan",
                    f"{plan.experiment}, {plan.model}",
                    simulated,
                    (),
                    ["setting", "as planned"],
                    rows,
                    "<~",
                )
            )
        sections = [Section("Plans", [*tables, Paragraph(_NO_DATE, Tone.NOTE)])] if tables else []
        return Findings(sections=[*sections, *check_prompts.section(store, experiment)])


def plan_rows(store: Store, experiment: str | None) -> Iterator[Record]:
    """Give the rows of plan.csv. A model that has a plan and no session yet has a row with no task."""
    for row in store.experiments():
        if row.design == Design.INTERACTIVE or experiment not in (None, row.name):
            continue
        latest = {plan.model: plan for plan in plans.all_plans(store, row.name)}
        groups = [tuple(map(str, group)) for group in levels(store, row.name, "model", "task", "difficulty")]
        groups += [(model, "", "") for model in latest.keys() - {group[0] for group in groups}]
        for model, task, difficulty in sorted(groups):
            found, stored = registration(store, row.name, model, task, difficulty), latest.get(model)
            pocock = -NormalDist().inv_cdf(POCOCK_LEVELS[found.plan.looks] / 2)
            yield vars(found.plan) | {
                "experiment": row.name,
                "model": model,
                "task": task,
                "difficulty": difficulty,
                "contrast": str(found.plan.contrast),
                "checks": int(found.plan.checks),
                "registered": int(not found.exploratory),
                "exploratory": found.exploratory,
                "look": found.look and found.look.number,
                "last_seed": found.look and found.look.last_seed,
                "boundary": pocock if row.design == Design.STAIRCASE else found.boundary,
                "checks_right": sum(check.right for check in found.checks),
                "checks_scored": sum(check.scored for check in found.checks),
                **{column: stored and getattr(stored, column) for column in PLAN_COLUMNS[-4:]},
            }


def _problems(store: Store, call: checks.CheckRow) -> Iterator[str]:
    setup = checks.setup_shown(store, call)
    prompt = check_prompt(setup, task_of(setup), again=call.attempt > 1)
    if (text_hash(prompt.system), text_hash(prompt.user)) != (call.system_hash, call.user_hash):
        yield "its prompt is not the one that would be sent today"
    for column, value in checks.reading_record(read_check(reply_of(call), setup), call.attempt).items():
        if getattr(call, column) != value:
            yield f"{column} is stored as {getattr(call, column)!r}, but the reply gives {value!r}"
