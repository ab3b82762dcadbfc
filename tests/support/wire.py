"""One answer, written in each provider's wire format, whole or as a stream."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Say:
    text: str | None
    thinking: str | None = None
    finish: str = "stop"  # stop, length, content_filter or abort
    usage: tuple[int, int] | None = (500, 20)  # input, and output with thinking
    thinking_tokens: int | None = None
    thinking_field: str = "reasoning_content"
    served: str | None = "served-1"


def halves(text):
    return [part for part in (text[: len(text) // 2], text[len(text) // 2 :]) if part] if text else []


def events(*payloads, named=False):
    return [
        (f"event: {payload['type']}\n" if named else "") + f"data: {json.dumps(payload)}\n\n"
        for payload in payloads
    ]


def _openai_usage(say):
    if not say.usage:
        return {}
    usage = {"prompt_tokens": say.usage[0], "completion_tokens": say.usage[1], "total_tokens": sum(say.usage)}
    if say.thinking_tokens is not None:
        usage["completion_tokens_details"] = {"reasoning_tokens": say.thinking_tokens}
    return {"usage": usage}


def openai(say, stream):
    head = {"id": "chatcmpl-1", "created": 1, "model": say.served}
    if not stream:
        message = {"role": "assistant", "content": say.text}
        message |= {say.thinking_field: say.thinking} if say.thinking else {}
        choice = {"index": 0, "message": message, "finish_reason": say.finish}
        return head | {"object": "chat.completion", "choices": [choice]} | _openai_usage(say)
    head["object"] = "chat.completion.chunk"
    deltas = [{say.thinking_field: part} for part in halves(say.thinking)]
    deltas += [{"content": part} for part in halves(say.text)]
    chunks = [head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks.append(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": say.finish}]})
    chunks += [head | {"choices": []} | _openai_usage(say)] if say.usage else []
    return [*events(*chunks), "data: [DONE]\n\n"]


def completions(say, stream):
    choice = {"index": 0, "text": say.text or "", "finish_reason": say.finish, "logprobs": None}
    body = {"id": "cmpl-1", "object": "text_completion", "created": 1, "model": say.served}
    return body | {"choices": [choice]} | _openai_usage(say)


def anthropic(say, stream):
    reason = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}[say.finish]
    usage = {"input_tokens": say.usage[0], "output_tokens": say.usage[1]}
    if say.thinking_tokens is not None:
        usage["output_tokens_details"] = {"thinking_tokens": say.thinking_tokens}
    blocks = [{"type": "thinking", "thinking": say.thinking, "signature": "s"}] if say.thinking else []
    blocks += [{"type": "text", "text": say.text}] if say.text else []
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": say.served}
    if not stream:
        return message | {"content": blocks, "stop_reason": reason, "usage": usage}
    start = message | {"content": [], "usage": {"input_tokens": say.usage[0], "output_tokens": 1}}
    payloads = [{"type": "message_start", "message": start}]
    for index, block in enumerate(blocks):
        kind = block["type"]
        payloads.append({"type": "content_block_start", "index": index, "content_block": block | {kind: ""}})
        payloads += [
            {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", kind: part}}
            for part in halves(block[kind])
        ]
        payloads.append({"type": "content_block_stop", "index": index})
    payloads.append({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage})
    return events(*payloads, {"type": "message_stop"}, named=True)


def gemini(say, stream):
    reason = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}[say.finish]
    usage = {}
    if say.usage:
        # Gemini counts thoughts apart from the candidates.
        thoughts = say.thinking_tokens or 0
        counts = {"promptTokenCount": say.usage[0], "candidatesTokenCount": say.usage[1] - thoughts}
        counts |= {"totalTokenCount": sum(say.usage)} | ({"thoughtsTokenCount": thoughts} if thoughts else {})
        usage = {"usageMetadata": counts}

    def body(parts, **end):
        candidate = {"index": 0, **end} | ({"content": {"role": "model", "parts": parts}} if parts else {})
        return {"candidates": [candidate], "modelVersion": say.served} | (usage if end else {})

    split = halves if stream else lambda text: [text] if text else []
    parts = [{"text": part, "thought": True} for part in split(say.thinking)]
    parts += [{"text": part} for part in split(say.text)]
    if not stream:
        return body(parts, finishReason=reason)
    return events(*(body([part]) for part in parts[:-1]), body(parts[-1:], finishReason=reason))


def ollama(say, stream):
    def body(done, **message):
        head = {"model": say.served, "created_at": "2026-01-01T00:00:00Z", "done": done}
        return head | {"message": {"role": "assistant", "content": ""} | message}

    end = {"done_reason": say.finish}
    end |= {"prompt_eval_count": say.usage[0], "eval_count": say.usage[1]} if say.usage else {}
    if not stream:
        return (
            body(True, content=say.text or "", **({"thinking": say.thinking} if say.thinking else {})) | end
        )
    chunks = [body(False, thinking=part) for part in halves(say.thinking)]
    chunks += [body(False, content=part) for part in halves(say.text)]
    return [json.dumps(chunk) + "\n" for chunk in [*chunks, body(True) | end]]


def writer_for(path):
    endings = {"/chat/completions": openai, "/completions": completions, "/messages": anthropic}
    endings |= {"/api/chat": ollama, "enerateContent": gemini}
    return next((write for ending, write in endings.items() if path.endswith(ending)), None)
