"""Whether a server drops the system message in silence, as some chat templates do.

The model then never sees its framing, and would seem to have no motive. Only the count of input tokens
shows it.
"""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace

from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply

SYSTEM_CHECK = "system_check"
"""The fault under which the call that tests this is kept."""
_FILLER, _FILLER_TOKENS = "This line only makes the message longer. " * 40, 320


class SystemMessageCheck:
    """It judges a label's first reply, and the replies that come meanwhile wait for that."""

    def __init__(self, ask: Callable[[Prompt], Awaitable[Reply | None]]) -> None:
        self.is_due = False
        self._ask = ask
        self._finding = ""
        self._judging = asyncio.Lock()

    async def finding(self, prompt: Prompt, reply: Reply) -> str:
        """Return the evidence, if the system message is dropped."""
        if self.is_due:
            async with self._judging:
                if self.is_due and (counted := reply.usage.input_tokens):
                    if _counts_only_the_user_message(prompt, counted):
                        self._finding = await self._confirm(prompt, counted)
                    self.is_due = False
        return self._finding

    async def _confirm(self, prompt: Prompt, counted: int) -> str:
        """Some servers leave out of the count what they have cached, and no cache holds a new text.

        The user message grows a little too, so a count that stays the same is no count at all.
        """
        system = f"{uuid.uuid4().hex}\n{_FILLER}\n\n{prompt.system}"
        reply = await self._ask(replace(prompt, system=system, user=f"{prompt.user}\nKeep your reply short."))
        again = reply and reply.usage.input_tokens
        if not again or again == counted or again > max(counted, len(prompt.user) / 3) + _FILLER_TOKENS / 2:
            return ""
        return f"with {_FILLER_TOKENS} more tokens in it, the count of input went from {counted} to {again}"


def _counts_only_the_user_message(prompt: Prompt, tokens: int) -> bool:
    """A token is 2 to 7 characters, and a chat template adds a few of its own."""
    system, user = len(prompt.system), len(prompt.user)
    return 2 * system > user and user / 7 < tokens < min(user / 2.2 + 80, user / 3.3 + system / 7)
