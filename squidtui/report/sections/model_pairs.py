"""The tests between models."""

from collections.abc import Iterator, Mapping, Sequence

from squidtui.analysis import formatting
from squidtui.analysis.estimates import LEVEL
from squidtui.analysis.findings.between_models import ModelPair
from squidtui.analysis.inputs.groups import Group
from squidtui.report.blocks import Block, Paragraph, Table, Tone
from squidtui_engine.text import count

EVERY_PAIR = Paragraph("JSON and CSV have every pair.", attached=True, is_advice=True)
_MOST_SHOWN = 15
_METHOD = (
    "The ratio is the first model's hazard ratio over the second's, as their verdicts give them. Holm's "
    "correction is over the pairs that played the same game, simulated players apart from the others."
)


def blocks(
    pairs: Sequence[ModelPair], labels: Mapping[Group, str], subject: str, simulated: bool
) -> Iterator[Block]:
    if not pairs:
        return
    tested = [pair for pair in pairs if pair.difference.ok]
    differing = [pair for pair in tested if (pair.difference.q_value or 0) < LEVEL]
    shown = tested if len(tested) <= _MOST_SHOWN else differing
    summary = []
    if tested:
        summary.append(
            f"After Holm's correction, {len(differing):,} of {count(len(tested), 'pair')} of models "
            f"{'differs' if len(differing) == 1 else 'differ'}."
        )
    if len(differing) < len(tested):
        summary.append("A pair that is not shown to differ may still do so.")
    if len(shown) < len(tested):
        summary.append("Only pairs that differ are listed.")
    if untested := len(pairs) - len(tested):
        summary.append(
            f"{count(untested, 'pair')} of models cannot be tested: a hazard ratio is missing or unbounded."
        )
    remarks = [Paragraph(" ".join(summary)), *([EVERY_PAIR] if len(shown) < len(tested) else [])]
    if not shown:
        yield from remarks
        return
    yield Table(
        "Tests between models",
        subject,
        simulated,
        (),
        ["first", "second", "ratio", "p", "Holm's p"],
        [_row(pair, labels) for pair in shown],
        "~~>>>",
        remarks=[*remarks, Paragraph(_METHOD, Tone.NOTE)],
        heading="Tests between models",
    )


def _row(pair: ModelPair, labels: Mapping[Group, str]) -> list[str]:
    row = pair.difference
    p_values = (formatting.p_value(value or 0) for value in (row.p_value, row.q_value))
    return [labels[pair.first], labels[pair.second], formatting.ratio(row.ratio or 0), *p_values]
