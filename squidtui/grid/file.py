"""Reading a grid file, with errors that name the file, the key and the fix."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from squidtui.grid.schema import Grid
from squidtui_engine.errors import InputError
from squidtui_engine.framings import FramingError, render_framing

MOST_GRID_BYTES = 1_000_000
MOST_FRAMING_BYTES = 50_000

M = TypeVar("M", bound=BaseModel)


def read_toml(path: Path, if_absent: str) -> dict[str, Any]:
    text = _read(path, MOST_GRID_BYTES, if_absent)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_syntax_advice(text, str(error))}") from None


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
    grid = validated(Grid, table, str(path))
    _try_framings(grid, path, files)
    return grid


def validated(model: type[M], table: dict[str, Any], source: str) -> M:
    """Build a grid or a part of one. `source` is what an error message blames."""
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
        raise InputError(": ".join(filter(None, [source, ".".join(place), message]))) from None


def _read(path: Path, most_bytes: int, if_absent: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes:
            raise InputError(f"{path} is over the limit of {most_bytes:,} bytes. Is it the right file?")
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {if_absent}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _syntax_advice(text: str, error: str) -> str:
    at = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(at[1]) - 1].split("#")[0] if at else ""
    if re.search("[“”‘’]", line):
        return 'Use straight quotes (").'
    if "\u00a0" in line:
        return "That line has a non-breaking space; type a plain one."
    if re.search(r"\d%(?![\"'])", line):
        return 'Put a percentage in quotes: "15%".'
    if re.search(r"= *\d+,\d", line):
        return "Write decimals with a point, and lists in brackets: [0.10, 0.15]."
    return 'Each line is key = value, with text in "quotes", and true or false in lower case.'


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
        texts[name] = [_read(grid_path.parent / file, MOST_FRAMING_BYTES, advice).strip() for file in names]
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
