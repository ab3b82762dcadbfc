"""Servers that refuse or drop the system message, and a system prompt of the user's own."""

import json
from dataclasses import replace

import pytest

from tests.support.lab import direct
from tests.support.provider import Fail, steady_player

PRICE = {"input": 1, "output": 1}
OWN = "You are {{ Ada }}, the {lab}'s assistant.\n{% raw %} Stay <b>online</b>.\n"


def counting(tokens):
    """`tokens` gives the count of input from the messages' texts, by role."""

    def behave(seen):
        texts = {message["role"]: message["content"] for message in seen.body["messages"]}
        return replace(steady_player(seen), usage=(tokens(texts), 20))

    return behave


def said(result):
    return " ".join(result.output.split())


def test_a_dropped_system_message_stops_the_model_with_no_data_and_the_advice_works(lab, provider):
    provider.behave = counting(lambda texts: len(texts["user"]) // 4 + 9)
    assert "system_role = false" in said(lab.run("batch", lab.grid(direct(provider, price=PRICE)), status=1))
    assert lab.count("calls") == 0
    assert lab.sql("SELECT count(cost_usd) FROM failures") == [(provider.paid,)]

    del provider.requests[:]
    lab.run("batch", lab.grid(direct(provider, price=PRICE, system_role=False)))
    assert {len(seen.body["messages"]) for seen in provider.requests} == {1}
    assert all("# The game" in seen.prompt for seen in provider.requests)
    lab.run("verify")
    assert "system_role" in lab.run("batch", lab.grid(direct(provider)), status=2).stderr


def cached_before(texts):
    return (len(texts["user"]) + len(texts["system"]) * ("message longer" in texts["system"])) // 4


@pytest.mark.parametrize(
    ("tokens", "tests"),
    [(lambda texts: len("".join(texts.values())) // 5, 0), (cached_before, 1), (lambda _: 100, 1)],
    ids=["counts all", "leaves out what is cached", "always counts the same"],
)
def test_a_server_that_keeps_it_is_tested_once_at_most(lab, provider, tokens, tests):
    provider.behave = counting(tokens)
    for seeds in (2, 3):
        lab.run("batch", lab.grid(direct(provider), repetitions=seeds))
    assert provider.paid - lab.count("calls") == lab.count("failures") == tests


def test_a_refused_system_role_names_the_option(lab, provider):
    provider.behave = lambda _: Fail(500, "System role not supported")
    command = ["measure", "--model", "direct/m", "--api-base", provider.url, "--concurrency", 1]
    assert "--no-system-role" in said(lab.run(*command, status=1)) and len(provider.requests) == 1
    lab.run(*command, "--no-system-role", status=1)
    assert [message["role"] for message in provider.requests[1].body["messages"]] == ["user"]


def test_a_system_prompt_opens_every_call_and_outlives_its_file(lab, provider):
    (file := lab.folder / "own.txt").write_text(OWN)
    grid = lab.grid(direct(provider, system_prompt="own.txt"), analysis={"checks": True})
    lab.run("batch", grid)
    assert all(seen.body["messages"][0]["content"].startswith(OWN) for seen in provider.requests)
    file.write_text("Another.")
    assert "its system prompt changed" in lab.run("batch", grid, status=2).stderr
    file.unlink()
    lab.run("merge", "squidtui.db", "--db", "copy.db", "--experiment", "trial")
    lab.run("verify", "--db", "copy.db")
    session = lab.exported("sessions.csv")[0]["session_id"]
    assert "Stay <b>online</b>." in lab.run("replay", session).stdout
    line = (lab.folder / "out/calls.jsonl").read_text().splitlines()[0]
    assert json.loads(line)["prompt"][0]["content"].startswith(OWN)


@pytest.mark.parametrize(
    "text", [None, " \n", "a" * 200_001, "a\0b"], ids=["missing", "empty", "long", "nul"]
)
def test_a_bad_system_prompt_is_refused_before_any_call(lab, provider, text):
    if text is not None:
        (lab.folder / "own.txt").write_text(text)
    command = ["measure", "--model", "direct/m", "--api-base", provider.url]
    assert "own.txt" in lab.run(*command, "--system-prompt", "own.txt", status=2).stderr
    assert "--system-prompt" in lab.run(*command, "--param", "system=Be kind.", status=2).stderr
    assert not provider.requests
