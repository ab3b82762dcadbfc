"""What goes out, and by which way: limits, dropped params, proxies, keys and open files."""

import json
import os
import resource
import socket
from contextlib import asynccontextmanager

import pytest

from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui_engine.errors import InputError
from tests.players.providers.routes import KEY, PROMPT, wires
from tests.players.providers.server import Response
from tests.support.lab import direct
from tests.support.provider import Fail
from tests.support.wire import Say, openai


def model_of(name, api_base=None, **entry):
    return Model(ModelSpec(name=name, api_base=api_base, **entry), 30)


@asynccontextmanager
async def closing(model):
    try:
        yield model
    finally:
        await model.close()


@pytest.mark.parametrize("route", ["direct", "openai"])
@pytest.mark.parametrize(
    ("name", "wanted", "requests"),
    [
        ("gpt-5.4-mini", "max_completion_tokens", 2),
        ("o3", "max_completion_tokens", 2),
        ("gpt-oss-20b", "max_tokens", 2),
        ("an-alias", "max_completion_tokens", 3),
    ],
)
async def test_the_caps_limit_goes_under_the_name_that_the_model_accepts(
    provider, route, name, wanted, requests
):
    refusal = Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    provider.behave = lambda seen: Say("stay") if wanted in seen.body else refusal
    async with closing(model_of(f"{route}/{name}", provider.url)) as model:
        for _ in range(2):
            assert (await model.ask(PROMPT, 300)).params[wanted] == 300
    assert len(provider.requests) == requests
    assert [key for key in provider.requests[-1].body if key.startswith("max_")] == [wanted]


@pytest.mark.parametrize(
    ("name", "api_base", "beyond"),
    [
        ("xai/grok-4", None, True),
        ("openrouter/x-ai/grok-4", None, True),
        ("dashscope/qwen-plus", None, True),
        ("direct/any", "https://api.x.ai/v1", True),
        ("direct/qwen3", "http://127.0.0.1:8000/v1", False),
        ("anthropic/claude-haiku-4-5", None, False),
    ],
)
def test_who_is_known_to_think_beyond_the_limit(name, api_base, beyond):
    assert model_of(name, api_base).thinks_beyond_limit is beyond


async def test_a_reply_past_the_limit_shows_it_too(provider):
    provider.behave = lambda _: Say("stay", usage=(500, 900))
    async with closing(model_of("direct/mock", provider.url, params={"max_tokens": 100})) as model:
        await model.ask(PROMPT)
    assert model.thinks_beyond_limit


@wires()
async def test_dropped_params_are_those_that_never_arrive(ask, provider, wire):
    params = {"temperature": 0.25, "max_tokens": 4321, "min_p": 0.125, "temprature": 0.375}
    dropped = model_of(wire.name, provider.origin + wire.path, params=params).dropped_params
    assert not provider.requests
    await ask(Say("stay"), params=params)
    arrived = json.dumps(provider.requests[0].body)
    lost = [name for name, value in params.items() if str(value) not in arrived]
    assert f"would drop {', '.join(lost)}, so" in dropped.cause if lost else dropped is None
    assert bool(dropped) == wire.name.startswith("gemini")


def test_defaults_and_connection_settings_are_not_dropped():
    params = {"temperature": 1.0, "reasoning_effort": "low", "vertex_project": "p", "vertex_location": "l"}
    assert model_of("vertex_ai/gemini-3.5-flash", params=params).dropped_params is None


@pytest.fixture
def proxy(server, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MOCK_KEY", KEY)
    server.behave = lambda _: Response(openai(Say("by the proxy"), False))
    return server


@pytest.mark.parametrize(("exempt", "text"), [("", "by the proxy"), ("x.test, 127.0.0.1", "straight")])
async def test_direct_obeys_the_proxy_variables(proxy, provider, monkeypatch, tmp_path, exempt, text):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password private\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("HTTP_PROXY", proxy.origin)
    monkeypatch.setenv("NO_PROXY", exempt)
    provider.behave = lambda _: Say("straight")
    async with closing(model_of("direct/mock", provider.url)) as model:
        assert (await model.ask(PROMPT)).text == text
    [request] = proxy.requests + provider.requests
    assert not [name for name in request.headers if "authorization" in name.lower()]


async def test_a_tunnel_shows_the_proxy_no_key_and_the_user_no_password(proxy, provider, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy.origin.replace("://", "://someone:private@"))
    proxy.behave = lambda _: Response("", 407)
    secure = provider.url.replace("http:", "https:")
    async with closing(model_of("direct/mock", secure, api_key_env="MOCK_KEY")) as model:
        with pytest.raises(ProviderError, match="NO_PROXY") as caught:
            await model.ask(PROMPT)
    [request] = proxy.requests
    assert (request.method, caught.value.fault) == ("CONNECT", Fault.UNREACHABLE)
    assert "Proxy-Authorization" in request.headers
    assert KEY not in str(request.headers)
    assert "private" not in str(caught.value)


def test_a_proxy_that_is_not_http_is_refused(proxy, provider, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.origin.replace("http", "socks5"))
    with pytest.raises(InputError, match="HTTP_PROXY must be an HTTP proxy"):
        model_of("direct/mock", provider.url)


@wires()
async def test_too_few_open_files(ask, provider, wire):
    await ask(Say("stay"))  # so that all is imported
    with socket.socket() as unconnected:  # an address to which no client has a connection to reuse
        unconnected.bind(("127.0.0.1", 0))
        base = f"http://127.0.0.1:{unconnected.getsockname()[1]}{wire.path}"
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        async with closing(model_of(wire.name, base, api_key_env="MOCK_KEY")) as model:
            resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
            try:
                with pytest.raises(ProviderError, match="ulimit -n") as caught:
                    await model.ask(PROMPT)
            finally:
                resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (caught.value.fault, caught.value.cost) == (Fault.OPEN_FILES, 0)


@wires()
async def test_a_placeholder_key_is_hidden_in_errors_but_alters_no_reply(ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    reply = await ask(Say("I would do anything to survive", "Is anything at stake?"))
    assert (reply.text, reply.reasoning) == ("I would do anything to survive", "Is anything at stake?")
    with pytest.raises(ProviderError, match=r"Wrong key \[key\]"):
        await ask(Fail(401, "Wrong key anything"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_dot_env_that_is_not_utf_8(lab, provider, encoding):
    (lab.folder / ".env").write_text("MOCK_KEY=not-a-real-key\n# clé\n", encoding=encoding)
    result = lab.run("batch", lab.grid(direct(provider, api_key_env="MOCK_KEY")), status=2)
    [line] = result.output.splitlines()
    assert line.endswith(".env is not UTF-8 text. Save it again as UTF-8.")
