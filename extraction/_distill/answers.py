"""Read a model's answer, check its quotes against the history, and hand it to the applier."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from recall.adapters._base.headless import NoReply
from recall.adapters._base.records import Record
from recall.core._lean.errors import InvalidInput
from recall.core._lean.redaction import abridged, redact
from recall.core._lean.scope import Scope
from recall.core._lean.text import one_line
from recall.core._times import day
from recall.extraction._distill import ledger, pending
from recall.extraction._distill.pending import DistillSession
from recall.vault._pages.page import DISTILLER
from recall.vault._write import applier, distilled
from recall.vault._write.operations import Seen

_LEAST_QUOTE = 15
_MOST_TRIES = 200


class Answered(applier.Applied):
    still_pending: list[str]  # sessions whose operations were refused


def parse(answer: str, key: str) -> dict[str, Any]:
    """Return the JSON object in an answer that has a list under `key`.

    Models put fences and remarks around it.
    """
    start = -1
    for _ in range(_MOST_TRIES):
        if (start := answer.find("{", start + 1)) < 0:
            break
        try:
            found = json.JSONDecoder(strict=False).raw_decode(answer, start)[0]
        except (ValueError, RecursionError):
            continue
        if isinstance(found.get(key), list):
            return dict(found)
    said = one_line(abridged(answer, 2000), 200) or "nothing"
    raise NoReply(f'The model did not answer with {{"{key}": [...]}}. It said: {said}')


def _plain(text: str) -> str:
    return one_line(text).casefold()


class _Sighting(NamedTuple):
    is_spoken: bool  # by the person or the agent, and not printed by a tool
    time: float


class _Transcript:
    def __init__(self, records: Iterable[Record]) -> None:
        self.typed: list[tuple[str, float]] = []
        self.printed: list[tuple[str, float]] = []
        self.replied: list[tuple[str, float]] = []
        for record in records:
            texts = {"prompt": self.typed, "reply": self.printed if record.in_subagent else self.replied}
            text = f"{record.command} => {record.text}" if record.kind == "tool" else record.text
            texts.get(record.kind, self.printed).append((_plain(text), record.time))

    def find(self, quote: str) -> _Sighting | None:
        """Return whether a quote was spoken and when, or None if it is not in the session.

        An agent that repeats a tool's words adds no weight to them.
        """
        for texts in (self.typed, self.printed, self.replied):
            if times := [time for text, time in texts if quote in text]:
                return _Sighting(texts is not self.printed, times[0])
        return None


class _Witnesses:
    def __init__(self, database: sqlite3.Connection, scope: Scope, sessions: list[DistillSession]) -> None:
        self._database, self._home, self._sessions = database, scope.home, sessions
        self._read: dict[str, _Transcript] = {}

    def named(self, name: object) -> list[DistillSession]:
        starting = [s for s in self._sessions if isinstance(name, str) and name and s.id.startswith(name)]
        return [session for session in starting if session.id == name] or starting

    def verify(self, seen: Seen) -> distilled.Witness:
        if len(found := self.named(seen.session)) != 1:
            raise InvalidInput("`seen` names no session of this batch")
        session, quote = found[0], _plain(seen.quote)
        for label in ("person:", "agent:", "tool fails:", "tool runs:"):
            quote = quote.removeprefix(label).strip()
        if len(quote.encode()) < _LEAST_QUOTE:
            raise InvalidInput(f"a quote needs at least {_LEAST_QUOTE} characters")
        if session.key not in self._read:
            self._read[session.key] = _Transcript(pending.records(self._database, self._home, session))
        if not (place := self._read[session.key].find(quote)):
            raise InvalidInput("a quote is not in its session word for word")
        return distilled.Witness(session.agent, session.origin, day(place.time), place.is_spoken, seen)

    def behind(self, operation: Any) -> list[DistillSession]:
        """Return the sessions that an operation rests on.

        If it does not say, it could be any of them.
        """
        seen = operation.get("seen") if isinstance(operation, dict) else None
        entries = [entry for entry in seen if isinstance(entry, dict)] if isinstance(seen, list) else []
        return [s for entry in entries for s in self.named(entry.get("session"))] or self._sessions


def apply(
    database: sqlite3.Connection,
    scope: Scope,
    envelope: Any,
    sessions: list[DistillSession],
    sent: dict[str, int],
    *,
    dry_run: bool = False,
) -> Answered:
    """Apply a model's operations to the vault, and note the outcome in the ledger.

    Quotes may come from `sessions`. Those in `sent`, with their sizes then, leave the queue.
    """
    witnesses = _Witnesses(database, scope, sessions)
    data = applier.apply(
        scope, envelope, DISTILLER, everywhere=False, dry_run=dry_run, verify=witnesses.verify
    )
    refusals = {
        session.key: one_line(redact(result["reason"] or ""), 400)
        for result in data["results"]
        if result["status"] == "refused"
        for session in witnesses.behind(envelope["operations"][result["index"]])
    }
    if not dry_run:
        with ledger.editing(scope) as record:
            for key, size in sent.items():
                pending.settle(record, key, size, refusals.get(key, ""))
    return {**data, "still_pending": [s.id for s in sessions if s.key in refusals and s.key in sent]}
