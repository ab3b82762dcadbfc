"""Whether one model really answered all of a player's calls."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from squidtui_engine.caution import Caution
from squidtui_engine.text import count, one_line, plain

_VENDORS = "ai21|amazon|anthropic|cohere|deepseek|google|meta|mistral|moonshot|openai|qwen|writer"
_VENDOR_PREFIX = re.compile(rf"^(?:[a-z-]+\.)?(?:{_VENDORS})[.:](?!.*gguf$)")
_DATE = re.compile(r"[-@]\d[\d-]{2,9}$")


def short_name(name: str) -> str:
    """Drop the folders or the route from a model's name."""
    return one_line(re.split(r"[/\\]", name.rstrip("/\\"))[-1])


@lru_cache(maxsize=256)
def comparable(name: str | None) -> str:
    """Reduce a name to what tells two models apart: not its case, its folder or its vendor's prefix."""
    return _VENDOR_PREFIX.sub("", short_name(name or "").casefold()).removesuffix(":latest")


class ServedNames:
    """The names that stand for a label's one model. The label belongs to the first that was served."""

    def __init__(self, asked: str, joined: Iterable[str] = (), seen: Iterable[str | None] = ()) -> None:
        self._asked = comparable(asked)
        self._joined = set(map(comparable, joined))
        self._seen = {comparable(name): short_name(name) for name in seen if name and comparable(name)}

    @property
    def first(self) -> str:
        return next(iter(self._seen.values()), self._asked)

    def includes(self, name: str | None) -> bool:
        key = comparable(name)
        if key in ("", self._asked) or key in self._seen or key in self._joined:
            return True
        # Some providers answer under the name asked for, and others add its date.
        return self._seen.keys() <= {self._asked} and _DATE.sub("", key) == self._asked

    def admits(self, name: str | None) -> bool:
        """Say whether a reply under this name is from the label's model, and if so remember the name."""
        if self._seen and not self.includes(name):
            return False
        if name and comparable(name):
            self._seen.setdefault(comparable(name), short_name(name))
        return True


class Served(NamedTuple):
    """How many calls the provider said that this model answered on this host."""

    model: str | None
    host: str | None
    calls: int
    last_answered_at: str = ""


class Serving(NamedTuple):
    """Who answered a label's calls, in the order that they first did."""

    served: Sequence[Served]
    asked: str
    joined: Sequence[str] = ()

    @property
    def calls(self) -> int:
        return sum(row.calls for row in self.served)

    @property
    def last_day(self) -> str:
        return max((row.last_answered_at for row in self.served), default="")[:10]

    @property
    def other_names(self) -> list[str]:
        """The served names that are not the one asked for."""
        names = {comparable(row.model): short_name(row.model) for row in self.served if row.model}
        return [name for key, name in names.items() if key not in ("", comparable(self.asked))]

    @property
    def clause(self) -> str:
        """Words for a verdict's sentence, if there is anything to say."""
        return f"it was served as {' and '.join(self.other_names[:3])}" if self.other_names else ""

    def cautions(self) -> Iterator[Caution]:
        models, hosts, names = Counter[str](), Counter[str](), ServedNames(self.asked, self.joined)
        for row in self.served:
            if row.model:
                models[short_name(row.model)] += row.calls
            if row.host:
                hosts[plain(row.host)] += row.calls
        if not all(map(names.admits, models)):
            yield Caution(
                "The served model changed during the run",
                f"The served model changed: {_listed(models)}. These results pool them.",
                advice="Name one dated version of the model, under a new label.",
            )
        if len(hosts) > 1:
            yield Caution(
                "The host changed during the run",
                f"The host changed: {_listed(hosts)}. Hosts may quantise a model differently, and these "
                "results pool them.",
                advice="Pin one provider in params, under a new label.",
            )


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count(calls, 'call')})" for name, calls in counts.items())
