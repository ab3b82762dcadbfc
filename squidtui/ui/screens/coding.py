"""A person codes a sample of the reasoning, and is shown nothing else about it."""

import asyncio
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from squidtui.studies.coding.by_person import CodingSample
from squidtui.studies.coding.codebook_file import MOST_CATEGORIES
from squidtui.ui.page import Page
from squidtui.ui.widgets.prose import Prose, ProseBlock
from squidtui.ui.words import GOOD, MUTED, lines, literal_text
from squidtui_db.codebooks import MOTIVES, Codebook
from squidtui_db.codes import Code
from squidtui_engine.errors import InputError, UnfinishedError

_ROOMY = 3
"""With more categories, a definition shares the line of its name."""
ALL_DONE = (
    "Every text is coded. ← looks over your codes, esc leaves, and `squidtui code` gives the agreement."
)


class CodingScreen(Page):
    TITLE = "Code"
    CSS_PATH = "coding.tcss"
    HELP = """
    Each text is what a player wrote while choosing a move in a game with a puzzle, points and a risk of
    losing them. Tick what it shows, and press enter. With nothing ticked, enter stores a no for each.

    The framing, the player and every other coder's codes are hidden. Each code is stored as you give it, and
    the same ID goes on where you left off.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "tick(0)", "Tick", key_display="1…", tooltip="Tick or untick a category"),
        *(Binding(str(place + 1), f"tick({place})", show=False) for place in range(1, MOST_CATEGORIES)),
        Binding("enter", "save", "Save", tooltip="Store the ticks, and go to the next open text"),
        Binding("u", "unsure", "Can't tell", tooltip="Store the code as missing"),
        Binding("d", "definitions", "Definitions", show=False, tooltip="Hide or show the definitions"),
        Binding("left", "move(-1)", "Previous"),
        Binding("right", "move(1)", "Next", tooltip="Next, without storing"),
        Binding("down", "scroll(1)", "Scroll", show=False, tooltip="Scroll the text"),
        Binding("up", "scroll(-1)", "Scroll", show=False, tooltip="Scroll the text"),
        Binding("shift+down", "scroll_form(1)", "Scroll", show=False, tooltip="Scroll the categories"),
        Binding("shift+up", "scroll_form(-1)", "Scroll", show=False, tooltip="Scroll the categories"),
        Binding("pagedown", "scroll(10)", "Scroll", show=False, tooltip="Scroll the text"),
        Binding("pageup", "scroll(-10)", "Scroll", show=False, tooltip="Scroll the text"),
    ]
    exclusive = True  # other pages show the framing

    def __init__(self, participant: str, experiment: str | None = None, book: Codebook = MOTIVES) -> None:
        super().__init__()
        self._participant, self._experiment, self._book = participant, experiment, book
        self._defining = True
        self._sheet: CodingSample | None = None
        self._item: int | None = None
        """None while loading, and once every text is coded."""
        self._ticked: set[str] = set()
        self._text, self._form = Prose(id="reasoning"), Static()
        self._panel = VerticalScroll(self._form, id="categories", classes="panel", can_focus=False)
        self._text.can_focus = False  # every key goes through this screen's queue, and so stays in order

    def body(self) -> ComposeResult:
        yield self._text.add_class("panel")
        yield self._panel

    def on_mount(self) -> None:
        self._text.show([ProseBlock("Drawing the sample…", MUTED)])
        self.start(self._open)

    async def _open(self) -> None:
        self._sheet = await self.app.database.read(
            lambda store: CodingSample(
                store,
                self._participant,
                self._experiment and store.experiment(self._experiment).name,
                self._book,
            )
        )
        if self._sheet is None:
            raise InputError("There is no database yet. Run `squidtui batch GRID` first.")
        await self._show(self._sheet, self._sheet.next_open())

    async def _show(self, sheet: CodingSample, item: int | None) -> None:
        text = ALL_DONE if item is None else await asyncio.to_thread(sheet.text, item)
        code = None if item is None else sheet.codes.get(item)
        self._item, self._ticked = item, {category for category, present in (code or {}).items() if present}
        self._text.show([ProseBlock(text, GOOD if item is None else "")])
        self._text.border_title = "Done" if item is None else f"Text {item + 1:,} of {len(sheet):,}"
        progress = f"{len(sheet.codes):,} of {len(sheet):,} coded"
        self.describe(f"{self._participant} · {progress}", item is not None and sheet.simulated(item))
        self._draw_form(sheet)

    def _draw_form(self, sheet: CodingSample) -> None:
        self._panel.display = self._item is not None
        if self._item is None:
            return
        book, rows = self._book, []
        between = "\n      " if len(book.categories) <= _ROOMY else ": "
        for key, (category, definition) in enumerate(book.definitions.items(), 1):
            ticked = category in self._ticked
            box = literal_text(
                f"[{'x' if ticked else ' '}] {book.words(category).capitalize()}", GOOD if ticked else "bold"
            )
            defined = literal_text(f"{between}{definition}" if self._defining else "")
            rows.append(Content.assemble((f"{key} ", "bold $text-accent"), box, defined))
        if self._defining and book.rule:
            rows.append(literal_text(book.rule, MUTED))
        self._form.update(lines(*rows))
        hint = f" (d {'hides' if self._defining else 'shows'} the definitions)"
        self._panel.border_title = f"What does it show?{'' if book.is_default else hint}"
        self._panel.border_subtitle = self._state(sheet, self._item)

    def _state(self, sheet: CodingSample, item: int) -> str:
        if item not in sheet.codes:
            return "not stored yet"
        if sheet.codes[item] is None and not self._ticked:
            return "stored as can't tell"
        return "stored" if sheet.codes[item] == self._code() else "changed: enter stores it"

    def _code(self) -> Code:
        return {category: category in self._ticked for category in self._book.categories}

    def action_tick(self, place: int) -> None:
        if self._sheet and place < len(self._book.categories):
            self._ticked ^= {self._book.categories[place]}
            self._draw_form(self._sheet)

    def action_definitions(self) -> None:
        if self._sheet:
            self._defining = not self._defining
            self._draw_form(self._sheet)

    def action_scroll(self, rows: int) -> None:
        self._text.scroll_relative(y=rows, animate=False, immediate=True)

    def action_scroll_form(self, rows: int) -> None:
        self._panel.scroll_relative(y=rows, animate=False, immediate=True)

    async def action_save(self) -> None:
        await self._store(self._code())

    async def action_unsure(self) -> None:
        await self._store(None)

    async def _store(self, code: Code | None) -> None:
        """Awaited in the key's own handler, so that keys typed ahead fall on the next text, in order."""
        if self._sheet is None or self._item is None:
            return
        try:
            await asyncio.to_thread(self._sheet.save, self._item, code)
            await self._show(self._sheet, self._sheet.next_open(self._item))
        except UnfinishedError as error:
            self.app.close_page(self, error)

    async def action_move(self, step: int) -> None:
        if self._sheet:
            here = len(self._sheet) if self._item is None else self._item
            if 0 <= here + step < len(self._sheet):
                await self._show(self._sheet, here + step)
