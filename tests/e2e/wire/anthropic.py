"""The Anthropic Messages API."""

import json

from tests.e2e.script import Say
from tests.e2e.wire import event_stream, new_id


def is_turn(request):
    # Compaction offers the tools of a turn, to share its cache.
    compaction = "CRITICAL: Respond with TEXT ONLY" in request.text
    return bool(request.body.get("tools")) and not compaction and "count_tokens" not in request.path


def encode(reply, request, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 10}
    if isinstance(reply, Say):
        stop, block = "end_turn", {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply.text}
    else:
        stop, block = "tool_use", {"type": "tool_use", "id": new_id("toolu"), "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request.body["model"]}
    return event_stream(
        [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]
    )
