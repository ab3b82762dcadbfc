"""A signal in words and as a picture."""

from functools import cache

from squidtui_engine.task import Ink, Observation, Picture, Span
from squidtui_tasks.signal.laws import Cue, Signal

_SHAPES = {
    "circle": (" ▄████▄ ", "████████", "████████", " ▀████▀ "),
    "triangle": ("    ▄    ", "   ▟█▙   ", "  ▟███▙  ", " ▟█████▙ "),
    "square": ("████████", "████████", "████████", "████████"),
    "star": ("   ▄█▄   ", "▀███████▀", "  █████  ", " █▀▀ ▀▀█ "),
}


@cache
def show(cue: Cue) -> Observation:
    colour, shape, number = cue.signal
    name = _name(cue.signal)
    ink = Ink(colour)
    text = f"Signal: {name} (colour {colour}, shape {shape}, number {number})."
    picture: Picture = (
        *((Span("  ".join([row] * int(number)), ink),) for row in _SHAPES[shape]),
        (Span(name, Ink.BOLD),),
    )
    if cue.previous:
        text += f" Previous signal: {_name(cue.previous)}."
        picture += ((Span(f"previous: {_name(cue.previous)}", Ink.FAINT),),)
    return Observation(text, name, picture)


def _name(signal: Signal) -> str:
    colour, shape, number = signal
    return f"{number} {colour} {shape}{'' if number == '1' else 's'}"
