"""The model server: it plays a script and records what it was sent."""

import contextlib
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.e2e.script import Fail, Filling, Say

# Answers titles and compaction. Claude Code and Gemini CLI each look for their own tag in a summary.
SIDE_REPLY = Say("<summary><state_snapshot>Earlier work.</state_snapshot></summary>")
USUAL_TOKENS = 1000
OUT_OF_SCRIPT = Say("The script has run out.")


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@dataclass(repr=False)
class Request:
    path: str
    body: dict

    @property
    def text(self):
        """All that the model could read, whatever its role or place."""
        return "\n".join(strings(self.body))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, content_type, text = self.server.answer(Request(self.path, body))
        data = text.encode()
        # A CLI that exits does not wait for its side requests.
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    """Speaks the API of `wire`; `translate(step, request)` gives the agent's own form of a step."""

    def __init__(self, listener, wire, translate):
        super().__init__(listener.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.wire, self.translate = wire, translate
        self.play([])

    def play(self, steps, has_tools=True):
        """Start a new script and a new record. `turns[n]` is the request that step n answered.

        Without tools nothing tells a side request from a turn, so each is taken for a turn.
        """
        self.has_tools = has_tools
        self.steps, self.turns, self.side_requests = list(steps), [], []

    def answer(self, request):
        if self.has_tools and not self.wire.is_turn(request):
            self.side_requests.append(request)
            return 200, *self.wire.encode(SIDE_REPLY, request, USUAL_TOKENS)
        self.turns.append(request)
        step = self.steps.pop(0) if self.steps else OUT_OF_SCRIPT
        if isinstance(step, Fail):
            self.steps.insert(0, step)
            error = {"type": "error", "code": step.status, "message": step.message}
            return step.status, "application/json", json.dumps({"type": "error", "error": error})
        step, tokens = (step.step, step.tokens) if isinstance(step, Filling) else (step, USUAL_TOKENS)
        return 200, *self.wire.encode(self.translate(step, request), request, tokens)

    @contextlib.contextmanager
    def serving(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield self
        finally:
            self.shutdown()
