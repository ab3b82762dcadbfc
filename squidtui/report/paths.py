"""Keeping folders out of reports and exports. A local server names its model by the file that it loaded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from squidtui_engine.served import short_name
from squidtui_engine.text import one_line, plain

_NAME = r"[^\s/\\|:,;][^/\\|:,;\n]*"
_FOLDERS = re.compile(rf"(?:(?<![\w.])/|(?<!\w)(?:\.\.?|~)/|\b[A-Za-z]:[/\\])(?:{_NAME}[/\\])+")
_HOME = re.compile(r"^.*?[/\\](?:home|users)[/\\][^/\\]+", re.IGNORECASE)
_SHORT_NAMES: ContextVar[Mapping[str, str]] = ContextVar("short_names")


def public(text: str) -> str:
    """Drop the folders of any path, except those that `telling_apart` keeps."""
    if not (names := _SHORT_NAMES.get({})):
        return _without_folders(plain(text))
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pieces = re.split(f"({longest_first})", plain(text))
    return "".join(names.get(piece) or _without_folders(piece) for piece in pieces)


def is_path(name: str) -> bool:
    return bool(_FOLDERS.search(name))


def file_name(name: str) -> str:
    """Reduce a path to its last part. A name such as Qwen/Qwen3 is no path."""
    return short_name(name) if is_path(name) or name.lower().endswith(".gguf") else name


@contextmanager
def telling_apart(models: Iterable[str]) -> Iterator[None]:
    """Within it, `public` never gives two of these models the same name."""
    alike = defaultdict(list)
    for name in sorted({one_line(model) for model in models if _FOLDERS.search(model)}):
        alike[_without_folders(name)].append(name)
    short_names = {
        name: short for names in alike.values() for name, short in zip(names, _distinct(names), strict=True)
    }
    token = _SHORT_NAMES.set(short_names)
    try:
        yield
    finally:
        _SHORT_NAMES.reset(token)


def _without_folders(text: str, kept: Sequence[str] = ()) -> str:
    return _FOLDERS.sub(lambda _: "/".join(["…", *kept, ""]), text)


def _distinct(names: Sequence[str]) -> list[str]:
    """Keep the fewest folders that differ, from the file upward. Where none will do, number the names."""
    folders = [_folders(name) for name in names]
    shared = set(folders[0]).intersection(*folders)
    own = [[folder for folder in each if folder not in shared] for each in folders]
    for depth in range(1, max(map(len, own)) + 2):
        short = [_without_folders(name, each[-depth:]) for name, each in zip(names, own, strict=True)]
        if len(set(short)) == len(names):
            return short
    return [f"{_without_folders(name)} [{number}]" for number, name in enumerate(names, start=1)]


def _folders(name: str) -> list[str]:
    """A home folder is left out, since it names a person."""
    path = "".join(_FOLDERS.findall(name))
    return re.findall(r"[^/\\]+", _HOME.sub("", path))
