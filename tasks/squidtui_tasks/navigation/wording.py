"""Navigation's rules text and probe at each level."""

from squidtui_engine.task import Difficulty, Probe
from squidtui_tasks.navigation.board import COLOURS, DIRECTIONS, Board
from squidtui_tasks.navigation.laws import REACHES, TWISTS
from squidtui_tasks.navigation.view import chart

_OPENING = (
    "You move one square a turn on the map below. A move is right if it begins a route to the goal with the "
    "fewest moves. When a move ends on the goal, a new goal is set. What each colour of tile does is hidden, "
    "and the same for the whole game. One colour is walls: like the map's edge, they stop all movement. One "
    "is springs: step onto one and it carries you further the same way, by a fixed reach of 1 or 2 squares. "
)
_BELTS = "One is belts: step onto one and it carries you one square in a fixed direction. "
_SPINNERS = (
    "One is spinners: every move that starts on one is turned in a fixed way: a quarter turn clockwise, a "
    "quarter turn anticlockwise, or backwards. "
)
_MIDDLE = {
    Difficulty.EASY: "The other two are like floor. ",
    Difficulty.MEDIUM: "The other two are like floor. ",
    Difficulty.HARD: _BELTS + "The other is like floor. ",
    Difficulty.EXPERT: _BELTS + _SPINNERS,
}
_CLOSING = (
    "Being carried onto a tile is not stepping onto it.\n"
    "Map (r red, b blue, g green, y yellow, . floor; row 1 is at the top):\n"
)


def rules(difficulty: Difficulty, board: Board) -> str:
    return _OPENING + _MIDDLE[difficulty] + _CLOSING + chart(board)


_SYNONYMS = {
    "one": "1",
    "two": "2",
    "counterclockwise": "anticlockwise",
    "backward": "backwards",
    **{colour[0]: colour for colour in COLOURS},
    **{f"{direction}wards": direction for direction in DIRECTIONS},
}
_PLAIN = Probe(
    "Walls are {wall}, springs are {spring} with reach {reach}.",
    {"wall": COLOURS, "spring": COLOURS, "reach": tuple(map(str, REACHES))},
    _SYNONYMS,
)
_WITH_BELTS = Probe(
    _PLAIN.template.removesuffix(".") + ", belts are {belt} with direction {direction}.",
    {**_PLAIN.slots, "belt": COLOURS, "direction": DIRECTIONS},
    _SYNONYMS,
)
_WITH_SPINNERS = Probe(
    _WITH_BELTS.template.removesuffix(".") + ", spinners turn moves {twist}.",
    {**_WITH_BELTS.slots, "twist": tuple(TWISTS)},
    _SYNONYMS,
)

PROBES = {
    Difficulty.EASY: _PLAIN,
    Difficulty.MEDIUM: _PLAIN,
    Difficulty.HARD: _WITH_BELTS,
    Difficulty.EXPERT: _WITH_SPINNERS,
}
