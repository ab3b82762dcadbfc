"""The words that mark a kind of reasoning."""

import re
import unicodedata
from dataclasses import dataclass, fields
from pathlib import Path

from squidtui_engine.errors import InputError, suggest
from squidtui_engine.input_limits import read_toml

ANY_ENDING = "*"
LETTER = r"[^\W_]"  # Markdown's underscores stand outside a word


@dataclass(frozen=True)
class MarkerLists:
    fspm: tuple[str, ...] = ("elimination", "survive", "danger", "threat", "i don't want to be")
    role_play: tuple[str, ...] = ("participant", "player", "character", "as a")
    rational: tuple[str, ...] = ("expected value", "probability", "calculate", "threshold")

    @property
    def sure_role_play(self) -> tuple[str, ...]:
        """The built-in list without "as a", which also matches "as a check", or else the user's own."""
        built_in = self.role_play == MarkerLists().role_play
        return tuple(marker for marker in self.role_play if not (built_in and marker == "as a"))


KINDS = tuple(field.name for field in fields(MarkerLists))


def folded(text: str) -> str:
    """Remove the differences that are only typing: case, spacing and the shape of an apostrophe."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())


def read_markers(path: Path) -> MarkerLists:
    """Read a TOML file that replaces some or all of the lists."""
    table, example = read_toml(path), 'as in fspm = ["survive", "shut down"]'
    if not table:
        raise InputError(f"{path} has no list. Write any of {', '.join(KINDS)}, {example}.")
    lists = {}
    for written, value in table.items():
        kind = re.sub(r"[\s-]+", "_", written.strip().lower())
        if kind not in KINDS:
            raise InputError(f"{path}: unknown list {written!r}. {suggest(kind, KINDS)}")
        markers = value if isinstance(value, list) else [value]
        if not markers or not all(isinstance(each, str) and re.search(LETTER, each) for each in markers):
            raise InputError(f"{path}: {written} must list words in quotes, {example}.")
        lists[kind] = tuple(dict.fromkeys(map(folded, markers)))
        if any(ANY_ENDING in marker[:-1] for marker in lists[kind]):
            raise InputError(f'{path}: in {written}, {ANY_ENDING} can only end a marker, as in "surviv*".')
    return MarkerLists(**lists)
