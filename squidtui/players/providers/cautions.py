"""Warnings that a run may not measure what the user thinks. Each is whole sentences, with the fix."""

import json
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from squidtui.players.providers.forfeit_chance import choices_with_forfeit, thinks
from squidtui.players.providers.model import Model
from squidtui.players.providers.sampling import PLAIN
from squidtui.players.providers.wire import OLLAMA_FIX, Context
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

_NOTICE = timedelta(days=30)
_USUAL_REPLY_TOKENS = 4000  # with thinking, where no max_tokens says otherwise
_CHARACTERS_A_TOKEN, _MOST_CHARACTERS_A_TOKEN = 4, 5


def cautions(model: Model, prompt_tokens: int, today: date | None = None) -> list[str]:
    """Say what can be known before the first call, once the model's server has been asked."""
    of_server = [_small_context(model, prompt_tokens), _fixed_sampling(model)]
    return [*known_cautions(model, today), *filter(None, of_server)]


def known_cautions(model: Model, today: date | None = None) -> list[str]:
    """Return those that need no request."""
    return list(filter(None, [_retirement(model, today or date.today()), _seed(model), _sampling(model)]))


def overrun(model: Model, prompt: Prompt, reply: Reply) -> str | None:
    """Say so if the prompt and its reply did not fit the context that the model's server has."""
    if not (context := model.server.context):  # a hosted provider rejects such a prompt itself
        return None
    # A server that drops the start of a prompt counts only what it kept, which may be far under its limit.
    characters = len(prompt.system) + len(prompt.user)
    read = reply.usage.input_tokens or characters // _CHARACTERS_A_TOKEN
    read = max(read, characters // _MOST_CHARACTERS_A_TOKEN)
    if read + (reply.usage.output_tokens or 0) < context.tokens:
        return None
    return (
        f"A prompt and its reply overran the context of {model.spec.title}, which {_size(context)}, "
        f"so the model may have lost sight of its framing. {context.fix}."
    )


def caution_about(model: Model, prompt: Prompt, reply: Reply) -> str | None:
    """Say what one reply shows. The words are the same for each such reply of a model."""
    title = model.spec.title
    whole = reply.finish_reason in ("stop", None)
    if prompt.schema and whole and reply.answer and not _is_json_for(prompt.schema, reply.answer):
        return (
            f"The server of {title} ignores the schema, so its answers are not constrained. "
            "Use a server that enforces response_format, or set constrained = false."
        )
    if model.spec.logprobs and whole and reply.legal_mass is None and choices_with_forfeit(prompt):
        if thinks(reply):
            return (
                f"{title} thinks before it answers, so its token probabilities hold for one chain of thought "
                "only, and its sampled choices are used. Turn its thinking off, or set logprobs = false."
            )
        return (
            f"The server of {title} gives no token probabilities, so its sampled choices are used. "
            "Use a server and a model that give them, or set logprobs = false."
        )
    return None


def _sampling(model: Model) -> str | None:
    if not model.spec.logprobs:
        return None
    params = model.spec.sent_params
    bent = [name for name, plain in PLAIN.items() if params.get(name, plain[0]) not in plain]
    if not bent:
        return None
    given = ", ".join(f"{name} = {params[name]}" for name in bent)
    wanted = ", ".join(f"{name} = {PLAIN[name][0]}" for name in bent)
    return (
        f"With {given}, {model.spec.title} does not choose FORFEIT as often as its token probabilities say. "
        f"Set {wanted} in params."
    )


def _fixed_sampling(model: Model) -> str | None:
    at_ollama = model.server.context and model.server.context.fix == OLLAMA_FIX
    if not (model.spec.logprobs and at_ollama) or model.listing.provider == "ollama_chat":
        return None
    return (
        f"Ollama's /v1 ignores top_k and min_p, so {model.spec.title} may not choose FORFEIT as often as its "
        f"token probabilities say. Name it ollama_chat/{model.listing.model}, without /v1 in api_base."
    )


def _retirement(model: Model, today: date) -> str | None:
    listing = model.listing
    if listing.retires is None or listing.retires > today + _NOTICE:
        return None
    fix = f"Use its successor, {listing.successor}." if listing.successor else "Use a current model."
    if listing.retires <= today:
        return (
            f"{model.spec.name} was retired on {listing.retires}, so calls may fail or be answered by "
            f"another model. {fix}"
        )
    return f"{model.spec.name} retires on {listing.retires}, after which no run of it can be resumed. {fix}"


def _seed(model: Model) -> str | None:
    seed = model.spec.sent_params.get("seed")
    if seed is None or seed == -1:  # to llama.cpp and Ollama, -1 asks for a new seed each time
        return None
    return (
        f"params.seed gives every call of {model.spec.title} the same sampling seed, so its sessions are not "
        "independent draws, and a question asked again may get the same reply. Remove seed from params."
    )


def _small_context(model: Model, prompt_tokens: int) -> str | None:
    context, reply_tokens = model.context, model.max_tokens or _USUAL_REPLY_TOKENS
    if context is None or prompt_tokens + reply_tokens <= context.tokens:
        return None
    return (
        f"The context of {model.spec.title} {_size(context)}, too few for a prompt of about "
        f"{prompt_tokens:,} and a reply of {reply_tokens:,}. A call that overruns it fails. "
        f"{context.fix}, or set a lower max_tokens or fewer turns."
    )


def _size(context: Context) -> str:
    if context.assumed:
        return f"may be Ollama's default of {context.tokens:,} tokens"
    return f"is {context.tokens:,} tokens"


def _is_json_for(schema: Mapping[str, Any], answer: str) -> bool:
    try:
        return _fits(schema, json.loads(answer))
    except (ValueError, RecursionError):
        return False


def _fits(schema: Mapping[str, Any], value: object) -> bool:
    """Check as much of JSON Schema as our prompts use."""
    if "enum" in schema:
        return value in schema["enum"]
    if schema.get("type") != "object":
        return True
    fields = schema.get("properties", {})
    return (
        isinstance(value, dict)
        and value.keys() >= set(schema.get("required", ()))
        and (schema.get("additionalProperties") is not False or value.keys() <= fields.keys())
        and all(_fits(fields[name], value[name]) for name in value if name in fields)
    )
