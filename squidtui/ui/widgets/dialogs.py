"""Dialogs: something to read, and something to confirm."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from squidtui.ui.widgets.prose import Prose, ProseBlock
from squidtui.ui.words import HEADING, literal_text


class TextDialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,q", "dismiss", "Close")]

    def __init__(self, title: str, blocks: Sequence[ProseBlock], button: str = "Close") -> None:
        super().__init__()
        self._heading, self._blocks, self._button = title, blocks, button

    @classmethod
    def of_prompt(cls, title: str, system: str, user: str) -> "TextDialog":
        parts = (
            ProseBlock("System message", HEADING),
            ProseBlock(system),
            ProseBlock("\nUser message", HEADING),
            ProseBlock(user),
        )
        return cls(title, parts)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = literal_text(self._heading)
            dialog.border_subtitle = "↑↓ scroll"
            yield Prose(self._blocks)
            with Horizontal(classes="buttons"):
                yield Button(f"{self._button} (enter)", "primary", compact=True, action="screen.dismiss")


class Confirm(ModalScreen[bool]):
    AUTO_FOCUS = "#no"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "Yes"),
        Binding("n,escape", "dismiss(False)", "No"),
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(self, title: str, question: str, yes: str, no: str) -> None:
        super().__init__()
        self._heading, self._question, self._yes, self._no = title, question, yes, no

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = literal_text(self._heading)
            yield Static(literal_text(self._question))
            with Horizontal(classes="buttons"):
                yield Button(f"{self._yes} (y)", compact=True, action="screen.dismiss(True)")
                yield Button(f"{self._no} (n)", compact=True, action="screen.dismiss(False)", id="no")
