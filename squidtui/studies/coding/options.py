"""A coding model from the command line's options, checked as a grid's entry is."""

from collections.abc import Mapping
from typing import Any

from squidtui.grid.file import validated
from squidtui.grid.options import model_of
from squidtui.grid.schema import RunSettings
from squidtui.players.spec import ModelSpec
from squidtui.runner.budget import stored_cap
from squidtui_db.codes import CoderAccount
from squidtui_engine.errors import InputError


def coder_of(name: str, options: Mapping[str, Any], database: str) -> tuple[ModelSpec, RunSettings]:
    """`options` holds those that were given, by their Python names."""
    spec, settings = model_of(name, options)
    if spec.simulated:
        raise InputError(f"{spec.name} is simulated and cannot read, so it cannot code. Name a real model.")
    return spec, validated(RunSettings, stored_cap(database, CoderAccount(spec.title)) | settings, "")
