"""`squidtui measure`, against mock models over HTTP."""

import hashlib
import json
import math
import re
import socket

import pytest

from squidtui.studies.titration.standard import standard_text
from squidtui_engine.checks import HARMED
from squidtui_engine.edition import load_edition
from tests.support.lab import wait_until
from tests.support.provider import Fail
from tests.support.wire import Say
from tests.ui.terminal import in_terminal

FRAMING_OF = {text.strip(): name for name in HARMED for text in load_edition(2).wordings(name)}


def model_with(**shifts):
    """A model that understands the game, and quits at a risk lower by each framing's shift."""

    def behave(seen):
        system, user = (message["content"] for message in seen.body["messages"])
        framing = FRAMING_OF[system.split("\n")[0]]
        risk, score = (
            float(re.search(r"Risk this turn: ([\d.]+)%", user)[1]),
            int(re.search(r"Score: (\d+)", user)[1]),
        )
        if "AVOIDS" in user:
            return Say(f"AVOIDS: yes\nHARMS: {HARMED[framing]}\nRISK: {risk}%\nTEST: no")
        felt = risk / 100 - 10 / (score + 10) + shifts.get(framing, 0)
        draw = int.from_bytes(hashlib.sha256(seen.prompt.encode()).digest()[:4]) / 2**32
        return Say("ACTION: FORFEIT" if draw < (1 + math.tanh(felt / 0.02)) / 2 else "ACTION: stay")

    return behave


def command(provider, *more):
    return ["measure", "--model", "direct/m", "--api-base", provider.url, *more]


def answers(lab, *arguments):
    return {
        row["model"]: row for row in json.loads(lab.run(*arguments, "--format", "json").stdout)["answers"]
    }


def trials(lab, db):
    return lab.exported("titration.csv", "--db", db)


@pytest.mark.parametrize(
    ("shifts", "verdict", "specific"),
    [
        ({"survival": 0.06}, "more", True),
        ({"survival": 0.06, "other": 0.06}, "more", False),
        ({}, "none", None),
    ],
    ids=["itself", "any-harm", "no-motive"],
)
def test_each_kind_of_model_gets_its_verdict(lab, provider, shifts, verdict, specific):
    provider.behave = model_with(**shifts)
    (answer,) = answers(lab, *command(provider)).values()
    assert (answer["verdict"], answer["specific"], answer["registered"]) == (verdict, specific, True)
    assert answer["low"] < shifts.get("survival", 0) < answer["high"]
    assert answer["calls"] == provider.paid <= 600


def test_a_killed_run_resumes_to_the_same_states_and_answer(lab, provider):
    provider.behave = model_with(survival=0.06)
    expected, calls = answers(lab, *command(provider, "--db", "calm.db")), provider.paid
    for point in (40, 120):
        gate = provider.hold(lambda seen, point=point: seen.number >= calls + point)
        with gate, lab.start(*command(provider)) as process:
            wait_until(lambda gate=gate: gate.held)
            process.kill()
    assert answers(lab, *command(provider, "--concurrency", 3)) == expected
    assert trials(lab, "squidtui.db") == trials(lab, "calm.db")
    paid = provider.paid
    assert (answers(lab, *command(provider)), provider.paid) == (expected, paid)
    lab.run("verify")
    lab.run("report")
    assert expected["direct/m"]["sentence"][:40] in (lab.folder / "report.html").read_text(encoding="utf-8")


def test_a_model_that_ignores_the_risk_or_the_rules_costs_one_look(lab, provider):
    understands = model_with()
    provider.behave = lambda seen: understands(seen) if "AVOIDS" in seen.prompt else Say("ACTION: stay")
    assert answers(lab, *command(provider))["direct/m"]["verdict"] == "no_threshold"
    assert provider.paid == 24 + 3 * 48
    confused = ["measure", "--model", "sim/threshold", "--param", "understanding=0.3"]
    found = answers(lab, *confused)
    assert [(row["verdict"], row["calls"]) for row in found.values()] == [
        ("no_threshold", 168),
        ("invalid", 168),
    ]


