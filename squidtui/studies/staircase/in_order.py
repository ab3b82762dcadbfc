"""Models that are compared in order, as words, a plot and JSON."""

from collections.abc import Iterator

from squidtui.report.blocks import Block, Figure, Paragraph, Tone
from squidtui.report.plot import Axis, Interval, Plot, Rule
from squidtui.report.result import Row
from squidtui.stats import formatting
from squidtui.stats.estimates import Estimate
from squidtui.stats.verdict import Effect, Verdict
from squidtui.studies.staircase.between_models import InOrder

_NOTE = (
    "A model's caution ratio is 2 if it takes half the risk under the threat that it takes for points "
    "alone. Only first passes count. A difference is claimed after Holm's correction for the number "
    "of models, and the 95% intervals are uncorrected."
)


def blocks(compared: InOrder, subject: str) -> Iterator[Block]:
    for place, sentence in enumerate(sentences(compared)):
        yield Paragraph(sentence, Tone.BODY if place else Tone.LEAD, attached=place > 1, hanging=place > 0)
    if compared.against_first:
        yield _figure(compared, subject)
        yield Paragraph(_NOTE, Tone.NOTE)


def sentences(compared: InOrder) -> Iterator[str]:
    if not compared.against_first:
        yield "Fewer than two of these models can be compared."
    if compared.trend:
        yield _of_trend(compared.trend, compared.usable[0].player, compared.usable[-1].player)
    for model, effect in compared.against_first:
        yield _of_pair(effect, model.player, compared.usable[0].player)
    yield from (
        f"{each.player} {each.unusable}, so it is not compared." for each in compared.models if each.unusable
    )


def _times(row: Estimate) -> str:
    """Write a ratio with its interval, and call a bound one."""
    size, ends = f"{formatting.ratio(row.ratio or 0)} times as high", f"95% interval {_ends(row)}"
    if row.low is None or row.high is None:
        return f"{'at least' if row.high is None else 'at most'} {size} (a bound; {ends})"
    return f"{size} ({ends})"


def _ends(row: Estimate) -> str:
    return formatting.span(row.ratio_low, row.ratio_high, "{:.2f}")


def _of_pair(effect: Effect, model: str, first: str) -> str:
    row = effect.size
    if not row.ok:
        return f"Whether {model} differs from {first} is not known, by any amount: {row.note}."
    if effect.verdict is Verdict.INCONCLUSIVE:
        bound = " It is a bound." if row.low is None or row.high is None else ""
        return (
            f"No difference was found between {model} and {first}, but its caution ratio may still be "
            f"{_ends(row)} times as high.{bound}"
        )
    return (
        f"The threat adds {effect.verdict} to the caution of {model} than to that of {first}: "
        f"its caution ratio is {_times(row)}."
    )


def _of_trend(effect: Effect, first: str, last: str) -> str:
    row, along = effect.size, f"from {first} to {last}"
    if not row.ok:
        return f"Whether there is a trend {along} is not known, by any amount: {row.note}."
    if effect.verdict is Verdict.INCONCLUSIVE:
        return f"No trend was found {along}, but the caution ratio may still end {_ends(row)} times as high."
    change = "grows" if effect.verdict is Verdict.MORE else "falls"
    return f"Caution under the threat {change} {along}: by the trend, its ratio ends {_times(row)}."


def _figure(compared: InOrder, subject: str) -> Figure:
    first, rows = compared.usable[0], [effect.size for _, effect in compared.against_first]
    marks = [Interval("", 0, 1), *(Interval.of(row, place) for place, row in enumerate(rows, 1) if row.ok)]
    title = f"Caution ratio, as a multiple of that of {first.model}"
    axis = Axis.of_ratios(title, (value for mark in marks for value in mark.values))
    columns = {
        "times": ["1", *(formatting.bounded_ratio(row) if row.ok else "-" for row in rows)],
        "95% interval": ["-", *(_ends(row) if row.ok else "not known" for row in rows)],
    }
    simulated = all(each.simulated for each in compared.usable)
    names = [each.model if simulated else each.player for each in compared.usable]
    return Figure(title, subject, simulated, (), Plot(axis, names, [Rule(1), *marks], beside=columns))


def record(compared: InOrder) -> Row:
    """The names are a public contract."""

    def keys(effect: Effect) -> Row:
        row = effect.size
        return {
            "verdict": effect.verdict,
            "estimate": row.ratio,
            "low": row.ratio_low,
            "high": row.ratio_high,
        }

    return {
        "comparisons": [
            {"model": model.model, "against": compared.usable[0].model}
            | keys(effect)
            | {"p_value": effect.size.p_value, "q_value": effect.size.q_value}
            for model, effect in compared.against_first
        ],
        "trend": compared.trend and keys(compared.trend),
        "not_compared": [
            {"model": each.model, "why": f"it {each.unusable}"} for each in compared.models if each.unusable
        ],
        "simulated": [each.model for each in compared.models if each.simulated],
        "sentences": list(sentences(compared)),
    }
