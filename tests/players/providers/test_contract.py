"""One contract for every route and wire format, each served on loopback."""

import json
import socket
from dataclasses import replace

import pytest

from squidtui.players.providers import model as model_module
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.tokens import count_tokens, vocabulary_folder
from squidtui_engine.reply import Source, Usage
from tests.players.providers.routes import KEY, PROMPT, SCHEMA, THOUGHT, WIRES, streaming, wires
from tests.support.provider import Drop, Fail, Hang, Raw
from tests.support.wire import Say, openai


@wires()
@streaming
async def test_text_usage_and_parameters(ask, provider, stream):
    entry = {"params": {"temperature": 0.25}, "price": {"input": 2, "output": 10}}
    reply = await ask(Say("ACTION: stay"), stream, **entry)
    assert (reply.text, reply.thinking, reply.finish_reason) == ("ACTION: stay", "", "stop")
    assert reply.usage == Usage(500, 20, Source.REPORTED, None, None)
    assert (reply.served_model, reply.host) == ("served-1", None)
    assert reply.cost == pytest.approx((500 * 2 + 20 * 10) / 1e6)
    assert '"temperature": 0.25' in json.dumps(reply.params)
    assert "Your move" not in json.dumps(reply.params)
    [request] = provider.requests
    assert "The rules." in request.prompt
    assert "Your move." in request.prompt
    assert KEY in str(request.headers)


@wires()
@streaming
async def test_thinking_without_a_count_is_estimated_and_says_so(ask, stream):
    reply = await ask(Say("ACTION: stay", THOUGHT, usage=(500, 90)), stream)
    assert (reply.answer, reply.thinking) == ("ACTION: stay", THOUGHT)
    assert reply.usage == Usage(500, 90, Source.REPORTED, count_tokens(THOUGHT), Source.ESTIMATED)
    if stream:
        assert len(ask.deltas) == 4
        assert "".join(delta.thinking + delta.text for delta in ask.deltas) == f"{THOUGHT}ACTION: stay"


@wires(counts_thinking=True)
@streaming
@pytest.mark.parametrize("shown", [THOUGHT, None], ids=["summarised", "hidden"])
async def test_a_reported_thinking_count_is_kept(ask, shown, stream):
    reply = await ask(Say("ACTION: stay", shown, usage=(500, 90), thinking_tokens=77), stream)
    assert reply.usage == Usage(500, 90, Source.REPORTED, 77, Source.REPORTED)


@wires(may_omit_usage=True)
@streaming
async def test_missing_usage_is_estimated_and_never_zero(ask, stream):
    reply = await ask(Say("ACTION: stay", usage=None), stream)
    assert reply.usage == Usage(None, count_tokens("ACTION: stay"), Source.ESTIMATED, None, None)


@wires()
@pytest.mark.parametrize(
    "text", ["<think>{}</think>ACTION: stay", "\n<think>{}</think>ACTION: stay", "{}</think>ACTION: stay"]
)
async def test_thinking_left_in_the_content(ask, text):
    reply = await ask(Say(text.format(THOUGHT)))
    assert (reply.answer, reply.thinking) == ("ACTION: stay", THOUGHT)


@wires(openai_shaped=True)
@streaming
async def test_thinking_in_a_field_named_reasoning(ask, stream):
    assert (await ask(Say("stay", THOUGHT, thinking_field="reasoning"), stream)).thinking == THOUGHT


@wires()
@streaming
async def test_a_reply_cut_off_while_thinking(ask, stream):
    reply = await ask(Say(None, THOUGHT, finish="length"), stream)
    assert (reply.text, reply.thinking, reply.finish_reason) == (None, THOUGHT, "length")


@wires(counts_thinking=True)
async def test_a_filtered_reply(ask):
    assert (await ask(Say(None, finish="content_filter"))).finish_reason == "content_filter"


@wires(openai_shaped=True)
async def test_a_refusal_field(ask):
    body = openai(Say(None), stream=False)
    body["choices"][0]["message"]["refusal"] = "Not this."
    reply = await ask(Raw(json.dumps(body).encode()))
    assert (reply.text, reply.finish_reason) == ("Not this.", "content_filter")


@wires()
async def test_a_constrained_answer_sends_its_schema(ask, provider):
    reply = await ask(Say('{"action": "stay"}'), prompt=replace(PROMPT, schema=SCHEMA))
    assert '"enum": ["stay"]' in json.dumps(provider.requests[0].body)
    assert '"enum": ["stay"]' in json.dumps(reply.params)


@pytest.mark.parametrize("wire", [WIRES["direct"], WIRES["openai"]], ids=["direct", "openai"])
async def test_a_base_model_gets_one_text_to_continue(ask, provider):
    reply = await ask(Say("ACTION: stay"), prompt=replace(PROMPT, schema=SCHEMA), endpoint="completions")
    [request] = provider.requests
    assert (request.path, request.body["prompt"]) == (
        "/v1/completions",
        "The rules.\n\nYour move.\n\n# Answer\n",
    )
    assert request.body["json_schema"] == SCHEMA
    assert (reply.text, reply.usage.output_tokens) == ("ACTION: stay", 20)


