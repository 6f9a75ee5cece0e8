"""The Gemini API."""

import json

from tests.e2e.script import Say
from tests.e2e.wire import event_stream

USAGE = {"promptTokenCount": 1000, "candidatesTokenCount": 10, "totalTokenCount": 1010}


def is_turn(request):
    return ":streamGenerateContent" in request.path


def encode(reply, request):
    if isinstance(reply, Say):
        part = {"text": reply.text}
    else:
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    response = {"candidates": [candidate], "usageMetadata": USAGE}
    return event_stream([response]) if is_turn(request) else ("application/json", json.dumps(response))
