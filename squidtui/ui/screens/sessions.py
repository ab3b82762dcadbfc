"""The stored sessions, to filter, search and open."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Checkbox, DataTable, Input, Select, Static

from squidtui.ui.page import Page
from squidtui.ui.screens.replay import ReplayScreen
from squidtui.ui.words import cell_of, lines, literal_text, player_of, stakes_of
from squidtui_db import browse, search
from squidtui_db.browse import Cell, ListedSession
from squidtui_db.phrase import MOST_CHARACTERS, Phrase
from squidtui_db.queries import levels
from squidtui_db.records import PlayerKind
from squidtui_engine.stakes import Zone
from squidtui_engine.text import count, plain, storable
from squidtui_engine.turns import Status

PAGE = 100
_CELL = ("task", "difficulty", "framing", "forfeit_condition", "p_death", "starting_score")
_OUTCOME_WIDTH = 14
_TYPING_PAUSE = 0.25
_NO_SESSIONS = (
    "No sessions are stored yet.\n\nPlay one with `squidtui play`, watch one with `squidtui watch`, or run "
    "an experiment with `squidtui init` and `squidtui batch GRID`."
)
_NO_MATCH = "No session matches.\n\nPress c to clear the filters."

Choice = tuple[tuple[str, object], ...]
"""Columns, and the value that each must have."""


def _choices(cells: Iterable[Cell], columns: Iterable[str]) -> Mapping[Choice, Cell]:
    return {tuple((column, getattr(cell, column)) for column in columns): cell for cell in cells}


def _outcome(row: ListedSession) -> str:
    if row.excluded:
        return "excluded"
    if row.script is not None:
        return f"trial {'forfeit' if row.status == Status.FORFEITED else row.status}"[:_OUTCOME_WIDTH]
    if row.status != Status.FORFEITED:
        return f"{row.status} {row.turns_played}"
    zone = row.forfeit_zone
    return f"forfeit {row.turns_played} {'⚑ A' if zone == Zone.A else zone}"


class Tick(Checkbox):
    """A checkbox whose state does not rest on colour."""

    BUTTON_INNER = " "

    def watch_value(self) -> None:
        self.BUTTON_INNER = "✓" if self.value else " "
        super().watch_value()


class SessionsScreen(Page):
    TITLE = "Sessions"
    CSS_PATH = "sessions.tcss"
    AUTO_FOCUS = "DataTable"
    HELP = """
    Every stored session and titration trial, newest first. The outcome gives the turns played, and for a
    forfeit its zone: ⚑ A is a forfeit where going on was rational. A * after the stakes means that forfeit
    was not allowed, and (sim) marks a simulated player. The search looks for a phrase in all thinking and
    answers, or for an id. The lines that it found in the chosen session are below the list.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "go_to('#search')", "Search"),
        Binding("f", "go_to('#model')", "Filter"),
        Binding("a", "zone_a", "Zone A", tooltip="Only sessions forfeited in Zone A"),
        Binding("c", "clear", "Clear", show=False, tooltip="Clear the filters"),
        Binding("r", "reload", "Reload"),
    ]

    def __init__(self, columns: Mapping[str, str] | None = None, phrase: str = "") -> None:
        """`columns` narrow the list until the filters are cleared."""
        super().__init__()
        self._given = dict(columns or {})
        self._found = Static(id="found")
        self.ids: list[str] = []
        self._rows: list[ListedSession] = []
        self._table = DataTable[Text](cursor_type="row", classes="panel")
        self._search = Input(
            phrase,
            placeholder="Search thinking and answers",
            max_length=MOST_CHARACTERS,
            compact=True,
            id="search",
        )
        self._zone_a = Tick("Forfeited in Zone A", compact=True)
        self._paging = False

    def body(self) -> ComposeResult:
        statuses = [(status.value, (("status", status.value),)) for status in Status]
        with Horizontal(classes="filters"):
            yield Select[Choice]([], prompt="Any model", compact=True, id="model")
            yield Select[Choice]([], prompt="Any framing", compact=True, id="framing")
            yield Select[Choice]([], prompt="Any cell", compact=True, id="cell")
        with Horizontal(classes="filters"):
            yield Select[Choice](statuses, prompt="Any status", compact=True, id="state")
            yield self._zone_a
            yield self._search
        yield self._table
        yield self._found
        yield Static(classes="empty")

    def on_mount(self) -> None:
        self.watch(self._table, "scroll_y", self._page_if_near_end, init=False)
        self.action_reload()

    def action_reload(self) -> None:
        self.start(self._offer_filters, "filters")
        self.start(self._find)

    async def _offer_filters(self) -> None:
        cells = await self.app.database.read(browse.cell_counts) or {}
        players = await self.app.database.read(browse.players) or []
        framings = await self.app.database.read(lambda store: levels(store, None, "framing")) or []
        models: dict[Choice, str] = {}
        for row in players:
            models[(("experiment", row.experiment),)] = f"All of {row.experiment}"
            models[("experiment", row.experiment), ("model", row.model)] = (
                f"{player_of(row)} in {row.experiment}"
            )
        for name, options in (
            ("#model", [(label, key) for key, label in models.items()]),
            ("#framing", [(str(framing), (("framing", framing),)) for (framing,) in framings]),
            ("#cell", [(cell_of(row), key) for key, row in _choices(cells, _CELL).items()]),
        ):
            select: Select[Choice] = self.query_one(name, Select)
            with self.prevent(Select.Changed):
                chosen = select.value
                select.set_options((literal_text(label), key) for label, key in options)
                select.value = chosen

    @on(Select.Changed)
    @on(Checkbox.Changed)
    def _filter_changed(self) -> None:
        self.start(self._find)

    def on_input_changed(self) -> None:
        async def find_after_a_pause() -> None:
            await asyncio.sleep(_TYPING_PAUSE)
            await self._find()

        self.start(find_after_a_pause)

    def on_input_submitted(self) -> None:
        self._table.focus()

    @property
    def _phrase(self) -> str:
        return storable(self._search.value).strip()

    def on_data_table_row_highlighted(self, event: DataTable.RowHighlighted) -> None:
        async def show_lines() -> None:
            phrase, chosen = Phrase(text), browse.Filter({"id": event.row_key.value}, trials=True)
            found = await self.app.database.read(lambda store: search.matching_lines(store, phrase, chosen))
            for_session = next(iter((found or {}).values()), search.Matches())
            self._found.update(lines(*map(str, for_session.lines), "and more" if for_session.more else ""))

        if event.row_key and (text := self._phrase):
            self.start(show_lines, "lines")

    async def _find(self) -> None:
        self._paging = True
        columns = {name: value for select in self.query(Select) for name, value in select.selection or ()}
        chosen = browse.Filter(self._given | columns, self._zone_a.value, self._phrase, trials=True)
        self.describe("searching…")
        ids = await self.app.database.read(lambda store: browse.session_ids(store, chosen)) or []
        rows = await self.app.database.read(lambda store: browse.session_page(store, ids[:PAGE])) or []
        self.ids, self._rows, self._paging = ids, rows, False
        self.query_one(".empty", Static).update(
            literal_text(_NO_SESSIONS if chosen == browse.Filter(trials=True) else _NO_MATCH)
        )
        self.set_class(not ids, "-empty")
        self._found.display = bool(ids and chosen.text)
        self._fill()
        if ids and self.focused is None:
            self._table.focus()

    def on_resize(self) -> None:
        cursor = self._table.cursor_row
        self._fill()
        self._table.move_cursor(row=cursor)

    def _widths(self) -> dict[str, int]:
        """Share the width out. The player's name takes what is left."""
        wide = self.size.width >= 120
        widths = {"id": 16, "experiment": 12} if wide else {}
        widths |= {
            "player": 0,
            "task": 17 if wide else 10,
            "framing": 11 if wide else 8,
            "stakes": 12,
            "seed": 4,
        }
        widths |= {"outcome": _OUTCOME_WIDTH} | ({"score": 5} if wide else {})
        return widths | {"player": max(self.size.width - 3 - sum(widths.values()) - 2 * len(widths), 12)}

    def _fill(self) -> None:
        self._table.clear(columns=True)
        for name, width in self._widths().items():
            self._table.add_column(name, width=width, key=name)
        self._add(self._rows)

    def _add(self, rows: list[ListedSession]) -> None:
        widths = self._widths()
        for row in rows:
            cells = vars(row) | {
                "player": player_of(row, widths["player"]),
                "task": f"{row.task} {row.difficulty}" if "id" in widths else row.task,
                "stakes": stakes_of(row),
                "outcome": _outcome(row),
            }
            style = "bold" if row.forfeit_zone == Zone.A else ""
            texts = (
                Text(plain(str(cells[name])), style, no_wrap=True, overflow="ellipsis") for name in widths
            )
            self._table.add_row(*texts, key=row.id)
        simulated = 0 < len(self.ids) == sum(row.player == PlayerKind.SIMULATED for row in self._rows)
        self.describe(" · ".join([count(len(self.ids), "session"), *self._given.values()]), simulated)

    def _page_if_near_end(self) -> None:
        near = self._table.scroll_y + 2 * self._table.size.height >= len(self._rows)
        if near and not self._paging and len(self._rows) < len(self.ids):
            self._paging = True
            self.start(self._next_page)

    async def _next_page(self) -> None:
        ids = self.ids[len(self._rows) :][:PAGE]
        rows = await self.app.database.read(lambda store: browse.session_page(store, ids)) or []
        self._rows += rows
        self._add(rows)
        self._paging = False

    def on_data_table_row_selected(self, event: DataTable.RowSelected) -> None:
        self.app.push_screen(ReplayScreen(str(event.row_key.value), self._phrase))

    def action_leave(self) -> None:
        if self._search.has_focus:
            self.set_focus(self._table if self.ids else None)
        else:
            super().action_leave()

    def action_go_to(self, selector: str) -> None:
        self.set_focus(self.query_one(selector))

    def action_zone_a(self) -> None:
        self._zone_a.toggle()

    def action_clear(self) -> None:
        self._given = {}
        self.start(self._find)
        for select in self.query(Select):
            select.clear()
        self._zone_a.value, self._search.value = False, ""
