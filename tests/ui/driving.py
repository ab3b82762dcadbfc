"""Using the app as a person does: by what is on the screen."""

import asyncio
import re
import sqlite3
import time
from contextlib import asynccontextmanager, closing, suppress

from rich.cells import cell_len
from textual.events import Key
from textual.keys import key_to_character

from squidtui.ui.app import create_app
from squidtui.ui.widgets.asking import Asker, ScreenInput

PATIENCE = 60


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        if not self.app.screen_stack:
            return ""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        began = time.monotonic()
        while not condition():
            waited = time.monotonic() - began
            assert waited < PATIENCE, f"gave up waiting at:\n{self.text}"
            await asyncio.sleep(min(0.01 + waited / 3, 0.25))  # a look at the screen is not cheap

    async def sees(self, *phrases):
        await self.until(lambda: all(phrase in text for text in [self.text] for phrase in phrases))

    async def reads(self, sentence):
        """Wait for a sentence, however it is wrapped. A scroll bar may run beside it."""
        await self.until(
            lambda: " ".join(sentence.split()) in " ".join(re.sub("[▁-▇]", "", self.text).split())
        )

    async def fill(self, **values):
        """Type into a form's fields, or choose in them."""
        for key, value in values.items():
            self.app.screen.query_one(f"#{key}").value = value

    async def press(self, *keys):
        """Send keys in one burst, and wait until they are handled. The work that they start may go on."""
        await self._pass_through([self.app, self.app.screen])  # a new screen shows before it sets its focus
        await self.until(lambda: not self._question_on_its_way())
        screen = self.app.screen
        way_of_a_key = [self.app, *(screen.focused or screen).ancestors_with_self]
        for key in keys:
            self.app.post_message(Key(key, key_to_character(key)))
            await asyncio.sleep(0)
        await self._pass_through(way_of_a_key)

    async def _pass_through(self, nodes):
        """Queue behind the messages of each node in turn, unless it closes first."""
        deadline = time.monotonic() + PATIENCE
        for node in nodes:
            reached = asyncio.Event()
            queued = node.call_later(reached.set)
            while queued and not reached.is_set() and node.is_running and not self.app._exit:
                assert time.monotonic() < deadline, f"{node} is stuck at:\n{self.text}"
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), 0.05)

    def _question_on_its_way(self):
        """A page's text can show a moment before the question under it takes the keys."""
        screen = self.app.screen
        asking = isinstance(screen.focused, Asker) and not screen.focused.answer.done()
        return bool(screen.query(ScreenInput)) and not asking

    async def type(self, *keys):
        """Send keys one at a time, for when each may move the focus."""
        await self.pilot.press(*keys)

    async def click(self, phrase, above=None, below=None):
        """Click the lowest place where the phrase is shown, or the one next to another phrase."""
        await self.sees(phrase, above or below or "")
        await self.settled()
        rows = self.text.split("\n")
        y = (
            max(y for y, row in enumerate(rows) if (above or below or phrase) in row)
            - bool(above)
            + bool(below)
        )
        await self.pilot.click(offset=(cell_len(rows[y][: rows[y].rindex(phrase)]) + 1, y))

    async def settled(self):
        """Wait until every pending message and layout is dealt with, and the screen stays as it is."""
        before = None
        while before != self.text:
            before = self.text
            await self.pilot.pause()

    async def leaves(self):
        await self.until(lambda: self.app._exit)

    async def screenshot(self):
        """Return the screen as an SVG that fetches no font, and is the same whenever the screen is."""
        await self.settled()
        svg = re.sub(r"@font-face \{.*?\}\s*", "", self.app.export_screenshot(), flags=re.S)
        svg = svg.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, Consolas, monospace")
        svg = re.sub(r"<!--.*?-->", "", svg)
        return re.sub(r"terminal-\d+-", "t-", svg)


@asynccontextmanager
async def using(db, first=None, size=(80, 24)):
    app = create_app(str(db), first)
    app.animation_level = "none"
    async with app.run_test(size=size, notifications=True) as pilot:
        yield User(pilot)
        if not app._exit:
            await pilot.pause()  # a key still on its way would find no screen


def stored(db, query):
    with closing(sqlite3.connect(db, isolation_level=None, timeout=PATIENCE)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(query)]


def fill_slots(probe, rule):
    """Return the keys that state a rule in an empty slot picker, and submit it."""
    return [
        key
        for slot, values in probe.slots.items()
        for key in [*["right"] * (values.index(rule[slot]) + 1), "enter"]
    ]
