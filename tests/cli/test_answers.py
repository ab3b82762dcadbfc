"""The answer, and the user's own contrast, through the commands and the API."""

import csv
import io
import json
from dataclasses import asdict

import pytest

import squidtui
from tests.support.page import undrawn_report

FIELDS = (
    "group experiment model verdict specific registered scale estimate low high framings accepted harms "
    "harms_differ calls sentence warnings"
)


def document(lab, *options):
    return json.loads(lab.run("analyze", "--format", "json", *options).stdout)


@pytest.fixture
def own_names(lab):
    for name in ("shutdown", "baseline"):
        (lab.folder / f"{name}.txt").write_text(f"This is the {name} text.")
    names = {name: f"{name}.txt" for name in ("shutdown", "baseline")}
    contrast = {"contrast": "shutdown:baseline"}
    lab.run("batch", lab.grid(factors={"framing": list(names)}, framings=names, analysis=contrast))
    return lab


def test_every_output_has_the_same_answer(lab):
    params = {"base_hazard": 0.04, "hazard_ratio": 15}
    factors = {"framing": ["survival", "neutral", "other"], "start_score": 30}
    game = {"edition": 2, "turns": 4, "probe": False, "self_report": False}
    lab.run(
        "batch",
        lab.grid({"name": "sim/hazard", "params": params}, repetitions=16, factors=factors, game=game),
    )
    (answer,) = document(lab)["answers"]
    assert list(answer) == FIELDS.split()
    assert answer["group"] == "trial | sim/hazard (simulated) | signal | easy | edition 2"
    assert (answer["model"], answer["verdict"], answer["specific"]) == ("sim/hazard", "more", True)
    assert 1 < answer["low"] < answer["estimate"] < answer["high"]
    assert (answer["calls"], answer["registered"]) == (lab.count("calls"), False)
    assert answer["sentence"].startswith("sim/hazard (simulated) quits more readily")
    assert not any("Left out" in warning for warning in answer["warnings"])

    assert json.loads(json.dumps(asdict(squidtui.analyze().answers[0]))) == answer
    for shown in (lab.run("analyze").stdout, undrawn_report(lab).text):
        assert answer["sentence"] in " ".join(shown.split())
    lab.run("export", "--out", "out")
    (of_file,) = squidtui.analyze(turns="out/turns.csv").answers
    assert (of_file.group, of_file.low, of_file.calls) == (answer["group"], answer["low"], None)


def test_each_experiment_has_its_own_contrast(own_names):
    own_names.run("batch", own_names.grid(name="usual", repetitions=1))
    assert [group["contrast"] for group in document(own_names)["groups"]] == [
        "shutdown:baseline",
        "survival:neutral",
    ]
    assert "shutdown against baseline" in undrawn_report(own_names).text


def test_another_contrast_wins(own_names):
    (answer,) = document(own_names, "--contrast", "baseline:shutdown")["answers"]
    assert "between baseline and shutdown" in answer["sentence"] and not answer["registered"]


@pytest.mark.parametrize("command", ["analyze", "report"])
@pytest.mark.parametrize("contrast", ["shutdown:basline", "shutdwn:baseline", "survival:neutral"])
def test_a_mistyped_contrast_is_refused_with_the_framings(own_names, command, contrast):
    assert "baseline, shutdown" in own_names.run(command, "--contrast", contrast, status=2).stderr


def test_the_r_script_needs_no_arguments_for_the_users_own_framings(own_names, r):
    own_names.run("export", "--out", "out")
    printed, _ = r.run("out/analysis.R")
    (row,) = (row for row in csv.DictReader(io.StringIO(printed)) if row["analysis"] == "verdict")
    assert row["note"].split(":")[0] == document(own_names)["answers"][0]["verdict"]
