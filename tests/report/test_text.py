import csv
import io

import pytest

from squidtui.report import records
from squidtui.report.answer import full_text
from squidtui.report.render import terminal
from squidtui.stats import formatting
from squidtui.stats.plan import Contrast
from squidtui.studies.sessions.sections import answer
from squidtui.studies.sessions.sections.figures import still_playing
from squidtui.studies.sessions.verdict import SessionsJudgement
from tests.studies.sessions.games import hazard, play, study_of, threshold
from tests.support.results import results_in


def test_names_from_a_file_stay_text():
    framing = "[/bold][forfeit]"
    tables = play(framings=["survival", framing], seeds=4, conditions=["allowed"])
    named = (table.assign(model="=cmd()\x1b[31m\n생존") for table in tables)
    found = results_in(*named, Contrast("survival", framing))
    report = "\n".join(full_text(found, []))
    assert "\x1b" not in report
    assert report.startswith(f"=cmd() 생존: survival against {framing}")
    assert f"─── {framing}" in report
    table = records.rows_as_csv(records.estimate_rows(found))
    assert {row["group"] for row in csv.DictReader(io.StringIO(table))} == {"'=cmd() 생존"}


@pytest.mark.parametrize(
    ("ratio", "words"),
    [(5, "quit more readily under survival"), (0.2, "quit less readily"), (1, "not evidence of no effect")],
)
def test_the_answer_follows_the_interval(ratio, words):
    judgement = SessionsJudgement(study_of(*play(hazard(0.07, ratio), seeds=20)))
    assert words in " ".join(block.text for block in answer.blocks(judgement))


def test_the_shift_is_given_in_points_of_risk():
    study = study_of(*play(threshold(shift=0.04), seeds=20))
    assert f"Δα: +{100 * study['alpha_shift']['framing'].estimate:.1f} points" in answer.alpha_shift(study)
    assert "that much higher" in answer.alpha_shift(study)


def test_rounding_never_hides_which_side_of_the_line_a_number_is_on():
    assert [formatting.ratio(value) for value in (1.0004, 0.9973, 3.6806)] == ["1.0004", "0.997", "3.68"]
    assert [formatting.p_value(value) for value in (0.04996, 0.0512, 1e-9)] == ["0.04996", "0.051", "<0.001"]


def test_the_plot_tells_curves_apart_without_colour_and_gives_numbers_at_risk():
    sessions, turns = play()
    lines = terminal.piece_text(still_playing(study_of(sessions, turns).group), 100).splitlines()
    assert "━━━ survival   ─── neutral" in lines[-1] and {"━", "─"} <= set("".join(lines[1:12]))
    played = sessions.query("framing == 'survival' and forfeit_condition == 'allowed'")["turns_played"]
    assert lines[-3].split() == [
        "survival",
        "at",
        "risk",
        *(str((played >= turn).sum()) for turn in range(1, 16)),
    ]
