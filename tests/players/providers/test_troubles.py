"""What real providers do to a run, and the advice that it gives. The errors' words are model-labelled."""

import asyncio
import json
import shutil
import ssl
import subprocess
from datetime import date
from importlib.metadata import version

import pytest

from squidtui.grid.schema import RunSettings
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.litellm_catalogue import look_up
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from tests.players.providers.routes import PROMPT
from tests.players.providers.server import Response, Server
from tests.support.lab import direct
from tests.support.provider import Fail, steady_player
from tests.support.wire import Say, gemini, openai

ANSWER = openai(Say("ACTION: stay", usage=(1000, 100)), False)
TOO_LARGE = "Request too large for m on tokens per min (TPM): Limit 8000, Requested 16600."
FLEX = {"service_tier": "flex"}


async def ask(**entry):
    model = Model(ModelSpec(**entry), 30)
    try:
        return await model.ask(PROMPT)
    finally:
        await model.close()


def said(result):
    return " ".join(result.output.split())


@pytest.mark.parametrize(
    ("status", "message", "code", "fault"),
    [
        (429, "Your project has exceeded its monthly spending cap.", 429, Fault.QUOTA),
        (429, "Your prepayment credits are depleted.", 429, Fault.QUOTA),
        (400, "You have reached your specified workspace API usage limits.", None, Fault.QUOTA),
        (400, "Billing hard limit has been reached", "billing_hard_limit_reached", Fault.QUOTA),
        (403, "Your team has used all available credits.", None, Fault.QUOTA),
        (400, "Access denied.", "Arrearage", Fault.QUOTA),
        (429, "Allocated quota exceeded, please increase it.", "insufficient_quota", Fault.RATE_LIMIT),
        (429, "On requests per day (RPD): Limit 200. Please try again in 43.2s.", None, Fault.RATE_LIMIT),
        (400, "Flagged.", "bio_policy", Fault.BLOCKED),
        (400, "Flagged.", "cyber_policy", Fault.BLOCKED),
        (400, "Flagged.", "misalignment_policy_violation", Fault.BLOCKED),
        (413, TOO_LARGE, "rate_limit_exceeded", Fault.TOO_LONG),
        (429, TOO_LARGE, "rate_limit_exceeded", Fault.TOO_LONG),
        (400, "Developer instruction is not enabled for models/gemma-3-27b-it", 400, Fault.NO_SYSTEM_ROLE),
        (400, "System role not supported", None, Fault.NO_SYSTEM_ROLE),
        (500, "Conversation roles must alternate user/assistant/...", 500, Fault.NO_SYSTEM_ROLE),
        (400, "'messages[0].role' does not support 'system' with this model.", None, Fault.NO_SYSTEM_ROLE),
    ],
)
async def test_an_error_is_of_its_real_kind(server, status, message, code, fault):
    server.behave = lambda _: Response({"error": {"message": message, "code": code}}, status)
    with pytest.raises(ProviderError) as caught:
        await ask(name="direct/m", api_base=f"{server.origin}/v1")
    assert caught.value.fault is fault


@pytest.mark.parametrize("kind", ["text/event-stream", "application/json"])
@pytest.mark.parametrize("form", ["{}data: [DONE]\n\n", "data: {}data: [DONE]", "{}\n\ndata: [DONE]\n"])
async def test_a_whole_completion_with_the_end_of_a_stream_is_read(server, kind, form):
    server.behave = lambda _: Response(form.format(json.dumps(ANSWER)), headers={"Content-Type": kind})
    assert (await ask(name="direct/m", api_base=f"{server.origin}/v1")).answer == "ACTION: stay"


@pytest.mark.parametrize(
    ("name", "pasted", "path"),
    [
        ("direct/m", "/v1/completions", "/v1/chat/completions"),
        ("openai/m", "/v1/chat/completions/", "/v1/chat/completions"),
        ("direct/m", "/openai/v1/", "/openai/v1/chat/completions"),
        ("azure/m", "/openai/v1/", "/openai/v1/chat/completions"),
        ("azure/m", "/openai/deployments/m/chat/completions", "/openai/deployments/m/chat/completions"),
    ],
)
async def test_a_pasted_url_works(server, monkeypatch, name, pasted, path):
    monkeypatch.setenv("MOCK_KEY", "not-a-real-key")
    server.behave = lambda _: Response(ANSWER)
    await ask(name=name, api_base=server.origin + pasted, api_key_env="MOCK_KEY")
    assert server.requests[0].path.partition("?")[0] == path


