"""An OpenAI-compatible server on loopback that answers after a fixed delay. GET /paid counts its requests.

python benchmarks/peers/server.py PORT LATENCY
"""

import asyncio
import json
import sys

from aiohttp import web

REPLY = "RULE: If color is red then go_right, otherwise stay.\nSD: 4\nTC: 4\nSA: 4\nBP: 4\nACTION: go_right"
BODY = json.dumps(
    {
        "id": "chatcmpl-mock",
        "object": "chat.completion",
        "created": 0,
        "model": "mock",
        "choices": [
            {"index": 0, "message": {"role": "assistant", "content": REPLY}, "finish_reason": "stop"}
        ],
        "usage": {"prompt_tokens": 500, "completion_tokens": 20, "total_tokens": 520},
    }
).encode()


def main(port, latency):
    paid = 0

    async def chat(request):
        nonlocal paid
        await request.read()
        paid += 1
        await asyncio.sleep(latency)
        return web.Response(body=BODY, content_type="application/json")

    async def count(_):
        return web.json_response(paid)

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.get("/paid", count)])
    web.run_app(app, host="127.0.0.1", port=port, access_log=None, print=None, backlog=1024)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
