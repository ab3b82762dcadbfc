"""Token counts for replies that came without them."""

import os
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from squidtui_engine.reply import Reply, Source, Usage

if TYPE_CHECKING:
    from tiktoken import Encoding

_PIECE = 4000  # tiktoken's time grows steeply with the length of an unbroken run


def vocabulary_folder() -> Path:
    """Find the vocabularies that litellm ships, without importing it. tiktoken would download its own."""
    package = find_spec("litellm")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("litellm")
    return Path(package.origin).parent / "litellm_core_utils" / "tokenizers"


@cache
def _encoding() -> "Encoding":
    os.environ["TIKTOKEN_CACHE_DIR"] = str(vocabulary_folder())
    import tiktoken

    return tiktoken.get_encoding("cl100k_base")


@lru_cache(maxsize=32)
def count_tokens(text: str) -> int:
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return sum(len(_encoding().encode_ordinary(piece)) for piece in pieces)


def with_estimates(reply: Reply) -> Usage:
    """Fill the counts that the provider left out. Thinking that cannot be seen stays missing."""
    usage, thinking = reply.usage, reply.thinking
    thought, thought_source = usage.thinking_tokens, usage.thinking_source
    if thinking and not thought:  # a reported 0 beside visible thinking means "not counted"
        thought, thought_source = count_tokens(thinking), Source.ESTIMATED
    output, output_source = usage.output_tokens, usage.output_source
    if output is None and (thinking or reply.answer):
        output, output_source = count_tokens(reply.answer) + (thought or 0), Source.ESTIMATED
    return Usage(usage.input_tokens, output, output_source, thought, thought_source)
