"""How much one operation of a template can make or do, worked out before it runs.

Only those are here whose result or work can be far more than the size of their arguments.
"""

import re
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from types import MethodType
from typing import Any

from jinja2.runtime import LoopContext
from jinja2.utils import Namespace

_CONVERSION = re.compile(r"[-+ #0]*(\*|\d*)(?:\.(\*|\d*))?")
_SEARCHES = ("trim", "strip", "lstrip", "rstrip", "rfind", "rindex", "rsplit", "rpartition")


def part_sizes(value: object) -> Iterator[int]:
    """Yield roughly the characters of each part. One that is held twice prints twice, so counts twice."""
    waiting = [value]
    while waiting:
        match part := waiting.pop():
            case str() | bytes():
                yield len(part) + 1
                continue
            case int():
                yield part.bit_length() // 3 + 1
                continue
            case dict():
                waiting += [*part, *part.values()]
            case list() | tuple() | set() | range() | MappingView():
                waiting += part  # type: ignore[arg-type]
            case Namespace():
                waiting.append(part._Namespace__attrs)
            case MethodType():
                waiting.append(part.__self__)
            case _ if not isinstance(part, LoopContext):  # printing that one would run its loop's source
                yield len(repr(part))
        yield 1


def widths(spec: str) -> int:
    return sum(int(digits.lstrip("0")[:12] or 0) for digits in re.findall(r"\d+", spec))


def result_size(name: str, arguments: Sequence[Any], named: Mapping[str, Any], method: bool = False) -> int:
    """Take an operator, filter, test or method by name. The first argument is what it works on."""
    subject, rest = arguments[0], [*arguments[1:], *named.values()]
    number = max((abs(value) for value in rest if isinstance(value, int)), default=0)
    extra = sum(_size(value) for value in rest if not isinstance(value, int | None))
    if name == "join" and method:
        return len(subject) * sum(1 for parts in rest for _ in parts)
    rules: dict[tuple[str, ...], Callable[[], int]] = {
        ("*",): lambda: max(_repeated(subject, rest[0]), _repeated(rest[0], subject)),
        ("**",): lambda: _power(subject, rest[0]),
        ("%", "format", "divisibleby", "odd", "even"): lambda: _printed(subject, rest),
        ("center", "ljust", "rjust", "zfill", "to_bytes", "batch", "slice", "round"): lambda: number,
        ("lipsum",): lambda: max(number, 5) * max(number, 100),
        ("expandtabs",): lambda: _text(subject).count("\t") * number,
        ("indent",): lambda: (len(_text(subject).splitlines()) + 1) * (number + extra),
        ("tojson",): lambda: (number + extra) * sum(1 for _ in part_sizes(subject)) * _depth(subject),
        ("join",): lambda: sum(1 for _ in subject) * _size(rest),
        ("replace",): lambda: _replaced(*arguments, **named),
        ("translate",): lambda: _translated(subject, rest[0]),
        ("urlize",): lambda: len(_text(subject).split()) * extra,
        ("wordwrap",): lambda: _lines(*arguments, **named) * extra,
    }
    return next((rule() for names, rule in rules.items() if name in names), 0)


def extra_work(name: str, arguments: Sequence[Any], named: Mapping[str, Any]) -> int:
    """Return the work of those operations whose time grows with the square of their input."""
    subject = arguments[0]
    if name in _SEARCHES:
        return _size(subject) * _size([*arguments[1:], *named.values()]) // 20
    if name in ("urlize", "wordwrap"):
        runs = re.findall(r"\s+|\S+", _text(subject))
        return sum(len(run) ** 2 for run in runs) // (1 if name == "urlize" else 50)
    if name == "striptags":
        return _text(subject).count("<") * _size(subject) // 50
    if name in ("encode", "decode") and re.search("(?i)puny|idna", repr((arguments[1:], named))):
        return _size(subject) ** 2 * 10
    return _size(subject) ** 2 // 1000 if name == "sum" else 0


def _size(value: object) -> int:
    return sum(part_sizes(value))


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list | tuple) else 0


def _repeated(sequence: object, times: object) -> int:
    if isinstance(sequence, str | bytes | list | tuple) and isinstance(times, int):
        return (_size(sequence) - 1) * times
    return 0


def _power(base: object, exponent: object) -> int:
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1:
        return base.bit_length() * exponent // 3
    return 0


def _printed(form: object, values: list[Any]) -> int:
    """Count printf's widths, and its values where one may be printed many times."""
    if isinstance(form, int | float):
        return 0
    text = _text(form)
    flat = [item for value in values for item in (value if isinstance(value, tuple) else [value])]
    starred = max((abs(value) for value in flat if isinstance(value, int)), default=0)
    keyed = text.count("%(")
    fields = [item for value in flat for item in (value.values() if isinstance(value, dict) else [value])]
    total = keyed * max(map(_size, fields), default=0)
    for start in re.finditer("%%|[%)]" if keyed else "%%|%", text):
        if start[0] != "%%" and (found := _CONVERSION.match(text, start.end())):
            total += sum(starred if part == "*" else widths(part) for part in found.groups(""))
    return total


def _replaced(subject: object, old: object, new: object, count: object = None) -> int:
    found = _text(subject).count(_text(old))
    return (min(found, count) if isinstance(count, int) and count >= 0 else found) * len(_text(new))


def _translated(subject: object, table: object) -> int:
    return _size(subject) * max(part_sizes(table))


def _lines(subject: object, width: object = 79, *_: object, **__: object) -> int:
    text = _text(subject)
    return len(text.splitlines()) + 2 * len(text) // (
        max(int(width), 1) if isinstance(width, int | float) else 1
    )
