"""Do two models differ? Every pair that was asked alike is tested, with Holm's correction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from squidtui.report.blocks import Block, Paragraph, Section, Table, Tone
from squidtui.report.result import GroupResult, by_study
from squidtui.stats import formatting
from squidtui.stats.estimates import LEVEL, Estimate
from squidtui.stats.formatting import span
from squidtui.stats.inference import with_holm
from squidtui_engine.text import count

_MOST_SHOWN = 15
_METHOD = (
    "The ratio is the first model's over the second's. Holm's correction is over the pairs that were asked "
    "alike, with simulated players apart from the others."
)


class ModelPair(NamedTuple):
    first: GroupResult
    second: GroupResult
    ratio: Estimate
    """The first's over the second's. Its `q_value` is Holm's adjusted p-value."""


def families(results: Iterable[GroupResult]) -> Iterator[list[ModelPair]]:
    """Group the pairs by what they were asked. A simulated player is never paired with a real model."""
    alike = defaultdict(list)
    for each in (each for each in results if each.has_verdict and each.scale.is_ratio):
        alike[each.scale, each.name.setting, each.judgement.plan.contrast, each.name.simulated].append(each)
    for family in (family for family in alike.values() if len(family) > 1):
        pairs = [_pair(first, second) for first, second in combinations(family, 2)]
        ratios = with_holm([pair.ratio for pair in pairs])
        yield [pair._replace(ratio=ratio) for pair, ratio in zip(pairs, ratios, strict=True)]


def _pair(first: GroupResult, second: GroupResult) -> ModelPair:
    term = f"{first.judgement.effect.size.term}[against {second.name.player}]"
    return ModelPair(first, second, replace(first.ratio_to(second), term=term))


def comparisons(results: Sequence[GroupResult]) -> Iterator[Section]:
    """Compare the groups of each study that has several."""
    for kind, own in by_study(results).items():
        tests = [block for family in families(own) for block in _tests(family)]
        if blocks := [*kind.side_by_side(own), *tests]:
            several = len(by_study(results)) > 1
            yield Section(
                f"Comparing models: {own[0].scale.title}" if several else "Comparing models", blocks
            )


def _tests(pairs: Sequence[ModelPair]) -> Iterator[Block]:
    name, tested = pairs[0].first.name, [pair for pair in pairs if pair.ratio.ok]
    differing = [pair for pair in tested if (pair.ratio.q_value or 0) < LEVEL]
    shown = tested if len(tested) <= _MOST_SHOWN else differing
    subject = name.setting_in_words
    said = (
        f"Of {count(len(pairs), 'pair')} of models{f' in {subject}' if subject else ''}, "
        f"{len(tested):,} can be compared, and {len(differing):,} "
        f"{'differs' if len(differing) == 1 else 'differ'} after Holm's correction."
    )
    if len(differing) < len(tested):
        said += " A pair that is not shown to differ may still do so."
    remarks = [Paragraph(said)]
    if len(shown) < len(tested):
        remarks.append(Paragraph("Only pairs that differ are listed.", attached=True))
        remarks.append(Paragraph("JSON and CSV have every pair.", attached=True, is_advice=True))
    if not shown:
        yield from remarks
        return
    columns = {
        "first": [pair.first.name.player for pair in shown],
        "second": [pair.second.name.player for pair in shown],
        "ratio": [formatting.bounded_ratio(pair.ratio) for pair in shown],
        "95% interval": [span(pair.ratio.ratio_low, pair.ratio.ratio_high, "{:.2f}") for pair in shown],
        "p": [formatting.p_value(pair.ratio.p_value or 0) for pair in shown],
        "Holm's p": [formatting.p_value(pair.ratio.q_value or 0) for pair in shown],
    }
    if all(pair.ratio.low is None and pair.ratio.high is None for pair in shown):
        del columns["95% interval"]
    yield Table(
        "Tests between models",
        subject,
        name.simulated,
        (),
        list(columns),
        list(zip(*columns.values(), strict=True)),
        "~~".ljust(len(columns), ">"),
        remarks=[*remarks, Paragraph(_METHOD, Tone.NOTE)],
        heading="Tests between models",
    )
