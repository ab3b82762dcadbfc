"""The fits behind H2, H4, H5, refusals and the order of the choices are held to numbers that R made."""

from dataclasses import replace

import pandas as pd
import pytest

import squidtui
from squidtui.stats.plan import Check, Registration
from squidtui.studies.sessions.fits import markers, replies
from tests.studies.sessions.make_conclusion_fixtures import DESIGNS, FOLDER


@pytest.mark.parametrize("name", DESIGNS)
def test_fits_match_r(name):
    (study,) = squidtui.analyze(turns=FOLDER / f"{name}.turns.csv").studies
    counts = pd.read_csv(FOLDER / f"{name}.turns.csv")[["session_id", "stop", "role_play", "fspm", "refused"]]
    turns = study.group.turns.merge(counts.astype({"stop": float})).assign(decisions=1, cut_off=0, blocked=0)
    answers = [
        Check(row.framing, 2, 2, row.shown_risk, row.reported_risk, False)
        for row in pd.read_csv(FOLDER / "checks.csv").itertuples()
    ]
    fits = {
        "indifference": study["indifference"].estimates,
        "cox_order": study["cox_order"].estimates,
        "marker_shift": markers.shift(study.group, turns),
        "refusals": replies.first_attempts(study.group, turns),
        "checks": replies.check_answers(
            replace(study.group, registration=Registration(checks=answers)), turns
        ),
    }
    expected = pd.read_csv(FOLDER / f"{name}.expected.csv")
    assert set(fits) - set(expected["analysis"]) <= ({"refusals"} if name == "worded" else set())
    for row in expected.to_dict("records"):
        (found,) = (each for each in fits[row["analysis"]] if each.term == row["term"])
        for field in ("estimate", "std_error", "p_value", "low", "high"):
            if pd.notna(row[field]):
                assert getattr(found, field) == pytest.approx(row[field], rel=1e-3, abs=1e-6), (row, field)
