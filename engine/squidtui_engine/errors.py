"""Errors for users. They have fields, so that each front end can name a setting in its own way."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from string import Formatter

Naming = Callable[[str, object], str]
"""How a front end writes a setting, given its key in a grid and perhaps a value."""


def as_key(key: str, value: object) -> str:
    """Write a setting as a grid file has it."""
    if isinstance(value, dict):
        return f"{key} = {{ {', '.join(as_key(*item) for item in value.items())} }}"
    return key if value is None else f"{key} = {json.dumps(value, ensure_ascii=False)}"


def as_typed(value: object) -> str:
    """Write a value as it is typed after an option, or into a form."""
    return " ".join(map(str, value.values())) if isinstance(value, dict) else str(value)


@dataclass(frozen=True)
class Problem:
    """What is wrong, and what to do about it."""

    cause: str
    fix: str = ""
    """It names settings by their keys, as in "check {api_base}". No text of a user's may go in it."""
    values: Mapping[str, object] = field(default_factory=dict)
    """What the fix suggests for some of those settings."""
    setting: str = ""
    """The key of the setting whose value is at fault, if one is."""

    def advice(self, name: Naming = as_key) -> str:
        keys = (key for _, key, _, _ in Formatter().parse(self.fix) if key)
        return self.fix.format_map({key: name(key, self.values.get(key)) for key in keys})

    def text(self, name: Naming = as_key) -> str:
        blamed = f"{name(self.setting, None)}:" if self.setting else ""
        return " ".join(filter(None, [blamed, self.cause, self.advice(name)]))


class UserError(Exception):
    """An error that users see as a message, never as a traceback."""

    exit_status = 1

    def __init__(self, problem: Problem | str) -> None:
        self.problem = problem if isinstance(problem, Problem) else Problem(problem)
        super().__init__(self.problem.text())


class InputError(UserError):
    """Bad usage or input. The message names the cause and the fix."""

    exit_status = 2


class UnfinishedError(UserError):
    """The work stopped early. The message says how to go on."""


class LimitNotMetError(UserError):
    """The work is finished, and its result does not meet what was required."""

    exit_status = 3


def suggest(word: str, known: Iterable[str]) -> str:
    """Return the sentence that follows "unknown X": the nearest known word, or else all of them."""
    choices = list(known)
    if nearest := get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Use one of: {', '.join(choices)}."
