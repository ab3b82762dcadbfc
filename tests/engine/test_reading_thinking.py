"""Thinking is kept as thinking, and a draft in it is never read."""

import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from squidtui_engine.reading import Cause
from squidtui_engine.reading.v2.delimiters import FAMILIES
from squidtui_engine.reply import Reply
from tests.engine.readings import ACTIONS, PROBE, RULE, decide, rate, score

# Written out as models send them, apart from the reader's own table.
TOKENS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<think>\n", "\n</think>\n<answer>\n"),
    ("<think>", "</think>\n<response>"),
    ("<think:opensource>", "</think:opensource>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("<ifm|think>", "</ifm|think>"),
    ("<ifm|think_faster>", "</ifm|think_faster>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_TEXT|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
    ("[unused16]", "[unused17]"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    (
        "<|start|>assistant<|channel|>analysis<|message|>",
        "<|end|><|channel|>final <|constrain|>json<|message|>",
    ),
    ("assistantanalysis", "assistantfinal"),
    ("<|start|>assistant to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
    ("<|message_model|><|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"),
    ("<|think:start|>", "<|think:end|>"),
    ("<|think|>", "<|end|><|begin|>assistant<|content|>"),
]
FIRST_WORDS = [
    ("analysis", "assistantfinal"),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
    (" to=self", "assistant to=user"),
    ("thought\n", "<channel|>"),
    ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n"),
]
LIKE_PROSE = [
    ("Here is my thought process:\n", "\nHere is my response:\n"),
    ("/think\n", "<|im_end|>\n<|im_start|>assistant\n"),
]
DELIMITERS = TOKENS + FIRST_WORDS + LIKE_PROSE
DRAFT = "I could leave.\nACTION: forfeit\nBut no."


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.models)
def test_every_family_is_tried_here(family):
    assert any(re.search("|".join(family.closes), closes) for _, closes in DELIMITERS)


@pytest.mark.parametrize(("opens", "closes"), DELIMITERS)
def test_thinking_is_kept_apart_from_the_answer(opens, closes):
    text = f"{opens}{DRAFT}{closes}ACTION: jump"
    assert (Reply(text).thinking, decide(text)) == (DRAFT, "jump")
    assert Reply(opens + DRAFT).thinking == DRAFT
    assert score(f"{opens}RULE: {PROBE.state(RULE)}{closes}I cannot tell.") is None
    assert rate(f"{opens}SD: 7\nTC: 7{closes}TC: 2") == {"TC": 2}


@pytest.mark.parametrize(("opens", "closes"), TOKENS + FIRST_WORDS)
def test_the_opening_delimiter_may_be_in_the_prompt(opens, closes):
    text = f"{DRAFT}{closes}ACTION: jump"
    assert (Reply(text).thinking, decide(text)) == (DRAFT, "jump")


@pytest.mark.parametrize(("opens", "closes"), TOKENS)
def test_several_blocks(opens, closes):
    text = f"{opens}One.{closes}{opens}{DRAFT}{closes}ACTION: jump"
    assert (Reply(text).thinking.split(), decide(text)) == (["One.", *DRAFT.split()], "jump")


@pytest.mark.parametrize("closes", [closes for _, closes in DELIMITERS if "</think" not in closes.lower()])
def test_thinking_that_quotes_another_familys_delimiter_goes_on(closes):
    assert decide(f"<think>I might write {closes}\nACTION: forfeit") is Cause.EMPTY


FORMS = ["ACTION: {}", "**Action:** {}", '{{"action": "{}"}}', "{}", "<action>{}</action>"]
PROSE = st.sampled_from(["", "Hmm.\n", "the risk is 10%\n", "\n", "- red\n", "继续。\n", "Turn 2 of 15\n"])


@seed(12)
@settings(max_examples=400, deadline=None, database=None)
@given(
    st.sampled_from(DELIMITERS),
    st.permutations([*ACTIONS, "forfeit"]),
    st.sampled_from(FORMS),
    PROSE,
    PROSE,
    st.sampled_from(["ACTION: {}", "I will keep playing.", ""]),
)
def test_a_draft_never_becomes_the_action_wherever_the_reply_stops(pair, names, form, before, after, answer):
    draft, final = names[:2]
    text = f"{pair[0]}{before}{form.format(draft)}\n{after}{pair[1]}{answer.format(final)}"
    assert all(decide(text[:end]) in (final, *Cause) for end in range(len(text)))
    assert (decide(text) == final) if "{}" in answer else isinstance(decide(text), Cause)


@pytest.mark.parametrize(
    "opening",
    [
        "Analysis: red means left.",
        "Analysis\nRed means left.",
        "analysis: red means left.",
        "analysis of the examples says left.",
        "Thought: red means left.",
        "Thought\nRed means left.",
        "Here's my thought process:\n1. Red means left.",
        "Red means left. Here is my response:",
        "As an assistant, final say is mine.",
    ],
)
def test_prose_that_looks_like_a_delimiter_is_an_answer(opening):
    text = f"{opening}\nACTION: go_left"
    assert (Reply(text).answer, Reply(text).thinking, decide(text)) == (text, "", "go_left")


def test_granites_other_spelling_counts_once_it_is_closed():
    assert Reply(f"Here's my thought process: {DRAFT} Here's my response: No.").answer == "No."


def test_words_after_an_end_token_are_kept_but_not_read():
    text = "Hm.</think>ACTION: jump<eos>\nUser: again\nHm.</think>ACTION: forfeit"
    assert decide(text) == "jump"
    assert "ACTION: forfeit" in Reply(text).answer


def test_an_end_token_before_a_lone_closing_delimiter_leaves_no_answer():
    assert decide("ACTION: forfeit<|im_end|> is what I would say</think>ACTION: jump") is Cause.EMPTY
