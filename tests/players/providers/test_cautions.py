"""Warnings about what is being measured, before the first call and from a reply."""

from dataclasses import replace
from datetime import timedelta

import pytest

from squidtui.players.providers.cautions import caution_about, cautions, overrun
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui_engine.reply import Reply, Usage
from tests.players.providers.routes import PROMPT, SCHEMA
from tests.players.providers.server import Response
from tests.support.wire import Say, openai

CONSTRAINED = replace(PROMPT, schema=SCHEMA | {"required": ["action"], "additionalProperties": False})


def local(server, answers=None, name="direct/qwen3", **entry):
    answers = answers or {}
    server.behave = lambda request: Response(answers.get(request.path, "<html>"))
    path = "" if name.startswith("ollama") else "/v1"
    return Model(ModelSpec(name=name, api_base=server.origin + path, **entry), 30)


async def before_a_run(model, *args):
    await model.ask_server()
    return cautions(model, *args)


async def caution_after(server, model, say, prompt=PROMPT):
    server.behave = lambda _: Response(openai(say, False))
    try:
        return caution_about(model, prompt, await model.ask(prompt))
    finally:
        await model.close()


async def test_a_model_that_retires():
    model = Model(ModelSpec(name="gemini/gemini-2.5-flash"), 30)
    day = model.listing.retires
    assert await before_a_run(model, 1000, day - timedelta(days=31)) == []
    [soon] = await before_a_run(model, 1000, day - timedelta(days=1))
    assert f"retires on {day}" in soon
    [gone] = await before_a_run(model, 1000, day)
    assert f"was retired on {day}" in gone
    assert model.listing.successor in gone


@pytest.mark.parametrize("params", [{"seed": 0}, {"extra_body": {"seed": 7}}])
async def test_a_seed(server, params):
    [caution] = await before_a_run(local(server, params=params), 1000)
    assert caution.endswith("Remove seed from params.")


async def test_the_catalogues_context():
    model = Model(ModelSpec(name="anthropic/claude-haiku-4-5"), 30)
    assert "context" not in str(await before_a_run(model, 1000))
    assert "is 200,000 tokens" in str(await before_a_run(model, 199_000))


@pytest.mark.parametrize("name", ["direct/qwen3", "openai/qwen3"])
@pytest.mark.parametrize(
    ("answers", "size", "fix"),
    [
        ({"/props": {"default_generation_settings": {"n_ctx": 2048}}}, "is 2,048", "larger -c"),
        ({"/v1/models": {"data": [{"id": "qwen3", "max_model_len": 3000}]}}, "is 3,000", "--max-model-len"),
        ({"/api/ps": {"models": [{"name": "qwen3:latest", "context_length": 4096}]}}, "is 4,096", "OLLAMA_"),
        ({"/api/ps": {"models": []}}, "may be Ollama's default of 4,096", "OLLAMA_CONTEXT_LENGTH"),
    ],
)
async def test_the_servers_context(server, name, answers, size, fix):
    assert await before_a_run(local(server, answers, name, params={"max_tokens": 500}), 1500) == []
    model = local(server, answers, name)
    [caution] = await before_a_run(model, 1500)
    assert size in caution
    assert fix in caution
    assert overrun(model, PROMPT, Reply("stay", usage=Usage(1500, 20))) is None
    assert fix in overrun(model, PROMPT, Reply("stay", usage=Usage(1500, 3000)))


async def test_ollamas_own_route(server):
    [caution] = await before_a_run(local(server, name="ollama_chat/qwen3"), 1500)
    assert "OLLAMA_CONTEXT_LENGTH" in caution
    assert await before_a_run(local(server, name="ollama_chat/qwen3", params={"num_ctx": 32768}), 1500) == []


@pytest.mark.parametrize(
    "answer", [[], {"default_generation_settings": {"n_ctx": 0}}, {"data": [1], "models": None}, "{"]
)
async def test_a_server_that_tells_nothing(server, answer):
    answers = dict.fromkeys(["/props", "/v1/models", "/api/ps"], answer)
    assert await before_a_run(local(server, answers), 10**6) == []


@pytest.mark.parametrize(
    ("say", "ignored"),
    [
        (Say('{"action": "stay"}'), False),
        (Say('<think>Hm.</think>{"action": "stay"}'), False),
        (Say('{"action": "st', finish="length"), False),
        (Say(None, "All in the thinking."), False),
        (Say("ACTION: stay"), True),
        (Say('{"action": "fly"}'), True),
        (Say("{}"), True),
        (Say('{"action": "stay", "why": "It is safe."}'), True),
    ],
)
async def test_an_ignored_schema(server, say, ignored):
    caution = await caution_after(server, local(server), say, CONSTRAINED)
    assert ("ignores the schema" in (caution or "")) is ignored
