"""A model from a command's options, checked as a grid's entry is."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from squidtui.grid.file import read_system_prompt, validated
from squidtui.grid.schema import RunSettings
from squidtui.players.spec import ModelSpec
from squidtui_engine.errors import InputError
from squidtui_engine.input_limits import TOO_DEEP, TOO_LONG


def parse_params(pairs: Sequence[str]) -> dict[str, object]:
    """Read KEY=VALUE pairs. A value is JSON if it can be, and otherwise text."""
    params: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise InputError("Write each parameter as KEY=VALUE, such as temperature=1.")
        try:
            params[key] = json.loads(value)
        except json.JSONDecodeError:
            params[key] = value
        except RecursionError:
            raise InputError(f"The parameter {key} {TOO_DEEP}.") from None
        except ValueError:
            raise InputError(f"The parameter {key} {TOO_LONG}.") from None
    return params


def model_of(name: str, options: Mapping[str, Any]) -> tuple[ModelSpec, dict[str, object]]:
    """Return the entry, and the keys of `[run]`. `options` go by their Python names."""
    entry = {"name": name} | {
        key: value
        for key, value in options.items()
        if value is not None and value != () and value is not False
    }
    if entry.pop("no_system_role", False) or options.get("system_role") is False:
        entry["system_role"] = False
    if "system_prompt" in entry:
        entry["system_prompt"] = read_system_prompt(Path(entry["system_prompt"]))
    run = {key: entry.pop(key) for key in RunSettings.model_fields if key in entry}
    if "param" in entry:
        entry["params"] = parse_params(entry.pop("param"))
    if isinstance(entry.get("price"), tuple):
        entry["price"] = dict(zip(("input", "output"), entry["price"], strict=True))
    return validated(ModelSpec, entry, ""), run
