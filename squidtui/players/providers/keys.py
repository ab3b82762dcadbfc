"""API keys: where they come from, and keeping them out of everything that is stored or shown."""

import os
import re

from dotenv import load_dotenv

from squidtui.players.spec import DIRECT, ModelSpec
from squidtui_engine.errors import InputError

NONE_NAMED = "no key was sent, since none was named for this server"
_KEY_VARIABLE = re.compile(r".*_(?:KEY|KEY_ID|TOKEN|SECRET)")
_SHORTEST_SECRET = 6  # anything shorter is a placeholder, and hiding it would garble messages
_SHORTEST_KEY = 16  # anything shorter may be a word that a model uses, such as "anything"


class Keys:
    def __init__(self, spec: ModelSpec) -> None:
        """Read `.env` in the working folder, without overriding the environment."""
        try:
            load_dotenv(".env", encoding="utf-8-sig")
        except ValueError:  # bytes that are not UTF-8, or the zero bytes of UTF-16
            raise InputError(".env is not UTF-8 text. Save it again as UTF-8.") from None
        names = {name for name in os.environ if _KEY_VARIABLE.fullmatch(name) or name == spec.api_key_env}
        for name in names:
            os.environ[name] = os.environ[name].strip()  # a pasted line end would break the header
        self._secrets = sorted({os.environ[name] for name in names}, key=len, reverse=True)
        self.named = os.environ.get(spec.api_key_env or "")
        """The key that `api_key_env` names."""
        self.missing = None if self.named else spec.api_key_env
        """The variable that the model needs and the environment lacks. A dry run can do without it."""
        self.why_none_is_sent = ""
        """What to say if the server then asks for a key."""
        if spec.name.startswith(DIRECT) and not self.named:
            self.why_none_is_sent = NONE_NAMED
        if self.named and not (self.named.isascii() and self.named.isprintable()):
            raise InputError(f"{spec.api_key_env} holds characters that no key has. Paste the key again.")

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.named}"} if self.named else {}

    def hide(self, text: str) -> str:
        """For errors and logs."""
        return self._hide(text, _SHORTEST_SECRET)

    def hide_in_reply(self, text: str) -> str:
        """For a model's words, which are data: only a value long enough to be a real key is replaced."""
        return self._hide(text, _SHORTEST_KEY)

    def _hide(self, text: str, shortest: int) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[key]")
        return text
