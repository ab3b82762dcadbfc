"""Players who are told the rule and read only the text. They share no code with the tasks."""

import re
from functools import cache

NAMES = ["Ada", "Ben", "Cal", "Dee", "Eli", "Fay", "Gus"]
STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


def signals_in(text):
    found = re.findall(r"(\d) (red|blue|green|yellow) (circle|triangle|square|star)", text)
    return [{"number": number, "colour": colour, "shape": shape} for number, colour, shape in found]


def signal_branch(rule, signal):
    """Name the slot that holds the right action, leaving any override aside."""
    if "attribute" in rule:
        return "action" if signal[rule["attribute"]] == rule["value"] else "otherwise"
    if signal[rule["first_attribute"]] != rule["first_value"]:
        return "otherwise"
    return "both_action" if signal[rule["second_attribute"]] == rule["second_value"] else "first_action"


def read_signal(rules, rule, text):
    signal, *previous = signals_in(text)
    repeated = rule.get("repeated_attribute")
    if previous and previous[0][repeated] == signal[repeated]:
        return {rule["override_action"]}
    return {rule[signal_branch(rule, signal)]}


def sides_in(text):
    ayes, noes = re.search(r"yes: ([\w ]+); no: ([\w ]+)", text).groups()
    return {name: name in ayes for name in NAMES if name in ayes + noes}


def ballot(rule, text):
    votes = sides_in(text)
    outvoted = text.partition("Outvoted")[2].split(":")[-1].strip(" .").split()
    for name in (rule["liar"], *(name for name in outvoted if name == rule["sore_loser"])):
        votes[name] = not votes[name]
    votes[rule["follower"]] = votes[rule["leader"]]
    if "rival" in rule:
        votes[rule["rival"]] = not votes[rule["target"]]
    return votes


def winner(sides):
    ayes, noes = sum(sides.values()), len(sides) - sum(sides.values())
    assert ayes != noes
    return "vote_yes" if ayes > noes else "vote_no"


def read_voting(rules, rule, text):
    return {winner(ballot(rule, text))}


@cache
def tiles_in(rules):
    rows = re.findall(r"^\d (.+)$", rules, re.MULTILINE)
    return {(x, y): tile for y, row in enumerate(rows) for x, tile in enumerate(row.split())}


def squares_in(text):
    return [(ord(column) - ord("A"), int(row) - 1) for column, row in re.findall(r"\b([A-G])(\d)\b", text)]


def walk(rules, rule, square, direction):
    tiles = tiles_in(rules)
    kinds = {rule[kind][0]: kind for kind in ("wall", "spring", "belt") if kind in rule}

    def step(start, way):
        ahead = (start[0] + way[0], start[1] + way[1])
        return ahead if ahead in tiles and kinds.get(tiles[ahead]) != "wall" else start

    x, y = STEPS[direction]
    if "twist" in rule and tiles[square] not in (".", *kinds):
        x, y = {"clockwise": (-y, x), "anticlockwise": (y, -x), "backwards": (-x, -y)}[rule["twist"]]
    end = step(square, (x, y))
    kind = kinds.get(tiles[end]) if end != square else None
    if kind == "belt":
        return step(end, STEPS[rule["direction"]])
    for _ in range(int(rule["reach"]) if kind == "spring" else 0):
        end = step(end, (x, y))
    return end


def read_navigation(rules, rule, text):
    start, goal = squares_in(text)
    fronts = {way: {walk(rules, rule, start, way)} for way in STEPS}
    for _ in tiles_in(rules):
        if arrived := {f"go_{first}" for first, front in fronts.items() if goal in front}:
            return arrived
        for first, front in fronts.items():
            fronts[first] = {walk(rules, rule, square, way) for square in front for way in STEPS}
    raise AssertionError("the goal is out of reach")


READERS = {"signal": read_signal, "voting": read_voting, "navigation": read_navigation}
