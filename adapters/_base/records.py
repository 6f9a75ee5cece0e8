"""The one record model that every agent's transcripts are read into."""

from typing import Literal

from msgspec import Struct

Kind = Literal["prompt", "reply", "tool", "usage", "compaction", "interrupt"]
Action = Literal["", "run", "read", "edit", "plan"]
# A prompt may be an answer to the agent's question, or typed on refusing a call. A reply may be a plan.
# An answer's first line is "> " and the question, and the rest is the person's.
Form = Literal["", "answer", "refusal", "plan"]
Outcome = Literal["", "ok", "failed", "refused", "guarded"]  # the last: by a guard, with nobody asked
BESIDE_CALL = "\x1f"  # the key of a plan, an answer or a refusal is its call's, this mark, and more


class TranscriptHeader(Struct):
    """What a transcript says of one session. It comes before that session's records.

    `id` and `folder` must be set by the first record; the rest may follow.
    """

    id: str  # the agent's own. For a subagent, that of the top session, which a person started
    part: str = ""  # the subagent's own id, when its turns are stored apart
    folder: str = ""  # where the agent was started
    title: str = ""
    remote: str = ""  # the git remote, when the transcript names it
    forked_from: str = ""
    is_headless: bool = False  # where the transcript tells
    time: float = (
        0.0  # when it was opened. It dates records that have no time, and tells a fork from its origin
    )


class Change(Struct, omit_defaults=True, frozen=True):
    """A text that an edit replaced, and its replacement. Of a file that was written whole, `old` is empty."""

    old: str = ""
    new: str = ""
    file: int = 0  # its place in the record's `files`


class Record(Struct, omit_defaults=True):
    """One thing that happened in a session: a message, a tool call, a count of tokens and so on.

    Text is given whole and as found. Redacting, abridging and removing recall's own blocks come later.
    """

    kind: Kind
    id: str = ""  # the agent's own id for the message or call
    # The same in every copy of this record (forks, resumes) and in no other record of any session.
    # Leave it empty where the format has no such id: it is then made from the session and the content.
    key: str = ""
    time: float = 0.0  # Unix seconds; 0 when unknown
    text: str = ""  # what a person typed, what the model said, a tool's output, or a compaction's summary
    form: Form = ""
    in_subagent: bool = False  # a subagent's turn that is stored among its parent's

    tool: str = ""  # also of a message that was found inside a call, or beside one
    action: Action = ""
    # For `run`, the shell command; for `plan`, lines of "[ ] to do" and "[x] done"; for a search, a fetch,
    # a subagent or a question to the user, what was asked.
    command: str = ""
    files: tuple[str, ...] = ()  # absolute, or from the session's folder
    outcome: Outcome = ""  # empty when no result was recorded

    model: str = ""
    input_tokens: int = 0  # without those read from or written to the cache
    output_tokens: int = 0  # reasoning included
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    hour_write_tokens: int = 0  # those of the cache writes that last an hour, and cost more
    is_sum: bool = False  # the tokens of several requests, whose sizes are not known

    changes: tuple[Change, ...] = ()  # for `edit`. No part of a key, since older archives lack them


def own_words(record: Record) -> str:
    """Return a message's text without the agent's question, if it is an answer."""
    return record.text.partition("\n")[2] if record.form == "answer" else record.text


def is_from_call(record: Record) -> bool:
    """Tell whether a message was found inside a tool call. It is then no turn, and no part of any count."""
    return bool(record.form and record.tool)
