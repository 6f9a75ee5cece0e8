"""One question to an Ollama server, with a JSON answer."""

import contextlib
import json

from recall.adapters._base.headless import NoReply, Question, Reply
from recall.core._lean.text import estimate_tokens, one_line, well_formed
from recall.core._system.http_client import Client, Unreachable

_ROOM_FOR_REPLY = 8192


def ask(url: str, question: Question) -> Reply:
    # The default window can be 4k, and what does not fit is cut in silence. A new size reloads the model.
    needed = estimate_tokens(question.system + question.prompt) * 3 // 2 + _ROOM_FOR_REPLY
    body = {
        "model": question.model,
        "messages": [
            {"role": "system", "content": question.system},
            {"role": "user", "content": well_formed(question.prompt)},
        ],
        "format": "json",
        "options": {"temperature": 0, "num_ctx": 1 << needed.bit_length()},
        **dict.fromkeys(("stream", "truncate", "shift"), False),
    }
    try:
        with contextlib.closing(Client(url.rstrip("/") + "/api/chat", question.timeout)) as client:
            response = client.post(body)
        if response.status >= 300:
            said = one_line(response.body[:2000].decode(errors="replace"), 300)
            raise NoReply(f"Ollama at {url} answered {response.status}: {said}")
        answer = json.loads(response.body)
        if answer.get("done_reason") == "length":
            raise NoReply("Ollama cut its answer off.")
        tokens = answer.get("prompt_eval_count", 0) + answer.get("eval_count", 0)
        return Reply(str(answer["message"]["content"]), int(tokens))
    except Unreachable as error:
        raise NoReply(f"Ollama at {url} did not answer ({error}). Is `ollama serve` running?") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise NoReply(f"{url} did not answer as Ollama does. Check the setting ollama.url.") from None
