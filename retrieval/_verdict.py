"""The one function between every agent's event and its answer."""

from __future__ import annotations

import time

from recall.adapters import _events
from recall.adapters._events import Event, Verdict
from recall.core import _files, _log
from recall.core._errors import RecallError
from recall.core._paths import short_hash
from recall.core._scope import NAMED_OUTRIGHT, Scope, named_vault_record
from recall.core._shelf import Damaged
from recall.retrieval import _past, _push, _tally, _wording
from recall.retrieval._session import Session, key_of
from recall.vault import _compiled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# On a busy machine, waiting for the brief until the last moment could cost the whole answer.
_SECONDS_KEPT_FOR_PAGES = 0.15


def decide(event: Event, scope: Scope, entry: dict[str, Any], wait_until: float) -> Verdict:
    """`entry` is the log line, filled in on the way. A rebuild is awaited until `wait_until` (monotonic)."""
    turn = _Turn(event, scope, entry, wait_until)
    verdict = turn.decide()
    if event.kind == _events.PROMPT and event.session and (warning := turn.warning()):
        verdict.notice = "\n".join(filter(None, [verdict.notice, warning]))
    if event.session and (mark := _mark(event, verdict, entry)):
        try:
            _tally.add(scope.home, event.session, scope.root, mark)
            if scope.settings.get("offer.statusline"):
                verdict.status = _tally.line(_tally.counts(scope.home, event.session))
        except OSError as error:
            turn.faults.append(f"The status line's counts cannot be saved: {error}")
    return verdict


def _mark(event: Event, verdict: Verdict, entry: dict[str, Any]) -> bytes:
    if event.kind == _events.PROMPT:
        return _tally.PUSHING_PROMPT if entry.get("pushed") else _tally.SILENT_PROMPT
    return _tally.QUESTION if verdict.decision == "ask" else _tally.TOOL_PUSH if entry.get("pushed") else b""


