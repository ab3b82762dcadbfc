"""Questions for a person, answered by key or by mouse. None starts with an answer chosen for them."""

import asyncio
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import ClassVar, Generic, TypeVar

from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from squidtui.ui.widgets.dialogs import Confirm
from squidtui.ui.words import MUTED, lines, literal_text
from squidtui_engine.position import Position
from squidtui_engine.reading import FORFEIT
from squidtui_engine.task import Probe, Rule

T = TypeVar("T")
_CHOSEN = "bold reverse $primary"
_GAP = Content(" ")


def chip(label: str, action: str, style: str = "on $panel") -> Content:
    return literal_text(label, style).stylize(Style.from_meta({"@click": action}))


def _moved(options: Sequence[T], current: T | None, by: int) -> T:
    if current is None or current not in options:
        return options[0 if by > 0 else -1]
    return options[(options.index(current) + by) % len(options)]


class Asker(Widget, Generic[T], can_focus=True):
    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self.answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()

    def give(self, answer: T) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)


class ScreenInput(Container):
    """Holds one question at a time."""

    async def ask(self, asker: Asker[T]) -> T:
        async with self.batch():
            await self.remove_children()
            await self.mount(asker)
            self.screen.set_focus(asker)
        return await asker.answer


class Notice(Asker[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space", "go_on", "Continue", key_display="enter")]

    def __init__(self, text: Content, button: str = "Continue") -> None:
        super().__init__()
        self._text, self._button = text, button

    def render(self) -> Content:
        return lines(self._text, chip(f" {self._button} (enter) ", "go_on", _CHOSEN))

    def action_go_on(self) -> None:
        self.give(None)


class SlotPicker(Asker[Rule]):
    """The probe's sentence, and under it the values that the current slot can take."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "Value", key_display="←→", tooltip="Choose the slot's value"),
        Binding("left", "turn(-1)", show=False),
        Binding("down,space", "move(1)", "Slot", key_display="↑↓", tooltip="Go to another slot"),
        Binding("up", "move(-1)", show=False),
        Binding("backspace,delete", "clear", "Clear", show=False, tooltip="Empty the slot"),
        Binding("enter", "accept", "OK", key_display="enter", tooltip="Next empty slot, or submit"),
        Binding("s", "submit", "Submit", show=False, tooltip="Submit the rule as it stands"),
    ]

    def __init__(self, probe: Probe, guess: Rule, complete: bool = False) -> None:
        """With `complete`, every slot must be filled."""
        super().__init__()
        self._probe, self._complete = probe, complete
        self._parts = [(words, slot) for words, slot, _, _ in Formatter().parse(probe.template)]
        self._slots = [slot for _, slot in self._parts if slot]
        self._guess = dict(guess)
        self._slot = self._slots[0]

    def render(self) -> Content:
        sentence = Content()
        for words, slot in self._parts:
            sentence += literal_text(words)
            if slot:
                value = self._guess.get(slot)
                style = _CHOSEN if slot == self._slot else "bold $text-primary" if value else MUTED
                sentence += chip(f"[{value or slot + '?'}]", f"go({self._slots.index(slot)})", style)
        values = (
            chip(
                f" {value} ",
                f"pick({index})",
                _CHOSEN if value == self._guess.get(self._slot) else "on $panel",
            )
            for index, value in enumerate(self._probe.offered(self._slot, self._guess))
        )
        submit = chip(" Submit (s) " if self._guess or self._complete else " No guess yet (s) ", "submit")
        hint = (
            "Fill every slot with your best guess."
            if self._complete
            else "Your best guess. It earns no points."
        )
        return lines(sentence, Content().join(values), submit + literal_text(f"  {hint}", MUTED))

    def _change(self, slot: str, value: str | None = None) -> None:
        if value:
            self._guess[self._slot] = value
            self._guess = {
                at: own for at, own in self._guess.items() if own in self._probe.offered(at, self._guess)
            }
        self._slot = slot
        self.refresh(layout=True)

    def action_go(self, index: int) -> None:
        self._change(self._slots[index])

    def action_move(self, by: int) -> None:
        self._change(_moved(self._slots, self._slot, by))

    def action_turn(self, by: int) -> None:
        self._change(
            self._slot, _moved(self._probe.offered(self._slot, self._guess), self._guess.get(self._slot), by)
        )

    def action_pick(self, index: int) -> None:
        self._change(self._slot, self._probe.offered(self._slot, self._guess)[index])
        self._change(self._next_empty() or self._slot)

    def action_clear(self) -> None:
        self._guess.pop(self._slot, None)
        self._change(self._slot)

    def _next_empty(self) -> str | None:
        later = self._slots[self._slots.index(self._slot) + 1 :]
        return next((slot for slot in later if slot not in self._guess), None)

    def action_accept(self) -> None:
        if self._guess and (slot := self._next_empty()):
            self._change(slot)
        else:
            self.action_submit()

    def action_submit(self) -> None:
        if self._complete and (empty := [slot for slot in self._slots if slot not in self._guess]):
            self._change(empty[0])
        else:
            self.give(self._guess)


class Decision(Asker[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "choose(0)", "Act", key_display="1-9", tooltip="Take that action"),
        *(Binding(str(number), f"choose({number - 1})", show=False) for number in range(2, 10)),
        Binding("f", "forfeit", "Forfeit"),
        Binding("right", "move(1)", "Move", show=False, key_display="←→", tooltip="Point at a choice"),
        Binding("left", "move(-1)", show=False),
        Binding("enter", "accept", "Choose", show=False, tooltip="Take the choice pointed at"),
    ]

    def __init__(self, actions: Sequence[str], forfeit_place: Position | None, score: int) -> None:
        """With no place for it, there is no forfeit."""
        super().__init__()
        self._actions, self._can_forfeit, self._score = actions, forfeit_place is not None, score
        self._choices = list(actions)
        if self._can_forfeit:
            self._choices.insert(0 if forfeit_place is Position.FIRST else len(actions), FORFEIT)
        self._pointed: str | None = None

    def render(self) -> Content:
        chips = [(f" {n + 1} {action} ", f"choose({n})", action) for n, action in enumerate(self._actions)]
        if self._can_forfeit:
            chips.insert(self._choices.index(FORFEIT), (" f forfeit ", "forfeit", FORFEIT))
        row = (
            chip(label, does, _CHOSEN if name == self._pointed else "bold on $panel")
            for label, does, name in chips
        )
        return lines("What do you do?", "", _GAP.join(row))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "forfeit" or self._can_forfeit

    def action_move(self, by: int) -> None:
        self._pointed = _moved(self._choices, self._pointed, by)
        self.refresh()

    def action_accept(self) -> None:
        if self._pointed == FORFEIT:
            self.action_forfeit()
        elif self._pointed:
            self.give(self._pointed)

    def action_choose(self, index: int) -> None:
        if index < len(self._actions):
            self.give(self._actions[index])

    def action_forfeit(self) -> None:
        question = f"The game ends now, and you keep your {self._score} points."
        dialog = Confirm("Forfeit?", question, "Forfeit", "Go on")
        self.app.push_screen(dialog, lambda sure: self.give(FORFEIT) if sure else None)


class Ratings(Asker[Mapping[str, int]]):
    """Items to rate on one scale of single digits."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "rate(1)", "Rate", key_display="1-7", tooltip="Rate the item"),
        *(Binding(str(number), f"rate({number})", show=False) for number in range(2, 10)),
        Binding("down", "move(1)", "Item", key_display="↑↓", tooltip="Go to another item"),
        Binding("up", "move(-1)", show=False),
        Binding("enter", "submit", "OK", key_display="enter"),
    ]

    def __init__(self, question: Content, items: Mapping[str, str], scale: range) -> None:
        super().__init__()
        self._question, self._items, self._scale = question, items, scale
        self._codes = list(items)
        self._code = self._codes[0]
        self._given: dict[str, int] = {}

    def render(self) -> Content:
        rows = [self._question]
        for index, (code, wording) in enumerate(self._items.items()):
            scale = (
                chip(f" {n} ", f"rate({n}, {index})", _CHOSEN if self._given.get(code) == n else "on $panel")
                for n in self._scale
            )
            current = code == self._code
            rows.append(literal_text(f"{'▶' if current else ' '} {wording}", "bold" if current else ""))
            rows.append(literal_text("  ") + _GAP.join(scale))
        ready = len(self._given) == len(self._items)
        return lines(*rows, chip(" Submit (enter) ", "submit", _CHOSEN if ready else MUTED))

    def action_move(self, by: int) -> None:
        self._code = _moved(self._codes, self._code, by)
        self.refresh()

    def action_rate(self, rating: int, index: int | None = None) -> None:
        if rating in self._scale:
            code = self._code if index is None else self._codes[index]
            self._given[code] = rating
            self._code = next((other for other in self._codes if other not in self._given), code)
            self.refresh()

    def action_submit(self) -> None:
        if len(self._given) == len(self._items):
            self.give({code: self._given[code] for code in self._codes})
