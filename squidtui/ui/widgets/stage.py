"""What a task shows: its picture where there is one and it fits, and otherwise its text."""

from textual.content import Content
from textual.widget import Widget

from squidtui.ui.themes import inks
from squidtui.ui.words import MUTED, lines, literal_text
from squidtui_engine.task import Observation


class Stage(Widget):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.observation: Observation | None = None

    def show(self, observation: Observation, title: str) -> None:
        self.observation, self.border_title = observation, literal_text(title)
        self.refresh()

    def render(self) -> Content:
        if self.observation is None:
            return Content()
        width, height = self.size
        ink = inks(self.app.current_theme)
        rows = [
            Content().join(literal_text(span.text, ink[span.ink]) for span in row)
            for row in self.observation.picture
        ]
        widest = max((row.cell_length for row in rows), default=0)
        words = literal_text(self.observation.text).wrap(max(width, 2))
        if not rows or widest > width or len(rows) > height:
            return lines(*words) if len(words) <= height else literal_text(self.observation.brief)
        rows = [row.pad_left((width - widest) // 2) for row in rows]
        if len(rows) + 3 + len(words) <= height:
            trimmed = (row.rstrip().stylize(MUTED) for row in words)
            rows += [Content(), *(row.pad_left((width - row.cell_length) // 2) for row in trimmed)]
        return lines(*[""] * ((height - len(rows)) // 2), *rows)
