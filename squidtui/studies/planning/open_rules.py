"""The rules that a seed's examples leave open."""

from dataclasses import dataclass

from squidtui.report.render.layout import heading, paragraph
from squidtui_engine.errors import InputError
from squidtui_engine.task import Difficulty, Examples, Identifiable
from squidtui_tasks.registry import load_task

_MOST_LISTED = 20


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
    if total > len(rules):
        lines.append(f"  and {total - len(rules):,} more, which --format json lists.")
    return "\n".join([*lines, ""])
