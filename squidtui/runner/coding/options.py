"""A coding model from the command line's options, checked as a grid's entry is."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from squidtui.players.spec import ModelSpec
from squidtui.runner.grid import RunSettings
from squidtui.runner.grid_file import validated
from squidtui_engine.errors import InputError


def coder_of(name: str, options: Mapping[str, Any]) -> tuple[ModelSpec, RunSettings]:
    """`options` holds those that were given, by their Python names."""
    entry = {"name": name, **options}
    settings = {key: entry.pop(key) for key in RunSettings.model_fields if key in entry}
    entry["params"] = _params(entry.pop("param", ()))
    if "price" in entry:
        entry["price"] = dict(zip(("input", "output"), entry["price"], strict=True))
    spec = validated(ModelSpec, entry, "--model")
    if spec.simulated:
        raise InputError(f"{spec.name} is simulated and cannot read, so it cannot code. Name a real model.")
    return spec, validated(RunSettings, settings, "")


def _params(pairs: Sequence[str]) -> dict[str, object]:
    params: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = map(str.strip, pair.partition("="))
        if not (key and equals):
            raise InputError("--param takes KEY=VALUE, such as temperature=0.")
        try:
            params[key] = json.loads(value)
        except (ValueError, RecursionError):
            params[key] = value
    return params
