"""What a result is made of. Sections compose these blocks, and each renderer shows them in its own way.

Every string is plain text until a renderer escapes it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Self

from squidtui.report.plot import Plot
from squidtui_engine.text import count

SIMULATED = "Simulated data"
BULLET = "  - "
LONGEST_QUOTATION = 20_000


class Tone(StrEnum):
    BODY = "body"
    LEAD = "lead"
    TITLE = "title"
    NOTE = "note"
    GOOD = "good"
    BAD = "bad"
    WARNING = "warning"
    ALARM = "alarm"  # only for a finding beyond the margin
    SIMULATED = "simulated"


class TonedCell(str):
    """A table's cell that a screen colours."""

    tone: Tone

    def __new__(cls, text: str, tone: Tone) -> Self:
        cell = super().__new__(cls, text)
        cell.tone = tone
        return cell


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = Tone.BODY
    _: KW_ONLY
    attached: bool = False
    """In a terminal, it follows the block before it with no blank line."""
    prefix: str = ""
    """An indent, a label or BULLET. In a terminal, later lines start where it ends."""
    hanging: bool = False
    """In a terminal, later lines are indented, which sets it apart with no blank line."""
    is_advice: bool = False
    """It is for whoever runs squidtui, so a report leaves it out."""


@dataclass(frozen=True)
class Warnings:
    items: Sequence[str]


@dataclass(frozen=True)
class Quotation:
    """Words of a prompt or a reply, exactly as they were."""

    title: str
    text: str


def shortened(text: str, most: int) -> str:
    """Keep both ends of a long quotation."""
    if len(text) <= most:
        return text
    gap = f"[{count(len(text) - most, 'character')} left out]"
    return f"{text[: most // 2]}\n{gap}\n{text[-most // 2 :]}"


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A table or figure. In a report it may be copied out alone, so its caption says what it is of."""

    title: str
    subject: str
    simulated: bool
    notes: Sequence[str]
    """The rest of the caption. A terminal shows no captions."""

    @property
    def caption(self) -> str:
        caption = f"{self.title}: {self.subject}."
        return f"{caption} {SIMULATED}." if self.simulated else caption


@dataclass(frozen=True, eq=False)
class Figure(Exhibit):
    plot: Plot


class Layout(Enum):
    """How a terminal lays a table out."""

    GRID = auto()
    LIST = auto()
    """The rows explain themselves, so the header is left out."""
    ESTIMATES = auto()
    """A term, four numbers and a note. The numbers line up from one table to the next."""


@dataclass(frozen=True, eq=False)
class Table(Exhibit):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A row with too few cells has its last one run to the end. A row of one cell heads those below."""
    align: str
    """`<` or `>` for each column, or `~` for one that may wrap."""
    _: KW_ONLY
    remarks: Sequence[Paragraph] = ()
    """Shown under it everywhere. In a report they open the notes."""
    verbatim: bool = False
    """Its cells are quoted texts, so a report leaves any path in them whole."""
    # The rest is only for a terminal.
    heading: str = ""
    attached: bool = False
    layout: Layout = Layout.GRID
    narrow_parts: Sequence["Table"] = ()
    """Shown in place of a table that is too wide."""

    @property
    def footnote(self) -> str:
        return " ".join([*(remark.text for remark in self.remarks if not remark.is_advice), *self.notes])


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Iterable["Block"]
    """With a generator, each block is shown before the next is worked out. It can then be read only once."""
    folded: bool = False
    """A report hides it behind its title. A terminal shows its blocks with no title."""
    in_columns: bool = False
    """A report sets its blocks side by side, where there is room."""

    def completed(self) -> "Section":
        """Work out every block now."""
        blocks = [block.completed() if isinstance(block, Section) else block for block in self.blocks]
        return replace(self, blocks=blocks)

    def walk(self) -> Iterator["Block"]:
        for block in self.blocks:
            yield block
            if isinstance(block, Section):
                yield from block.walk()


Block = Paragraph | Warnings | Quotation | Table | Figure | Section
