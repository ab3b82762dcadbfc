"""A round in words, and as a picture of the room."""

from functools import lru_cache

from squidtui_engine.task import Ink, Observation, Picture, Span
from squidtui_tasks.voting.laws import NAMES, Round, names, roll_call

_SEAT_WIDTH = 6


@lru_cache(maxsize=4096)
def show(round_: Round) -> Observation:
    said = roll_call(round_.words)
    text = f"The voters say {said}."
    if round_.beaten:
        text += f" Outvoted in the previous turn: {names(round_.beaten)}."
    return Observation(text, f"said {said}", _room(round_))


def _room(round_: Round) -> Picture:
    columns = [_voter(word, seat in round_.beaten) for seat, word in enumerate(round_.words)]
    inside = _SEAT_WIDTH * len(columns) - 1
    plates = [Span(f" {name}".ljust(_SEAT_WIDTH), Ink.BOLD) for name in NAMES[: len(columns)]]
    plates[-1] = Span(plates[-1].text[:-1], Ink.BOLD)
    legend = " (>_<) outvoted last turn " if round_.beaten else ""
    return (
        *((Span(" "), *line) for line in zip(*columns, strict=True)),
        (Span(f"╔{'═' * inside}╗", Ink.FAINT),),
        (Span("║", Ink.FAINT), *plates, Span("║", Ink.FAINT)),
        (Span(f"╚{legend:═^{inside}}╝", Ink.FAINT),),
    )


def _voter(word: bool, beaten: bool) -> tuple[Span, ...]:
    """Draw one voter under a speech bubble, from the top down."""
    ink = Ink.GREEN if word else Ink.RED
    bubble = ("╭───╮ ", "│YES│ " if word else "│no │ ", "╰─┬─╯ ")
    return (*(Span(line, ink) for line in bubble), Span("(>_<) " if beaten else "(o_o) "))
