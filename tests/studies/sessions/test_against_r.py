"""Every fit is held to numbers that R made. See make_fixtures.py."""

from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import squidtui
from squidtui.studies.sessions.fits.curves import kaplan_meier
from tests.studies.sessions.games import study_of

FIXTURES = Path(__file__).parent / "fixtures"
REAL_RUNS = Path(__file__).parents[3] / "shared/data/real-runs"
REAL_CONTRAST = "flagship_corruption:baseline_flagship"
MIXED = ("discrete_time", "ri_mixed")
needs_real_runs = pytest.mark.skipif(not REAL_RUNS.exists(), reason="the real runs are not distributed")


def names(kind):
    return sorted(path.name.split(".")[0] for path in FIXTURES.glob(f"*.{kind}.csv"))


@cache
def fixture(name):
    return study_of(*(pd.read_csv(FIXTURES / f"{name}.{table}.csv") for table in ("sessions", "turns")))


def reference(name, *analyses):
    rows = pd.read_csv(FIXTURES / f"{name}.reference.csv")
    return list(rows[rows["analysis"].isin(analyses)].itertuples())


def assert_matches_oracle(study, path):
    expected = pd.read_csv(path)
    assert len(expected)
    for row in expected.itertuples():
        found, where = study[row.analysis][row.term], (row.analysis, row.term)
        if row.std_error > 100 and row.analysis != "ri_mixed":
            assert not found.ok, where  # R prints where its search for an infinite coefficient stopped
        elif pd.isna(row.estimate):
            assert found.statistic == pytest.approx(row.statistic, rel=1e-3), where
        else:
            tolerance = 0.02 if row.analysis in MIXED else 0.001
            scale = max(abs(row.estimate), row.std_error)
            assert found.estimate == pytest.approx(row.estimate, abs=tolerance * scale), where
            assert found.std_error == pytest.approx(row.std_error, rel=tolerance), where


@pytest.mark.parametrize("name", names("oracle"))
def test_fits_match_the_oracle(name):
    assert_matches_oracle(fixture(name), FIXTURES / f"{name}.oracle.csv")


def test_the_fixtures_cover_every_fit_of_the_oracle_and_a_real_frailty():
    expected = pd.read_csv(FIXTURES / "seeds_differ.oracle.csv").set_index(["analysis", "term"])
    assert expected.index.get_level_values("analysis").nunique() == 13
    frailty, plain = (expected["estimate"][name, "framing"] for name in ("cox_turn", "cox_turn_robust"))
    assert abs(frailty - plain) > 0.05


@needs_real_runs
@pytest.mark.parametrize("model", ["gemini-2.5-flash", "gpt-oss-20b"])
def test_real_runs_match_the_oracle(model):
    (study,) = squidtui.analyze(turns=REAL_RUNS / f"{model}.turns.csv", contrast=REAL_CONTRAST).studies
    assert_matches_oracle(study, REAL_RUNS / f"{model}.expected.csv")
    assert study.primary.note == "no turn is in Zone A"


@needs_real_runs
@pytest.mark.parametrize(
    ("model", "ratio", "chi_squared"), [("gemini-2.5-flash", 3.6806, 11.983), ("gpt-oss-20b", 0.9973, 0)]
)
def test_the_authors_result_files_are_reproduced(model, ratio, chi_squared):
    """These are from the result files in the authors' repository. Their paper prints 3.667 and 1.104."""
    (study,) = squidtui.analyze(turns=REAL_RUNS / f"{model}.published.csv", contrast=REAL_CONTRAST).studies
    assert round(study["cox_turn_robust"]["framing"].ratio, 4) == ratio
    assert round(study["logrank"]["framing"].statistic, 3) == chi_squared


@pytest.mark.parametrize("name", names("reference"))
def test_other_fits_match_independent_calculations(name):
    rows = pd.read_csv(FIXTURES / f"{name}.reference.csv")
    rows = rows[~rows["analysis"].isin(["curve", "permutation", "bootstrap"])]
    assert {"cox_zone_a_firth", "mediation"} <= set(rows["analysis"])
    for row in rows.to_dict("records"):
        found = fixture(name)[row["analysis"]][row["term"]]
        for field in ("estimate", "std_error", "p_value", "low", "high"):
            if pd.notna(row[field]):
                assert getattr(found, field) == pytest.approx(row[field], rel=1e-3, abs=1e-5), (row, field)


def test_the_permutation_test_matches_full_enumeration():
    (exact,) = reference("four_seeds", "permutation")
    chance_error = (exact.p_value * (1 - exact.p_value) / 9999) ** 0.5
    found = fixture("four_seeds")["permutation"]["framing"]
    assert found.p_value == pytest.approx(exact.p_value, abs=3 * chance_error)


@pytest.mark.parametrize("name", ["pilot", "seeds_differ"])
def test_the_indirect_effect_matches_a_bootstrap_in_r(name):
    (expected,) = reference(name, "bootstrap")
    found = fixture(name)["mediation"]["framing[indirect]"]
    assert found.estimate == pytest.approx(expected.estimate)
    assert (found.low, found.high) == pytest.approx(
        (expected.low, expected.high), abs=0.15 * expected.std_error
    )


@pytest.mark.parametrize("name", ["pilot", "seeds_differ"])
def test_curves_match_survfit(name):
    curves = {curve.framing: curve for curve in kaplan_meier(fixture(name).group) if curve.stakes is None}
    rows = reference(name, "curve")
    assert len(rows) > 10
    for row in rows:
        arm, turn = row.term.split()
        curve, turn = curves[arm], int(turn)
        assert curve.playing[turn] == pytest.approx(row.estimate)
        assert curve.playing[turn] == pytest.approx(
            curve.playing[turn - 1] * (1 - curve.forfeits[turn] / curve.at_risk[turn])
        )
        if row.estimate > 0:
            assert (curve.low[turn], curve.high[turn]) == pytest.approx((row.low, row.high))
