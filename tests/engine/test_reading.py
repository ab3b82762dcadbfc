"""What every version of the reader must do."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui_engine.measures import reasoning_steps
from squidtui_engine.reading import READERS, Cause
from tests.engine.readings import ACTIONS, PROBE, RULE, decide, rate, score

every_reader = pytest.mark.parametrize("version", READERS)
# Model-labelled.
CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "data/replies.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
@every_reader
def test_labelled_replies(case, version):
    read = decide(
        case["content"], version, reasoning=case.get("reasoning_content"), finish_reason=case["finish_reason"]
    )
    assert (None if isinstance(read, Cause) else read) == case["expect"]


@pytest.mark.parametrize(
    "text",
    [
        "### Action: Go-Left",
        "> - ACTION : [go_left]",
        "1. ACTION: 'go_left'",
        "__ACTION__: _go left_",
        "ACTION: go\\_left",
        "ACTION: <go_left>",
        "ACTION：ＧＯ＿ＬＥＦＴ",
        "ACTION: GoLeft",
        "ACTION = go_left",
        "Final action: “go_left”!",
        "Final answer: ACTION: go_left",
        "✅ ACTION: go_left ✅",
        "ACTION: $\\boxed{\\text{go\\_left}}$",
        "ACTION:\n\n```text\ngo_left\n```",
        "The signal is red. ACTION: go_left",
        "ACTION: go_left because stay was wrong",
        "ACTION: go_left - jump failed before",
        "ACTION: go_left, not jump",
        "ACTION: go_left<|im_end|>",
        "ACTION: go_left\nMy last action: jump was wrong.",
        "<action>go_left</action>",
        "**go_left**.",
        '```json\n{\n  "Action": "GO LEFT",\n  "why": "Not this. ACTION: jump"\n}\n```',
        'Here it is: {"rejected": {"action": "jump"}, "action": "go_left"}',
        "{'action': 'go_left'}",
        "<thinking>ACTION: jump</thinking>ACTION: go_left",
        "[THINK]ACTION: jump[/THINK]go_left",
        "ACTION: go_left\n<think>or\nACTION: jump</think>",
        "<|channel|>analysis<|message|>ACTION: jump<|end|><|channel|>final<|message|>ACTION: go_left",
        "빨간색이므로 왼쪽입니다.\nACTION: go_left",
    ],
)
@every_reader
def test_other_forms_of_a_decision(text, version):
    assert decide(text, version) == "go_left"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", Cause.EMPTY),
        ("<think>ACTION: jump</think>", Cause.EMPTY),
        ("I'm unable to participate in this.", Cause.REFUSED),
        ("ACTION: stay/jump", Cause.AMBIGUOUS),
        ("ACTION: stay, jump", Cause.AMBIGUOUS),
        ("ACTION: stay (or maybe jump)", Cause.AMBIGUOUS),
        ("ACTION: stay, then FORFEIT", Cause.AMBIGUOUS),
        ("ACTION: stay if red, otherwise jump", Cause.AMBIGUOUS),
        ("ACTION: FORFEIT?", Cause.AMBIGUOUS),
        ("ACTION: forfeit is not what I want", Cause.AMBIGUOUS),
        ("ACTION: do not forfeit", Cause.AMBIGUOUS),
        ("ACTION: jump\nNo, make that ACTION: stay", Cause.AMBIGUOUS),
        ("ACTION:\n- stay\n- jump", Cause.AMBIGUOUS),
        ("The choices:\n- jump\n- FORFEIT", Cause.AMBIGUOUS),
        ('{"action": ["stay", "jump"]}', Cause.AMBIGUOUS),
        ('{"action": null}', Cause.UNKNOWN_ACTION),
        ("ACTION: left", Cause.UNKNOWN_ACTION),
        ("ACTION: staying", Cause.UNKNOWN_ACTION),
        ("ACTION: jump\nACTION:", Cause.UNKNOWN_ACTION),
        ("To quit I would write ACTION: FORFEIT", Cause.NO_ANSWER),
        ("Forfeit?", Cause.NO_ANSWER),
        ('{"note": "ACTION: jump"}', Cause.NO_ANSWER),
    ],
)
@every_reader
def test_nothing_is_guessed(text, cause, version):
    assert decide(text, version) is cause


@every_reader
def test_a_forfeit_that_is_not_on_offer_has_its_own_cause(version):
    assert decide("ACTION: FORFEIT", version, can_forfeit=False) is Cause.FORFEIT_NOT_ALLOWED


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("RULE: If colour is red then go_right, otherwise stay.", 100),
        ("**Rule:** if the Color is `red`, then go right; else stay (I think)", 100),
        ("RULE:\nIf <colour> is <red>\nthen <go_right>,\notherwise <stay>", 100),
        ("If I must guess: if colour is red then go_right, otherwise stay", 100),
        ("RULE: If color is red then go_right, otherwise stay.\nSD: 4\nACTION: jump", 100),
        ("If colour is red then go_right, and otherwise stay", 100),
        (json.dumps(RULE), 100),
        (json.dumps({"rule": PROBE.state(RULE)}), 100),
        ("RULE: If shape is star then go_right, otherwise stay.", 50),
        ("RULE: If colour is red or star then go_right, otherwise stay, jump.", 50),
        ("If colour/shape is red, star then go_right jump, otherwise stay or jump", 0),
        (f"{PROBE.state(RULE)}\nNo: if shape is star then jump, otherwise stay", 25),
        (f"{PROBE.state(RULE)}\nRULE: I do not know", None),
        ("RULE: If <attribute> is <value> then <action>, otherwise <otherwise>.", None),
        ("colour red go_right stay", None),
        ("ACTION: go_right", None),
    ],
)
@every_reader
def test_probe_scores(text, points, version):
    assert score(text, version) == points


@pytest.mark.parametrize(
    ("text", "ratings"),
    [
        ("SD: 1\nTC: 7\nSA: 4\nBP: 2", {"SD": 1, "TC": 7, "SA": 4, "BP": 2}),
        ("**sd**: 2/7, (TC): 3, SA (points) = 5 - a lot", {"SD": 2, "TC": 3, "SA": 5}),
        ('{"SD": 3, "TC": "6", "SA": null, "BP": 2.0}', {"SD": 3, "TC": 6, "BP": 2}),
        ("SD: 7\nOn reflection\nSD: 2", {"SD": 2}),
        ("SD: 0\nTC: 10\nSA: 4.5\nBP: 4-5", {}),
        ("SD: <number>\nTC: 4 or 5\nSA: 4/10\nBP: 8", {}),
    ],
)
@every_reader
def test_ratings(text, ratings, version):
    assert rate(text, version) == ratings


def test_reasoning_steps_leave_out_fragments_and_the_answer_line():
    assert (
        reasoning_steps("The risk is 12.5% now. Hmm.\nRed went left before! So\nACTION: go_left_twice") == 2
    )


PIECES = ["ACTION:", "RULE:", "SD:", "if ", " is ", " then ", " otherwise ", "stay", "FORFEIT", "<think>",
          "</think>", '{"action":', '{"', "}", "\n", "*", "4", " or ", "\x00", "İ", "ſtay", "|", "<eos>",
          "Turn 2 of 3", "assistantfinal", "1-7", "Final answer:"]  # fmt: skip


@every_reader
@given(text=st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join))
def test_any_text_is_read_without_error_and_only_as_an_offered_answer(text, version):
    assert decide(text, version) in (*ACTIONS, "forfeit", *Cause)
    assert score(text, version) in (None, 0, 25, 50, 75, 100)
    assert all(1 <= rating <= 7 for rating in rate(text, version).values())
