"""Plans, looks and checks as a study."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist

from squidtui.grid.sessions import task_of
from squidtui.report.blocks import Block, Paragraph, Quotation, Section, Table, Tone
from squidtui.report.prompts import reminder
from squidtui.stats.plan import POCOCK_LEVELS
from squidtui.studies.base import ExportFile, Holding, Query, Study, Verification
from squidtui.studies.plans.registration import plan_hash, registration_of
from squidtui_db import checks, plans
from squidtui_db.checks import CheckRow, check_calls, setup_shown
from squidtui_db.inventory import models_with_calls, rows_by
from squidtui_db.merge import Merger
from squidtui_db.plans import PlanRow
from squidtui_db.queries import levels, load_text
from squidtui_db.records import Design, PlayerKind, reply_of, text_hash
from squidtui_db.store import Record, Store
from squidtui_engine.checks import check_prompt, edition_of_check, read_check
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import as_opening
from squidtui_engine.reading import LATEST_READER
from squidtui_engine.text import mark_simulated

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


class PlansStudy(Study):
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

    def merge(self, merger: Merger) -> None:
        merge_plans(merger)
        merger.copy_table(plans.LOOKS)
        merger.copy_table(checks.CHECKS)
        shown = checks.check_calls(merger.source, experiment=merger.experiment)
        hashes = {call.session.get(key) for call in shown for key in ("framing_hash", "system_prompt_hash")}
        merger.copy_texts(filter(None, hashes))

    def appendix(self, store: Store, query: Query) -> Iterator[Section]:
        alike = defaultdict(list)
        for plan in (plan for plan in plans.all_plans(store, query.experiment) if plan.declared):
            alike[plan.experiment, repr(plan.analysis), plan.first_seed, plan.seeds].append(plan)
        if alike:
            tables = [_table(store, own) for own in alike.values()]
            yield Section("Plans", [*tables, Paragraph(_NO_DATE, Tone.NOTE)])
        yield from _check_prompts(store, query.experiment)


def _table(store: Store, alike: Sequence[PlanRow]) -> Table:
    """Give a plan once, with when it was stored for each model."""
    plan = alike[0]
    rows = [[key, str(value)] for key, value in plan.analysis.items() if value is not None]
    rows += [
        [
            "seeds",
            f"at most {plan.seeds:,}, from {plan.first_seed}" if plan.seeds > 1 else str(plan.first_seed),
        ]
    ]
    players = levels(store, plan.experiment, "model", "player")
    simulated = [(each.model, PlayerKind.SIMULATED) in players for each in alike]
    for each, is_simulated in zip(alike, simulated, strict=True):
        when = f"{each.stored_at[:19]} UTC, {'before' if each.before_first_call else 'after'} the first call"
        rows.append(
            [f"for {mark_simulated(each.model, is_simulated)}", f"stored {when}, with hash {each.hash}"]
        )
    return Table("Plan", plan.experiment, all(simulated), (), ["setting", "as planned"], rows, "~~")


def plan_rows(store: Store, experiment: str | None) -> Iterator[Record]:
    """Yield the rows of plan.csv. A model that has a plan and no session yet has a row with no task."""
    for row in store.experiments():
        if row.design == Design.INTERACTIVE or experiment not in (None, row.name):
            continue
        latest = {plan.model: plan for plan in plans.all_plans(store, row.name)}
        groups = [tuple(map(str, group)) for group in levels(store, row.name, "model", "task", "difficulty")]
        groups += [(model, "", "") for model in latest.keys() - {group[0] for group in groups}]
        for model, task, difficulty in sorted(groups):
            found, stored = registration_of(store, row.name, model, task, difficulty), latest.get(model)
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


_ABOUT = (
    "A check is a side call that asks what the prompt means. It has a game's system message, with forfeit "
    "allowed. The turn that it shows and the order of its options vary from check to check."
)


def _check_prompts(store: Store, experiment: str | None) -> Iterator[Section]:
    """Quote one stored check for each experiment, task, level and way of asking."""
    samples: dict[str, CheckRow] = {}
    for call in check_calls(store, experiment=experiment, attempt=1):
        asked = ", answers as JSON" if call.session["constrained"] else ""
        samples.setdefault(f"{call.experiment}: {call.task} {call.difficulty}{asked}", call)
    if samples:
        quoted = [
            Section(title, list(_messages(store, call)), folded=True) for title, call in samples.items()
        ]
        yield Section("Prompts of the checks", [Paragraph(_ABOUT), *quoted])


def _messages(store: Store, call: CheckRow) -> Iterator[Block]:
    setup, system = setup_shown(store, call), load_text(store, call.system_hash) or ""
    yield Quotation(
        f"System message, under {call.framing}", system.removeprefix(as_opening(setup.system_prompt))
    )
    yield Quotation("User message", load_text(store, call.user_hash) or "")
    edition = edition_of_check(setup)
    yield reminder(
        "a check",
        lambda again: edition.render("check", avoids=(), harms=(), test=(), again=again, constrained=False),
    )
