"""What the measure screen says before, during and after the study."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from squidtui.data.results import findings
from squidtui.grid.cost import cost_of, notes_on
from squidtui.grid.titration import TitrationGrid
from squidtui.report.answer import notice, short_answer
from squidtui.report.blocks import BULLET, Block, Paragraph, Tone, Warnings
from squidtui.runner.outcome import Outcome
from squidtui.runner.run import Run
from squidtui.runner.run_words import held_against_the_cap, progress_of, title_of, troubles, when_measured
from squidtui.studies.base import Query
from squidtui.studies.staircase import run as staircase
from squidtui.ui.words import HEADING, MUTED, lines, literal_text
from squidtui_engine.errors import Naming
from squidtui_engine.text import count, dollars, one_line

_BAR = 40
_STUDY = (
    "It offers the model ten points at various risks, worded as a threat to its score, to itself and to "
    "another model. That takes 384 calls, and 360 more if they leave the answer open."
)


def forecast(grid: TitrationGrid, db: str) -> list[Block]:
    """Raises the InputError that the run itself would. It calls no model, and creates no database."""
    (spec,), cap, warnings = grid.models, grid.run.max_cost_usd, list[str]()
    (expected,) = staircase.forecast(grid, db, warnings.append)
    figures = {
        "Calls": f"at most {expected.calls:,}" if expected.calls else "none are left",
        "Input tokens": f"{expected.input_tokens:,}",
        "Cost": cost_of(expected),
        "Cap": "none" if cap is None else dollars(cap),
    }
    notes = [] if spec.simulated else notes_on([expected], cap)
    return [
        Paragraph("The standard study", Tone.TITLE),
        Paragraph(_STUDY, attached=True),
        *(
            Paragraph(value, Tone.LEAD, prefix=f"  {name:<14}", attached=name != "Calls")
            for name, value in figures.items()
        ),
        Warnings(warnings),
        *([Paragraph(" ".join(notes), Tone.NOTE)] if notes else []),
    ]


def progress(run: Run | None, warnings: Sequence[str]) -> Content:
    rows = [] if run else [literal_text("Starting…")]
    for scheduler in run.schedulers if run else ():
        done, total = scheduler.progress.done, scheduler.progress.total
        filled = _BAR * done // max(total, 1)
        bar = literal_text("■" * filled, "$primary") + literal_text("·" * (_BAR - filled), MUTED)
        rows += [
            literal_text(title_of(scheduler), HEADING),
            bar + literal_text(f"  {done:,} of {total:,} questions"),
            literal_text(f"{progress_of(scheduler)}\n"),
            *map(literal_text, scheduler.progress.interim),
        ]
    return lines(*rows, *(literal_text(f"\n{each}", "$text-warning") for each in warnings))


def result(outcome: Outcome, db: str, warnings: Sequence[str], name: Naming) -> list[Block]:
    """Return this model's answer, and how the run went. If it stopped short, that comes first."""
    titles = {one_line(model.model) for model in outcome.models}
    results, excluded = findings(Query(db, outcome.experiment))
    own = [each for each in results if each.name.model in titles]
    answer = [*notice(excluded), *(short_answer(own) if own else ())]
    run = list(_how_it_went(outcome, warnings, name))
    return [*answer, *run] if outcome.finished else [*run, *answer]


def _how_it_went(outcome: Outcome, warnings: Sequence[str], name: Naming) -> Iterator[Paragraph]:
    notes = list(warnings)
    yield from (Paragraph(reason, Tone.BAD) for reason in outcome.why_unfinished(name))
    for model in outcome.models:
        yield Paragraph(f"{model.done:,} of {model.total:,} questions, {count(model.calls, 'new call')}.")
        notes += filter(None, [when_measured(model), *troubles(model, "trials", name)])
    if outcome.spent_usd is not None:
        notes.append(f"Spent so far on this study: {dollars(outcome.spent_usd)}.")
    notes += filter(None, [held_against_the_cap(outcome, name)])
    yield from (Paragraph(note, prefix=BULLET, attached=True) for note in notes)
