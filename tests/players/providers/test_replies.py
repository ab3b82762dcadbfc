"""Odd replies, counts and errors under HTTP 200, whole and streamed, on each route that can meet them."""

import json
from dataclasses import replace

import pytest

from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from tests.players.providers.routes import PROMPT, SCHEMA, THOUGHT, WIRES, streaming, wires
from tests.players.providers.server import Response
from tests.support.provider import Raw
from tests.support.wire import Say, anthropic, events, gemini, openai

PRICE = {"input": 1, "output": 10}
USAGE = {"prompt_tokens": 500, "completion_tokens": 40}
ANSWER = {"content": "ACTION: stay"}


def on(name):
    return pytest.mark.parametrize("wire", [WIRES[name]], ids=[name])


def sent(stream, *bodies):
    if stream:
        return Raw("".join([": keep-alive\n\n", *events(*bodies)]).encode(), "text/event-stream")
    return Raw(b"\n: keep-alive\n\n" + json.dumps(bodies[0]).encode())


def completion(stream, message=ANSWER, finish="stop", usage=USAGE, choice=None, **top):
    choice = {"delta" if stream else "message": message, "finish_reason": finish} | (choice or {})
    return sent(stream, {"model": "served-1", "choices": [choice], "usage": usage} | top)


async def failure(call):
    with pytest.raises(ProviderError) as caught:
        await call
    return caught.value


@wires(openai_shaped=True)
@streaming
async def test_content_as_blocks_and_the_host(ask, stream):
    blocks = [
        {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]},
        {"type": "text", "text": "ACTION: stay"},
    ]
    reply = await ask(completion(stream, {"content": blocks}, provider="HostA"), stream)
    assert (reply.text, reply.reasoning, reply.host) == ("ACTION: stay", THOUGHT, "HostA")


