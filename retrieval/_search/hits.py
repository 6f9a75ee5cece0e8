"""What a search returns. Programs rely on these keys, and `kind` tells the three apart."""

from typing import Literal, TypedDict

from recall.vault._pages.page import Summary

Lane = Literal["current", "docs", "evidence", "historical"]


class _Found(TypedDict):
    lane: Lane
    source: str  # the file that it is from
    text: str
    why: str
    score: float


class PageHit(Summary, _Found):
    """A page or a plain note of the vault."""


class DocHit(_Found):
    """A part of one of the project's mined docs."""

    id: str
    kind: Literal["doc"]
    path: str
    lines: list[int]  # the first and the last
    title: str
    hash: str
    time: str


class MessageHit(_Found):
    """One message of the history."""

    id: str
    kind: Literal["history"]
    message_id: str | None  # the agent's own, as is `session`
    role: str
    time: str
    session: str
    agent: str
    project: str
    title: str


Hit = PageHit | DocHit | MessageHit
