"""What a tab of the analysis screen is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from squidtui.analysis.group_results import GroupResults
from squidtui.runner.cell_progress import CellProgress
from squidtui.ui.words import lines

T = TypeVar("T")
TAB_KEYS = (
    Binding("right", "screen.move_tab(1)", "Tab", key_display="←→", tooltip="Another tab. Digits go to one"),
    Binding("left", "screen.move_tab(-1)", show=False),
)


@dataclass(frozen=True)
class Subject:
    """What the reader has chosen to look at."""

    results: GroupResults
    all_results: Sequence[GroupResults]
    """Every group of the experiment."""
    cells: Sequence[CellProgress]
    experiment: str | None
    db: str | None
    """None when the data come from a file."""


class AnalysisTab(VerticalScroll, Generic[T]):
    """`prepare` runs in a thread while the tab is in view, and each thing that it yields goes to `draw`."""

    BINDINGS: ClassVar[list[BindingType]] = [*TAB_KEYS]  # in place of scrolling sideways
    LABEL: ClassVar[str]
    needs_sessions: ClassVar[bool] = True
    """If so, an empty group gets advice in place of this tab."""
    has_views: ClassVar[bool] = False

    def prepare(self, subject: Subject) -> Iterator[T]:
        raise NotImplementedError

    def draw(self, found: T) -> None:
        raise NotImplementedError

    def next_view(self) -> None:
        """Show the same results another way, for a tab that `has_views`."""


class TextTab(AnalysisTab[Sequence[Content]]):
    """A tab of paragraphs, each shown as soon as its fits are done."""

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Static()

    def prepare(self, subject: Subject) -> Iterator[Sequence[Content]]:
        so_far: tuple[Content, ...] = ()
        for paragraph in self.paragraphs(subject):
            so_far += (paragraph,)
            yield so_far

    def draw(self, found: Sequence[Content]) -> None:
        self.query_one(Static).update(lines(*found))
