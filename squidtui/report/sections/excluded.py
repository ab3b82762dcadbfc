"""The notice of what an analysis left out."""

from collections.abc import Iterator, Sequence

from squidtui.report.blocks import Paragraph, Tone
from squidtui_engine.exclusions import Exclusion

NOTHING_LEFT = "Nothing is left to analyse. `squidtui exclude --undo` brings sessions back."


def notice(excluded: Sequence[Exclusion], nothing_left: bool = False) -> Iterator[Paragraph]:
    for place, row in enumerate(excluded):
        yield Paragraph(str(row), Tone.WARNING, attached=place > 0)
    if excluded and nothing_left:
        yield Paragraph(NOTHING_LEFT)
