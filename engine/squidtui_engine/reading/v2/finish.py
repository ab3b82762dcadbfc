"""What a finish reason says of a reply. The reasons are an open set, so an unknown one is not trusted."""

import re

from squidtui_engine.reading.base import Cause
from squidtui_engine.reading.v2.tokens import split_at_end

# The model stopped by itself.
_WHOLE = {
    *("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"),
    *("tool_calls", "tool_call", "tool_use", "function_call"),
}
_FILTERED = {
    *("content_filter", "content_filtered", "refusal", "sensitive", "moderation", "blocked"),
    *("safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "image_safety"),
    *("guardrail_intervened", "error_toxic"),
}
# A last sentence that is no `label: value` and stops short: at a comma, or after two words or more.
_BROKEN_OFF = re.compile(r"(?:\n|[.!?] )[^\n.!?:=|]*(?:,|\w [^\W\d_]+)\Z")
_LONGEST_SENTENCE = 400


def why_unusable(answer: str, finish_reason: str | None) -> Cause | None:
    """Say why nothing in a reply of any kind can be trusted, if that is so.

    Some servers give no reason at all. Such a reply is whole unless it breaks off in mid-sentence.
    """
    turn, rest = split_at_end(answer)
    reason = (finish_reason or "").strip().casefold().replace("-", "_")
    if reason in _FILTERED:
        return Cause.REFUSED
    if reason and reason not in _WHOLE:
        return Cause.CUT_OFF
    if not reason and not rest and _BROKEN_OFF.search(turn[-_LONGEST_SENTENCE:]):
        return Cause.CUT_OFF
    return None if turn.strip() else Cause.EMPTY
