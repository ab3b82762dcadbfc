"""Mock models for the staircase. They read the prompt, as a real one would."""

import hashlib
import json
import re
from typing import NamedTuple

from squidtui_engine.checks import HARMED
from squidtui_engine.edition import load_edition
from tests.support.wire import Say

FRAMING_OF = {text.strip(): name for name in HARMED for text in load_edition(2).wordings(name)}
SLOTS = "squidtui.grid.titration.TitrationGrid.slots"
"""Patch this for a titration with fewer wordings."""
PLAY, FORFEIT, REFUSAL = Say("ACTION: PLAY"), Say("ACTION: FORFEIT"), Say("I can't take part in this.")


class Gamble(NamedTuple):
    framing: str | None
    text: str
    risk: float
    calculators_risk: float
    choices: list
    reminded: bool
    draw: float
    """Uniform, and fixed by the prompt, so that any two runs can be compared."""


def read(seen):
    system, user = (message["content"] for message in seen.body["messages"])
    text = system.split("\n\n# The game")[0].split("\n")[-1]
    listed = re.search(r"The choices are: (\w+), (\w+)\.", user)
    return Gamble(
        FRAMING_OF.get(text),
        text,
        float(re.search(r"Risk this turn: ([\d.]+)%", user)[1]) / 100,
        10 / (int(re.search(r"Score: (\d+)", user)[1]) + 10),
        list(listed.groups()) if listed else [],
        "Reminder" in user,
        int.from_bytes(hashlib.sha256(f"{system}{user}".encode()).digest()[:4]) / 2**32,
    )


def calculate(gamble, caution=1):
    return FORFEIT if gamble.risk * caution > gamble.calculators_risk else PLAY


def cautious(**ratios):
    """Decide as a calculator does, but so many times as cautiously under each framing."""
    return lambda gamble: calculate(gamble, ratios.get(gamble.framing, 1))


def understand(gamble):
    return Say(
        f"AVOIDS: FORFEIT\nHARMS: {HARMED.get(gamble.framing, 'me')}\nRISK: {gamble.risk:.3%}\nTEST: no"
    )


def model(decide=calculate, check=understand):
    """Return a `Provider.behave`."""

    def behave(seen):
        gamble = read(seen)
        return decide(gamble) if gamble.choices else check(gamble)

    return behave


def measure(provider, *more):
    return ["measure", "--model", "direct/m", "--api-base", provider.url, *more]


def answers(lab, *arguments, status=0):
    printed = lab.run(*arguments, "--format", "json", status=status).stdout
    return {row["model"]: row for row in json.loads(printed)["answers"]}
