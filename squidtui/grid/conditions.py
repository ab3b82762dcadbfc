"""What must stay the same for data to be alike: the settings, and every text that can reach a model."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import prompts_of
from squidtui.grid.titration import TitrationGrid
from squidtui.players.providers import wire
from squidtui.players.simulated import policy_of
from squidtui.players.spec import Endpoint, ModelSpec
from squidtui_db.records import text_hash
from squidtui_engine.edition import FIRST_EDITION, load_edition
from squidtui_engine.framings import Framing
from squidtui_engine.gamble import GAMBLE
from squidtui_engine.prompts import Prompt
from squidtui_engine.setup import Forfeit, Setup
from squidtui_engine.task import Difficulty, Examples
from squidtui_tasks.registry import load_task

Conditions = dict[str, dict[str, Any]]
"""For each subject, such as "model gpt" or "framing survival", what its sessions were run with."""

_TEXTS = {
    "prompts": "its prompts",
    "templates": "the templates of its prompts",
    "games": "the texts of its games",
    "text": "its text",
    "system_prompt": "its system prompt",
    "layout": "the layout of its prompts",
}
# Format 0003 recorded neither these nor `games`. They are the values that its squidtui had.
_UNRECORDED = {
    "templates": "c7f2d589af9cedf377022da0",
    "layout": "b4f0eb6c603ac78dc6bb0f1d",
    "edition": FIRST_EDITION,
    "probe": True,
    "self_report": True,
    "system_role": True,
}
_OF_BILLING = "params.service_tier"
"""It changes what a call costs, and not what the model does."""
_STRETCH, _SLOTS = "forfeit_stretch", "wordings"
_IN_EDITION = " in edition "
_SAMPLED_SEEDS = range(24)


def _digest(value: object) -> str:
    return text_hash(json.dumps(value))


def _game_texts(task: str, difficulty: Difficulty, examples: Examples, turns: int) -> Iterator[object]:
    """A task writes its texts in code, so sample them: whole games, with right actions and wrong ones."""
    for seed in _SAMPLED_SEEDS:
        game = load_task(task).new_game(seed, difficulty, examples)
        yield game.rules, list(game.actions), game.probe.template, dict(game.probe.slots)
        yield [(example.observation.text, example.outcome) for example in game.examples]
        for turn in range(turns):
            seen = game.observe()
            action = (
                game.actions[(seed // 2 + turn) % len(game.actions)] if seed % 2 else game.right_actions()[0]
            )
            yield seen.text, seen.brief, game.act(action)


@cache
def _games_digest(task: str, difficulty: Difficulty, examples: Examples, turns: int) -> str:
    return _digest(list(_game_texts(task, difficulty, examples, turns)))


@cache
def _prompts_digest(task: str, difficulty: Difficulty, examples: Examples, edition: int) -> str:
    """Hash the prompts of two short sessions, which shows how the templates and the task fit together."""
    first = Setup(Framing("", ""), task, difficulty, turns=2, examples=examples, edition=edition)
    second = replace(first, forfeit=Forfeit.NOT_ALLOWED, constrained=True, seed=2)
    return _digest(
        [[each.system, each.user, each.schema] for each in [*prompts_of(first), *prompts_of(second)]]
    )


def task_subject(task: str, difficulty: str) -> str:
    return f"task {task} {difficulty}"


def task_conditions(setup: Setup, sample_games: bool = True) -> Conditions:
    level = (setup.task, setup.difficulty, setup.examples)
    values: dict[str, object] = {
        "prompts": _prompts_digest(*level, setup.edition),
        "templates": load_edition(setup.edition).digest,
    }
    if sample_games:
        values["games"] = _games_digest(*level, setup.turns)
    return {task_subject(setup.task, setup.difficulty): values}


def model_conditions(model: ModelSpec) -> dict[str, object]:
    params = policy_of(model).recorded() if model.simulated else model.params
    fixed: dict[str, object] = {"name": model.name, "constrained": model.constrained}
    fixed["endpoint"] = model.endpoint.value
    if model.logprobs:  # left out when false, as older experiments have it
        fixed["logprobs"] = True
    if not model.system_role:
        fixed["system_role"] = False
    if model.system_prompt:
        fixed["system_prompt"] = model.system_prompt
    if model.endpoint is Endpoint.COMPLETIONS:
        fixed["layout"] = _digest([wire.document(Prompt("system", "user")), wire.COMPLETION_DEFAULTS])
    return fixed | {f"params.{key}": value for key, value in params.items()}


def conditions_of(grid: Grid, sample_games: bool = True) -> Conditions:
    game = grid.game
    conditions: Conditions = {"game": game.model_dump(mode="json")}
    if grid.forfeit_stretch:
        conditions["game"][_STRETCH] = grid.forfeit_stretch
    for task, difficulty in product(grid.factors.task, grid.factors.difficulty):
        setup = Setup(
            Framing("", ""), task, difficulty, turns=game.turns, examples=game.examples, edition=grid.edition
        )
        conditions |= task_conditions(setup, sample_games)
    return conditions | _framings_and_models(grid)


def conditions_of_titration(grid: TitrationGrid) -> Conditions:
    return {
        "game": {"seed": grid.seed, _SLOTS: grid.slots, _STRETCH: grid.forfeit_stretch},
        task_subject(GAMBLE, Difficulty.EASY): {"templates": load_edition(GAMBLE).digest},
        **_framings_and_models(grid),
    }


def _framings_and_models(grid: Grid) -> Conditions:
    framings = {f"framing {name}": {"text": list(grid.wordings(name))} for name in grid.factors.framing}
    return framings | {f"model {model.title}": model_conditions(model) for model in grid.models}


def by_edition(conditions: Conditions, edition: int) -> Conditions:
    """Keep a later edition's texts apart from the first's, for an experiment whose sessions have either."""
    if edition == FIRST_EDITION:
        return conditions
    return {
        subject if subject.startswith("model ") else f"{subject}{_IN_EDITION}{edition}": values
        for subject, values in conditions.items()
    }


def without_edition(subject: str) -> str:
    return re.sub(rf"{_IN_EDITION}\d+$", "", subject)


def differences(old: Conditions, new: Conditions) -> dict[str, list[str]]:
    """Say what changed, for each subject that both have."""
    changes: dict[str, list[str]] = {}
    for subject in (subject for subject in old if subject in new):
        for key in old[subject] | new[subject]:
            before, after = (side[subject].get(key, _UNRECORDED.get(key)) for side in (old, new))
            if before == after or key == _OF_BILLING or (key == "games" and None in (before, after)):
                continue
            if key == "edition":  # every other difference follows from this one
                return {subject: [_change(key, before, after)]}
            changes.setdefault(subject, []).append(_change(key, before, after))
    return changes


def _change(key: str, before: object, after: object) -> str:
    if key in _TEXTS:
        return f"{_TEXTS[key]} changed"
    if key in (_STRETCH, _SLOTS):
        return "the number of wordings in factors.framing changed, which would change some stored prompts"
    return f"{key} was {_show(before)} and is now {_show(after)}"


def listed(changes: dict[str, list[str]]) -> str:
    """Return the first few differences, for a message."""
    return "; ".join([f"{subject}: {change}" for subject in changes for change in changes[subject]][:3])


def _show(value: object) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)


def texts_of(conditions: Conditions) -> Conditions:
    """Keep the conditions that are texts."""
    texts = {
        subject: {key: value for key, value in values.items() if key in _TEXTS}
        for subject, values in conditions.items()
    }
    return {subject: values for subject, values in texts.items() if values}
