"""A Jinja sandbox that also bounds time and memory. It counts work, so every machine gives one verdict."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from types import GeneratorType
from typing import Any

from jinja2 import StrictUndefined, nodes, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, SandboxedFormatter
from jinja2.utils import generate_lorem_ipsum
from jinja2.visitor import NodeTransformer

from squidtui_engine.growth import extra_work, part_sizes, result_size, widths

MOST_CHARACTERS = 200_000
"""No value in a template may be longer."""
MOST_DIGITS = 5_000
MOST_DEPTH = 100
MOST_WORK = 30_000_000
"""Copying one character is one unit."""
_STEP = 100
_ITEM = 20
_FILTERED_CHARACTER = 10
_VALUE, _BODY = "counted value", "counted body"  # no template can spell these
_TOO_LARGE = f"it makes a value of more than {MOST_CHARACTERS:,} characters"
_VALUES = (
    *(nodes.Name, nodes.Const, nodes.TemplateData, nodes.Concat, nodes.Getattr, nodes.Getitem),
    *(nodes.List, nodes.Tuple, nodes.Dict),
)


class LimitError(Exception):
    """The template asks for more than any framing needs."""


class _Counting(NodeTransformer):
    """Sends each value, and each start of a body that can run again, through a filter that counts it."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        if isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block):
            steps = nodes.Const(1 + sum(1 for _ in node.find_all(nodes.Stmt)))
            node.body.insert(0, nodes.ExprStmt(_through(_BODY, steps), lineno=node.lineno))
        if isinstance(node, _VALUES) and getattr(node, "ctx", "load") == "load":
            return _through(_VALUE, node)
        return node


def _through(name: str, node: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno or 1)


class _Measuring(SandboxedFormatter):
    """Tries a `str.format` field by field."""

    total = 0

    def format_field(self, value: Any, format_spec: str) -> str:
        _require(widths(format_spec))
        text: str = super().format_field(value, format_spec)
        self.total += len(text)
        _require(self.total)
        return text


def _require(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise LimitError(_TOO_LARGE)


class BoundedSandbox(ImmutableSandboxedEnvironment):
    """For one rendering."""

    intercepted_binops = frozenset(ImmutableSandboxedEnvironment.default_binop_table)

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, optimized=False)
        self._work = self._depth = 0
        self.filters = {name: self._bounded(name, work) for name, work in self.filters.items()}
        self.tests = {name: self._bounded(name, work) for name, work in self.tests.items()}
        # Taking the context keeps Jinja from working anything out while it compiles.
        self.filters[_VALUE] = pass_context(lambda _, value: self._counted(value))
        self.filters[_BODY] = pass_context(lambda _, steps: self._spend(steps * _STEP))

    def render(self, template: str, **variables: object) -> str:
        _require(len(template))
        tree = _Counting().visit(self.parse(template))
        text = self.from_string(tree.set_environment(self)).render(variables)
        _require(len(text))
        return text

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise LimitError("it loops or computes for too long")

    def _measure(self, value: object) -> int:
        characters = parts = 0
        for size in part_sizes(value):
            characters, parts = characters + size, parts + 1
            if characters > MOST_CHARACTERS:
                raise LimitError(_TOO_LARGE)
        self._spend(_STEP + parts * _ITEM + characters)
        return characters

    def _counted(self, value: Any) -> Any:
        if self._measure(value) > MOST_DIGITS and isinstance(value, int):
            raise LimitError(f"it makes a number of more than {MOST_DIGITS:,} digits")
        return value

    def _each_counted(self, values: Iterable[Any]) -> Iterator[Any]:
        for value in values:
            yield self._counted(value)

    def _allow(
        self, name: str, arguments: Sequence[Any], named: Mapping[str, Any], method: bool = False
    ) -> None:
        self._spend(3 * _STEP + extra_work(name, arguments, named))
        _require(result_size(name, arguments, named, method))

    def _listed(self, name: str, arguments: Sequence[Any]) -> list[Any]:
        """Some operations cannot be sized until all their items are known."""
        whole = name in ("join", "sum")
        return [self._counted(list(one)) if whole and isinstance(one, Iterator) else one for one in arguments]

    def _bounded(self, name: str, work: Any) -> Callable[..., Any]:
        start = int(hasattr(work, "jinja_pass_arg"))

        @wraps(work)
        def bounded(*given: Any, **named: Any) -> Any:
            arguments = self._listed(name, given[start:])
            self._spend(self._measure([arguments, named]) * _FILTERED_CHARACTER)
            self._allow(name, arguments, named)
            result = work(*given[:start], *arguments, **named)
            return self._each_counted(result) if isinstance(result, GeneratorType) else self._counted(result)

        return bounded

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        self._allow(operator, [left, right], {})
        return self._counted(super().call_binop(context, operator, left, right))

    def call(self, context: Context, work: Any, /, *given: Any, **named: Any) -> Any:
        own = {key: value for key, value in named.items() if key not in ("_loop_vars", "_block_vars")}
        arguments = list(given)
        if work is generate_lorem_ipsum:
            self._allow("lipsum", [None, *arguments], own)
        elif isinstance(subject := getattr(work, "__self__", None), str | bytes | int):
            arguments = self._listed(work.__name__, given)
            self._allow(work.__name__, [subject, *arguments], own, method=True)
        self._spend(3 * _STEP)
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise LimitError(f"it calls itself more than {MOST_DEPTH} deep")
        try:
            return self._counted(super().call(context, work, *arguments, **named))
        finally:
            self._depth -= 1

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self._counted(super().getitem(obj, argument))  # filters follow paths of attributes with this

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if (formatting := super().wrap_str_format(value)) is None:
            return None

        def bounded(*arguments: Any, **named: Any) -> str:
            fields = arguments[0] if value.__name__ == "format_map" and arguments else named
            self._spend(len(value.__self__) * _ITEM)
            _Measuring(self).vformat(value.__self__, arguments, fields)
            return formatting(*arguments, **named)

        return bounded
