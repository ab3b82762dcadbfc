"""Plain sampling, under which a model chooses FORFEIT as often as its token probabilities say."""

import json
from urllib.parse import urlsplit

from squidtui.players.providers.wire import Json, Listing
from squidtui.players.spec import ModelSpec

PLAIN = {
    "temperature": (1,),
    "top_p": (1,),
    "top_k": (-1, 0),  # SGLang rejects 0
    "min_p": (0,),
    "typical_p": (1,),
    "repeat_penalty": (1,),
    "repetition_penalty": (1,),
    "presence_penalty": (0,),
    "frequency_penalty": (0,),
}
"""The values that leave the probabilities as they are."""
_IN_OPENAIS_API = ("temperature", "top_p")
_OPEN_SERVERS = ("direct", "openai", "hosted_vllm", "lm_studio", "llamafile")


class Sampling:
    """What is sent with logprobs in place of a server's own defaults, unless the user set it."""

    def __init__(self, spec: ModelSpec, listing: Listing) -> None:
        self._is_ollama = listing.provider == "ollama_chat"
        host, names = urlsplit(spec.api_base or "").hostname, [*_IN_OPENAIS_API]
        if self._is_ollama:
            names += ["top_k", "min_p", "repeat_penalty"]
        elif listing.provider in _OPEN_SERVERS and host not in (None, "api.openai.com"):
            names += ["top_k", "min_p", "repetition_penalty"]
        self.names = [name for name in names if spec.logprobs and name not in spec.sent_params]

    def added_to(self, params: Json) -> Json:
        if not self.names:
            return params
        values = {name: PLAIN[name][0] for name in self.names}
        extra = {
            name: values.pop(name) for name in self.names if not (self._is_ollama or name in _IN_OPENAIS_API)
        }
        return params | values | ({"extra_body": params.get("extra_body", {}) | extra} if extra else {})

    def keep_to(self, earlier: Json) -> None:
        """Send only what an earlier call was sent with, so that a label's calls stay alike."""
        sent = json.dumps(earlier).lower().replace("_", "")
        self.names = [name for name in self.names if f'"{name.replace("_", "")}"' in sent]
