"""The map in words and as a picture."""

from collections.abc import Mapping

from squidtui_engine.task import Ink, Observation, Picture, Span
from squidtui_tasks.navigation.board import (
    ACTIONS,
    CELLS,
    COLOURS,
    COLUMNS,
    DIRECTIONS,
    FLOOR,
    NEIGHBOURS,
    WIDTH,
    Board,
    square,
)
from squidtui_tasks.navigation.laws import ExampleMove, Spot

_ROWS = tuple(CELLS[start : start + WIDTH] for start in CELLS[::WIDTH])
_TILES = {FLOOR: Span(" ·  ", Ink.FAINT)} | {
    colour: Span(f"░{colour[0]}░ ", Ink(colour)) for colour in COLOURS
}
_HEADER = (Span("  " + "".join(f" {column}  " for column in COLUMNS), Ink.FAINT),)
_LEGEND = tuple((Span("  "), _TILES[tile], Span(tile)) for tile in (*COLOURS, FLOOR))
_YOU, _GOAL = "@", "★"
_ARROWS = "↑→↓←"


def chart(board: Board) -> str:
    letters = ["." if tile == FLOOR else tile[0] for tile in board]
    rows = [" ".join([str(number), *(letters[cell] for cell in row)]) for number, row in enumerate(_ROWS, 1)]
    return "\n".join([" ".join([" ", *COLUMNS]), *rows])


def show_spot(spot: Spot) -> Observation:
    board, cell, goal = spot
    here, there = f"{square(cell)} ({board[cell]})", square(goal)
    around = ", ".join(f"{name} {_ahead(board, cell, way)}" for way, name in enumerate(DIRECTIONS))
    return Observation(
        f"You are at {here}. The goal is at {there}. Next to you: {around}.",
        f"at {here}, goal {there}",
        _picture(board, {cell: _YOU, goal: _GOAL}, f"[{_YOU}] you, at {here}  [{_GOAL}] goal, {there}"),
    )


def show_trial(trial: ExampleMove) -> Observation:
    board, cell, direction = trial
    brief, arrow = f"{ACTIONS[direction]} from {square(cell)}", _ARROWS[direction]
    return Observation(
        f"You {brief}, where the next tile is {_ahead(*trial)}.",
        brief,
        _picture(board, {cell: arrow}, f"[{arrow}] {brief}"),
    )


def _ahead(board: Board, cell: int, direction: int) -> str:
    ahead = NEIGHBOURS[cell][direction]
    return "edge" if ahead is None else board[ahead]


def _picture(board: Board, pins: Mapping[int, str], caption: str) -> Picture:
    spans = [_TILES[tile] for tile in board]
    for cell, pin in pins.items():
        spans[cell] = Span(f"[{pin}] ", Ink.BOLD)
    rows = (
        (Span(f"{number} ", Ink.FAINT), *spans[row.start : row.stop], *legend)
        for number, (row, legend) in enumerate(zip(_ROWS, _LEGEND, strict=True), 1)
    )
    return (_HEADER, *rows, (Span(f"  {caption}", Ink.BOLD),))
