"""One question to an Ollama server, with a JSON answer."""

import http.client
import json
import urllib.error
import urllib.request
from urllib.parse import urlsplit

from recall.adapters._base.headless import NoReply, Question, Reply
from recall.core._lean.text import estimate_tokens, one_line

_ROOM_FOR_REPLY = 8192
_MOST_REPLY = 8 << 20


def is_local(url: str) -> bool:
    try:
        return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        return False


def ask(url: str, question: Question) -> Reply:
    # The default window can be 4k, and what does not fit is cut in silence. A new size reloads the model.
    needed = estimate_tokens(question.system + question.prompt) * 3 // 2 + _ROOM_FOR_REPLY
    body = {
        "model": question.model,
        "messages": [
            {"role": "system", "content": question.system},
            {"role": "user", "content": question.prompt},
        ],
        "format": "json",
        "options": {"temperature": 0, "num_ctx": 1 << needed.bit_length()},
        **dict.fromkeys(("stream", "truncate", "shift"), False),
    }
    # A proxy from the environment must not see what was meant for this machine.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_local(url) else None))
    try:
        address, headers = url.rstrip("/") + "/api/chat", {"Content-Type": "application/json"}
        request = urllib.request.Request(address, json.dumps(body).encode(), headers)
        with opener.open(request, timeout=question.timeout) as response:
            answer = json.loads(response.read(_MOST_REPLY))
        if answer.get("done_reason") == "length":
            raise NoReply("Ollama cut its answer off.")
        tokens = answer.get("prompt_eval_count", 0) + answer.get("eval_count", 0)
        return Reply(str(answer["message"]["content"]), int(tokens))
    except urllib.error.HTTPError as error:
        said = one_line(error.read(2000).decode(errors="replace"), 300)
        raise NoReply(f"Ollama at {url} answered {error.code}: {said}") from None
    except (OSError, http.client.HTTPException) as error:
        raise NoReply(f"Ollama at {url} did not answer ({error}). Is `ollama serve` running?") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise NoReply(f"{url} did not answer as Ollama does. Check the setting ollama.url.") from None