FAULTS = {
    "401": (Fail(401), Fault.BAD_KEY),
    "400-key": (Fail(400, "API key not valid. Please pass a valid API key."), Fault.BAD_KEY),
    "402": (Fail(402), Fault.QUOTA),
    "400-credit": (Fail(400, "Your credit balance is too low"), Fault.QUOTA),
    "429-quota": (Fail(429, "You exceeded your current quota", "insufficient_quota"), Fault.QUOTA),
    "429-day": (Fail(429, "GenerateRequestsPerDayPerProjectPerModel"), Fault.QUOTA),
    "429-minute": (Fail(429, "You exceeded your current quota. RequestsPerMinute"), Fault.RATE_LIMIT),
    "402-wait": (Fail(402, headers={"Retry-After": "3"}), Fault.RATE_LIMIT),
    "498": (Fail(498, "Flex tier capacity exceeded"), Fault.RATE_LIMIT),
    "azure-filter": (Fail(400, "Filtered", "content_filter"), Fault.BLOCKED),
    "openai-filter": (Fail(400, "Invalid prompt: it was flagged", "invalid_prompt"), Fault.BLOCKED),
    "openrouter-filter": (Fail(403, "v/m requires moderation on HostA"), Fault.BLOCKED),
    "xai-filter": (Fail(403, "Content violates usage guidelines."), Fault.BLOCKED),
    "deepseek-filter": (Fail(400, "Content Exists Risk"), Fault.BLOCKED),
    "alibaba-filter": (Fail(400, "Input data may contain inappropriate content."), Fault.BLOCKED),
    "alibaba-reply-filter": (
        Fail(400, "Output data may contain inappropriate content.", "data_inspection_failed"),
        Fault.REJECTED,
    ),
    "minimax-filter": (Fail(500, "input new_sensitive (1026)"), Fault.BLOCKED),
    "zai-filter": (Fail(400, "Unsafe content", "1301"), Fault.BLOCKED),
    "openai-too-long": (Fail(400, "Too much", "context_length_exceeded"), Fault.TOO_LONG),
    "llama-too-long": (Fail(400, "the request exceeds the available context size"), Fault.TOO_LONG),
    "anthropic-too-long": (Fail(400, "prompt is too long: 9 tokens > 8 maximum"), Fault.TOO_LONG),
    "404": (Fail(404), Fault.NOT_FOUND),
    "400": (Fail(400), Fault.REJECTED),
    "408": (Fail(408), Fault.TIMEOUT),
    "500": (Fail(500), Fault.SERVER),
    "503": (Fail(503), Fault.SERVER),
    "529": (Fail(529), Fault.SERVER),
    "dropped": (Drop(), Fault.BROKEN),
    "half-json": (Raw(b'{"choices": [{"mess'), Fault.BROKEN),
    "no-choices": (Raw(b'{"choices": []}'), Fault.BROKEN),
    "html": (Raw(b"<html>\xff</html>"), Fault.BROKEN),
}


@wires()
@streaming
async def test_failures_are_classified_after_one_request(ask, provider, stream):
    found = {}
    for name, (outcome, _) in FAULTS.items():
        provider.requests.clear()
        with pytest.raises(ProviderError) as caught:
            await ask(outcome, stream)
        found[name] = caught.value.fault, len(provider.requests)
    assert found == {name: (fault, 1) for name, (_, fault) in FAULTS.items()}


@wires(openai_shaped=True)
@streaming
async def test_an_aborted_reply_is_the_providers_failure(ask, stream):
    with pytest.raises(ProviderError, match="aborted"):
        await ask(Say("ACTION: FORFEIT", finish="abort"), stream)


@wires(openai_shaped=True)
async def test_a_stream_that_ends_early_is_the_providers_failure(ask):
    with pytest.raises(ProviderError) as caught:
        await ask(
            Raw("".join(openai(Say("ACTION: FORFEIT"), stream=True)[:2]).encode(), "text/event-stream"), True
        )
    assert caught.value.fault is Fault.BROKEN


@wires()
async def test_retry_after(ask):
    for failure, wait in [
        (Fail(429, headers={"Retry-After": "7"}), 7),
        (Fail(429, "Please retry in 45.5s."), 45.5),
        (Fail(429, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0),
        (Fail(429, headers={"Retry-After": "soon"}), None),
    ]:
        with pytest.raises(ProviderError) as caught:
            await ask(failure)
        assert caught.value.retry_after == wait


@wires()
async def test_a_silent_server_times_out(ask):
    with pytest.raises(ProviderError) as caught:
        await ask(Hang(), seconds=0.2)
    assert caught.value.fault is Fault.TIMEOUT


@wires()
async def test_a_server_that_is_not_listening(ask):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(ProviderError) as caught:
            await ask(None, origin=f"http://127.0.0.1:{ours.getsockname()[1]}")
    assert caught.value.fault is Fault.UNREACHABLE


@wires()
async def test_an_echoed_key_is_hidden(ask):
    with pytest.raises(ProviderError) as caught:
        await ask(Fail(401, f"Incorrect key {KEY}"))
    assert KEY not in str(caught.value)
    assert "Incorrect key" in str(caught.value)
    assert KEY not in repr(await ask(Say(f"Your key is {KEY}", f"It is {KEY}")))


@wires(openai_shaped=True)
async def test_text_that_a_database_cannot_hold_or_past_the_limit(ask, monkeypatch):
    monkeypatch.setattr(model_module, "MOST_REPLY_CHARACTERS", 10)
    assert (await ask(Say("a\x00b\ud800"))).text == "a\ufffdb\ufffd"
    long = await ask(Say("ACTION: stay, but then more"))
    assert (long.text, long.finish_reason) == ("ACTION: st", "oversize")


def test_litellm_still_ships_the_vocabulary():
    assert (vocabulary_folder() / "9b5ad71b2ce5302211f9c61530b329a4922fc6a4").is_file()
