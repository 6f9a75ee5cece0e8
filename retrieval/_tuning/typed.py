"""What the user really typed, and the failures that the hook scored: all that tuning replays."""

import sqlite3
from dataclasses import dataclass, field

from recall.core._lean import hook_log
from recall.core._lean.scope import Scope
from recall.extraction._profiles.corpus import MOST_PROMPTS, Corpus


@dataclass
class Typed:
    text: str
    project: str
    source: str = "prompt"  # or output
    sessions: set[str] = field(default_factory=set)
    followed_by: set[str] = field(default_factory=set)  # pages pushed soon after it, in its session


_SOON = 3  # scored texts


def gather(scope: Scope, history: sqlite3.Connection | None) -> list[Typed]:
    """Return the texts to replay, the latest first. One that is both logged and archived counts once."""
    found: dict[tuple[str, str, str], Typed] = {}

    def add(text: str, project: str, source: str, session: str) -> Typed:
        key = (text.strip(), project, source)
        typed = found.setdefault(key, Typed(*key))
        typed.sessions.add(session)
        return typed

    ahead: dict[str, list[list[str]]] = {}
    logged = [e for e in hook_log.entries(scope.home) if e.get("vault") == scope.vault and e.get("text")]
    for entry in reversed(logged[-MOST_PROMPTS:]):
        source, session = "prompt" if entry.get("event") == "prompt" else "output", entry.get("session", "")
        later = ahead.setdefault(session, []) if session else []
        add(entry["text"], entry.get("project", ""), source, session).followed_by.update(*later[-_SOON:])
        later.append([page["id"] for page in entry.get("pushed", [])])
    for prompt in Corpus(history, scope).prompts if history else []:
        if prompt.whole:
            add(hook_log.excerpt(prompt.whole), prompt.seen.session.project, "prompt", prompt.seen.session.id)
    return list(found.values())
