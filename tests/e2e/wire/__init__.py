"""One module per model API, each with two functions.

`is_turn(request)` tells a turn of the agent from a side request, such as one for a title.
`encode(reply, request, tokens)` gives the content type and body for a `Say` or a `Call`, and reports that the
request had that many tokens.
"""

import json
import uuid


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def event_stream(events, end=""):
    return "text/event-stream", "".join(map(frame, events)) + end


def frame(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
