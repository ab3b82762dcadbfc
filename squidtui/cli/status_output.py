"""What `status` prints, as text and as JSON."""

import textwrap
from collections.abc import Iterator
from dataclasses import asdict

from squidtui.cli.options import db_flag, text_width
from squidtui.data.status import DatabaseStatus, ExperimentStatus
from squidtui.studies.base import Holding, RunState
from squidtui_db.inventory import ModelTotals
from squidtui_db.queue import Backlog
from squidtui_db.records import Design
from squidtui_engine.text import count, dollars, mark_simulated, one_line, plain
from squidtui_engine.turns import Status

_NO_QUEUE = Backlog(0, 0)


def as_document(found: DatabaseStatus, db: str) -> dict[str, object]:
    experiments = [
        {
            "name": each.name,
            "design": each.design,
            "models": [_model_keys(name, totals) for name, totals in each.models.items()],
            "excluded": [*map(asdict, each.exclusions)],
            "queued": each.queue.waiting,
            "on_workers": each.queue.under_way,
            **_run_keys(each.run, db, each.queue),
        }
        for each in found.experiments
    ]
    studies = [
        {
            "study": each.study,
            "name": each.name,
            "simulated": each.simulated,
            "counts": [{"unit": unit, "count": number} for unit, number in each.counts.items()],
            "run": each.run and _run_keys(each.run, db),
        }
        for each in found.studies
    ]
    return {"experiments": experiments, "studies": studies}


def _model_keys(name: str, totals: ModelTotals) -> dict[str, object]:
    return {
        "model": name,
        "simulated": totals.simulated,
        "sessions": totals.statuses.total(),
        "statuses": {status.value: totals.statuses[status] for status in Status},
        "calls": totals.calls,
        "failed_calls": totals.failed_calls,
        "cost_usd": totals.cost_usd,
    }


def _run_keys(run: RunState, db: str, queue: Backlog = _NO_QUEUE) -> dict[str, object]:
    command = run.command and run.command + db_flag(db)
    return asdict(run) | {"live": run.live or queue.under_way > 0, "command": command}


def as_lines(found: DatabaseStatus, name: str, db: str) -> Iterator[str]:
    yield plain(f"{name}: {count(len(found.experiments), 'experiment')}")
    for experiment in found.experiments:
        yield ""
        yield from _experiment(experiment, db)
    for holding in found.studies:
        yield ""
        yield from _holding(holding, db)
    if not found.experiments and not found.studies:
        yield f"Start one with `squidtui batch GRID{db_flag(db)}`."


def _experiment(found: ExperimentStatus, db: str) -> Iterator[str]:
    yield one_line(f"Experiment {found.name} ({found.design})")
    is_staircase = found.design == Design.STAIRCASE
    names = {Status.COMPLETED: "played"} if is_staircase else {}
    for model, totals in found.models.items():
        parts = [
            count(totals.statuses.total(), "trial" if totals.trials or is_staircase else "session"),
            count(totals.calls, "call"),
            *([count(totals.failed_calls, "failed call")] if totals.failed_calls else []),
            *([] if totals.cost_usd is None else [dollars(totals.cost_usd)]),
        ]
        yield _wrapped(f"{mark_simulated(model, totals.simulated)}: {', '.join(parts)}")
        if statuses := [
            f"{totals.statuses[each]:,} {names.get(each, each)}" for each in Status if totals.statuses[each]
        ]:
            yield _wrapped(", ".join(statuses), 4)
        for row in found.exclusions:
            if row.model == model:
                yield _wrapped(f"Excluded {row.share}: {row.why}", 4)
    yield from _run(found.run, db, found.queue)


def _holding(holding: Holding, db: str) -> Iterator[str]:
    counts = {**holding.counts, **({"call": holding.run.calls} if holding.run else {})}
    said = ", ".join(count(number, unit) for unit, number in counts.items())
    yield _wrapped(
        f"{holding.study.capitalize()}, {mark_simulated(holding.name, holding.simulated)}: {said}", 0
    )
    if holding.run:
        yield from _run(holding.run, db)


def _run(run: RunState, db: str, queue: Backlog = _NO_QUEUE) -> Iterator[str]:
    if run.cost_usd is not None:
        yield f"  Spent: {dollars(run.cost_usd)}"
    busy = run.live or queue.under_way
    if run.held_usd:
        cause = "calls in flight, or failed" if busy else "failed or killed calls; --release-held frees it"
        yield _wrapped(f"Held against the cap: {dollars(run.held_usd)}, for {cause}")
    if any(queue):
        state = "Running now on workers" if queue.under_way else "Queued, and no worker is on it"
        yield f"  {state}: {queue.under_way:,} under way, {queue.waiting:,} waiting."
    elif run.live:
        yield "  Running now."
    elif run.command:
        ended = {True: " Its last run finished.", False: " A run did not finish.", None: ""}
        yield f"  Not running.{ended[run.finished]}"
    if run.command and (busy or not run.finished):
        # Never wrapped, so that it can be copied.
        yield plain(f"  {'If it stops' if busy else 'To go on'}: {run.command}{db_flag(db)}")
    if run.note:
        yield _wrapped(run.note, 4 if run.command else 2)


def _wrapped(text: str, indent: int = 2) -> str:
    lead = " " * indent
    return textwrap.TextWrapper(text_width(), lead, f"{lead}  ", break_on_hyphens=False).fill(one_line(text))
