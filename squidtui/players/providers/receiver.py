"""Taking in the bytes of one HTTP response, whole or streamed. Both routes read through this."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from squidtui.players.base import OnDelta
from squidtui.players.providers.diagnosis import from_status
from squidtui.players.providers.faults import Fault, ProviderError
from squidtui.players.providers.formats import as_openai
from squidtui.players.providers.replies import Completion
from squidtui.players.providers.usage import Bill
from squidtui_engine.reply import Reply

MOST_BODY_BYTES = 64 * 2**20
_KEEP_ALIVE = re.compile(r"\A(?:\s|:[^\n]*\n|\ufeff)++")
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError)


class Receiver:
    def __init__(self, status: int, headers: Mapping[str, str], on_delta: OnDelta | None) -> None:
        self._status = status
        self._retry_after = headers.get("Retry-After")
        self._on_delta = on_delta
        kind = headers.get("Content-Type", "")
        self._by_line = status == 200 and ("event-stream" in kind or "ndjson" in kind)
        self._data = bytearray()
        self._next_line = 0
        self._streamed = False
        self._completion = Completion(tier=headers.get("x-gemini-service-tier"))

    def add(self, piece: bytes) -> None:
        self._data += piece
        if len(self._data) > MOST_BODY_BYTES:
            error = ProviderError(
                Fault.REJECTED, f"the reply is over the limit of {MOST_BODY_BYTES >> 20} MB"
            )
            error.mark_as_begun()
            raise error
        if self._by_line and b"\n" in piece:
            *lines, rest = self._data[self._next_line :].split(b"\n")
            self._next_line = len(self._data) - len(rest)
            for line in lines:
                self._read_line(line)

    def reply(self, params: Mapping[str, object], choices: Sequence[str] = ()) -> tuple[Reply, Bill]:
        """Call once the body has ended. Raises ProviderError."""
        if self._status != 200:
            text = self._data.decode(errors="replace")
            with suppress(*_MALFORMED):
                self._completion.add(json.loads(text))
            raise self._completion.charged(from_status(self._status, text, self._retry_after))
        if self._by_line or self._data.lstrip().startswith(b"data:"):  # a stream may be labelled as JSON
            for line in self._data[self._next_line :].split(b"\n"):
                self._read_line(line)
        completion = self._completion
        if not self._streamed:
            text = _KEEP_ALIVE.sub("", self._data.decode(errors="replace"))
            self._read(text, streamed=False)
            if not (completion.has_choice or completion.error):
                raise self._broken(f"not a completion: {text}")
        elif not (completion.finish or completion.error):
            raise ProviderError(Fault.BROKEN, "the stream ended early")
        return completion.reply(params, choices, self._retry_after)

    def _read_line(self, data: bytearray) -> None:
        line = data.decode(errors="replace").strip()
        name, _, value = line.partition(":")
        if name == "data" and value.strip() not in ("", "[DONE]"):
            self._read(value, streamed=True)
        elif name == "error":  # llama.cpp's older versions
            self._read(f'{{"error": {value}}}', streamed=True)
        elif data.startswith(b"{") and line.endswith("}"):  # Ollama
            self._read(line, streamed=True)

    def _read(self, text: str, streamed: bool) -> None:
        self._streamed = streamed
        text = text.rstrip().removesuffix("[DONE]").rstrip().removesuffix("data:")  # a gateway may glue it on
        try:
            delta = self._completion.add(as_openai(json.loads(text), streamed))
        except _MALFORMED:
            raise self._broken(f"not a completion: {text}") from None
        if self._on_delta and (delta.text or delta.thinking):
            self._on_delta(delta)

    def _broken(self, detail: str) -> ProviderError:
        error = ProviderError(Fault.BROKEN, detail)
        return error if self._streamed else self._completion.charged(error)
