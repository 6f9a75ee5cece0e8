"""Ask a question through `claude -p` in safe mode.

That loads nothing of the user's but keeps their login. `--bare` would not.
"""

from recall.adapters._base.headless import Headless, Question, Reply, program_of, run
from recall.adapters._base.reading import count_in
from recall.adapters._claude.inject import AGENT

_FLAGS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--output-format", "json"),
)
_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def _ask(question: Question) -> Reply:
    argv = [program_of(AGENT, question), *_FLAGS, *question.model_flags, "--system-prompt", question.system]
    # Attachments would send the file behind each @path in the prompt, even with no tools.
    finished = run(
        argv, question.with_variables(CLAUDE_CODE_DISABLE_ATTACHMENTS="1", CLAUDE_CODE_MAX_RETRIES="2")
    )
    result = next((event for event in finished.events if event.get("type") == "result"), {})
    if finished.status or result.get("is_error") or not result.get("result"):
        raise finished.failure(result.get("result") or result.get("errors"))
    return Reply(str(result["result"]), sum(count_in(result, "usage", key) for key in _TOKENS))


HEADLESS = Headless("Anthropic (or the provider that you set up)", _ask)
