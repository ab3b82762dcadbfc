"""What a study found, for every output to show in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from squidtui.report.blocks import Section

if TYPE_CHECKING:
    from squidtui.report.headline import Headline


@dataclass(frozen=True)
class Findings:
    """It is empty for a study with no data."""

    headlines: Sequence["Headline"] = ()
    """Its verdicts, which open every output."""
    estimates: Sequence[dict[str, object]] = ()
    groups: Sequence[dict[str, object]] = ()
    """These two are the JSON's."""
    comparisons: Sequence[Section] = ()
    """Each is a part of the report, before the appendix."""
    sections: Sequence[Section] = ()
    """Each is a part of the appendix. A verdict links to the one that has its group's name."""
    left_out: Sequence[str] = ()
    """Sentences that name what lacks a framing of the contrast."""

    @classmethod
    def joined(cls, parts: Iterable["Findings"]) -> "Findings":
        every = list(parts)
        return cls(*([item for part in every for item in getattr(part, field.name)] for field in fields(cls)))

    def details(self) -> list[Section]:
        """Give what lies behind the verdicts, for a terminal. Each verdict's part ends with its figure."""
        figures = {each.answer.group: [each.figure] for each in self.headlines if each.figure}
        own = [Section(part.title, [*part.blocks, *figures.get(part.title, ())]) for part in self.sections]
        return [*own, *self.comparisons]
