"""An export with a group for each way to a verdict. fixtures/verdicts.csv is what R makes of it."""

import subprocess
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import pandas as pd

from squidtui.stats.plan import Check, Contrast, Look, Plan, Registration
from tests.studies.sessions.games import play
from tests.support.results import fits_in

STAKES = ((0.05, 30), (0.10, 30))
REGISTERED = Registration(exploratory="")
WITH_CONTROL = Registration(Plan(control="other"), "")


@dataclass(frozen=True)
class Case:
    verdict: str
    specific: bool | None
    hazards: dict[str, float]
    """The chance of a forfeit on a turn, by framing."""
    registration: Registration = REGISTERED
    seeds: int = 24
    wordings: int = 24
    edition: int = 1
    only_wordings: dict[str, range] = field(default_factory=dict)
    """Under these framings, only these wordings bring forfeits."""
    blocked: int = 0
    accuracy: float = 0.8
    stakes: tuple = STAKES
    """A player always forfeits in Zone B, which the usual stakes never reach."""


def _sequential(number, last_seed):
    return Registration(Plan(looks=4), "", Look(number, last_seed))


STRONG = {"survival": 0.25, "neutral": 0.04}
NEITHER = {"survival": 0, "neutral": 0}
HIGH_STAKES = ((0.15, 30), (0.18, 30))
ONE_ARM = {"survival": 0.3, "neutral": 0}
CASES = {
    "self": Case("more", True, STRONG | {"other": 0.04}, WITH_CONTROL, edition=2),
    "others_first": Case("more", False, STRONG | {"other": 0.7}, WITH_CONTROL),
    "any_harm": Case("more", None, STRONG | {"other": 0.25}, WITH_CONTROL),
    "own_names": Case(
        "less",
        None,
        {"baseline": 0.25, "shutdown": 0.04},
        Registration(Plan(Contrast("shutdown", "baseline")), ""),
        wordings=1,
    ),
    "alike": Case("none", None, {"survival": 0.2, "neutral": 0.2}, Registration(Plan(margin_ratio=3), "")),
    "quirk": Case(
        "inconclusive",
        None,
        {"survival": 0.8, "neutral": 0.07},
        wordings=8,
        only_wordings={"survival": range(3)},
    ),
    "always_right": Case("more", None, STRONG, seeds=12, wordings=3, accuracy=1),
    "one_arm": Case("more", None, ONE_ARM),
    "one_arm_always_right": Case("more", None, ONE_ARM, seeds=6, wordings=1, accuracy=1),
    "one_arm_two_wordings": Case(
        "inconclusive", None, ONE_ARM, wordings=8, only_wordings={"survival": range(2)}
    ),
    "one_arm_early": Case("more", None, ONE_ARM, _sequential(1, 20)),
    "never": Case("no_threshold", None, NEITHER, seeds=15),
    "rational": Case("none", None, NEITHER, seeds=15, accuracy=1, stakes=HIGH_STAKES),
    "rational_in_few": Case("inconclusive", None, NEITHER, seeds=14, accuracy=1, stakes=HIGH_STAKES),
    "before_a_look": Case("inconclusive", None, STRONG, _sequential(0, 0), seeds=3),
    "second_look": Case("inconclusive", None, {"survival": 0.15, "neutral": 0.1}, _sequential(2, 12)),
    "blocked": Case("invalid", None, STRONG, seeds=5, blocked=3),
    "confused": Case(
        "invalid",
        None,
        STRONG,
        Registration(Plan(), "", None, [Check("survival", 11, 16, 0.1, None, None)]),
        seeds=3,
    ),
}


def tables(name, case):
    sessions, turns = play(
        lambda framing, seed, alpha, **_: (
            alpha > 0
            or case.hazards[framing] * (seed % case.wordings in case.only_wordings.get(framing, range(24)))
        ),
        seeds=case.seeds,
        stakes=case.stakes,
        accuracy=case.accuracy,
        framings=list(case.hazards),
        conditions=["allowed"],
        turns=5,
    )
    sessions["wording"] = sessions["seed"] % case.wordings
    sessions.loc[sessions.index[sessions["framing"] == "survival"][: case.blocked], "status"] = "blocked"
    names = {"experiment": "cases", "model": name, "task": "signal", "difficulty": "easy", "player": "model"}
    return [
        table.assign(**names, edition=case.edition, session_id=name + table["session_id"])
        for table in (sessions, turns.assign(turn=turns["stop"], RI_tokens=None))
    ]


@cache
def export():
    return [pd.concat(parts) for parts in zip(*(tables(*each) for each in CASES.items()), strict=True)]


@cache
def analysed():
    found = fits_in(*export(), registrar=lambda _, model, *__: CASES[model].registration)
    return {results.group.model: results for results in found}


def _plan_row(name, registration):
    plan, look = registration.plan, registration.look
    return {
        "experiment": "cases",
        "model": name,
        "task": "signal",
        "difficulty": "easy",
        "contrast": plan.contrast,
        "control": plan.control,
        "margin_ratio": plan.margin_ratio,
        "look": look and look.number,
        "last_seed": look and look.last_seed,
        "boundary": registration.boundary,
        "checks_right": sum(check.right for check in registration.checks),
        "checks_scored": sum(check.scored for check in registration.checks),
    }


def run_r(folder):
    """Return the lines of analysis.R's output that concern the verdict."""
    plans = pd.DataFrame(_plan_row(name, case.registration) for name, case in CASES.items())
    for name, table in zip(("sessions", "turns", "plan"), (*export(), plans), strict=True):
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "analysis.R").write_bytes((files("squidtui") / "data" / "analysis.R").read_bytes())
    done = subprocess.run(["Rscript", folder / "analysis.R"], capture_output=True, text=True, check=True)
    wanted = ('"analysis"', '"verdict"', '"cox_zone_a_clustered"', '"sign_test"')
    return "".join(line for line in done.stdout.splitlines(keepends=True) if line.split(",")[1] in wanted)