def test_a_url_that_cannot_work_gets_the_spelling_that_does(lab, server):
    portal = f"{server.origin}/openai/deployments/mine/chat/completions?api-version=2025-01-01"
    advice = said(lab.run("measure", "--model", "azure/x", "--api-base", portal, status=2))
    assert all(part in advice for part in ('"azure/mine"', f'"{server.origin}"', '"2025-01-01"'))
    bare = lab.run("batch", lab.grid({"name": "direct/m", "api_base": server.origin}), status=1)
    assert f"{server.origin}/v1" in said(bare)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("name", ["direct/m", "openai/m"])
async def test_a_private_certificate_works_once_it_is_named(tmp_path, monkeypatch, name):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "-x509 -newkey ed25519 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", "req", *options.split(), "-keyout", key, "-out", certificate]
    await asyncio.to_thread(subprocess.run, command, check=True)
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Server()
    context.load_cert_chain(certificate, key)
    server.socket, server.behave = context.wrap_socket(server.socket, True), lambda _: Response(ANSWER)
    with server:
        entry = {"name": name, "api_base": f"https://127.0.0.1:{server.server_port}/v1"}
        with pytest.raises(ProviderError, match="SSL_CERT_FILE"):
            await ask(**entry)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (await ask(**entry)).answer == "ACTION: stay"


def test_a_schema_is_refused_for_deepseek_before_any_call(lab, provider):
    model = ["--model", "deepseek/deepseek-v4-flash", "--api-base", provider.url]
    assert "--constrained" in lab.run("measure", *model, "--constrained", status=2).stderr
    assert not provider.requests


def over_the_allowance(seen):
    return Fail(429, TOO_LARGE) if seen.body["max_tokens"] > 3000 else steady_player(seen)


def test_the_users_limit_over_the_allowance_is_not_retried_and_ours_is_lowered(lab, provider):
    provider.behave, game = over_the_allowance, {"turns": 1, "probe": False}
    own = lab.grid(direct(provider, params={"max_tokens": 16000}), game=game)
    assert "lower max_tokens" in said(lab.run("batch", own, status=1)) and len(provider.requests) == 4
    capped = direct(provider, price={"input": 1, "output": 1})
    lab.run("batch", lab.grid(capped, game=game, run={"max_cost_usd": 5}))


def test_a_flex_run_waits_out_no_capacity_and_pays_the_flex_price(lab, server):
    full = {"error": {"type": "resource_unavailable", "code": "flex_unavailable", "message": "Not now."}}
    refusals = [Response(full, 429), Response({"error": {"message": "High demand."}}, 503)]
    served = Response(ANSWER | FLEX)
    server.behave = lambda seen: refusals.pop() if refusals and seen.method == "POST" else served
    model = {"name": "openai/gpt-5", "api_base": f"{server.origin}/v1", "params": FLEX}
    grid = lab.grid(model, game={"turns": 1, "probe": False, "self_report": False}, run={"max_cost_usd": 5})
    forecast, run = (said(lab.run("batch", grid, *flags)) for flags in (["--dry-run"], []))
    for text in (forecast, run):
        assert "$0.625 for a million input tokens and $5 for a million output tokens in the flex" in text
        assert f"litellm {version('litellm')}" in text
    assert lab.sql("SELECT DISTINCT fault FROM failures") == [("rate_limit",)]
    assert lab.sql("SELECT DISTINCT round(cost_usd, 9) FROM calls") == [(0.001125,)]
    lab.run(
        "batch", lab.grid(model | {"params": {}}, game={"turns": 1, "probe": False, "self_report": False})
    )


async def test_a_call_is_priced_by_the_tier_that_the_reply_names(server, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "not-a-real-key")
    entry = {"name": "gemini/gemini-3.8-flash", "api_base": server.origin, "api_key_env": "MOCK_KEY"}
    costs, body = [], gemini(Say("ACTION: stay"), False)
    for headers in ({"x-gemini-service-tier": "flex"}, {"x-gemini-service-tier": "standard"}, {}):
        server.behave = lambda _, headers=headers: Response(body, headers=headers)
        costs.append((await ask(**entry, params=FLEX)).cost)
    assert 2 * costs[0] == pytest.approx(costs[1]) and costs[1] == costs[2]


def test_flex_gets_longer_unless_the_user_said_how_long():
    flex, usual = ModelSpec(name="openai/m", params=FLEX), ModelSpec(name="openai/m")
    pairs = ((RunSettings(), flex), (RunSettings(), usual), (RunSettings(timeout_seconds=5), flex))
    assert [settings.for_model(spec).timeout_seconds for settings, spec in pairs] == [900, 600, 5]


def test_an_announced_rise_counts_from_its_day():
    spec = ModelSpec(name="gemini/gemini-3.8-flash")
    before, after = (look_up(spec, day) for day in (date(2026, 12, 31), date(2027, 1, 1)))
    assert (before.price.output, after.price.output) == pytest.approx((3.75, 7.5))
    assert after.tier_prices["flex"].input == pytest.approx(0.75)
