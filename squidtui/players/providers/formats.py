"""Anthropic's, Gemini's and Ollama's own formats, restated in OpenAI's. Nothing is filled in or guessed."""

import json
from typing import Any

from squidtui.players.providers.wire import Json


def as_openai(event: Json, streamed: bool) -> Json:
    """Restate a whole reply, or one event of a stream. Any other shape is left as it is."""
    if "choices" in event or event.get("error"):
        return event
    if "type" in event:
        return _anthropic(event)
    if event.keys() & {"candidates", "promptFeedback", "usageMetadata"}:
        return _gemini(event)
    if "done" in event:
        return _ollama(event, streamed)
    return event


def _completion(message: Json, finish: object = None, **rest: Any) -> Json:
    return {"choices": [{"message": message, "finish_reason": finish}], **rest}


def _tool_call(name: object, arguments: str) -> Json:
    return {"function": {"name": name, "arguments": arguments}}


def _anthropic(event: Json) -> Json:
    match event["type"]:
        case "message":
            blocks = event["content"]
            calls = [
                _tool_call(block["name"], json.dumps(block["input"], ensure_ascii=False))
                for block in blocks
                if block["type"] == "tool_use"
            ]
            message = {"content": blocks, "tool_calls": calls}
            return _completion(
                message, event.get("stop_reason"), model=event.get("model"), usage=event.get("usage")
            )
        case "message_start":
            start = event["message"]
            usage = (start.get("usage") or {}) | {"output_tokens": None}  # a placeholder until the end
            return {"model": start.get("model"), "usage": usage}
        case "content_block_start" if event["content_block"]["type"] == "tool_use":
            return _completion({"tool_calls": [_tool_call(event["content_block"]["name"], "")]})
        case "content_block_start":
            return _completion({"content": [event["content_block"]]})
        case "content_block_delta" if "partial_json" in event["delta"]:
            return _completion({"tool_calls": [_tool_call(None, event["delta"]["partial_json"])]})
        case "content_block_delta":
            delta = event["delta"]
            return _completion({"content": delta.get("text"), "reasoning": delta.get("thinking")})
        case "message_delta":
            return _completion({}, event["delta"].get("stop_reason"), usage=event.get("usage"))
    return event


def _gemini(event: Json) -> Json:
    rest = {"model": event.get("modelVersion"), "usage": _gemini_usage(event.get("usageMetadata"))}
    counts = event.get("usageMetadata") or {}
    rest["service_tier"] = counts.get("serviceTier") or counts.get("trafficType")
    feedback = event.get("promptFeedback") or {}
    if feedback.get("blockReason"):
        return rest | {"error": {"blockReason": feedback["blockReason"]} | feedback}
    [candidate, *_] = event.get("candidates") or [{}]
    parts = (candidate.get("content") or {}).get("parts") or []
    message = {
        "content": "".join(part.get("text", "") for part in parts if not part.get("thought")),
        "reasoning": "".join(part.get("text", "") for part in parts if part.get("thought")),
        "thinking_blocks": [part for part in parts if part.get("thoughtSignature")],
        "tool_calls": [{"function": part["functionCall"]} for part in parts if "functionCall" in part],
    }
    return _completion(
        message, candidate.get("finishReason"), logprobs=candidate.get("logprobsResult"), **rest
    )


def _gemini_usage(counts: Json | None) -> Json | None:
    if not counts or "promptTokenCount" not in counts:
        return None
    thoughts, total = counts.get("thoughtsTokenCount"), counts.get("totalTokenCount")
    # It leaves out a count of 0. Whether the candidates include the thoughts shows in the total.
    output = counts.get("candidatesTokenCount", 0) + (0 if total else thoughts or 0)
    return {
        "prompt_tokens": counts["promptTokenCount"] + counts.get("toolUsePromptTokenCount", 0),
        "completion_tokens": output,
        "total_tokens": total,
        "completion_tokens_details": {"reasoning_tokens": thoughts},
    }


def _ollama(event: Json, streamed: bool) -> Json:
    message = event.get("message") or {}
    rest = {"model": event.get("model"), "logprobs": event.get("logprobs")}
    if not event["done"]:
        return _completion(message, None if streamed else "aborted", **rest)
    usage = {"prompt_tokens": event.get("prompt_eval_count"), "completion_tokens": event.get("eval_count", 0)}
    return _completion(message, event.get("done_reason") or "stop", usage=usage, **rest)
