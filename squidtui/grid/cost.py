"""What the questions that are left will cost, by a model's own record where it has one."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from squidtui.grid.track_record import TrackRecord
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec, Price
from squidtui.players.tokens import count_tokens
from squidtui_db.usage import Used
from squidtui_engine.prompts import Prompt
from squidtui_engine.text import count, dollars, plain

OUTPUT_TOKENS = (100, 2_000)
"""A terse reply and a reasoning model's. Nobody knows a model's before it has played."""
_FEW_CALLS = 30


class Questions(NamedTuple):
    """Those of one kind that are expected on one subject, not counting any that are asked again."""

    kind: str
    subject: str
    number: float
    tokens: float
    """Of all their prompts, by `input_tokens`."""


@dataclass(frozen=True)
class ModelForecast:
    spec: ModelSpec
    sessions: int
    calls: int
    input_tokens: int
    output_tokens: tuple[float, float]
    """The mean of a call, at the least and at the most. They are equal if every kind of call is on record."""
    price: Price | None
    basis: str = ""
    """The stored data that it rests on, in sentences. Without any, nobody forfeits or is asked again."""
    price_in_words: str = ""

    @property
    def cost(self) -> tuple[float, float] | None:
        if self.price is None:
            return None
        low, high = (self.price.of(self.input_tokens, self.calls * tokens) for tokens in self.output_tokens)
        return low, high


def output_range(model: Model | None) -> tuple[int, int]:
    most = model and (model.max_tokens or model.listing.most_output_tokens)
    low, high = (min(end, most or end) for end in OUTPUT_TOKENS)
    return low, high


def input_tokens(prompts: Iterable[Prompt]) -> int:
    return sum(count_tokens(prompt.system) + count_tokens(prompt.user) for prompt in prompts)


def forecast_cost(
    spec: ModelSpec,
    model: Model | None,
    sessions: int,
    left: Iterable[Questions],
    record: TrackRecord,
    on_forfeits: str = "",
) -> ModelForecast:
    """`on_forfeits` is a sentence on how the questions were counted, for the basis."""
    calls = tokens = low = high = 0.0
    scale, used, unknown, borrowed = cache(record.input_scale), set(), set(), False
    for kind, subject, number, prompt_tokens in (row for row in left if row.number):
        asks, (least, most) = 1.0, map(float, output_range(model))
        if like := record.like(kind, subject):
            asks = sum(row.calls for row in like) / sum(row.questions for row in like)
            least = most = sum(row.output_tokens for row in like) / sum(row.counted for row in like)
            used |= set(like)
            borrowed |= like[0].subject != subject
        else:
            unknown.add(kind)
        calls += number * asks
        tokens += prompt_tokens * asks * scale(kind)
        low, high = low + number * asks * least, high + number * asks * most
    sentences = (
        [_rests_on(used, record.where), on_forfeits, *_doubts(used, unknown, borrowed)] if used else []
    )
    output = (low / calls, high / calls) if calls else (0.0, 0.0)
    price, said = (model.prices.expected, model.prices.in_words) if model else (None, "")
    basis = " ".join(filter(None, sentences))
    return ModelForecast(spec, sessions, round(calls), round(tokens), output, price, basis, said)


def _rests_on(used: Collection[Used], where: str) -> str:
    calls, questions = sum(row.calls for row in used), sum(row.questions for row in used)
    means: list[str] = []
    for kind in sorted({row.kind for row in used}):
        rows = [row for row in used if row.kind == kind]
        mean = sum(row.output_tokens for row in rows) / sum(row.counted for row in rows)
        means.append(f"{mean:,.0f}{'' if means else ' output tokens'} a {_words(kind)}")
    return (
        f"This rests on {count(calls, 'stored call')} {plain(where)}: {', '.join(means)}, and "
        f"{count(calls - questions, 'call')} that asked again."
    )


def _doubts(used: Collection[Used], unknown: Collection[str], borrowed: bool) -> Iterable[str]:
    if unknown:
        yield (
            f"No {' or '.join(sorted(map(_words, unknown)))} is stored, so those run from "
            f"{OUTPUT_TOKENS[0]} to {OUTPUT_TOKENS[1]:,} output tokens."
        )
    if borrowed:
        yield "It is rough, since the stored calls had another task, difficulty or codebook."
    elif sum(row.calls for row in used) < _FEW_CALLS:
        yield "It is rough, since those calls are few."


def _words(kind: str) -> str:
    return kind.replace("_", "-")


def cost_of(forecast: ModelForecast) -> str:
    if forecast.spec.simulated:
        return "none (simulated)"
    return _span(*forecast.cost) if forecast.cost else "no known price"


def notes_on(forecasts: Sequence[ModelForecast], cap: float | None) -> list[str]:
    notes = [f"{plain(row.spec.title)}: {row.basis}" for row in forecasts if row.basis]
    if unknown := [plain(row.spec.title) for row in forecasts if row.calls and not row.basis]:
        opening = f"{', '.join(unknown)}: no like calls are stored, so that" if notes else "That"
        notes.append(
            f"{opening} is if nothing is asked again. Input tokens are estimated, and the cost runs from "
            f"{OUTPUT_TOKENS[0]} to {OUTPUT_TOKENS[1]:,} output tokens a call. A small pilot narrows it."
        )
    notes += [plain(row.price_in_words) for row in forecasts if row.price_in_words]
    if cap is not None:
        notes.append(f"The run stops before it passes {dollars(cap)}.")
    return notes


def _span(low: float, high: float) -> str:
    if dollars(low) != dollars(high):
        return f"{dollars(low)} to {dollars(high)}"
    return f"about {dollars(low)}" if low else dollars(low)
