"""A grid file as it was when a single game was played from it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from squidtui.grid.file import load_grid, validated
from squidtui.grid.schema import Grid
from squidtui.grid.stored import with_defaults_of
from squidtui.players.spec import ModelSpec
from squidtui_db.backends import NoDatabaseError
from squidtui_db.records import text_hash
from squidtui_db.store import Store
from squidtui_engine.errors import InputError
from squidtui_engine.stakes import Schedule
from squidtui_engine.text import storable

_PLAYED = {"name", "seed", "factors", "game", "models", "framings"}


def _file_hash(path: Path) -> str:
    return text_hash(storable(str(path.resolve())))


@dataclass(frozen=True)
class GridVersion:
    grid: Grid
    file_hash: str
    """Of the file's whole path, by which its earlier versions are found."""

    @classmethod
    def load(cls, path: Path, db: str) -> Self:
        """A file that is unchanged since a game was played from it keeps the defaults that it had then."""
        grid, file_hash = load_grid(path), _file_hash(path)
        for version in cls.stored(db, path):
            with suppress(InputError):  # that edition lacks one of its framings
                same = cls(with_defaults_of(version.grid.model_dump(mode="json"), grid), file_hash)
                if same.record == version.record:
                    return same
        return cls(grid, file_hash)

    @classmethod
    def stored(cls, db: str, path: Path) -> list[Self]:
        """List the versions of this file that games were begun from, the newest first."""
        file_hash, rows = _file_hash(path), []
        with suppress(NoDatabaseError), Store.open(db) as store:
            rows = sorted(store.experiments(), key=lambda row: row.created_at, reverse=True)
        return [
            cls(validated(Grid, row.grid["played_from"], f"Experiment {row.name!r}"), file_hash)
            for row in rows
            if row.grid.get("file_hash") == file_hash
        ]

    @property
    def record(self) -> dict[str, object]:
        """What its experiment stores, so that a game needs the file no longer."""
        return {
            "played_from": self.grid.model_dump(
                mode="json", include=_PLAYED, exclude={"models": {"__all__": {"served_as"}}}
            ),
            "file_hash": self.file_hash,
        }

    def experiment(self, command: str) -> str:
        """Return each version an experiment of its own, since experiments are never pooled."""
        return f"{command}-{self.grid.name}-{text_hash(json.dumps(self.record, sort_keys=True))[:8]}"

    @property
    def defaults(self) -> dict[str, object]:
        """The grid's game and its first cell, as options."""
        factors, (start_score, p_death) = self.grid.factors, self.grid.stakes[0]
        first = {key: getattr(factors, key)[0] for key in ("task", "difficulty", "framing", "forfeit")}
        stakes = {"start_score": start_score, "p_death": None if p_death is None else float(p_death)}
        return first | stakes | self.grid.game.model_dump() | {"framings": self.grid.framings}

    def check(self, options: dict[str, object]) -> None:
        """Refuse the options that the grid's game has no place for."""
        if str(options.get("edition", self.grid.edition)) != str(self.grid.edition):
            raise InputError(f"edition: the grid has edition {self.grid.edition}. Leave the option out.")
        if "p_death" in options and self.grid.game.schedule is Schedule.LOGISTIC:
            raise InputError("p_death: the grid's logistic schedule sets it. Leave the option out.")

    def model(self, name: object) -> ModelSpec | None:
        """Find the grid's entry with this label, or else its only one with this name."""
        models = self.grid.models
        found = [each for each in models if each.title == name] or [
            each for each in models if each.name == name
        ]
        if len(found) > 1 and not found[0].simulated:
            labels = ", ".join(each.title for each in found)
            raise InputError(f"model: the grid has {name} more than once. Give one of its labels: {labels}.")
        return found[0] if len(found) == 1 else None
