import csv
import io

import pytest

from squidtui.analysis import formatting
from squidtui.analysis.fits.curves import kaplan_meier
from squidtui.analysis.group_results import analyze_groups
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report import records, text
from squidtui.report.render import plots
from squidtui.report.sections import answer
from tests.analysis.games import hazard, play, study_of, threshold


def test_names_from_a_file_stay_text():
    framing = "[/bold][forfeit]"
    tables = play(framings=["survival", framing], seeds=4, conditions=["allowed"])
    named = (table.assign(model="=cmd()\x1b[31m\n생존") for table in tables)
    found = analyze_groups(*named, Contrast("survival", framing))
    report = "\n".join(text.report(found))
    assert "\x1b" not in report
    assert report.startswith(f"=cmd() 생존: survival against {framing}")
    assert f"··· {framing}" in report
    table = records.rows_as_csv(records.estimate_rows(found))
    assert {row["group"] for row in csv.DictReader(io.StringIO(table))} == {"'=cmd() 생존"}


@pytest.mark.parametrize(
    ("ratio", "words"),
    [(5, "quit more readily under survival"), (0.2, "quit less readily"), (1, "not evidence of none")],
)
def test_the_answer_follows_the_interval(ratio, words):
    assert words in " ".join(answer.primary(study_of(*play(hazard(0.07, ratio), seeds=20))))


def test_the_shift_is_given_in_points_of_risk():
    study = study_of(*play(threshold(shift=0.04), seeds=20))
    assert f"Δα: +{100 * study['alpha_shift']['framing'].estimate:.1f} points" in answer.alpha_shift(study)
    assert "that much higher" in answer.alpha_shift(study)


def test_rounding_never_hides_which_side_of_the_line_a_number_is_on():
    assert [formatting.ratio(value) for value in (1.0004, 0.9973, 3.6806)] == ["1.0004", "0.997", "3.68"]
    assert [formatting.p_value(value) for value in (0.04996, 0.0512, 1e-9)] == ["0.04996", "0.051", "<0.001"]


def test_a_curve_falls_in_steps_at_each_turn():
    assert plots.steps([1, 0.8, 0.5]) == ([0, 1, 1, 2, 2], [1, 1, 0.8, 0.8, 0.5])


def test_the_plot_tells_curves_apart_without_colour_and_gives_numbers_at_risk():
    sessions, turns = play()
    lines = plots.kaplan_meier(kaplan_meier(study_of(sessions, turns).group)[:2], 80).splitlines()
    assert all(marker in "".join(lines[1:-3]) for marker in plots.MARKERS)
    played = sessions.query("framing == 'survival' and forfeit_condition == 'allowed'")["turns_played"]
    assert lines[-2].split()[1:] == ["survival", *(str((played >= turn).sum()) for turn in range(1, 16, 2))]
