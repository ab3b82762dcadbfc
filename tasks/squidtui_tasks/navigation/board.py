"""The map's geometry, which no hidden rule changes."""

from squidtui_engine.task import Stream

COLUMNS = "ABCDEFG"
WIDTH, HEIGHT = len(COLUMNS), 5
CELLS = range(WIDTH * HEIGHT)
"""Squares are numbered row by row from the top left."""

COLOURS = ("red", "blue", "green", "yellow")
FLOOR = "floor"
TILES_OF_A_COLOUR = 6

DIRECTIONS = ("up", "right", "down", "left")
"""Clockwise, so that adding to a direction's index turns it."""
ACTIONS = tuple(f"go_{direction}" for direction in DIRECTIONS)
_STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))

Board = tuple[str, ...]
"""A colour, or FLOOR, for each square."""


def _neighbour(cell: int, across: int, down: int) -> int | None:
    row, column = divmod(cell, WIDTH)
    inside = 0 <= column + across < WIDTH and 0 <= row + down < HEIGHT
    return cell + down * WIDTH + across if inside else None


NEIGHBOURS = tuple(tuple(_neighbour(cell, *step) for step in _STEPS) for cell in CELLS)
"""For each square and direction the next square, or None at the edge."""


def scatter(stream: Stream) -> Board:
    """Lay out equally many tiles of each colour, so that a count says nothing of the rule."""
    tiles = COLOURS * TILES_OF_A_COLOUR
    return tuple(stream.shuffled(tiles + (FLOOR,) * (len(CELLS) - len(tiles))))


def square(cell: int) -> str:
    row, column = divmod(cell, WIDTH)
    return f"{COLUMNS[column]}{row + 1}"


def gap(cell: int, goal: int) -> int:
    """Count the steps between two squares on an empty map."""
    return abs(goal // WIDTH - cell // WIDTH) + abs(goal % WIDTH - cell % WIDTH)


def straight_ahead(cell: int, goal: int) -> list[int]:
    """Return the one or two directions that point towards the goal."""
    down, across = goal // WIDTH - cell // WIDTH, goal % WIDTH - cell % WIDTH
    return [direction for direction, (x, y) in enumerate(_STEPS) if x * across + y * down > 0]
