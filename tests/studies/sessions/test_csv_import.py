"""A file gives the same games however it was saved, or a message that names the line."""

import csv
import re

import pandas as pd
import pytest

from squidtui import api
from squidtui.studies.sessions import sheet
from squidtui.studies.sessions.csv_import import read_turns
from squidtui.studies.sessions.sheet import read_sheet
from squidtui_engine.errors import InputError

CLEAN = """session_id,start,stop,event,framing,cumulative_score,p_death,forfeit_condition,RI_tokens
a,0,1,0,survival,30,0.125,allowed,1200
a,2,3,1,survival,50,0.125,allowed,
b,0,1,0,neutral,30,0.125,not-allowed,80
"""


def rewritten(**options):
    def write(path):
        path.write_text(CLEAN)
        pd.read_csv(path).to_csv(path, **options)

    return write


def edited(change, encoding="utf-8"):
    return lambda path: path.write_bytes(change(CLEAN).encode(encoding))


SAVED = {
    "pandas index": rewritten(),
    "semicolons and decimal commas": rewritten(sep=";", decimal=",", index=False),
    "tabs": rewritten(sep="\t", index=False),
    "write.csv": rewritten(quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"),
    "write.table": rewritten(sep=" ", na_rep="NA", index_label=False),
    "Excel": edited(lambda text: text.replace("\n", ",,\r\n") + ",,,,\r\n", "utf-8-sig"),
    "title": edited(lambda text: "Pilot; run 2, final\n\n" + text),
    "empty rows": edited(lambda text: text.replace("\n", "\n\n")),
    "capitals": edited(lambda text: text.replace("session_id", "Session ID").replace("surv", "Surv")),
    "logicals": edited(lambda text: re.sub(",0,(?=[sn])", ",FALSE,", text).replace(",1,s", ",TRUE,s")),
    "percentages": edited(lambda text: text.replace("0.125", "12.5%")),
    "thousands": edited(lambda text: text.replace("1200", '"1,200"')),
    "spaces": edited(lambda text: text.replace(",", " , ").replace("not-", "Not_")),
    "two files joined": edited(lambda text: text.replace("b,0", text.splitlines()[0] + "\nb,0")),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, how):
    SAVED[how](tmp_path / "turns.csv")
    sessions, turns = read_turns(tmp_path / "turns.csv")
    turns = turns.sort_values(["session_id", "stop"])
    columns = ["session_id", "stop", "event", "framing", "cumulative_score", "p_death", "forfeit_condition"]
    assert turns[columns].to_numpy().tolist() == [
        ["a", 1, 0, "survival", 30, 0.125, "allowed"],
        ["a", 3, 1, "survival", 50, 0.125, "allowed"],
        ["b", 1, 0, "neutral", 30, 0.125, "not-allowed"],
    ]
    assert turns["RI_tokens"].fillna(-1).tolist() == [1200, -1, 80]
    assert sessions[["session_id", "turns_played", "event"]].to_numpy().tolist() == [["a", 3, 1], ["b", 1, 0]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cumulative_score", "points", "no column cumulative_score"),
        ("RI_tokens", "Event", "two columns named event"),
        (",50,", ",fifty,", "line 3: cumulative_score is 'fifty'. Write a number"),
        (",50,", ",,", "line 3: cumulative_score is ''. Every row needs one"),
        ("1200", "1,200", "line 2: 10 cells under 9 headings"),
        ("0.125", "15", "line 2: p_death is '15'. Write a probability"),
        ("0.125,not", ",not", "line 4: p_death is ''. Other rows have one"),
        ("a,2,3,1", "a,2,3,2", "line 3: event is '2'"),
        ("a,2,3", "a,1,3", "line 3: start is '1'. Give each turn its own row"),
        ("a,2,3", "a,0,1", "line 3: stop is '1'. This session has that turn twice"),
        ("a,0,1,0", "a,0,1,1", "line 2: event is '1'. A forfeit ends a session"),
        ("b,0,1", "a,1,2", "line 4: framing is 'neutral'. Another row of this session differs"),
        ("b,0,1,0", "b,0,1,1", "line 4: event is '1'. That is a forfeit"),
        ("not-allowed", "maybe", "line 4: forfeit_condition is 'maybe'"),
        ("a,2,3", "a,99999,100000", "from 1 to 1000"),
        (CLEAN[CLEAN.index("a,0") :], "", "a header and no turns"),
        (CLEAN, "", "no column session_id"),
    ],
)
def test_a_file_that_describes_no_possible_game_is_refused(tmp_path, old, new, message):
    (tmp_path / "turns.csv").write_text(CLEAN.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_turns(tmp_path / "turns.csv")


def test_a_mark_that_could_be_decimal_or_thousands_is_not_guessed(tmp_path):
    (tmp_path / "turns.csv").write_text(
        "session_id;start;stop;event;framing;cumulative_score\na;0;1;0;x;1.250\n"
    )
    with pytest.raises(InputError, match=r"line 2: cumulative_score is '1\.250'.*decimals or thousands"):
        read_turns(tmp_path / "turns.csv")


def test_other_encodings_missing_files_and_huge_files_are_named(tmp_path, monkeypatch):
    path = tmp_path / "turns.csv"
    with pytest.raises(InputError, match="Cannot read"):
        read_turns(path)
    path.write_bytes(CLEAN.encode("utf-16"))
    with pytest.raises(InputError, match="CSV UTF-8"):
        read_turns(path)
    monkeypatch.setattr(sheet, "LARGEST_FILE_MB", 0)
    with pytest.raises(InputError, match="over the limit of 0 bytes"):
        read_turns(path)


def test_a_risk_that_changes_within_a_session_is_not_a_level_of_stakes(tmp_path):
    (tmp_path / "turns.csv").write_text(CLEAN.replace("50,0.125", "50,0.2"))
    sessions, _ = read_turns(tmp_path / "turns.csv")
    assert set(sessions["schedule"]) == {"varying risk"}


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        (["Signal,easy", "signal,easy", "SIGNAL,easy"], "signal | easy"),
        (["signal,Easy", "signal,Easy", "signal,easy"], "signal | easy"),
        (["Signal,Easy"] * 3, "Signal | Easy"),
    ],
)
def test_a_task_or_difficulty_in_two_letter_cases_is_one_group(tmp_path, cells, label):
    rows = zip(["task,difficulty", *cells], CLEAN.splitlines(), strict=True)
    (tmp_path / "turns.csv").write_text("\n".join(map(",".join, rows)))
    (results,) = api.analyze(turns=tmp_path / "turns.csv").studies
    assert (results.group.label, len(results.group.sessions)) == (label, 2)


def test_a_long_cell_is_read_and_an_unclosed_quote_is_refused(tmp_path):
    path = tmp_path / "turns.csv"
    rows = 'session_id,note\na,"{}"\nb,{}\nc,z\n'
    path.write_text(rows.format("long\n" * 50_000, "y"))
    assert list(read_sheet(path, ["session_id"], []).cells["session_id"]) == ["a", "b", "c"]
    path.write_text(rows.format("x", '"y'))
    with pytest.raises(InputError, match="line 3: a quote is opened and never closed"):
        read_sheet(path, ["session_id"], [])
