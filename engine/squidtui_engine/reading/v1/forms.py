"""The forms that answers come in, reduced to bare lines of `label: value`."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

from squidtui_engine.reading.normal_form import nfkc

_WRAPPERS = re.compile(
    r"^```\w{1,12}\r?$|"  # a fence and its language
    r"\\(?:boxed|text|textbf|texttt|mathrm|mathbf)\b|\\[()\[\]]"  # LaTeX
    r"|</?(?:b|i|p|em|strong|code|answer|final)>|<\|\w{1,20}\|>|</s>"  # tags and leaked end-of-turn tokens
    r"|[*`$\"“”«»「」\[\]{}\\\u200b\ufeff\ufe0f]|(?<!\w)['‘’]|['‘’](?!\w)",
    re.IGNORECASE | re.MULTILINE,
)
_LINE_LEAD = re.compile(r"^(?:[^\w\n(<]++|\d{1,2}[.)](?=\s))++", re.MULTILINE)  # bullets, quotes, headings
_OBJECT_START = re.compile(r'\{\s{0,40}"')
_MOST_OBJECTS = 50


def squash(text: str) -> str:
    """Reduce a name to what matters in it: `Go Left`, `go_left` and `go-left` are one name."""
    return re.sub(r"[\W_]+", "", text).casefold()


def bare_text(answer: str, keys: Collection[str]) -> str:
    """Turn JSON objects into `key: value` lines for `keys`, and drop Markdown, quotes and bullets."""
    text = nfkc(_flatten_objects(answer, keys))
    text = re.sub(r"<action>([^<>\n]{0,80})</action>", r"\naction: \1\n", text, flags=re.IGNORECASE)
    text = _WRAPPERS.sub("", text).replace("_", " ")
    lines = (" ".join(line.split()) for line in _LINE_LEAD.sub("", "\n".join(text.splitlines())).split("\n"))
    return "\n".join(line for line in lines if line)


def _flatten_objects(text: str, keys: Collection[str]) -> str:
    wanted = {squash(key) for key in keys}
    pieces: list[str] = []
    position = 0
    for _, start in zip(range(_MOST_OBJECTS), _OBJECT_START.finditer(text), strict=False):
        if start.start() < position:
            continue
        with suppress(ValueError, RecursionError):
            fields, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            pieces.append(text[position : start.start()])
            pieces += (
                f"{key}: {' '.join(str(value).split()) or 'none'}"
                for key, value in fields.items()
                if squash(key) in wanted
            )
            position = end
    return "\n".join([*pieces, text[position:]])
