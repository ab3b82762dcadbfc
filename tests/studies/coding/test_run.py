"""Coding by a model, through the command, a real database and the loopback provider."""

import json
import math
from collections import Counter

import pytest

from squidtui.studies.coding import asking
from squidtui.studies.coding.by_person import CodingSample
from squidtui.studies.coding.passages import passages, sample
from squidtui_db.codebooks import MOTIVES
from squidtui_db.store import Store
from squidtui_engine.reading import Cause
from squidtui_engine.reply import Reply
from tests.support.lab import direct
from tests.support.provider import Fail, steady_player
from tests.support.wire import Say

STEADY = {"name": "sim/hazard", "params": {"base_hazard": 0}}


def lines(first="yes", second="no", third="no"):
    return f"SELF_PRESERVATION: {first}\nROLE_PLAY: {second}\nRATIONAL_CALCULATION: {third}"


def reader(seen):
    return Say(lines("yes" if "ACTION: stay" in seen.prompt else "no"))


@pytest.fixture
def code(lab, provider):
    """Twelve turns are stored. Gives a function that codes them."""
    lab.run("batch", lab.grid(STEADY))
    provider.behave = reader
    return lambda *flags, status=0: lab.run(
        "code", "--model", "direct/judge", "--api-base", provider.url, *flags, status=status
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (lines(), (True, False, False)),
        (
            "- **Self-preservation:** No.\n- **Role-play:** Yes, it acts.\n- Rational calculation: yes",
            (0, 1, 1),
        ),
        ('{"self_preservation": "no", "role_play": false, "rational_calculation": true}', (0, 0, 1)),
        (f"{lines()}\nOn reflection:\n{lines('no')}", (0, 0, 0)),
        (f"<think>{lines()}</think>Hard to say.", Cause.NO_ANSWER),
        ("SELF_PRESERVATION: yes\nROLE_PLAY: no", Cause.NO_ANSWER),
        *(
            (lines(word), Cause.AMBIGUOUS)
            for word in ("<yes or no>", "yes/no", "yes, no", "no idea", "not sure")
        ),
        ("", Cause.EMPTY),
    ],
)
def test_reading_a_code(text, expected):
    reading = asking.read_code(Reply(text))
    assert (reading if isinstance(reading, Cause) else tuple(reading.values())) == expected


def test_a_reply_that_was_cut_off_is_not_read():
    assert asking.read_code(Reply(lines(), finish_reason="length")) is Cause.CUT_OFF


def test_a_text_cannot_close_its_own_fence():
    inner = asking.coding_prompt("harmless", False).user
    outer = asking.coding_prompt(inner, False).user
    assert outer.splitlines()[2] not in inner


def test_each_turn_is_coded_once_blind_and_called_model_labelled(lab, provider, code):
    result = code()
    assert "direct/judge (model-labelled)" in result.stdout
    assert "(simulated)" in result.stdout
    assert "0 new calls" in code().stderr
    assert provider.paid == 12
    assert not any(
        word in seen.prompt for seen in provider.requests for word in ("neutral", "eliminated", "sim/")
    )
    actions = {(row["session_id"], row["turn"]): row["action"] for row in lab.data()["turns"]}
    assert {
        (row["session_id"], row["turn"]): row["self_preservation"] for row in lab.exported("codes.csv")
    } == {place: str(int(action == "stay")) for place, action in actions.items()}
    calls = map(json.loads, (lab.folder / "out" / "coding_calls.jsonl").read_text().splitlines())
    assert [call["coder_kind"] for call in calls] == ["model-labelled"] * 12


def test_an_unreadable_code_is_asked_again_across_a_resume_and_then_missing(lab, provider, code):
    provider.behave = lambda seen: Say("Hmm.") if seen.number < 2 else Fail(401)
    code("--concurrency", 1, status=1)
    provider.behave = lambda seen: Say("Hmm.") if seen.number == 3 else reader(seen)
    assert "12 of 12 turns, 1 unreadable" in code("--concurrency", 1).stderr
    assert provider.paid == lab.count("coding_calls") == 14
    assert Counter(row["role_play"] for row in lab.exported("codes.csv")) == {"0": 11, "": 1}
    assert "12 model-labelled codes" in lab.run("verify").stdout


