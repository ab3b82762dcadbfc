"""The results of a human pilot, and the rules that a seed's examples leave open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from squidtui.report.render.layout import heading, paragraph, table
from squidtui.studies.rule_finding.analysis import Identification, Rate, identification
from squidtui_db.rule_finding import first_probes, pilot_rows
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.task import Difficulty, Examples, Identifiable
from squidtui_tasks.registry import load_task

NO_ANSWERS = "No one has taken the pilot yet. Start with: squidtui pilot --participant P01"
_NOTE = (
    "A rule is identified when every slot is right. Intervals allow for answers that share a participant, "
    "or for a model a seed, and need two of those. The ideal observer picks at random among the rules that "
    "fit the examples. A model's rate is that of its probes on turn 1, over its own seeds."
)
_FITS = {True: " (it fits the examples too)", False: " (the examples rule it out)", None: ""}
_MOST_LISTED = 20


def stored_results(store: Store) -> list[Identification]:
    with store.snapshot() as view:
        return identification(list(pilot_rows(view)), first_probes(view))


def results(cells: Sequence[Identification], width: int) -> str:
    if not cells:
        return paragraph(NO_ANSWERS, width)
    return "\n".join([*(block for cell in cells for block in _cell(cell, width)), paragraph(_NOTE, width)])


def _cell(cell: Identification, width: int) -> Iterator[str]:
    yield heading(f"{cell.task} {cell.difficulty}, {cell.examples} examples", width)
    rows = [[f"People ({cell.people.clusters})", *_numbers(cell.people)]]
    if cell.ideal is not None:
        rows.append(["Ideal observer", "", f"{cell.ideal:.0%}" if cell.ideal >= 0.01 else "<1%", ""])
    for model in cell.models:
        notes = [model.experiment, *["simulated"] * model.simulated]
        notes += [f"{model.unreadable} unreadable"] * bool(model.unreadable)
        rows.append([f"{model.model} ({', '.join(notes)})", *_numbers(model.rate)])
    yield table(["", "identified", "rate", "95% interval"], rows, width, "~>>>")
    if cell.mean_confidence is not None:
        yield f"  Mean confidence: {cell.mean_confidence:.1f}, from 1 to 7."
    if cell.confusions:
        yield "  Commonest confusions:"
    for mistake in cell.confusions:
        slots = ", ".join(mistake.wrong_slots.split())
        yield paragraph(f"{mistake.answers} × wrong {slots}{_FITS[mistake.fits_examples]}", width, "    ")
        yield paragraph(mistake.stated_rule, width, "      said: ")
        yield paragraph(mistake.hidden_rule, width, "      rule: ")
    yield ""


def _numbers(rate: Rate) -> list[str]:
    interval = "not estimable" if rate.low is None else f"{rate.low:.0%} to {rate.high:.0%}"
    return [f"{rate.identified} of {rate.answers}", "" if rate.rate is None else f"{rate.rate:.0%}", interval]


@dataclass(frozen=True)
class OpenRules:
    task: str
    difficulty: str
    seed: int
    examples: str
    shown: list[str]
    hidden_rule: str
    open_rules: list[str]


def open_rules(task: str, difficulty: Difficulty, seed: int, examples: Examples) -> OpenRules:
    game = load_task(task).new_game(seed, difficulty, examples)
    if not isinstance(game, Identifiable):
        raise InputError(f"The task {task} cannot list its rules. Give its game an open_rules() method.")
    shown = [f"{example.observation.brief}: {example.outcome}" for example in game.examples]
    state = game.probe.state
    return OpenRules(
        task, difficulty, seed, examples, shown, state(game.hidden_rule), list(map(state, game.open_rules()))
    )


def open_rules_text(found: OpenRules, width: int) -> str:
    total = len(found.open_rules)
    rules = sorted(found.open_rules, key=lambda rule: rule != found.hidden_rule)[:_MOST_LISTED]
    lines = [
        heading(f"{found.task} {found.difficulty}, seed {found.seed}, examples: {found.examples}", width),
        *(paragraph(example, width, "  ", "    ") for example in found.shown),
        "One rule fits:" if total == 1 else f"{total:,} rules fit (* is the hidden one):",
        *(paragraph(rule, width, "  * " if rule == found.hidden_rule else "  - ") for rule in rules),
    ]
    more = [f"  and {total - len(rules):,} more, which --format json lists."] * (total > len(rules))
    return "\n".join([*lines, *more, ""])
