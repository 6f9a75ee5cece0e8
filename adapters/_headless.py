"""One question to an agent's model, on the user's own login, with no tools, hooks, MCP or transcript."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from recall.core._errors import StorageFailed


@dataclass(frozen=True)
class Question:
    system: str
    prompt: str
    model: str = ""  # empty: the agent's own choice
    patience: float = 600.0  # seconds, for the whole call
    folder: str = ""  # empty and recall's own: the working folder, and the place for any files
    environment: dict[str, str] = field(default_factory=dict)


class Reply(NamedTuple):
    text: str
    tokens: int  # sent and received; 0 when the program does not say


class NoReply(StorageFailed):
    """A rate limit, a missing login, a hang or a crash. The message gives the cause."""


@dataclass(frozen=True)
class Headless:
    vendor: str  # who gets the text, for the question that is put to the user
    ask: Callable[[Question], Reply]


def output_of(argv: list[str], question: Question) -> str:
    """What a program prints when it is given the prompt. Any exit status but 0 is no reply."""
    raise NotImplementedError
