"""A label belongs to one model, and its key to one host."""

import json
from dataclasses import replace

import pytest

from tests.support import gambler
from tests.support.lab import direct
from tests.support.provider import Fail, steady_player

KEY = "sk-live-0123456789abcdef"


def served(*names, after=20, behave=steady_player):
    return lambda seen: replace(behave(seen), served=names[seen.number >= after])


def test_a_change_of_served_model_stops_it_and_its_replies_count_once_the_names_are_joined(lab, provider):
    model, run = direct(provider, price={"input": 1, "output": 1}), {"concurrency": 1}
    lab.run("batch", lab.grid(model, run=run), "--db", "calm.db")
    calls, provider.behave = provider.paid, served("big-1", "small-2", after=provider.paid + 5)
    stopped = lab.run("batch", lab.grid(model, run=run), status=1)
    assert "from big-1 to small-2" in " ".join(stopped.output.split())
    assert (lab.count("calls"), provider.paid) == (5, calls + 6)
    assert lab.sql("SELECT count(*) FROM failures WHERE cost_usd > 0") == [(1,)]
    lab.run("batch", lab.grid(model | {"served_as": "small-2"}, run=run))
    assert (provider.paid, lab.count("calls")) == (2 * calls, calls)
    assert lab.data()["turns"] == lab.data("calm.db")["turns"]
    assert lab.sql("SELECT count(*) FROM failures WHERE cost_usd > 0") == [(0,)]
    lab.run("verify")


@pytest.mark.parametrize(
    "later", ["QWEN3.gguf", "/other/folder/qwen3.gguf", "vendor/qwen3.gguf", None, "mock"]
)
def test_another_spelling_of_the_name_is_no_change(lab, provider, later):
    provider.behave = served("/home/ada/qwen3.gguf", later, after=5)
    assert "changed" not in lab.run("batch", lab.grid(direct(provider))).output


@pytest.mark.usefixtures("two_wordings")
def test_a_finished_label_is_refused_at_a_server_that_lists_only_other_models(lab, provider):
    provider.behave, provider.listed = served("first", "first", behave=gambler.model()), [{"id": "first"}]
    assert (
        "it was served as first" in gambler.answers(lab, *gambler.measure(provider))["direct/m"]["sentence"]
    )
    paid = provider.paid
    assert "measured on 2" in " ".join(lab.run(*gambler.measure(provider)).output.split())
    provider.listed = [{"id": "second"}]
    assert "lists only second" in lab.run(*gambler.measure(provider), status=2).stderr
    assert provider.paid == paid


def test_a_prompt_that_overruns_the_stated_context_is_a_failure_and_no_datum(lab, provider):
    provider.listed = [{"id": "mock", "max_model_len": 100}]
    lab.run("batch", lab.grid(direct(provider)), status=1)
    assert lab.count("turns") == 0
    assert lab.sql("SELECT DISTINCT fault FROM failures") == [("too_long",)]


def test_an_export_shows_a_served_file_without_its_folders(lab, provider):
    provider.behave = served(*["/home/ada/models/qwen3.gguf"] * 2)
    lab.run(
        "batch",
        lab.grid(direct(provider, name="direct//home/ada/models/qwen3.gguf"), analysis={"checks": True}),
    )
    lab.run("export", "--out", "out")
    assert not [file.name for file in (lab.folder / "out").iterdir() if "/ada" in file.read_text()]
    call = json.loads((lab.folder / "out/calls.jsonl").read_text().splitlines()[0])
    assert call["served_model"] == "qwen3.gguf"


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("openai/qwen3", "OPENAI_API_KEY"),
        ("anthropic/x", "ANTHROPIC_API_KEY"),
        ("groq/x", "GROQ_API_KEY"),
        ("gemini/x", "GEMINI_API_KEY"),
    ],
)
def test_a_providers_key_is_not_sent_to_another_host(lab, provider, monkeypatch, name, variable):
    monkeypatch.setenv(variable, KEY)
    provider.behave = lambda seen: Fail(401)
    refused = lab.run("batch", lab.grid(direct(provider, name=name)), status=1)
    assert provider.requests and KEY not in str(provider.requests)
    assert "api_key_env" in refused.output


@pytest.mark.parametrize("trusted_by", ["api_key_env", "OPENAI_BASE_URL"])
def test_a_key_goes_to_a_host_that_the_user_named_for_it(lab, provider, monkeypatch, trusted_by):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    entry = {"api_key_env": "OPENAI_API_KEY"} if trusted_by == "api_key_env" else {}
    if not entry:
        monkeypatch.setenv(trusted_by, provider.url)
    lab.run("batch", lab.grid(direct(provider, name="openai/qwen3", **entry), repetitions=1))
    assert {seen.headers["Authorization"] for seen in provider.requests} == {f"Bearer {KEY}"}
