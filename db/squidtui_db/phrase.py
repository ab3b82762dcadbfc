"""A phrase to search for, as patterns that match the same texts in SQLite, PostgreSQL and Python.

The databases' own ideas of case differ, so each letter's forms are spelled out. There is no index of words:
it would miss their parts, and keeping it up would slow a run.
"""

import re
from dataclasses import dataclass

from sqlalchemy import ColumnElement

from squidtui_engine.errors import InputError
from squidtui_engine.text import storable

MOST_CHARACTERS = 1_000


@dataclass(frozen=True)
class Phrase:
    text: str

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError("The search is empty. Give the words to look for.")
        if storable(self.text) != self.text:
            raise InputError("The search holds a NUL or bytes that are not text. Type it again in UTF-8.")
        if len(self.text) > MOST_CHARACTERS:
            raise InputError(f"The search is over {MOST_CHARACTERS:,} characters. Look for a part of it.")

    @property
    def pattern(self) -> str:
        """A regular expression, for PostgreSQL and Python alike."""
        return "".join(
            f"[{forms}]" if len(forms) > 1 else re.escape(forms) for forms in map(_forms, self.text)
        )

    def within(self, column: ColumnElement[str], dialect: str) -> ColumnElement[bool]:
        if dialect == "postgresql":
            return column.regexp_match(self.pattern)
        # LIKE is the quicker by far, but knows the case of ASCII alone. GLOB settles the other letters.
        unknown = {letter for letter in self.text if not letter.isascii() and len(_forms(letter)) > 1}
        escaped = {"/": "//", "%": "/%", "_": "/_"}
        like = "".join("_" if each in unknown else escaped.get(each, each) for each in self.text)
        roughly = column.like(f"%{like}%", escape="/")
        if not unknown:
            return roughly
        glob = "".join(
            f"[{forms}]" if len(forms) > 1 or forms in "*?[" else forms for forms in map(_forms, self.text)
        )
        return roughly & column.bool_op("GLOB")(f"*{glob}*")


def _forms(character: str) -> str:
    """Return a character in each case."""
    upper = character.upper()
    forms = {character, character.lower(), upper, upper.lower(), "ς" if upper == "Σ" else character}
    return "".join(sorted(form for form in forms if len(form) == 1))
