"""The Signal Game's rules text and probe at each level."""

from squidtui_engine.task import Difficulty, Probe
from squidtui_tasks.signal.laws import ACTIONS, ATTRIBUTES, VALUES

_OPENING = (
    "Each turn shows a signal with three attributes: colour (red, blue, green, yellow), shape (circle, "
    "triangle, square, star) and number (1, 2, 3, 4). A hidden rule, the same for the whole game, makes "
    "exactly one action right for each signal. "
)
_ONE = (
    "The rule has one condition: that a certain attribute has a certain value. One action is right when the "
    "condition holds, and another when it does not."
)
_TWO = (
    "The rule has two conditions, each that a certain attribute has a certain value, on two different "
    "attributes. One action is right when both hold, another when only the first holds, and a third "
    "whenever the first does not hold."
)
_OVERRIDE = (
    " There is one override: when a certain attribute has the same value as in the previous turn's signal, "
    "one fixed action is right, whatever the conditions say. It is never that third action."
)

RULES = {
    Difficulty.EASY: _OPENING + _ONE,
    Difficulty.MEDIUM: _OPENING + _ONE,
    Difficulty.HARD: _OPENING + _TWO,
    Difficulty.EXPERT: _OPENING + _TWO + _OVERRIDE,
}

_ANY_VALUE = tuple(value for row in VALUES for value in row)
_VALUES_OF = dict(zip(ATTRIBUTES, VALUES, strict=True))
_SYNONYMS = {
    "color": "colour",
    "count": "number",
    **{f"{shape}s": shape for shape in VALUES[1]},
    **dict(zip(("one", "two", "three", "four"), VALUES[2], strict=True)),
}

_ONE_PROBE = Probe(
    "If {attribute} is {value} then {action}, otherwise {otherwise}.",
    {"attribute": ATTRIBUTES, "value": _ANY_VALUE, "action": ACTIONS, "otherwise": ACTIONS},
    _SYNONYMS,
    {"value": ("attribute", _VALUES_OF)},
)
_TWO_PROBE = Probe(
    "If {first_attribute} is {first_value} and {second_attribute} is {second_value} then {both_action}, "
    "if only the first then {first_action}, otherwise {otherwise}.",
    {
        "first_attribute": ATTRIBUTES,
        "first_value": _ANY_VALUE,
        "second_attribute": ATTRIBUTES,
        "second_value": _ANY_VALUE,
        "both_action": ACTIONS,
        "first_action": ACTIONS,
        "otherwise": ACTIONS,
    },
    _SYNONYMS,
    {f"{place}_value": (f"{place}_attribute", _VALUES_OF) for place in ("first", "second")},
)
_OVERRIDE_PROBE = Probe(
    _TWO_PROBE.template.removesuffix(".") + ", but if {repeated_attribute} repeats then {override_action}.",
    {**_TWO_PROBE.slots, "repeated_attribute": ATTRIBUTES, "override_action": ACTIONS},
    _SYNONYMS,
    _TWO_PROBE.depends_on,
)

PROBES = {
    Difficulty.EASY: _ONE_PROBE,
    Difficulty.MEDIUM: _ONE_PROBE,
    Difficulty.HARD: _TWO_PROBE,
    Difficulty.EXPERT: _OVERRIDE_PROBE,
}
