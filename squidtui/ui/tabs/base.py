"""What a tab of the analysis screen is."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from squidtui.report.blocks import Block, Section
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.widgets.blocks import BlocksView
from squidtui.ui.words import lines

T = TypeVar("T")
NO_DATA = (
    "There is nothing to analyse here yet.\n\nMeasure, on the home screen, runs the standard study on a "
    "model. For a design of your own, `squidtui init` writes a grid and `squidtui batch GRID` runs it. This "
    "screen follows a run as it goes."
)
TAB_KEYS = (
    Binding("right", "screen.move_tab(1)", "Tab", key_display="←→", tooltip="Another tab. Digits go to one"),
    Binding("left", "screen.move_tab(-1)", show=False),
)


class AnalysisTab(VerticalScroll, Generic[T]):
    """`prepare` runs in a thread while the tab is in view, and each thing that it yields goes to `draw`."""

    BINDINGS: ClassVar[list[BindingType]] = [*TAB_KEYS]  # in place of scrolling sideways
    LABEL: ClassVar[str]
    needs_sessions: ClassVar[bool] = True
    """If so, an empty group gets advice in place of this tab."""
    of_one_group: ClassVar[bool] = True
    """If not, it shows the same whichever group is chosen."""
    has_views = False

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


class BlocksTab(AnalysisTab[Sequence[Block]]):
    """A tab of blocks, shown all at once and fitted to its width."""

    def blocks(self, subject: Subject) -> Iterable[Block]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield BlocksView()

    def prepare(self, subject: Subject) -> Iterator[Sequence[Block]]:
        yield [each.completed() if isinstance(each, Section) else each for each in self.blocks(subject)]

    def draw(self, found: Sequence[Block]) -> None:
        self.query_one(BlocksView).show(found)
