"""What a study adds to the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from squidtui.report.blocks import Section
from squidtui_engine.errors import InputError

if TYPE_CHECKING:
    from squidtui.report.headline import Headline


@dataclass(frozen=True)
class ReportParts:
    """It is empty for a study with no data."""

    headlines: Sequence["Headline"] = ()
    """Its verdicts, which open every output."""
    comparisons: Sequence[Section] = ()
    """Each is a part of the report, before the appendix."""
    sections: Sequence[Section] = ()
    """Each is a part of the appendix. A verdict links to the one that has its group's name."""
    left_out: tuple[str, InputError] | None = None
    """What has neither framing of the contrast, and the error that fails a report with no sessions."""
