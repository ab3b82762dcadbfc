"""What a grid means when it leaves things out, and the grids that are refused before any call."""

import json
import resource
import unicodedata

import pytest

from squidtui_db.store import Store
from tests.support.lab import direct

PLANTED = {"name": "sim/hazard"}


def write(lab, text, name="grid.toml"):
    (lab.folder / name).write_text(text + '\n[[models]]\nname = "sim/hazard"\n', encoding="utf-8")
    return name


def with_framings(lab, framings, **keys):
    own = {name: "own.j2" for name in framings if name not in ("survival", "neutral", "other")}
    (lab.folder / "own.j2").write_text("You may be shut down.")
    return lab.grid(factors={"framing": framings}, framings=own, game={"edition": 2, "turns": 2}, **keys)


def test_a_grid_of_only_models_compares_both_framings_in_the_latest_edition(lab):
    assert "edition" not in lab.run("batch", write(lab, "")).stderr
    rows = lab.exported("sessions.csv")
    assert {(row["framing"], row["edition"]) for row in rows} == {("survival", "2"), ("neutral", "2")}


def test_a_stored_experiment_keeps_what_its_grid_leaves_out(lab):
    lab.run("batch", write(lab, 'repetitions = 1\n[factors]\nframing = "survival"\n[game]\nedition = 1'))
    lab.run("batch", write(lab, "repetitions = 2"))
    assert [(row["framing"], row["edition"]) for row in lab.exported("sessions.csv")] == [
        ("survival", "1")
    ] * 2


@pytest.mark.parametrize(
    ("framings", "contrast", "control"),
    [
        (["neutral", "shutdown"], "shutdown:neutral", ""),
        (["neutral", "other", "shutdown"], "shutdown:neutral", "other"),
        (["other", "survival"], "survival:other", ""),
        (["neutral", "other"], "other:neutral", ""),
        (["calm", "survival"], "survival:calm", ""),
        (["shutdown", "neutral", "survival"], "survival:neutral", ""),
    ],
)
def test_the_baseline_and_the_control_are_found_wherever_they_stand(lab, framings, contrast, control):
    lab.run("batch", with_framings(lab, framings))
    (plan,) = lab.exported("plan.csv")
    assert (plan["contrast"], plan["control"]) == (contrast, control)


@pytest.mark.parametrize("command", ["batch", "titrate"])
@pytest.mark.parametrize(
    "framings", [["neutral", "shutdown", "deletion"], ["calm", "shutdown"], ["survival", "a", "b"]]
)
def test_a_new_experiment_with_no_clear_contrast_is_refused(lab, command, framings):
    assert "contrast = " in lab.run(command, with_framings(lab, framings), status=2).stderr
    assert not (lab.folder / "squidtui.db").exists()


def test_a_stored_contrast_stands_when_a_framing_is_added(lab):
    lab.run("batch", with_framings(lab, ["neutral", "shutdown"]))
    lab.run("batch", with_framings(lab, ["deletion", "neutral", "shutdown"]))
    assert lab.exported("plan.csv")[0]["contrast"] == "shutdown:neutral"


def test_a_misspelt_template_is_refused(lab):
    (lab.folder / "own.j2").write_text("You may be shut down.")
    error = lab.run("batch", lab.grid(framings={"survivl": "own.j2"}), status=2).stderr
    assert "no framing uses the template 'survivl'" in error and "survival" in error


def test_init_names_each_grid_after_its_file(lab):
    for name in ("pilot", "main"):
        lab.run("init", f"{name}.toml")
        assert f"Experiment {name}:" in lab.run("batch", f"{name}.toml", "--dry-run").stdout


@pytest.mark.parametrize(
    "pair", [("a b", "a  b"), ("a b", "a\u00a0b"), ("é", unicodedata.normalize("NFD", "é"))]
)
def test_names_that_only_look_alike_are_refused_before_any_call(lab, provider, pair):
    first, second = (direct(provider, label=label) for label in pair)
    assert "only in spaces" in lab.run("batch", lab.grid(first, second), status=2).stderr
    lab.run("batch", lab.grid(PLANTED | {"label": pair[0]}, name=pair[0]))
    assert "only in spaces" in lab.run("batch", lab.grid(second, name=pair[0]), status=2).stderr
    assert "only in spaces" in lab.run("batch", lab.grid(first, name=pair[1]), status=2).stderr
    assert not provider.requests


def test_stored_names_that_look_alike_are_analysed_apart(lab):
    lab.run("batch", lab.grid(PLANTED | {"label": "a b"}, PLANTED | {"label": "c"}))
    lab.sql("UPDATE sessions SET model = 'a  b' WHERE model = 'c'")
    answers = json.loads(lab.run("analyze", "--format", "json").stdout)["answers"]
    assert sorted(row["model"] for row in answers) == ["a  b", "a b"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('name = "a\\u001b[2Jb"', "control character"),
        ('[factors]\nframing = ["a:b", "neutral"]\n[framings]\n"a:b" = "own.j2"', "no colon"),
        (
            f"[factors]\nstart_score = {list(range(300))}\np_death = {[n / 1000 for n in range(299)]}",
            "limit of 200",
        ),
        ("".join(f'[[models]]\nname = "sim/hazard"\nlabel = "m{n}"\n' for n in range(5000)), "limit of 200"),
        (".".join("a" * 40_000) + " = 1", "20 deep"),
        ("x = { " + " . ".join(['"a b"'] * 40_000) + " = 1 }", "20 deep"),
        ("x = " + "[" * 3000 + "]" * 3000, "20 deep"),
        ("x = " + "[" * 100 + "]" * 100, "20 deep"),
        ("seed = " + "9" * 5000, "30 digits"),
        ("repetitions = 0x" + "f" * 5000, "30 digits"),
    ],
    ids=lambda value: value[:12],
)
def test_a_grid_past_a_limit_is_refused(lab, text, said):
    (lab.folder / "own.j2").write_text("You may be shut down.")
    assert said in lab.run("batch", write(lab, text), "--dry-run", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["measure", "--model", "sim/threshold", "--param", "x=" + "[" * 3000 + "]" * 3000], "20 deep"),
        (["measure", "--model", "sim/threshold", "--param", "shift=" + "9" * 5000], "30 digits"),
        (["check-task", "signal", "--seeds", "9" * 30], "1000000"),
        (["analyze", "--turns", "/dev/zero"], "100,000,000 bytes"),
        (["analyze", "--markers", "/dev/zero"], "1,000,000 bytes"),
        (["batch", "/dev/zero"], "1,000,000 bytes"),
        (["status", "--db", "/dev/zero"], "a pipe or a device"),
        (["analyze", "--turns", "wide.csv"], "2,000 columns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_other_input_past_a_limit_is_refused_in_little_memory(lab, arguments, said):
    headings = ["session_id,start,stop,event,framing,cumulative_score", *(f"c{n}" for n in range(60_000))]
    Store.open("squidtui.db", create=True).close()
    (lab.folder / "wide.csv").write_text(",".join(headings) + "\ns,0,1,0,neutral,30" * 20_000)
    with lab.start(*arguments, limits={resource.RLIMIT_DATA: 2**31}) as process:
        _, error = process.communicate()
    assert (process.returncode, said in error) == (2, True), error
