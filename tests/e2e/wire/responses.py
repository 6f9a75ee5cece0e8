"""The OpenAI Responses API, as Codex uses it in code mode."""

import json

from tests.e2e.script import Say
from tests.e2e.wire import event_stream, new_id


def is_turn(request):
    # In code mode the tools do not tell. A title is asked for in a schema.
    title = "format" in (request.body.get("text") or {})
    return not title and "CONTEXT CHECKPOINT COMPACTION" not in request.text


def encode(reply, request, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    if isinstance(reply, Say):
        content = [{"type": "output_text", "text": reply.text}]
        item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
    elif reply.namespace:
        item = {
            "type": "function_call",
            "call_id": new_id("call"),
            "namespace": reply.namespace,
            "name": reply.name,
            "arguments": json.dumps(reply.arguments),
        }
    else:
        item = {
            "type": "custom_tool_call",
            "call_id": new_id("call"),
            "name": reply.name,
            "input": reply.arguments,
        }
    response = {"id": new_id("resp")}
    return event_stream(
        [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]
    )
