"""A form of a command's options, which leads on to its screen, and the fields that forms share."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import Button, Static

from squidtui.ui.page import Page
from squidtui.ui.widgets.fields import Field, entered, field_names
from squidtui.ui.words import literal_text
from squidtui_engine.errors import InputError
from squidtui_engine.task import Difficulty
from squidtui_tasks.registry import task_names


class Form(Page):
    CSS_PATH = "form.tcss"
    BUTTON = "Start"
    AUTO_FOCUS = "Input, Select"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Next field"),
        Binding("ctrl+s", "submit", "Go on"),
    ]

    def fields(self) -> Sequence[Field]:
        raise NotImplementedError

    async def next_screen(self, values: dict[str, str]) -> Screen[Any]:
        """Raises InputError, which is shown under the form."""
        raise NotImplementedError

    def body(self) -> ComposeResult:
        with VerticalScroll(id="form", classes="panel", can_focus=False) as form:
            form.border_title = "Options"
            yield from (field.row() for field in self.fields())
            with Horizontal(classes="buttons"):
                yield Button(f"{self.BUTTON} (ctrl+s)", "primary", compact=True, action="screen.submit")
        yield Static(id="problem")

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        self.start(self._submit)

    async def _submit(self) -> None:
        try:
            screen = await self.next_screen(entered(self, self.fields()))
        except InputError as error:
            self.show_problem(error.problem.text(field_names(self.fields())))
        else:
            self.show_problem("")
            self.app.push_screen(screen)

    def show_problem(self, problem: str) -> None:
        self.query_one("#problem", Static).update(literal_text(problem))


NO_YES = ("no", "yes")


def task_field() -> Field:
    return Field("task", "Task", "signal", task_names())


def difficulty_field() -> Field:
    return Field("difficulty", "Difficulty", Difficulty.EASY.value, [level.value for level in Difficulty])


def model_fields(default: str) -> list[Field]:
    return [
        Field("name", "Model", default, hint="sim/ players need no key"),
        Field("api_base", "Server", hint="a URL, for direct/ models"),
        Field("api_key_env", "Key variable", hint="its name, never the key"),
        Field("params", "Parameters", hint="temperature=1 max_tokens=900"),
        Field("constrained", "Constrained", "no", NO_YES, "JSON answers, for small models"),
    ]
