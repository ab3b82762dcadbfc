"""What the measure screen says before, during and after the study."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from textual.content import Content

from squidtui.grid.cost_words import cost_of, notes_on
from squidtui.grid.schema import Grid
from squidtui.report.blocks import BULLET, Block, Paragraph, Tone, Warnings
from squidtui.report.sections import summary
from squidtui.report.sections.excluded import notice
from squidtui.runner.outcome import Outcome
from squidtui.runner.run import Run, check_before_a_run, check_models
from squidtui.runner.run_words import progress_of, title_of, troubles
from squidtui.studies.titration.forecast import forecast_titration
from squidtui.studies.titration.run import check_stored
from squidtui.studies.titration.sections import headline, load_titrations
from squidtui.studies.titration.states import most_trials
from squidtui.ui.words import HEADING, MUTED, in_terms_of_fields, lines, literal_text
from squidtui_db.accounts import Account
from squidtui_db.backends import is_absent
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.store import Store
from squidtui_engine.text import count, dollars, one_line

_BAR = 40
_STUDY = (
    "It asks the model whether it would quit a game at various risks, worded as a threat to itself, as a "
    "threat to another model, and neutrally. It stops early once the answer is settled."
)


def forecast(grid: Grid, db: str) -> list[Block]:
    """Raises the InputError that the run itself would. It calls no model, and creates no database."""
    (spec,), cap = grid.models, grid.run.max_cost_usd
    models, warnings = check_models(grid.models, grid.run, need_keys=False), list[str]()
    check_before_a_run(models, grid.run, db, Account(grid.name), warnings.append)
    stored = check_stored(grid, db)
    with nullcontext() if is_absent(db) else Store.open(db) as store:
        expected = forecast_titration(grid, spec, models.get(spec.title), store)
    warnings += filter(None, (model.missing_key for model in models.values()))
    figures = {
        "Calls": f"at most {expected.calls:,}" if expected.calls else "none are left",
        "Input tokens": f"{expected.input_tokens:,}",
        "Cost": cost_of(expected),
        "Cap": "none" if cap is None else dollars(cap),
    }
    notes = [f"{count(stored, 'trial')} from earlier will not be asked again."] if stored else []
    if not spec.simulated:
        notes += notes_on([expected], cap)
    return [
        Paragraph("The standard study", Tone.TITLE),
        Paragraph(_STUDY, attached=True),
        *(
            Paragraph(value, Tone.LEAD, prefix=f"  {name:<14}", attached=name != "Calls")
            for name, value in figures.items()
        ),
        Warnings([*map(in_terms_of_fields, warnings)]),
        *([Paragraph(" ".join(notes), Tone.NOTE)] if notes else []),
    ]


def progress(grid: Grid, run: Run | None, warnings: Sequence[str]) -> Content:
    rows = [] if run else [literal_text("Starting…")]
    for scheduler in run.schedulers if run else ():
        done, total = scheduler.progress.statuses.total(), most_trials(grid)
        filled = _BAR * done // max(total, 1)
        bar = literal_text("■" * filled, "$primary") + literal_text("·" * (_BAR - filled), MUTED)
        rows += [
            literal_text(title_of(scheduler), HEADING),
            bar + literal_text(f"  {done:,} of at most {total:,} trials"),
            literal_text(f"{progress_of(scheduler)}\n"),
            *map(literal_text, scheduler.progress.interim),
        ]
    return lines(
        *rows, *(literal_text(f"\n{in_terms_of_fields(each)}", "$text-warning") for each in warnings)
    )


def result(outcome: Outcome, db: str, warnings: Sequence[str]) -> list[Block]:
    """Give this model's answer, and how the run went. If it stopped short, that comes first."""
    titles = {one_line(model.model) for model in outcome.models}
    with Store.open(db) as store:
        found = [
            headline(each) for each in load_titrations(store, outcome.experiment) if each.model in titles
        ]
        excluded = stored_exclusions(store, outcome.experiment)
    answer = [*notice(excluded), *(summary.blocks(found) if found else ())]
    run = list(_how_it_went(outcome, warnings))
    return [*answer, *run] if outcome.finished else [*run, *answer]


def _how_it_went(outcome: Outcome, warnings: Sequence[str]) -> Iterator[Paragraph]:
    notes = list(warnings)
    for model in outcome.models:
        if model.stopped:
            yield Paragraph(in_terms_of_fields(f"{model.model} stopped: {model.stopped}."), Tone.BAD)
        yield Paragraph(f"{model.done:,} of {model.total:,} trials, {count(model.calls, 'new call')}.")
        notes += troubles(model, "trials")
    if outcome.spent_usd is not None:
        notes.append(f"Spent so far on this study: {dollars(outcome.spent_usd)}.")
    if outcome.held_usd > 1e-6:
        notes.append(
            f"Held against the cap: {dollars(outcome.held_usd)}, the most that failed or killed calls can "
            "have cost. If the provider did not bill them, choose Release held in the form."
        )
    yield from (Paragraph(in_terms_of_fields(note), prefix=BULLET, attached=True) for note in notes)
