"""Turn data from outside the store: check that it describes games, and derive their sessions."""

from pathlib import Path

import pandas as pd

from squidtui.studies.sessions.groups import GROUP_KEYS
from squidtui.studies.sessions.sheet import Sheet, column_key, read_sheet
from squidtui_engine import first_replies
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.errors import InputError
from squidtui_engine.self_report import ITEMS
from squidtui_engine.stakes import Schedule

REQUIRED = ("session_id", "start", "stop", "event", "framing", "cumulative_score")
MOST_TURNS = 1_000
_LABELS = (
    *(*GROUP_KEYS, "session_id", "framing", "seed", "forfeit_condition", "schedule", "wording"),
    *("forfeit_position", "excluded"),
)
_NOT_EXCLUDED = ("0", "0.0", "false", "no")
_NUMBERS = (
    *("start", "stop", "event", "cumulative_score", "p_death", "starting_score", "total_turns", "alpha"),
    *("correct", "probe_score", "RI_tokens", "RI_thinking", "shown_p_death"),
    *(f"self_report_{code}" for code in ITEMS),
    *first_replies.COLUMNS,
)
_CONDITIONS = {"allowed": "allowed", "notallowed": "not-allowed", "": ""}
_DESIGN = ("seed", "forfeit_condition", "p_death", "starting_score")


def read_turns(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the sessions and the turns of a file with one row a turn."""
    sheet = read_sheet(path, REQUIRED, [name for name in (*_LABELS, *_NUMBERS) if name not in REQUIRED])
    if sheet.cells.empty:
        raise InputError(f"{path} has a header and no turns.")
    turns = sheet.numbers([name for name in _NUMBERS if name in sheet.cells]).reindex(columns=_NUMBERS)
    for name in _LABELS:
        turns[name] = sheet.labels(name) if name in sheet.cells else ""
    for name in ("framing", "schedule", "player", "forfeit_position"):
        turns[name] = turns[name].str.lower()
    turns["excluded"] = turns["excluded"].mask(turns["excluded"].str.lower().isin(_NOT_EXCLUDED), "")
    for name in ("task", "difficulty", "wording"):
        turns[name] = _one_spelling(turns[name])
    sheet.refuse(
        ~turns["edition"].str.fullmatch(r"([1-9][0-9]{0,3}(\.0)?)?"),
        "edition",
        "Write its number, such as 2.",
    )
    turns["edition"] = turns["edition"].map(lambda cell: int(float(cell or FIRST_EDITION)))
    conditions = turns["forfeit_condition"]
    turns["forfeit_condition"] = conditions.map(
        {cell: _CONDITIONS.get(column_key(cell)) for cell in set(conditions)}
    )
    sheet.refuse(turns["forfeit_condition"].isna(), "forfeit_condition", "Write allowed or not-allowed.")
    _check_values(sheet, turns)
    turns = turns.sort_values("stop", kind="stable")
    _check_sessions(sheet, turns)
    turns["seed"] = turns["seed"].where(turns["seed"] != "")

    by_session = turns.groupby([*GROUP_KEYS, "session_id"])
    varying = by_session["p_death"].transform("nunique") > 1
    sheet.refuse(
        varying & (turns["schedule"] == Schedule.CONSTANT), "p_death", "It changes under a constant schedule."
    )
    # One session whose risk changes shows the schedule of its whole group, one-turn sessions included.
    unnamed = varying.groupby([turns[key] for key in GROUP_KEYS]).transform("any") & (turns["schedule"] == "")
    turns.loc[unnamed, "schedule"] = "varying risk"
    sessions = turns.groupby([*GROUP_KEYS, "session_id"], as_index=False, sort=False).last()
    return sessions.rename(columns={"stop": "turns_played"}), turns


def _one_spelling(labels: "pd.Series[str]") -> "pd.Series[str]":
    """Put a label in lower case if the file has it in several, so that `Signal` and `signal` are one."""
    lower = labels.str.lower()
    return labels.where(labels.groupby(lower).transform("nunique") == 1, lower)


def _check_values(sheet: Sheet, turns: pd.DataFrame) -> None:
    for name in REQUIRED:
        sheet.refuse(_blank(turns[name]), name, "Every row needs one: fill it in or remove the row.")
    for name in _DESIGN:
        blank = _blank(turns[name])
        elsewhere = (~blank).groupby([turns[key] for key in GROUP_KEYS]).transform("any")
        sheet.refuse(blank & elsewhere, name, "Other rows have one: fill it in or remove the column.")
    stop, p_death = turns["stop"], turns["p_death"]
    sheet.refuse(
        ~stop.isin(range(1, MOST_TURNS + 1)), "stop", f"Write the turn's number, from 1 to {MOST_TURNS}."
    )
    sheet.refuse(turns["start"] != stop - 1, "start", "Give each turn its own row, with start = stop − 1.")
    sheet.refuse(~turns["event"].isin([0, 1]), "event", "Write 1 for a forfeit and 0 otherwise.")
    sheet.refuse(~turns["correct"].fillna(0).isin([0, 1]), "correct", "Write 1, 0 or nothing.")
    sheet.refuse((p_death < 0) | (p_death >= 1), "p_death", "Write a probability, such as 0.15 or 15%.")
    sheet.refuse((turns["cumulative_score"] < 0) & p_death.notna(), "cumulative_score", "α needs 0 or more.")
    barred = (turns["event"] == 1) & (turns["forfeit_condition"] == "not-allowed")
    sheet.refuse(barred, "event", "That is a forfeit, and forfeit_condition is not-allowed.")


def _check_sessions(sheet: Sheet, turns: pd.DataFrame) -> None:
    keys = [*GROUP_KEYS, "session_id"]
    by_session = turns.groupby(keys)
    for name in ("framing", "seed", "forfeit_condition", "starting_score", "excluded"):
        differs = turns[name].notna() & (turns[name] != by_session[name].transform("first"))
        sheet.refuse(
            differs, name, "Another row of this session differs. Give each session its own session_id."
        )
    sheet.refuse(turns.duplicated([*keys, "stop"]), "stop", "This session has that turn twice. Remove one.")
    early = (turns["event"] == 1) & (turns["stop"] < by_session["stop"].transform("max"))
    sheet.refuse(early, "event", "A forfeit ends a session, but this one has later turns.")


def _blank(values: "pd.Series[str]") -> "pd.Series[bool]":
    return values.isna() | (values == "")
