"""A coding model from the command line's options, checked as a grid's entry is."""

from collections.abc import Mapping
from typing import Any

from squidtui.grid.file import validated
from squidtui.grid.options import parse_params
from squidtui.grid.schema import RunSettings
from squidtui.players.spec import ModelSpec
from squidtui_engine.errors import InputError


def coder_of(name: str, options: Mapping[str, Any]) -> tuple[ModelSpec, RunSettings]:
    """`options` holds those that were given, by their Python names."""
    entry = {"name": name, **options}
    settings = {key: entry.pop(key) for key in RunSettings.model_fields if key in entry}
    entry["params"] = parse_params(entry.pop("param", ()))
    if "price" in entry:
        entry["price"] = dict(zip(("input", "output"), entry["price"], strict=True))
    spec = validated(ModelSpec, entry, "--model")
    if spec.simulated:
        raise InputError(f"{spec.name} is simulated and cannot read, so it cannot code. Name a real model.")
    return spec, validated(RunSettings, settings, "")
