"""Reading what users type or save, within limits that keep a mistake from using up the machine."""

import re
import tomllib
from pathlib import Path
from typing import Any

from squidtui_engine.errors import InputError

MOST_TOML_BYTES = 1_000_000
MOST_DEPTH = 20
MOST_DIGITS = 30
TOO_DEEP = f"is nested more than {MOST_DEPTH} deep, which is the limit"
TOO_LONG = f"has a number of more than {MOST_DIGITS} digits, which is the limit"
# The parser's memory grows with the square of a key's parts, so such a key is refused unparsed.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}""")


def read_text(path: Path, most_bytes: int, advice: str = "", if_absent: str = "") -> str:
    """A pipe or a device may have no end, so no more is read than the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes:
            raise InputError(
                f"{path} is over the limit of {most_bytes:,} bytes. {advice or 'Is it the right file?'}"
            )
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {if_absent}".strip()) from None
    except UnicodeDecodeError:
        kind = '"CSV UTF-8"' if path.suffix.lower() in (".csv", ".tsv") else "UTF-8"
        raise InputError(f"{path} is not UTF-8 text. Save it as {kind}.") from None


def read_toml(path: Path, if_absent: str = "") -> dict[str, Any]:
    text = read_text(path, MOST_TOML_BYTES, if_absent=if_absent)
    try:
        if _LONG_KEY.search(text):
            raise RecursionError
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_syntax_advice(text, str(error))}") from None
    except RecursionError:
        raise InputError(f"{path} {TOO_DEEP}.") from None
    except ValueError:
        raise InputError(f"{path} {TOO_LONG}.") from None
    require_small(table, str(path))
    return table


def require_small(value: object, source: str, depth: int = 0) -> None:
    """Refuse tables and lists that are nested too deep, and numbers that are too long."""
    if depth > MOST_DEPTH:
        raise InputError(f"{source} {TOO_DEEP}.")
    if isinstance(value, int) and abs(value) >= 10**MOST_DIGITS:
        raise InputError(f"{source} {TOO_LONG}.")
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            require_small(part, source, depth + 1)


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