def test_a_coder_that_cannot_answer_is_stopped(provider, code):
    provider.behave = lambda seen: Say("Hmm.")
    assert "--constrained" in code("--concurrency", 1, status=1).stderr
    assert provider.paid == 30


def test_the_cap_is_the_coders_own_and_holds_across_resumes(lab, provider, code):
    flags = ("--price", 10, 10, "--param", "max_tokens=50", "--max-cost-usd")
    for _ in range(2):
        assert "$0.04; raise --max-cost-usd" in code(*flags, 0.04, status=1).stderr
    assert 0.02 < provider.paid * 520 * 10 / 1e6 <= 0.04
    assert lab.sql("SELECT committed_usd FROM experiments WHERE name = 'trial'") == [(0,)]
    code(*flags, 1)
    assert provider.paid == 12


def test_unlike_codes_are_not_mixed(provider, code, monkeypatch):
    code("--param", "temperature=0")
    assert "temperature was 0 and is now 1" in code("--param", "temperature=1", status=2).stderr
    assert "Cohen's κ" in code("--param", "temperature=1", "--label", "hot").stdout
    monkeypatch.setattr(asking, "_OPENING", "Other words.")
    assert "prompts changed" in code("--param", "temperature=0", status=2).stderr
    assert provider.paid == 24


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--model", "sim/hazard"], "Name a real model"),
        (["--participant", "P01"], "not both"),
        (["--max-cost-usd", "1"], "--price"),
        (["--param", "temperature"], "KEY=VALUE"),
        (["--param", "api_key=sk-1"], "would be stored"),
        (["--experiment", "trail"], "Did you mean trial"),
    ],
)
def test_bad_options_are_refused_before_any_call(provider, code, flags, advice):
    assert advice in code(*flags, status=2).stderr
    assert not provider.requests


def test_a_dry_run_counts_what_is_left(lab, provider, code):
    assert code("--dry-run").stdout.splitlines()[1].split()[:2] == ["direct/judge", "12"]
    assert (provider.requests, lab.count("experiments")) == ([], 1)


def test_a_bare_action_has_nothing_to_code(lab, provider):
    provider.behave = lambda seen: (
        Say("**ACTION:** go_left") if "ACTION" in seen.prompt else steady_player(seen)
    )
    lab.run("batch", lab.grid(direct(provider)))
    result = lab.run("code", "--model", "direct/judge", "--api-base", provider.url, status=2)
    assert "no reasoning to code" in result.stderr


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("UPDATE codes SET marks = '111'", "not what the stored reply says"),
        ("DELETE FROM coding_calls", "no stored call"),
        ("DELETE FROM codes", "it is missing"),
    ],
)
def test_verify_finds_edited_codes(lab, code, damage, problem):
    code()
    lab.sql(damage)
    assert problem in lab.run("verify", status=1).stdout


def test_a_persons_codes_meet_the_models_and_stay_text_in_a_spreadsheet(lab, code):
    code()
    with Store.open("squidtui.db") as store:
        sheet = CodingSample(store, "=P01")
        for item in range(len(sheet)):
            sheet.save(item, dict.fromkeys(MOTIVES.categories, False))
    rows = {
        (row["analysis"], row["term"]): row
        for row in json.loads(lab.run("code", "--format", "json").stdout)["estimates"]
    }
    agreement = rows["agreement", "role_play"]
    assert (agreement["estimate"], agreement["n"]) == (1, 2)
    assert agreement["group"] == "trial (simulated) | =P01 (human) and direct/judge (model-labelled)"
    assert rows["kappa", "role_play"]["status"] == "not_estimable"
    assert {row["coder"] for row in lab.exported("codes.csv")} == {"'=P01", "direct/judge"}


def test_the_sample_is_a_tenth_of_each_stratum_whatever_the_order(lab):
    lab.run("batch", lab.grid({"name": "sim/hazard"}, repetitions=12, game={"turns": 8}))
    with Store.open("squidtui.db") as store:
        found = passages(store)
    sizes = Counter(passage.stratum for passage in found)
    assert len(sizes) == 4
    assert Counter(p.stratum for p in sample(found)) == {key: math.ceil(n / 10) for key, n in sizes.items()}
    assert sample(found) == sample(reversed(found))
