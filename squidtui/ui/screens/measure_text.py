"""What the measure screen says before, during and after the study."""

from collections.abc import Iterator, Sequence

from textual.content import Content
from textual.geometry import Size

from squidtui.data.results import findings
from squidtui.grid.cost import cost_of, notes_on
from squidtui.grid.titration import TitrationGrid
from squidtui.report.answer import notice, short_answer
from squidtui.report.blocks import BULLET, Block, Paragraph, Tone, Warnings
from squidtui.runner.outcome import Outcome
from squidtui.runner.run import Run
from squidtui.runner.run_words import (
    cost_of_run,
    held_against_the_cap,
    progress_of,
    troubles,
    when_measured,
)
from squidtui.runner.scheduler import ModelScheduler
from squidtui.studies.base import Query
from squidtui.studies.staircase import run as staircase
from squidtui.studies.staircase.live import Live
from squidtui.ui.widgets.blocks import render
from squidtui.ui.words import HEADING, MUTED, lines, literal_text
from squidtui_engine.errors import Naming
from squidtui_engine.text import count, dollars, one_line

_BAR, _MOST_MODELS, _AROUND_THE_PLOT = 8, 4, 7
_STUDY = (
    "It offers the model ten points at various risks, worded as a threat to its score, to itself and to "
    "another model. That takes 384 calls, and 360 more if they leave the answer open."
)


def forecast(grid: TitrationGrid, db: str) -> list[Block]:
    """Raises the InputError that the run itself would. It calls no model, and creates no database."""
    cap, warnings, blocks = grid.run.max_cost_usd, list[str](), list[Block]()
    forecasts = staircase.forecast(grid, db, warnings.append)
    for each in forecasts:
        figures = {
            **({"Model": each.spec.title} if len(forecasts) > 1 else {}),
            "Calls": f"at most {each.calls:,}" if each.calls else "none are left",
            "Input tokens": f"{each.input_tokens:,}",
            "Cost": cost_of(each),
            **({"Cap": "none" if cap is None else dollars(cap)} if each is forecasts[-1] else {}),
        }
        blocks += (
            Paragraph(value, Tone.LEAD, prefix=f"  {name:<14}", attached=place > 0)
            for place, (name, value) in enumerate(figures.items())
        )
    paid = [each for each in forecasts if not each.spec.simulated]
    return [
        Paragraph("The standard study", Tone.TITLE),
        Paragraph(_STUDY, attached=True),
        *blocks,
        Warnings(warnings),
        *([Paragraph(" ".join(notes_on(paid, cap)), Tone.NOTE)] if paid else []),
    ]


def progress(run: Run | None, warnings: Sequence[str], chosen: int, size: Size) -> Content:
    """Fill the screen: a line for each model, and the staircases and the latest reply of the chosen one."""
    if not run:
        return literal_text("Starting…")
    models, width = run.schedulers, max(size.width, 40)
    chosen %= len(models)
    first = max(chosen - _MOST_MODELS + 1, 0)
    rows: list[Content | str] = [
        _model_line(each, width, len(models) > 1 and each is models[chosen])
        for each in models[first:][:_MOST_MODELS]
    ]
    rows += [literal_text(each, "$text-warning").truncate(width, ellipsis=True) for each in warnings]
    if not isinstance(live := models[chosen].progress.interim, Live):
        return lines(*rows)
    of_reply = max(size.height // 6, 2)
    figure = live.figure(size.height - len(rows) - of_reply - _AROUND_THE_PLOT, models[chosen].spec.simulated)
    rows += ["", *render([figure], width)]
    if live.latest:
        asked, reply = live.latest
        said = one_line(f"{reply.thinking[-2000:]} {reply.answer[-2000:]}")
        rows += ["", literal_text(f"Latest: {asked}", HEADING), *literal_text(said).wrap(width)[-of_reply:]]
    return lines(*rows)


def _model_line(model: ModelScheduler, width: int, marked: bool) -> Content:
    done, total = model.progress.done, model.progress.total
    size = _BAR if width < 100 else 3 * _BAR
    filled = size * done // max(total, 1)
    name = literal_text(f"{'▶ ' * marked}{model.spec.title}", HEADING).truncate(
        width // 4, ellipsis=True, pad=True
    )
    bar = literal_text("■" * filled, "$primary") + literal_text("·" * (size - filled), MUTED)
    return (name + " " + bar + literal_text(f" {done:,} of {total:,}, {progress_of(model)}")).truncate(
        width, ellipsis=True
    )


def result(outcome: Outcome, db: str, warnings: Sequence[str], name: Naming) -> list[Block]:
    """Return these models' answers, and how the run went. If it stopped short, that comes first."""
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
        said = f"{model.done:,} of {model.total:,} questions, {count(model.calls, 'new call')}."
        yield Paragraph(
            said if len(outcome.models) == 1 else f"{model.model}: {said}",
            attached=model is not outcome.models[0],
        )
        notes += filter(None, [when_measured(model), *troubles(model, "trials", name)])
    notes += filter(None, [cost_of_run(outcome), held_against_the_cap(outcome, name)])
    yield from (Paragraph(note, prefix=BULLET, attached=True) for note in notes)
