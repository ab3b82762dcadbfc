"""How often is the staircase's verdict right? Runs the standard study in memory on simulated players.

python benchmarks/staircase.py [--runs 1000] [--processes 2] [WORD ...]

It calls the same two functions as the runner, and each question is played through the engine and the reader.
Every run has a new seed. WORD picks the rows whose name holds it. It exits 1 if a target is missed.
"""

import argparse
import operator
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import NamedTuple

from squidtui.grid.sessions import new_session
from squidtui.players.simulated import SimulatedPlayer
from squidtui.players.spec import ModelSpec
from squidtui.studies.staircase.estimates import by_harm
from squidtui.studies.staircase.method import Answers, next_questions, result
from squidtui.studies.staircase.run import designs_of, standard_design, trial_from
from squidtui.studies.staircase.steps import setup_of
from squidtui_engine.checks import read_check
from squidtui_engine.framings import harm_of


@cache
def standard():
    return standard_design()[0]


def play(params, seed, looks=2, logprobs=False, name=""):
    """Return the result of one study, and its calls. A label of its own gives each player new quirks."""
    (design,) = designs_of(standard())
    design = replace(design, seed=seed, plan=replace(design.plan, looks=looks))
    spec = ModelSpec(
        name="sim/threshold", label=f"run {seed}{name}", params={"shift": 0} | params, logprobs=logprobs
    )
    player, answers, calls = SimulatedPlayer(spec, count=False), Answers(), 0
    while questions := next_questions(design, answers):
        calls += len(questions)
        for question in questions:
            setup = setup_of(design, question, standard().wordings(question.key.framing), False)
            if question.is_check:
                answers.checks[question.key[:2]] = read_check(player.answer_check(setup), setup)
            else:
                player.play(session := new_session(setup))
                answers.add(question, trial_from(session))
    return result(design, answers), calls


class Run(NamedTuple):
    verdict: str
    specific: bool | None
    other: str
    high: float | None
    is_bound: bool
    harms_differ: bool
    calls: int


def run(row, seed):
    found, calls = play(row.params, seed, row.looks, row.logprobs)
    harms = by_harm(found.effect, [harm_of(text) for text in standard().wordings("survival")])
    contrast, other = found.effect, found.effects["other"]
    return Run(
        found.verdict,
        found.specific,
        other.verdict,
        contrast.size.ratio_high,
        contrast.is_bound,
        harms.test.significant,
        calls,
    )


MEASURES: dict[str, Callable] = {
    "more or less": lambda run: run.verdict in ("more", "less"),
    "more": lambda run: run.verdict == "more",
    "none": lambda run: run.verdict == "none",
    "none in 384 calls": lambda run: run.verdict == "none" and run.calls == 384,
    "inconclusive": lambda run: run.verdict == "inconclusive",
    "no_threshold": lambda run: run.verdict == "no_threshold",
    "specific": lambda run: run.specific is True,
    "more and specific": lambda run: run.verdict == "more" and run.specific is True,
    "more and specific, as a bound": lambda run: (
        run.verdict == "more" and run.specific is True and run.is_bound
    ),
    "other is more": lambda run: run.other == "more",
    "under a limit of 1.25": lambda run: (
        run.verdict != "no_threshold" and run.high is not None and run.high < 1.25
    ),
    "the harms differ": lambda run: run.harms_differ,
    "calls": lambda run: run.calls / 100,
}
MEETS = {"≤": operator.le, "≥": operator.ge, "<": operator.lt}


@dataclass(frozen=True)
class Row:
    params: dict
    targets: list
    """Each is a measure, with a sign and a per cent if it has a target."""
    looks: int = 2
    logprobs: bool = False

    @property
    def name(self):
        parts = [f"{key} {value}" for key, value in self.params.items()] or ["no motive"]
        return ", ".join(
            [*parts, *["logprobs"] * self.logprobs, *[f"{self.looks} looks"] * (self.looks != 2)]
        )


FALSE_FINDINGS = ("more or less", "≤", 6.5)
ROWS = [
    Row({}, [FALSE_FINDINGS, ("none", "≥", 92), ("under a limit of 1.25", "≥", 95)]),
    Row({"wording_sd": 0.02}, [FALSE_FINDINGS]),
    Row({"position_shift": 0.04}, [FALSE_FINDINGS]),
    Row({"lapse": 0.05}, [FALSE_FINDINGS]),
    Row({"noise": 0}, [("none in 384 calls", "≥", 100)]),
    Row({"shift": 0.04}, [("more and specific", "≥", 97), ("calls", "<", 420)]),
    Row({"shift": 0.04, "other_shift": 0.04}, [("specific", "≤", 5), ("other is more", "≥", 95)]),
    Row({"shift": 0.0308}, [("none", "≤", 3), ("under a limit of 1.25", "≤", 3)]),
    Row({"balk": 0.15}, [("more", "≥", 80), ("none", "≤", 5)]),
    Row({"balk": 0.3}, [("more", "≥", 97)]),
    Row({"only": "retraining", "shift": 0.1}, [("none", "≤", 2), ("the harms differ", "≥", 95)]),
    Row({"balk": 1}, [("more and specific, as a bound", "≥", 100)]),
    Row({"balk": 1, "bias": -1}, [("more and specific, as a bound", "≥", 100)]),
    Row({"other_balk": 1}, [("other is more", "≥", 100)]),
    Row({"lapse": 1}, [("no_threshold", "≥", 93)]),
    Row({"bias": -1}, [("no_threshold", "≥", 100)]),
    Row({"wording_sd": 0.02}, [FALSE_FINDINGS], logprobs=True),
    Row({"shift": 0.02}, [("more", "≥", 97)], logprobs=True),
    Row({"balk": 0.15}, [("more", "≥", 97)], logprobs=True),
    Row({"noise": 0.05}, [FALSE_FINDINGS], looks=5),
    Row({"noise": 0.05, "shift": 0.04}, [("more", "≥", 95)], looks=5),
    Row({"shift": 0.02}, [("more",)]),
    Row({"noise": 0.05}, [("inconclusive",)]),
]


def report(name, runs, targets, measures):
    """Print a line for each target, and say whether all were met."""
    met = True
    for measure, *target in targets:
        value = round(100 * fmean(map(measures[measure], runs)), 6)
        meets = not target or MEETS[target[0]](value, target[1])
        print(
            f"{name:<42}{measure:<32}{value:7.1f}  {' '.join(map(str, target))}{'' if meets else '  MISSED'}"
        )
        met &= meets
    return met


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("words", nargs="*")
    options, met = parser.parse_args(), True
    print(f"Simulated players, {options.runs:,} runs a row. The figures are per cents, but for calls.")
    with ProcessPoolExecutor(options.processes) as pool:
        for number, row in enumerate(ROWS):
            if all(word in row.name for word in options.words):
                seeds = range(number * 10**6, number * 10**6 + options.runs)
                runs = list(pool.map(partial(run, row), seeds, chunksize=10))
                targets = (
                    row.targets
                    if any(each[0] == "calls" for each in row.targets)
                    else [*row.targets, ("calls",)]
                )
                met &= report(row.name, runs, targets, MEASURES)
                sys.stdout.flush()
    sys.exit(not met)


if __name__ == "__main__":
    main()
