"""Which key litellm may send. A provider's key goes only to that provider's own hosts."""

import os
from contextlib import suppress
from urllib.parse import urlsplit

from squidtui.players.providers.keys import NONE_NAMED, Keys
from squidtui.players.providers.litellm_catalogue import litellm
from squidtui.players.providers.wire import Listing
from squidtui.players.spec import ModelSpec
from squidtui_engine.errors import InputError

_NO_KEY = "none"
"""A server may want no key, but the client insists on one, and would otherwise look for its own."""
_KEYLESS = ("ollama", "hosted_vllm", "lm_studio", "llamafile")
# These can also sign in through a profile or the machine's identity, which litellm's check does not see.
_OTHER_SIGN_IN = ("bedrock", "sagemaker", "vertex_ai", "azure", "azure_ai")
_SIGNED_WITHOUT_A_KEY = ("sagemaker", "vertex_ai")
_NO_FIXED_HOST = (
    *_KEYLESS,
    *(
        "azure",
        "azure_ai",
        "databricks",
        "litellm_proxy",
        "openai_like",
        "snowflake",
        "watsonx",
        "xinference",
    ),
)
# litellm itself gives the host of most other providers.
_DOMAINS = {
    "openai": ("api.openai.com",),
    "anthropic": ("api.anthropic.com",),
    "gemini": ("generativelanguage.googleapis.com",),
    "vertex_ai": ("aiplatform.googleapis.com", "rep.googleapis.com"),
    "openrouter": ("openrouter.ai",),
    "cohere": ("cohere.com", "cohere.ai"),
    "xai": ("api.x.ai",),
    "mistral": ("mistral.ai",),
    "together_ai": ("together.xyz", "together.ai"),
    "dashscope": ("dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com", "dashscope-us.aliyuncs.com"),
    "moonshot": ("moonshot.ai", "moonshot.cn"),
    "minimax": ("minimax.io", "minimaxi.com"),
    "huggingface": ("huggingface.co", "endpoints.huggingface.cloud"),
    "cloudflare": ("api.cloudflare.com",),
    "replicate": ("api.replicate.com",),
}
_AMAZON = ("bedrock-runtime", "runtime.sagemaker")


def key_for(spec: ModelSpec, listing: Listing, keys: Keys) -> str | None:
    """Choose the key to pass, or None where litellm may find its own. A missing one is noted in `keys`."""
    provider = listing.provider.removeprefix("text-completion-").removesuffix("_beta").removesuffix("_chat")
    if spec.api_base and provider not in _NO_FIXED_HOST and not _is_own_host(spec, provider):
        if provider in _SIGNED_WITHOUT_A_KEY:
            raise InputError(
                f"{spec.title}: api_base is not a host of {provider}, and would be sent your sign-in. If you "
                f"trust it, also name it in {_variables(provider)[0]}."
            )
        if not keys.named:
            keys.why_none_is_sent = f"a key of {provider} goes only to its own hosts; {NONE_NAMED}"
        return keys.named or _NO_KEY
    if keys.named or provider in _OTHER_SIGN_IN:
        return keys.named
    if spec.api_base and provider in _NO_FIXED_HOST:  # for want of their own key, some would take OpenAI's
        own = os.environ.get(f"{provider.upper()}_API_KEY")
        return own or (_NO_KEY if provider in ("litellm_proxy", "openai_like", "xinference") else None)
    if provider in _KEYLESS:
        return None
    name = spec.name.replace("text-completion-openai/", "openai/")
    missing = litellm().validate_environment(name, api_base=spec.api_base)["missing_keys"]
    needed = [variable for variable in missing if variable.endswith(("KEY", "TOKEN"))]
    if needed and spec.api_base and _is_named_in_a_variable(spec.api_base, provider):
        return _NO_KEY
    keys.missing = keys.missing or " or ".join(needed) or None
    return None


def _variables(provider: str) -> list[str]:
    prefixes = dict.fromkeys([provider.upper().replace("_", ""), provider.upper()])
    names = [f"{prefix}_{ending}" for prefix in prefixes for ending in ("API_BASE", "BASE_URL")]
    return [*names, "AWS_BEDROCK_RUNTIME_ENDPOINT"] if provider == "bedrock" else names


def _is_named_in_a_variable(url: str, provider: str) -> bool:
    named = (
        urlsplit(os.environ.get(variable, "").strip()).netloc.lower() for variable in _variables(provider)
    )
    return urlsplit(url).netloc.lower() in named


def _is_own_host(spec: ModelSpec, provider: str) -> bool:
    url = spec.api_base or ""
    host, domains = urlsplit(url).hostname or "", list(_DOMAINS.get(provider, ()))
    with suppress(Exception):  # litellm's errors share no base class
        usual = litellm().get_llm_provider(spec.name)[3]
        if usual and urlsplit(usual).netloc == urlsplit(url).netloc:
            return True
    if provider in ("bedrock", "sagemaker") and host.startswith(_AMAZON):
        domains.append("amazonaws.com")
    if provider == "vertex_ai":
        host = host.replace("-aiplatform.", ".aiplatform.")  # the region stands before a hyphen
    return any(f".{host}".endswith(f".{domain}") for domain in domains) or _is_named_in_a_variable(
        url, provider
    )
