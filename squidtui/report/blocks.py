"""What a report is made of. Every string is plain text until a writer escapes it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from squidtui_engine.text import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

SIMULATED = "Simulated data"
_NAME = r"[^\s/\\|:,;][^/\\|:,;\n]*"
_FOLDERS = re.compile(rf"(?:(?<![\w.])/|(?<!\w)(?:\.\.?|~)/|\b[A-Za-z]:[/\\])(?:{_NAME}[/\\])+")


class Tone(StrEnum):
    BODY = "body"
    LEAD = "lead"
    NOTE = "note"
    WARNING = "warning"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = Tone.BODY


@dataclass(frozen=True)
class Quotation:
    """Words of a prompt or a reply, exactly as they were."""

    title: str
    text: str


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A table or figure. It may be copied out alone, so it says what it is of and whether that is real."""

    title: str
    subject: str
    simulated: bool
    notes: Sequence[str]

    @property
    def caption(self) -> str:
        return f"{self.title}: {self.subject}." + f" {SIMULATED}." * self.simulated


@dataclass(frozen=True, eq=False)
class Table(Exhibit):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A row with too few cells has its last one run to the end. A row of one cell heads those below."""
    align: str
    """`<` or `>` for each column, or `~` for one that may wrap."""
    verbatim: bool = False


@dataclass(frozen=True, eq=False)
class Figure(Exhibit):
    draw: Callable[["Canvas"], None]
    height: float = 3.2
    """In inches."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["ProseBlock"]
    folded: bool = False

    def walk(self) -> Iterator["ProseBlock"]:
        for block in self.blocks:
            yield block
            if isinstance(block, Section):
                yield from block.walk()


ProseBlock = Paragraph | Quotation | Table | Figure | Section


def public(text: str) -> str:
    """Drop the folders of any path: a local server names its model by the file that it loaded."""
    return _FOLDERS.sub("…/", plain(text))
