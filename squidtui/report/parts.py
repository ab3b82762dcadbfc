"""What a study adds to the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from squidtui.report.blocks import Block, Section
from squidtui_engine.errors import InputError

if TYPE_CHECKING:
    from squidtui.report.headline import Headline


@dataclass(frozen=True)
class ReportParts:
    """It is empty for a study with no data."""

    headlines: Sequence["Headline"] = ()
    """Its verdicts, which open every output."""
    answer: Sequence[Block] = ()
    """Goes in the report's first part, after the groups' answers."""
    sections: Sequence[Section] = ()
    """Each is a part of the report, after those of the groups."""
    left_out: tuple[str, InputError] | None = None
    """What could not be analysed as asked, and why. It fails a report that has no sessions to show."""
