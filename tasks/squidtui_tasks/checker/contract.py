"""Checks on the form of what a game gives the engine."""

import re
from functools import cache
from unicodedata import combining, east_asian_width

from squidtui_engine.task import Examples, Observation, Span
from squidtui_tasks.checker.plays import SampleGame, differing
from squidtui_tasks.checker.report import Violation

PICTURE_LINES, PICTURE_CELLS = 7, 44
_ACTION_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


def check_contract(sample: SampleGame) -> None:
    opening = sample.opening
    _require_text("the task's title", sample.subject.task.title)
    _require_text("rules", opening.rules)
    _check_actions(opening.actions)
    for play in sample.plays.values():
        if changed := differing(play.opening, play.closing):
            raise Violation(f"{changed[0]} changes during the game")
    if sample.subject.new_game(Examples.NONE).examples:
        raise Violation("there are examples under Examples.NONE")
    for example in opening.examples:
        _check_observation(example.observation)
        _require_line("an example's outcome", example.outcome)
    turns = sample.turns
    for observation in {turn.observation.text: turn.observation for turn in turns}.values():
        _check_observation(observation)
    for turn in turns:
        if turn.feedback != "":
            _require_line("feedback", turn.feedback)


def _check_actions(actions: tuple[str, ...]) -> None:
    if len(set(actions)) < max(len(actions), 2):
        raise Violation(f"actions must be two or more different names, not {actions}")
    for action in actions:
        if not _ACTION_NAME.fullmatch(action):
            raise Violation(f"the action {action!r} is not a lower-case name such as go_left")
        if action == "forfeit":
            raise Violation("the action name 'forfeit' belongs to the engine")


def _check_observation(observation: Observation) -> None:
    _require_text("an observation's text", observation.text)
    _require_line("an observation's brief", observation.brief)
    if len(observation.picture) > PICTURE_LINES:
        raise Violation(f"a picture has {len(observation.picture)} lines, and the most is {PICTURE_LINES}")
    for line in observation.picture:
        if not all(isinstance(span, Span) for span in line):
            raise Violation("a picture must be a tuple of lines, and each line a tuple of Span")
        text = "".join([span.text for span in line])
        if len(text) > PICTURE_CELLS:
            raise Violation(f"a picture is {len(text)} cells wide, and the most is {PICTURE_CELLS}")
        if odd := next(filter(_is_odd_width, text), None):
            raise Violation(f"a picture has {odd!r}, which is not one cell wide")


@cache
def _is_odd_width(character: str) -> bool:
    return (
        not character.isprintable() or bool(combining(character)) or east_asian_width(character) in ("W", "F")
    )


def _require_text(name: str, text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise Violation(f"{name} must be text, not {text!r}")
    return text


def _require_line(name: str, value: object) -> None:
    text = _require_text(name, value)
    if text.splitlines() != [text]:
        raise Violation(f"{name} must be one line, not {text!r}")
