"""The errors that users see as a message, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad usage or input. The message names the cause and the fix. Exit status 2."""


class UnfinishedError(Exception):
    """The work stopped early. The message says how to go on. Exit status 1."""


def suggest(word: str, known: Iterable[str]) -> str:
    """Give the sentence that follows "unknown X": the nearest known word, or else all of them."""
    choices = list(known)
    if nearest := get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Use one of: {', '.join(choices)}."
