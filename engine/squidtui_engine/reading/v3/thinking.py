"""Delimiters of thinking that the second reader lacks."""

from squidtui_engine.reading.v2 import thinking

_AS_KNOWN = {"<|think:start|>": "<think>", "<|think:end|>": "</think>"}  # Solar Open 2


def split_thinking(content: str) -> tuple[str, str]:
    if "<think>" not in content:  # or else they are only quoted
        for delimiter, known in _AS_KNOWN.items():
            content = content.replace(delimiter, known)
    return thinking.split_thinking(content)