@wires(openai_shaped=True)
@streaming
@pytest.mark.parametrize(
    ("sign", "count"),
    [
        ({"thinking_blocks": [{"type": "thinking", "thinking": "", "signature": "s"}]}, None),
        ({"reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}]}, None),
        ({"content": [{"type": "redacted_thinking", "data": "x"}, {"type": "text", "text": "stay"}]}, None),
        ({"extra_content": {"google": {"thought_signature": "s"}}}, None),
        ({"reasoning_details": []}, 0),
    ],
)
async def test_zero_beside_hidden_thinking_is_missing(ask, stream, sign, count):
    usage = USAGE | {"completion_tokens_details": {"reasoning_tokens": 0}}
    assert (await ask(completion(stream, ANSWER | sign, usage=usage), stream)).usage.thinking_tokens == count


@wires(openai_shaped=True)
@streaming
async def test_a_tool_call_is_no_answer(ask, stream):
    call = {"function": {"name": "act", "arguments": '{"action": "forfeit"}'}}
    reply = await ask(completion(stream, {"content": None, "tool_calls": [call]}), stream)
    assert (reply.text, reply.finish_reason, reply.usage.output_tokens) == (None, "tool_calls", 40)


@on("anthropic")
@streaming
async def test_a_schema_that_litellm_sent_as_a_tool(ask, stream):
    block = {"type": "tool_use", "id": "t", "name": "json_tool_call", "input": {"action": "stay"}}
    bodies = [anthropic(Say(None), False) | {"content": [block], "stop_reason": "tool_use"}]
    if stream:
        bodies = [
            {"type": "content_block_start", "content_block": block | {"input": {}}},
            {"type": "content_block_delta", "delta": {"partial_json": '{"action": '}},
            {"type": "content_block_delta", "delta": {"partial_json": '"stay"}'}},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
        ]
    reply = await ask(sent(stream, *bodies), stream, replace(PROMPT, schema=SCHEMA))
    assert (reply.text, reply.finish_reason) == ('{"action": "stay"}', "stop")


@wires(openai_shaped=True)
@streaming
async def test_finish_reasons_are_an_open_set(ask, stream):
    for given, choice, kept in [
        ("eos", {}, "stop"),
        ("model_length", {}, "length"),
        ("sensitive", {}, "content_filter"),
        ("repetition", {}, "repetition"),
        ("Brand_New", {}, "Brand_New"),
        ("stop", {"provider_specific_fields": {"native_finish_reason": "brand_new"}}, "brand_new"),
        ("stop", {"native_finish_reason": "completed"}, "stop"),
        ("stop", {"native_finish_reason": "MAX_TOKENS"}, "length"),
    ]:
        assert (await ask(completion(stream, finish=given, choice=choice), stream)).finish_reason == kept


@on("gemini")
@streaming
async def test_geminis_own_finish_reason_and_blocked_prompt(ask, stream):
    body = gemini(Say("ACTION: forfeit"), False)
    body["candidates"][0]["finishReason"] = "MALFORMED_RESPONSE"
    assert (await ask(sent(stream, body), stream)).finish_reason == "MALFORMED_RESPONSE"
    blocked = {"promptFeedback": {"blockReason": "OTHER"}, "usageMetadata": {"promptTokenCount": 500}}
    error = await failure(ask(sent(stream, blocked), stream, price=PRICE))
    assert (error.fault, error.fault.stops_model, error.cost) == (Fault.BLOCKED, False, 0.0005)


@wires(openai_shaped=True)
@streaming
async def test_a_failed_reply_is_charged_as_reported(ask, stream):
    for outcome, cost in [
        (completion(stream, finish="network_error"), 0.0009),
        (completion(stream, choice={"native_finish_reason": "network_error"}), 0.0009),
        (completion(stream, finish="error", usage=USAGE | {"cost": 0}), 0),
        (completion(stream, finish="error", usage=None), None),
        (completion(stream, {"content": ""}, usage=USAGE | {"completion_tokens": 0}), 0.0005),
    ]:
        error = await failure(ask(outcome, stream, price=PRICE))
        assert (error.fault, error.cost) == (Fault.BROKEN, cost)


@wires(openai_shaped=True)
@streaming
async def test_an_error_under_200_is_of_its_real_kind(ask, stream):
    in_choice = completion(stream, {}, "error", None, {"error": {"code": 502, "message": "Down"}})
    for outcome, fault, cost in [
        (sent(stream, {"error": {"code": 429, "message": "Slow down"}}), Fault.RATE_LIMIT, 0),
        (sent(stream, {"error": {"code": "402", "message": "Pay"}}), Fault.QUOTA, 0),
        (sent(stream, {"error": {"code": 403, "metadata": {"reasons": ["x"]}}}), Fault.BLOCKED, None),
        (sent(stream, {"object": "error", "code": 400, "message": "No"}), Fault.REJECTED, None),
        (sent(stream, {"base_resp": {"status_code": 1008}}), Fault.QUOTA, 0),
        (sent(stream, {"error": "Something"}), Fault.BROKEN, None),
        (in_choice, Fault.SERVER, None),
    ]:
        error = await failure(ask(outcome, stream, price=PRICE))
        assert (error.fault, error.cost, error.may_be_billed) == (fault, cost, fault is Fault.BROKEN)


@pytest.mark.parametrize(
    ("wire", "write"), [(WIRES["direct"], openai), (WIRES["openai"], openai), (WIRES["anthropic"], anthropic)]
)
async def test_an_error_after_the_model_began_may_be_billed(ask, write):
    last = {"type": "error", "error": {"type": "rate_limit_error", "message": "Slow down"}}
    begun = write(Say("ACTION: forfeit"), True)[:-3]
    error = await failure(
        ask(Raw("".join(begun + events(last)).encode(), "text/event-stream"), True, price=PRICE)
    )
    assert (error.fault, error.cost, error.may_be_billed) == (Fault.RATE_LIMIT, None, True)


@wires(openai_shaped=True)
async def test_a_filter_that_stops_a_reply_has_not_blocked_the_prompt(ask):
    chunks = {"choices": [{"delta": {"content": "I would"}}]}, {"error": {"code": "content_filter"}}
    reply = await ask(sent(True, *chunks), True)
    assert (reply.text, reply.finish_reason) == ("I would", "content_filter")


THOUGHT_900 = {"completion_tokens_details": {"reasoning_tokens": 900}}
BILLS = {
    "thinking within": ({"completion_tokens": 940, "total_tokens": 1440} | THOUGHT_900, 500, 940, 0.0099),
    "thinking on top": ({"total_tokens": 1440} | THOUGHT_900, 500, 940, 0.0099),
    "on top, with no total": (THOUGHT_900, 500, 940, 0.0099),
    "only in the total": ({"total_tokens": 1440}, 500, 940, 0.0099),
    "cache within": ({"cache_read_input_tokens": 300, "total_tokens": 540}, 500, 40, 0.0009),
    "cache on top": ({"cache_read_input_tokens": 300, "total_tokens": 840}, 800, 40, 0.0012),
    "a higher charge": ({"cost": 0.5}, 500, 40, 0.5),
    "a lower charge": ({"cost": 0.0001}, 500, 40, 0.0009),
    "ticks": ({"cost_in_usd_ticks": 5 * 10**9}, 500, 40, 0.5),
    "own key": ({"cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, 500, 40, 2.1),
    "nonsense": ({"cost": float("nan"), "total_tokens": -1}, 500, 40, 0.0009),
}


@wires(openai_shaped=True)
@streaming
@pytest.mark.parametrize(("usage", "read", "written", "cost"), BILLS.values(), ids=BILLS)
async def test_every_billed_token_is_counted(ask, stream, usage, read, written, cost):
    reply = await ask(completion(stream, usage=USAGE | usage), stream, price=PRICE)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (read, written)
    assert reply.cost == pytest.approx(cost)


@on("direct")
async def test_a_bare_total_is_paid_for(ask):
    reply = await ask(completion(False, usage={"total_tokens": 1000}), price={"input": 1, "output": 1})
    assert (reply.cost, reply.usage.output_source) == (pytest.approx(0.001), "estimated")


@on("anthropic")
async def test_anthropics_cache_tokens(ask):
    body = anthropic(Say("stay", usage=(100, 40)), False)
    body["usage"] |= {"cache_creation_input_tokens": 400, "cache_read_input_tokens": 1000}
    reply = await ask(sent(False, body), price=PRICE)
    assert (reply.usage.input_tokens, reply.cost) == (1500, pytest.approx((1100 + 400 * 1.25 + 400) / 1e6))


@pytest.mark.parametrize(("reason", "kept"), [("end_turn", "stop"), ("brand_new", "brand_new")])
async def test_a_format_that_only_litellm_reads(server, monkeypatch, reason, kept):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "not-a-real-token")
    message = {"role": "assistant", "content": [{"text": "ACTION: stay"}]}
    usage = {"inputTokens": 500, "outputTokens": 40, "totalTokens": 540}
    server.behave = lambda _: Response({"output": {"message": message}, "stopReason": reason, "usage": usage})
    params = {"aws_region_name": "us-east-1"}
    spec = ModelSpec(name="bedrock/converse/amazon.nova-pro-v1:0", api_base=server.origin, params=params)
    reply = await Model(spec, 30).ask(PROMPT)
    assert (reply.text, reply.finish_reason, reply.usage.output_tokens) == ("ACTION: stay", kept, 40)
    assert reply.served_model is None


def test_every_fault_has_a_problem_and_advice():
    assert (
        len({fault.problem("").cause for fault in Fault})
        == len({fault.problem("").advice() for fault in Fault})
        == len(Fault)
    )
