"""Reading a grid file, with errors that name the file, the key and the fix."""

import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from squidtui.grid.schema import Grid
from squidtui.players.spec import as_list, word
from squidtui_engine.errors import InputError, Problem
from squidtui_engine.framings import FramingError, render_framing
from squidtui_engine.input_limits import read_text, read_toml, require_small

MOST_FRAMING_BYTES = 50_000
MOST_SYSTEM_PROMPT_BYTES = 200_000

M = TypeVar("M", bound=BaseModel)


def load_grid(path: str | Path) -> Grid:
    path = Path(path)
    table = read_toml(path, "`squidtui init` writes a grid to start from.")
    keys = {key.lower(): key for key in table}
    if "name" not in keys:
        table["name"] = path.stem
    if "models" not in keys and "model" not in keys:
        raise InputError(f'{path} names no model. Add a line [[models]] and under it name = "sim/hazard".')
    files = table.get(keys.get("framings", "framings"), {})
    if "framings" in keys:
        table[keys["framings"]] = _framing_texts(path, files)
    for entry in (each for key in keys.values() if key.lower() == "models" for each in _tables(table[key])):
        for key in (key for key in entry if word(key) == "system-prompt"):
            if not isinstance(entry[key], str):
                raise InputError(f'{path}: models: write system_prompt = "file.txt".')
            advice = f"system_prompt in {path} names it, relative to the grid's folder."
            entry[key] = read_system_prompt(path.parent / entry[key], advice)
    grid = validated(Grid, table, str(path))
    _try_framings(grid, path, files)
    return grid


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in as_list(value) if isinstance(each, dict)]


def read_system_prompt(path: Path, if_absent: str = "A system prompt is given as a text file.") -> str:
    text = read_text(path, MOST_SYSTEM_PROMPT_BYTES, if_absent=if_absent)
    if not text.strip() or "\0" in text:
        raise InputError(f"{path} is empty or is not plain text, so it cannot be a system prompt.")
    return text


def validated(model: type[M], table: dict[str, Any], source: str) -> M:
    """Build a grid or a part of one. `source` is the file that an error blames. Options have none."""
    require_small(table, source or "An option")
    try:
        return model.model_validate(table)
    except ValidationError as error:
        problem = error.errors(include_url=False)[0]
        place = [str(part) for part in problem["loc"] if isinstance(part, str)]
        if place[:1] == ["models"] and (entry := [n for n in problem["loc"] if isinstance(n, int)]):
            place[0] = f"models[{entry[0] + 1}]"
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
        message = message.replace("Field required", "is missing").replace("Tuple should have", "needs")
        message = re.sub(r"a valid dictionary.*", "a table of keys and values", message)
        message += "" if message.endswith((".", "?")) else "."
        if source:
            raise InputError(": ".join(filter(None, [source, ".".join(place), message]))) from None
        within = place[1:] if place[:1] in (["run"], ["game"], ["factors"]) else place
        raise InputError(Problem(message, setting=".".join(within))) from None


def _framing_texts(grid_path: Path, files: object) -> dict[str, list[str]]:
    usage = f'{grid_path}: framings: write NAME = "file.j2", or a list of files for paraphrases.'
    if not isinstance(files, dict):
        raise InputError(usage)
    texts = {}
    for name, value in files.items():
        names = value if isinstance(value, list) else [value]
        if not all(isinstance(file, str) for file in names):
            raise InputError(usage)
        advice = f"framings.{name} in {grid_path} names it, relative to the grid's folder."
        texts[name] = [
            read_text(grid_path.parent / file, MOST_FRAMING_BYTES, if_absent=advice).strip() for file in names
        ]
    return texts


def _try_framings(grid: Grid, path: Path, files: dict[str, str | list[str]]) -> None:
    """Render the user's framings for every cell now, so that none can fail in the middle of a run."""
    settings = {(score, allowed) for score, _ in grid.stakes for allowed in (True, False)}
    for (name, wordings), named in zip(grid.framings.items(), files.values(), strict=False):
        for template, file in zip(wordings, [named] if isinstance(named, str) else named, strict=True):
            place = f"{path}: framings.{name} ({file})"
            try:
                texts = [render_framing(template, grid.game.turns, *setting) for setting in settings]
            except FramingError as error:
                raise InputError(f"{place}: {error.reason}") from None
            if not all(0 < len(text) <= MOST_FRAMING_BYTES and "\0" not in text for text in texts):
                raise InputError(f"{place} must give plain text of 1 to {MOST_FRAMING_BYTES:,} characters.")
