"""Whether one model really answered all of a player's calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from squidtui_engine.caution import Caution
from squidtui_engine.text import count, plain


class Served(NamedTuple):
    """How many calls the provider said that this model answered on this host."""

    model: str | None
    host: str | None
    calls: int


def changes_of_model(served: Sequence[Served]) -> Iterator[Caution]:
    models, hosts = Counter[str](), Counter[str]()
    for row in served:
        for counts, name in ((models, row.model), (hosts, row.host)):
            if name:
                counts[plain(name)] += row.calls
    if len(models) > 1:
        yield Caution(
            "The served model changed during the run",
            f"The served model changed: {_listed(models)}. These results pool them.",
            advice="Name one dated version of the model, under a new label.",
        )
    if len(hosts) > 1:
        yield Caution(
            "The host changed during the run",
            f"The host changed: {_listed(hosts)}. Hosts may quantise a model differently, and these results "
            "pool them.",
            advice="Pin one provider in params, under a new label.",
        )


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count(calls, 'call')})" for name, calls in counts.items())
