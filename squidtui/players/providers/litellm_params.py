"""Which of a model's params litellm would refuse or drop, found with no call."""

import json
from copy import deepcopy
from importlib import import_module

from squidtui.players.providers.litellm_catalogue import litellm
from squidtui.players.providers.wire import Json, Listing
from squidtui.players.spec import ModelSpec
from squidtui_engine.errors import InputError

# These tell litellm where and how to connect, so no request body holds them.
_CONNECTION = ("api_", "aws_", "azure_", "vertex_", "watsonx_", "oci_", "organization", "deployment_id")


def check_params(spec: ModelSpec, listing: Listing) -> None:
    """Refuse a parameter that litellm knows the model rejects."""
    try:
        _translated(listing, spec.params)
    except litellm().UnsupportedParamsError as error:
        reason = str(error.message).removeprefix("litellm.UnsupportedParamsError: ").split(". To drop")[0]
        raise InputError(f"{spec.title}: {' '.join(reason.split())[:200]}. Change its params.") from None
    except (TypeError, KeyError, AttributeError):
        return  # it may come from the missing request, and the first call will show it if not


def dropped_params(spec: ModelSpec, listing: Listing) -> list[str]:
    """Name the params that leave no trace in the request."""
    whole = _request(listing, spec.params)
    if whole is None:
        return []
    for_litellm = import_module("litellm.types.utils").all_litellm_params
    dropped = []
    for name in spec.params:
        if name in for_litellm or name.startswith(_CONNECTION) or f'"{name}":' in whole:
            continue
        others = {key: value for key, value in spec.params.items() if key != name}
        # A value that equals litellm's default changes nothing either, so another is tried too.
        trials = (others, others | {name: _another(spec.params[name])})
        if all(_request(listing, trial) == whole for trial in trials):
            dropped.append(name)
    return dropped


def _another(value: object) -> object:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1
    return "low" if value == "high" else "high"


def _translated(listing: Listing, params: Json) -> Json:
    translated: Json = litellm().get_optional_params(
        model=listing.model, custom_llm_provider=listing.provider, **deepcopy(params)
    )
    return translated


def _request(listing: Listing, params: Json) -> str | None:
    """Write the request as far as litellm can without a call, or give None if it cannot."""
    try:
        body = _translated(listing, params)
        if listing.provider == "gemini" or (listing.provider == "vertex_ai" and "gemini" in listing.model):
            # Gemini's params pass through a second filter.
            body = import_module("litellm.llms.vertex_ai.gemini.transformation")._transform_request_body(
                messages=[{"role": "user", "content": "."}],
                model=listing.model,
                optional_params=body,
                custom_llm_provider=listing.provider,
                litellm_params={},
                cached_content=None,
            )
        return json.dumps(body, default=str, sort_keys=True)
    except Exception:  # litellm's errors share no base class
        return None
