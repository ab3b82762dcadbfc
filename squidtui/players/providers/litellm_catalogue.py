"""Importing litellm quietly, and what it knows of a model before any call."""

import logging
import os
import warnings
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any

from squidtui.players.providers.wire import Context, Listing
from squidtui.players.spec import A_PRICE, ModelSpec, Price
from squidtui_engine.errors import InputError, Problem

# litellm lists every model of these, so a name that it lacks is most likely a typing error.
_FULLY_LISTED = ("openai", "anthropic", "gemini")
_TIERS = ("flex", "priority")
_ANNOUNCED = {f"gemini-3.{minor}-flash": (date(2027, 1, 1), 1.5e-6) for minor in (6, 7, 8)}
"""Prices that rise after litellm's release: the day, and the new price of an input token."""


@cache
def litellm() -> Any:
    """Import litellm so that it contacts nobody, reads no .env of its own and prints nothing."""
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
        LITELLM_MODE="PRODUCTION",
    )
    module: Any = import_module("litellm")
    module.suppress_debug_info = True
    module.telemetry = False
    module.disable_hf_tokenizer_download = True
    logger = logging.getLogger("LiteLLM")
    logger.handlers, logger.propagate, logger.disabled = [logging.NullHandler()], False, True
    warnings.filterwarnings("ignore", category=UserWarning, module="pydantic")
    warnings.filterwarnings("ignore", "coroutine 'Logging", RuntimeWarning)
    return module


def look_up(spec: ModelSpec, today: date | None = None) -> Listing:
    """Find a model, or say what is wrong with its name."""
    library = litellm()
    if spec.name.startswith("ollama/"):
        raise InputError(f"{spec.name} would hide cut-off replies. Use ollama_chat/{spec.name[7:]}.")
    try:
        model, provider, *_ = library.get_llm_provider(spec.name, api_base=spec.api_base)
    except library.BadRequestError:
        raise _unknown(spec, "Write PROVIDER/MODEL, direct/MODEL with an api_base, or sim/hazard.") from None
    entries = (library.model_cost.get(name, {}) for name in (f"{provider}/{model}", spec.name, model))
    entry: dict[str, Any] = next(
        (entry for entry in entries if provider in entry.get("litellm_provider", "")), {}
    )
    elsewhere = spec.api_base or any(
        f"{provider.upper()}_{name}" in os.environ for name in ("API_BASE", "BASE_URL")
    )
    if not entry and provider in _FULLY_LISTED and not elsewhere and not spec.price:
        raise _unknown(spec, "If it is new, give its price, as in {price}.")
    context, rise = entry.get("max_input_tokens"), _rise(model, entry, today or date.today())
    return Listing(
        model,
        provider,
        _price(entry, "", rise),
        entry.get("max_output_tokens"),
        Context(context) if context else None,
        _retirement(entry),
        entry.get("successor_model"),
        {tier: price for tier in _TIERS if (price := _price(entry, f"_{tier}", rise))},
        f"the list in litellm {version('litellm')}" + (", with a rise that it lacks" if rise > 1 else ""),
    )


def _price(entry: dict[str, Any], tier: str, rise: float) -> Price | None:
    read, written = (entry.get(f"{side}_cost_per_token{tier}") for side in ("input", "output"))
    if read is None or written is None or "stand_in" in entry:
        return None
    written = max(written, entry.get(f"output_cost_per_reasoning_token{tier}") or 0)
    return Price(input=read * rise * 1e6, output=written * rise * 1e6)


def _rise(model: str, entry: dict[str, Any], today: date) -> float:
    """Return how many times the listed prices are now, or a cap would be passed by as much."""
    day, announced = _ANNOUNCED.get(model.rpartition("/")[2], (date.max, 0.0))
    listed: float = entry.get("input_cost_per_token") or 0
    return max(announced / listed, 1) if listed and today >= day else 1


def _retirement(entry: dict[str, Any]) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(entry.get("deprecation_date") or "")
    return None


def _unknown(spec: ModelSpec, fix: str) -> InputError:
    nearest = get_close_matches(spec.name, [*litellm().model_cost, "sim/hazard"], n=1, cutoff=0.8)
    cause = f"Unknown model {spec.name!r}.{f' Did you mean {nearest[0]}?' if nearest else ''}"
    return InputError(Problem(cause, fix, A_PRICE))


def spare_price_look_ups(spec: ModelSpec, listing: Listing) -> None:
    """Give an unlisted model a stand-in price, or litellm spends a third of its time seeking one."""
    if listing.price is None and "stand_in" not in litellm().model_cost.get(spec.name, {}):
        entry: dict[str, object] = {
            "input_cost_per_token": 1e-9,
            "output_cost_per_token": 1e-9,
            "stand_in": True,
        }
        entry |= {"litellm_provider": listing.provider, "mode": "chat"}
        litellm().register_model({spec.name: entry})
