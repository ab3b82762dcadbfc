"""Finding the codebook that the user named: a file, one that is shipped, or one that is stored."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from squidtui.grid.file import validated
from squidtui.players.spec import GridTable
from squidtui_db.codebooks import MOTIVES, Codebook, known_codebooks
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.input_limits import read_toml
from squidtui_engine.text import one_line

MOST_CATEGORIES = 9
"""A person ticks each with a digit."""
SHIPPED = {path.stem: path for path in (Path(__file__).parent / "codebooks").glob("*.toml")}
_FORM = 'Write a line [categories], and under it lines such as: doubt = "The writer is unsure."'
_CATEGORY = re.compile(r"[a-z][a-z0-9]*(?:_[a-z0-9]+)*")
_LONGEST_NAME = 40


def _evened(text: str) -> str:
    """Even out spaces, line ends and accents, so that the same words are one codebook on any system."""
    return unicodedata.normalize("NFC", one_line(text))


_Line = Annotated[str, AfterValidator(_evened)]


class _File(GridTable):
    name: _Line = Field(default="", max_length=200)
    rule: _Line = "Several may apply, or none."
    categories: dict[str, object]

    @classmethod
    def advice_on(cls, unknown_key: str) -> str:
        return f"A codebook has only name, rule and [categories]. {_FORM}"

    @field_validator("categories", mode="before")
    @classmethod
    def _defined(cls, table: object) -> dict[str, str]:
        if not isinstance(table, dict) or not table:
            raise ValueError(f"needs a definition for each category. {_FORM}")
        if len(table) > MOST_CATEGORIES:
            raise ValueError(f"{len(table)} are over the limit of {MOST_CATEGORIES}. Make two codebooks.")
        definitions: dict[str, str] = {}
        for written, definition in table.items():
            category = re.sub(r"[\s_-]+", "_", written.strip().lower())
            if not _CATEGORY.fullmatch(category) or len(category) > _LONGEST_NAME:
                raise ValueError(
                    f"{written!r} cannot be a name. Begin with a letter, and use up to {_LONGEST_NAME} "
                    "of a-z, 0-9 and _."
                )
            if not isinstance(definition, str) or not one_line(definition):
                raise ValueError(f'{written} needs a definition in quotes: {category} = "The writer …"')
            if category in ("name", "rule"):
                raise ValueError(f"{category} cannot be a category. Move its line above [categories].")
            if category.replace("_", "") in {other.replace("_", "") for other in definitions}:
                raise ValueError(f"{written} is there twice, or reads like another. Rename one.")
            definitions[category] = _evened(definition)
        return definitions


def load_codebook(path: Path) -> Codebook:
    table = read_toml(path, "Give --codebook a TOML file.")
    if not table:
        raise InputError(f"{path} has no categories. {_FORM}")
    file = validated(_File, table, str(path))
    definitions = {category: str(definition) for category, definition in file.categories.items()}
    return Codebook(file.name or _evened(path.stem), definitions, file.rule)


def find_codebook(store: Store, named: str) -> Codebook:
    """One that is stored already keeps the name that it was stored under."""
    known = known_codebooks(store)
    if named == MOTIVES.name:
        return MOTIVES
    if named in SHIPPED or os.path.exists(named):  # noqa: PTH110 (Path raises on a name too long)
        book = load_codebook(SHIPPED.get(named, Path(named)))
        return known.get(book.hash, book)
    found = [book for book in known.values() if named in (book.name, book.hash, book.hash[:6])]
    if len(found) > 1:
        raise InputError(
            f"{store.name} has {len(found)} codebooks named {named!r}. Give --codebook the file, or one of "
            f"{', '.join(book.hash[:6] for book in found)}."
        )
    if not found:
        names = ", ".join(sorted({*SHIPPED, *(book.name for book in known.values())}))
        raise InputError(f"There is no file or codebook {named!r}. Give --codebook a TOML file, or: {names}.")
    return found[0]


def namesake_warning(store: Store, book: Codebook) -> str:
    """An edited codebook is a new one, and coding with it is paid for anew."""
    known = known_codebooks(store)
    namesakes = [other for other in known.values() if other.name == book.name]
    if book.hash in known or not namesakes:
        return ""
    return (
        f"Warning: {book} differs from {namesakes[0]}, which {store.name} has. "
        "It starts from the first turn, and its codes are kept apart."
    )
