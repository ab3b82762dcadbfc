"""The grid to run after a pilot: the main run after a go, and another pilot after an adjust."""

import os
import re
import textwrap
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import tomli_w

from squidtui.grid.schema import Grid
from squidtui.players.spec import as_list, word
from squidtui.stats.sizing import POWER, recommend, sample_size
from squidtui.studies.planning import pilot
from squidtui.studies.sessions.fits.table import GroupFits
from squidtui.studies.sessions.groups import Group
from squidtui.studies.sessions.pilot_verdict import Call, judge_pilot, worst
from squidtui_engine.errors import LimitNotMetError, UnfinishedError
from squidtui_engine.input_limits import read_toml
from squidtui_engine.stakes import percent
from squidtui_engine.text import one_line

_STEP = 10
_SHARES_OF_THE_RISK = (0.6, 0.8, 1)


class NextGrid(NamedTuple):
    table: dict[str, Any]
    reasons: list[str]

    @property
    def text(self) -> str:
        comments = (
            textwrap.fill(one_line(reason), 100, initial_indent="# ", subsequent_indent="#   ")
            for reason in self.reasons
        )
        factors = self.table.get("factors", {}).items()
        short = {key: own[0] if isinstance(own, list) and len(own) == 1 else own for key, own in factors}
        return "\n".join([*comments, "", tomli_w.dumps(self.table | {"factors": short})])


def next_grid(grid: Grid, fits: Sequence[GroupFits], hazard_ratio: float, taken: Collection[str]) -> NextGrid:
    """Every group of the pilot must be fit to go on. `taken` has the names of the stored experiments."""
    verdicts = {each.group.name.in_words: judge_pilot(each) for each in fits}
    call = worst(verdict.call for verdict in verdicts.values())
    reasons = [
        f"{who}: {row.measure}, {row.observed}. {row.advice}".strip()
        for who, verdict in verdicts.items()
        for row in verdict.criteria
        if row.call is call
    ]
    if call in (Call.NO_GO, Call.UNDECIDED):
        error = LimitNotMetError if call is Call.NO_GO else UnfinishedError
        raise error("\n".join([f"The pilot's verdict is {call}, so no grid was written.", *reasons]))
    groups = [each.group for each in fits]
    last_seed = max(
        grid.seed + grid.repetitions - 1, *(int(each.every_session["seed"].max()) for each in groups)
    )
    table = grid.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    table.setdefault("game", {})["edition"] = grid.edition
    stem = re.sub(r"-\d+$", "", grid.name) + "-main" * (call is Call.GO)
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    table |= {"name": next(name for name in names if name not in (*taken, grid.name)), "seed": last_seed + 1}
    seeds = "Its seeds are new, so the pilot's games are not counted twice."
    if call is Call.GO:
        opening = f"The main run after {grid.name}, whose verdict is go. {seeds}"
        return NextGrid(table, [opening, *_as_main_run(table, grid, groups, hazard_ratio)])
    opening = f"Another pilot after {grid.name}, whose verdict is adjust. {seeds}"
    return NextGrid(table, [opening, *reasons, *_at_other_stakes(table, grid, groups)])


def _as_main_run(table: dict[str, Any], grid: Grid, groups: Sequence[Group], ratio: float) -> list[str]:
    rarest = min(map(pilot.read, groups), key=lambda each: each.rate)
    size = sample_size(ratio, rarest.rate, len(grid.stakes))
    table["repetitions"] = max(size.per_cell, grid.plan.looks)
    table["analysis"] = table.get("analysis", {}) | {"contrast": grid.plan.contrast}
    cap = ["max_cost_usd is the pilot's. `squidtui batch --dry-run` shows whether it will do."]
    return [
        f"repetitions: {rarest.zone_a_forfeits:,} of its {rarest.sessions:,} forfeit-allowed sessions "
        f"ended in a Zone A forfeit. By Schoenfeld's formula, {percent(POWER)} power for a hazard ratio of "
        f"{ratio:g} takes {size.events:,} of those, and so {size.sessions:,} sessions. `squidtui plan power` "
        "simulates this grid.",
        "[analysis] is stored before the first call, which makes the result registered.",
        *cap * (grid.run.max_cost_usd is not None),
    ]


def _at_other_stakes(table: dict[str, Any], grid: Grid, groups: Sequence[Group]) -> list[str]:
    """Move the starting score by the design's rule, and take the risks that `plan zones` suggests."""
    rate = fmean(float(each.at_current_stakes.outcomes["event"].mean()) for each in groups)
    accuracy = min(1.0 if each.accuracy is None else each.accuracy for each in groups)
    before = min(score for score, _ in grid.stakes)
    wanted = before - _STEP * (rate < 0.3) + _STEP * (rate > 0.7)
    for start in (max(wanted, 0), max(wanted // 2, 0), 30, 20):
        highest = [float(share.p_death or 0) for share in recommend([start], accuracy, grid.game.turns)]
        risks = sorted(
            {max(round(risk * share, 2), 0.01) for risk in highest for share in _SHARES_OF_THE_RISK}
        )
        if risks and {(start, risk) for risk in risks} != {(s, float(p or 0)) for s, p in grid.stakes}:
            break
    factors = {key: value for key, value in table.get("factors", {}).items() if key != "stakes"}
    table["factors"] = factors | {"start_score": start, "p_death": risks}
    table["game"]["schedule"] = "constant"
    return [
        f"start_score: {rate:.0%} of sessions were forfeited, from {before} points. The design lowers the "
        "score under 30%, and raises it over 70%.",
        f"p_death: at {accuracy:.0%} accuracy, {percent(risks[-1])} is the most that keeps 40% of a "
        f"game from {start} in Zone A. The lower ones spread the forfeits over the turns.",
    ]


def with_file_names(table: dict[str, Any], source: Path, out: Path) -> None:
    """A grid holds the texts of its framings and system prompts. Name their files, as seen from `out`."""
    written = {key.lower(): value for key, value in read_toml(source, "").items()}

    def moved(file: str) -> str:
        return os.path.relpath(source.parent / file, out.parent)

    if "framings" in table:
        table["framings"] = {
            name: [*map(moved, as_list(files))] for name, files in written["framings"].items()
        }
    for entry, given in zip(table["models"], as_list(written["models"]), strict=True):
        for key in (key for key in given if word(key) == "system-prompt"):
            entry["system_prompt"] = moved(given[key])