class _Turn:
    def __init__(self, event: Event, scope: Scope, entry: dict[str, Any], wait_until: float) -> None:
        self.event = event
        self.scope = scope
        self.entry = entry
        self.faults: list[str] = entry.setdefault("errors", [])
        self.wait_until = wait_until
        self.session = Session(
            scope.home, key_of(entry.get("agent", ""), scope.vault, event.session), self.faults
        )
        self.subjects: list[str] = []

    def decide(self) -> Verdict:
        event = self.event
        self.record_text()
        if event.kind in (_events.PROMPT, _events.AFTER_TOOL, _events.ANSWER, _events.SESSION_END):
            self.close_questions()
        if event.kind == _events.COMPACTION and self.session.exists():
            with self.session:
                self.session.pushed = []
        if event.kind in (_events.BEFORE_TOOL, _events.AFTER_TOOL) and (event.command or event.paths):
            from recall.vault._subjects import subjects

            self.subjects = subjects(
                event.command, event.paths, event.folder or self.scope.root, self.scope.root
            )
        if event.kind == _events.BEFORE_TOOL and (objection := self.guard()):
            return objection
        if event.kind == _events.SESSION_START:
            self.record_vault()
            return self.wake() if self.scope.settings["push.enabled"] else Verdict()
        if not event.can_push or event.kind == _events.ANSWER:
            return Verdict()
        return self.push() if event.text or self.subjects else Verdict()

    def warning(self) -> str:
        """For the human, once in a bad stretch. `close_questions` has read the session, if there is one."""
        from recall.extraction._profiles import mood

        latest = mood.mood(self.event.text)
        if not self.session.moods and latest in (mood.NEUTRAL, mood.PRAISE):
            return ""  # so a calm session costs no write
        with self.session as session:
            moods = (session.moods + latest)[-mood.WINDOW :]
            is_due = self.scope.settings.get("profile.warn") and not session.is_warned
            warning = mood.warning(moods) if is_due else ""
            is_over = not mood.strain(moods)
            session.moods = "" if is_over else moods
            session.is_warned = not is_over and (session.is_warned or bool(warning))
        self.entry["warned"] = bool(warning)
        return warning and _wording.notice([warning])

    def record_text(self) -> None:
        if not self.scope.settings["log.text"] or self.event.kind == _events.ANSWER:
            return
        paths = "\n".join(self.event.paths)
        texts = {"text": self.event.text, "command": self.event.command, "paths": paths}
        self.entry.update({name: _log.excerpt(text) for name, text in texts.items() if text})

    def record_vault(self) -> None:
        """The transcript will not say which vault the session used, and its folder would suggest another."""
        if self.scope.chosen_by in NAMED_OUTRIGHT and self.scope.settings["history.enabled"]:
            path = named_vault_record(self.scope.home, self.entry["agent"], self.event.session)
            try:
                _files.write_atomic(path, short_hash(self.scope.vault).encode(), durable=False)
            except OSError as error:
                self.faults.append(f"The session's vault cannot be recorded: {error}")

    def action(self) -> str:
        return short_hash("\n".join([self.event.command, *self.event.paths]))

    def guard(self) -> Verdict | None:
        from recall.vault._guard import tripped

        try:
            found = tripped(self.scope, self.subjects, self.faults) if self.subjects else []
        except (RecallError, OSError) as error:
            self.faults.append(f"No guard is in force: {error}")
            return None
        if not found:
            return None
        rules = [rule for rule, _ in found]
        outcome = (
            "denied" if rules[0]["action"] == "deny" else "asked" if self.event.can_ask() else "unattended"
        )
        self.entry["guards"] = [{"id": rules[0]["id"], "outcome": outcome}]
        denial = _wording.denial(rules, outcome)
        if outcome != "asked":
            return Verdict(notice=_wording.stopped(rules), decision="deny", reason=denial)
        with self.session:
            self.session.asked[self.action()] = rules[0]["id"]
        verdict = Verdict(decision="ask", reason=_wording.question(rules, found[0][1]))
        verdict.refusal = denial
        return verdict

    def close_questions(self) -> None:
        """An agent's own dialog reports nothing: either the action ran, or the turn ended without it."""
        if not self.session.exists():
            return
        with self.session as session:
            if self.event.kind in (_events.PROMPT, _events.SESSION_END):
                closed, outcome = list(session.asked), "refused"
            else:
                closed = [self.action()] if self.action() in session.asked else []
                outcome = self.event.text if self.event.kind == _events.ANSWER else "allowed"
            self.entry["guards"] = [{"id": session.asked.pop(key), "outcome": outcome} for key in closed]

    def compiled(self, *, thorough: bool = False) -> _compiled.Compiled:
        patience = self.wait_until - time.monotonic()
        return _compiled.load(self.scope.home, self.scope.vault, patience, self.faults, thorough=thorough)

    def wake(self) -> Verdict:
        """The brief, once a session. Where the start can carry no context, it waits for the first prompt."""
        if not _past.may_have_brief(self.compiled(thorough=True), self.scope):
            return Verdict()
        with self.session as session:
            is_new, session.wake = (
                not session.wake,
                session.wake or ("given" if self.event.can_push else "due"),
            )
        brief = self.brief() if is_new and self.event.can_push else None
        if _past.LATE_BRIEF in self.faults:  # an agent's start keeps the machine busy
            with self.session as session:
                session.wake = "due"
        return self.verdict(_push.Choice([]), brief)

    def brief(self) -> _past.Evidence | None:
        return _past.brief(self.scope, self.wait_until - time.monotonic(), self.faults)

    def waiting_brief(self) -> _past.Evidence | None:
        if self.event.kind != _events.PROMPT or not self.session.exists():
            return None
        with self.session as session:
            is_due, session.wake = session.wake == "due", session.wake and "given"
        return self.brief() if is_due else None

    def push(self) -> Verdict:
        candidates, past = self.pages(), _past.for_event(self.event, self.scope, self.faults)
        if not all(candidate.why_not for candidate in candidates):
            self.wait_until -= _SECONDS_KEPT_FOR_PAGES
        past = past or self.waiting_brief()
        if past is None and all(candidate.why_not for candidate in candidates):
            choice = _push.choose(self.scope, candidates, [])
        else:
            with self.session as session:
                if self.event.compaction_mark:
                    session.notice_compaction(*self.event.compaction_mark)
                seen = session.pushed if self.event.session else []
                past = None if past and past.key in seen else past
                choice = _push.choose(self.scope, candidates, seen, past.text if past else "")
                session.pushed += [candidate.page["id"] for candidate in choice.pushed] + (
                    [past.key] if past else []
                )
        self.entry.update(choice.log_fields(with_words=self.scope.settings["log.text"]))
        return self.verdict(choice, past)

    def pages(self) -> list[_push.Candidate]:
        if not self.scope.settings["push.enabled"]:
            return []
        try:
            try:
                candidates = self.candidates(self.compiled())
            except Damaged as error:
                self.faults.append(f"The compiled vault was rebuilt because {error}.")
                candidates = self.candidates(self.rebuilt())
        except RecallError as error:
            self.faults.append(str(error))
            return []
        if any(candidate.is_outdated for candidate in candidates):  # an edit in a vault too large to watch
            self.rebuilt_in_background()
        return candidates

    def candidates(self, compiled: _compiled.Compiled) -> list[_push.Candidate]:
        found = _push.by_action(compiled, self.scope, self.subjects, self.faults)
        is_output = self.event.kind != _events.PROMPT
        found += _push.for_text(compiled, self.scope, self.event.text, is_output=is_output)
        return _push.flag(compiled, self.scope, found)

    def rebuilt(self) -> _compiled.Compiled:
        return _compiled.rebuild(
            self.scope.home, self.scope.vault, self.wait_until - time.monotonic(), self.faults
        )

    def rebuilt_in_background(self) -> None:
        try:
            _compiled.rebuild(self.scope.home, self.scope.vault, 0, self.faults)
        except RecallError:
            pass  # still at work, as intended

    def verdict(self, choice: _push.Choice, past: _past.Evidence | None) -> Verdict:
        pages = [candidate.page for candidate in choice.pushed]
        verdict = Verdict()
        if pages or past:
            verdict.context = _wording.block(
                self.scope.vault, pages, len(choice.lost), past.text if past else ""
            )
            verdict.notice = _wording.notice([page["id"] for page in pages] + ([past.label] if past else []))
            self.entry.update(bytes=len(verdict.context.encode()), evidence=past and past.kind)
        if self.scope.settings["debug"] and (self.event.text or choice.candidates):
            verdict.notice = "\n".join(filter(None, [verdict.notice, choice.explain()]))
        return verdict
