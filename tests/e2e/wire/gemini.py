"""The Gemini API."""

import json

from tests.e2e.script import Say
from tests.e2e.wire import event_stream


def is_turn(request):
    return ":streamGenerateContent" in request.path


def encode(reply, request, tokens):
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
    if isinstance(reply, Say):
        part = {"text": reply.text}
    else:
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    response = {"candidates": [candidate], "usageMetadata": usage}
    return event_stream([response]) if is_turn(request) else ("application/json", json.dumps(response))
