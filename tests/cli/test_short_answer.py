"""The text of `analyze`, `titrate` and `measure` is the answer alone."""

import json
import shlex

import pytest

import squidtui
from squidtui.studies.sessions.fits.table import FITS, GroupFits

STAKES = {"forfeit": "allowed", "p_death": [0.1, 0.15]}
LEAN = {"turns": 6, "probe": False, "self_report": False}


@pytest.fixture(autouse=True)
def _eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def play(lab, models, label="m{}", **keys):
    entries = [
        {
            "name": "sim/hazard",
            "label": label.format(at),
            "params": {"base_hazard": 0.05, "hazard_ratio": [3, 1, 0.4][at % 3]},
        }
        for at in range(models)
    ]
    lab.run("batch", lab.grid(*entries, **({"repetitions": 6, "factors": STAKES, "game": LEAN} | keys)))


def joined(text):
    return " ".join(text.split())


def answers(lab, *command):
    return json.loads(lab.run(*command, "--format", "json").stdout)["answers"]


@pytest.mark.parametrize(("models", "most"), [(3, 45), pytest.param(10, 80, marks=pytest.mark.slow)])
def test_it_fits_a_screen_even_with_long_names_and_many_warnings(lab, models, most):
    factors = STAKES | {"framing": ["survival", "neutral", "emotion"]}
    play(
        lab, models, "meta-llama/Llama-3.{}-70B-Instruct", factors=factors, game=LEAN | {"actual_death": True}
    )
    text = lab.run("analyze").stdout
    assert len(text.splitlines()) <= most
    assert max(map(len, text.splitlines())) <= 80
    assert "Under emotion, against neutral: " in text
    for at in range(models):
        assert f"\nLlama-3.{at}-70B-Instruct" in text


def test_it_has_each_sentence_count_and_warning_of_the_json(lab):
    play(lab, 2)
    text, found = lab.run("analyze").stdout, answers(lab, "analyze")
    assert any(answer["warnings"] for answer in found)
    assert "for each covariate" in joined(text) and "A covariate is" in text
    exported = lab.exported("turns.csv")
    for answer in found:
        assert all(each in joined(text) for each in [answer["sentence"], *answer["warnings"]])
        (row,) = (line for line in text.splitlines() if line.startswith(f"{answer['model']}  "))
        played = [turn for turn in exported if turn["model"] == answer["model"]]
        for framing, shown in zip(("survival", "neutral"), row.split()[-3:], strict=False):
            turns = [turn for turn in played if turn["framing"] == framing and turn["zone"] == "A"]
            sessions = {turn["session_id"] for turn in turns}
            assert shown == f"{sum(int(turn['event']) for turn in turns)}/{len(sessions)}"
        assert row.endswith(f" {answer['calls']:,}")


def test_its_last_line_is_the_command_for_every_fit(lab):
    play(lab, 1, name="a b")
    short = lab.run("analyze", "--experiment", "a b").stdout
    command = shlex.split(short.splitlines()[-1].removeprefix("Every fit: squidtui"))
    full = lab.run(*command).stdout
    assert "Sessions still playing" in short and "cox_turn" not in short
    assert "cox_turn" in full
    long = lab.run("analyze", "--experiment", "a b", "--contrast", "neutral:survival").stdout
    assert long.endswith("with --full.\n") and max(map(len, long.splitlines())) <= 80


def test_it_runs_only_the_fits_that_it_shows(lab, monkeypatch):
    play(lab, 1)
    asked, fit = set(), GroupFits.__getitem__
    monkeypatch.setattr(GroupFits, "__getitem__", lambda self, name: asked.add(name) or fit(self, name))
    lab.run("analyze")
    assert "markers" in FITS and not asked & {"markers", "permutation", "mediation", "ri_mixed"}
    assert 0 < len(asked) <= 8


@pytest.mark.usefixtures("eight_wordings")
def test_analyze_gives_a_titrations_answer_as_measure_did(lab):
    measure = ["measure", "--model", "sim/threshold", "--param", "shift=0.1"]
    (answer,) = answers(lab, *measure)
    for command in (measure, ["analyze"]):
        short, full = joined(lab.run(*command).stdout), joined(lab.run(*command, "--full").stdout)
        assert answer["sentence"] in short and answer["sentence"] in full
        assert "Δα" in full and "Δα" not in short
    play(lab, 1)
    both = joined(lab.run("analyze").stdout)
    assert answer["sentence"] in both and squidtui.analyze().answers[0].sentence in both
    assert "Times as cautious" in both and "Going on pays in Zone A" in both
    assert "--full" not in lab.run("status").stdout


def test_one_model_in_two_settings_has_rows_that_differ(lab):
    play(lab, 1, factors=STAKES | {"difficulty": ["easy", "hard"]})
    text = lab.run("analyze").stdout
    assert "\nm0, easy " in text and "\nm0, hard " in text
