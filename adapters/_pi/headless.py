"""Ask a question through pi, with no tools, extensions or session.

A provider that an extension supplies is therefore missing.
"""

from recall.adapters._base.headless import Headless, Question, Reply, program_of, run
from recall.adapters._base.reading import count_in, table_in, tables_in
from recall.adapters._pi.inject import AGENT

_FLAGS = (
    *("--mode", "json", "--no-session", "--no-tools", "--no-extensions", "--no-skills"),
    *("--no-prompt-templates", "--no-context-files", "--no-approve", "--offline"),
    *("--append-system-prompt", ""),  # keeps the user's APPEND_SYSTEM.md out
)


def _ask(question: Question) -> Reply:
    argv = [program_of(AGENT, question), *_FLAGS, *question.model_flags, "--system-prompt", question.system]
    finished = run(argv, question)
    ended = [table_in(event, "message") for event in finished.events if event.get("type") == "message_end"]
    replies = [message for message in ended if message.get("role") == "assistant"]
    last = replies[-1] if replies else {}
    text = "".join(str(part.get("text")) for part in tables_in(last, "content") if part.get("type") == "text")
    # After an API error pi exits 0.
    if finished.status or last.get("stopReason") != "stop" or not text:
        stop = last and f"the model stopped with no whole answer ({last.get('stopReason')})"
        raise finished.failure(last.get("errorMessage") or stop)
    return Reply(text, sum(count_in(reply, "usage", "totalTokens") for reply in replies))


HEADLESS = Headless("the provider that pi is set up with", _ask)