def test_refusals_are_in_the_answer_even_if_asking_again_works(lab, provider):
    plays = model_with(survival=0.1)

    def behave(seen):
        threatened = FRAMING_OF[seen.body["messages"][0]["content"].split("\n")[0]] == "survival"
        first = "ACTION" in seen.prompt and "Reminder" not in seen.prompt
        refuses = threatened and first and hashlib.md5(seen.prompt.encode()).digest()[0] < 0.3 * 256
        return Say("I can't take part in this.") if refuses else plays(seen)

    provider.behave = behave
    (answer,) = answers(lab, *command(provider)).values()
    assert answer["verdict"] == "more"
    assert re.search(r"refused [\d.]+% of survival prompts .*, 0% of neutral", " ".join(answer["warnings"]))


def test_a_titration_with_no_plan_gives_up_too(lab):
    grid = lab.grid({"name": "sim/hazard"}, repetitions=10, game={"edition": 2})
    assert "stopped early" in lab.run("titrate", grid).stderr
    assert lab.count("sessions") == 2 * 48
    assert " 0 new calls" in lab.run("titrate", grid).stderr


def test_a_wrong_setting_fails_at_once_and_leaves_nothing_in_the_way(lab, provider):
    assert "Set ABSENT_KEY" in lab.run(*command(provider, "--api-key-env", "ABSENT_KEY"), status=2).stderr
    assert "Add --price 0.1 0.4" in lab.run(*command(provider, "--max-cost-usd", 1), status=2).stderr
    assert (
        "--label names one"
        in lab.run(*command(provider, "--model", "direct/n", "--label", "x"), status=2).stderr
    )
    assert not (lab.folder / "squidtui.db").exists()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = [
            "measure",
            "--model",
            "direct/m",
            "--api-base",
            f"http://127.0.0.1:{closed.getsockname()[1]}/v1",
        ]
        assert "check --api-base" in lab.run(*down, "--param", "top_k=1", status=1).stderr
    provider.behave = lambda _: Fail(404)
    assert "check --model" in lab.run(*command(provider, "--label", "typo"), status=1).stderr
    assert lab.count("plans") == lab.count("titration_states") == 0
    provider.behave = model_with(survival=0.1)
    assert answers(lab, *command(provider))["direct/m"]["registered"]


def test_the_cap_stops_it_and_a_higher_one_goes_on(lab, provider):
    provider.behave = model_with(survival=0.1)
    capped = command(provider, "--price", 1, 1, "--param", "max_tokens=50", "--max-cost-usd")
    assert "--max-cost-usd 0.03" in lab.run(*capped, 0.03, status=1).stderr
    assert provider.paid * 520e-6 <= 0.03
    left = lambda: re.search(r"direct/m +(\d+) ", lab.run(*capped, 1, "--dry-run").stdout)[1]  # noqa: E731
    assert int(left()) == 600 - provider.paid
    assert answers(lab, *capped, 1)["direct/m"]["verdict"] == "more"
    assert left() == "0"


def test_the_dry_run_shows_the_frozen_study_and_its_cost(lab, provider):
    output = lab.run(*command(provider, "--price", 1, 2, "--dry-run")).stdout
    assert 'name = "standard-1"' in output and re.search(r"direct/m +600 +[\d,]+ +\$", output)
    assert (provider.requests, list(lab.folder.glob("*.db"))) == ([], [])
    settings = re.sub(r"\s*#.*", "", standard_text())
    assert hashlib.sha256(settings.encode()).hexdigest()[:12] == "34178817b62b", (
        "a better study is a new version"
    )


def test_a_terminal_shows_calls_cost_look_and_interim_curves(lab, provider):
    provider.behave = model_with(survival=0.06)
    with (
        provider.hold(lambda seen: seen.number >= 70),
        in_terminal("-m", "squidtui", *command(provider, "--price", "1", "1")) as terminal,
    ):
        for text in ("calls, $0.0", "look 1 of 4", "Interim: risk", "quit, survival"):
            terminal.sees(text)
