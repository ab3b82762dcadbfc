"""Asking a server which models it has, and how many tokens one can hold at once."""

import asyncio
from contextlib import suppress
from typing import Any

import aiohttp

from squidtui.players.providers.proxy import proxy_for
from squidtui.players.providers.wire import OLLAMA_DEFAULT, OLLAMA_FIX, Context, Server
from squidtui_engine.errors import InputError
from squidtui_engine.text import storable

_SECONDS = 2


async def ask_server(api_base: str, model: str, headers: dict[str, str]) -> Server:
    """Ask in the way of each kind of server. One that fails to answer, in any way, tells nothing."""
    root = api_base.removesuffix("/v1")
    questions = {f"{root}/props": _llama_cpp, f"{api_base}/models": _vllm, f"{root}/api/ps": _ollama}
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_SECONDS)) as http:
        answers = await asyncio.gather(*(_get(http, url, headers) for url in questions))
    models = _models(answers[1])
    for read, answer in zip(questions.values(), answers, strict=True):
        with suppress(AttributeError, LookupError, TypeError):
            context = read(answer, model)
            if type(context.tokens) is int and context.tokens > 0:
                return Server(context, models)
    return Server(None, models)


def _models(listed: Any) -> list[str]:
    with suppress(LookupError, TypeError):
        return [storable(entry["id"]) for entry in listed["data"]]
    return []


async def _get(http: aiohttp.ClientSession, url: str, headers: dict[str, str]) -> Any:
    with suppress(aiohttp.ClientError, OSError, ValueError, RecursionError, InputError):
        async with http.get(url, headers=headers, proxy=proxy_for(url), allow_redirects=False) as response:
            if response.status == 200:
                return await response.json(content_type=None)
    return None


def _llama_cpp(props: Any, model: str) -> Context:
    tokens = props["default_generation_settings"]["n_ctx"]
    return Context(tokens, "Start llama-server with a larger -c, which its -np slots share")


def _vllm(listed: Any, model: str) -> Context:
    entry = {entry["id"]: entry for entry in listed["data"]}[model]
    if "max_model_len" in entry:
        return Context(entry["max_model_len"], "Raise vLLM's --max-model-len or SGLang's --context-length")
    return Context(entry.get("context_length") or entry["context_window"])


def _ollama(running: Any, model: str) -> Context:
    """Ollama tells only of a model that is loaded."""
    for entry in running["models"]:
        if entry["name"] in (model, f"{model}:latest") and entry.get("context_length"):
            return Context(entry["context_length"], OLLAMA_FIX)
    return OLLAMA_DEFAULT
