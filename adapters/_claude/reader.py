"""Read Claude Code's transcripts: JSON lines, one for each content block of a message."""

import os
import re
from collections import deque
from collections.abc import Iterator

from recall.adapters._base.events import joined_text, text_in
from recall.adapters._base.reading import (
    Places,
    Reader,
    Source,
    Table,
    Tally,
    digest,
    files,
    json_lines,
    parsed,
    seconds,
    table_in,
)
from recall.adapters._base.records import Kind, Record, TranscriptHeader
from recall.adapters._claude.prompts import is_from_person, summary_in, typed
from recall.adapters._claude.tools import INTERRUPTED, Tools
from recall.adapters._claude.usage import usage_records

_MESSAGES = ("assistant", "user", "attachment", "system")
_BOOKKEEPING = frozenset(
    "agent-color agent-name agent-setting api-request api-request-blob api-request-route api-request-shape "
    "atis-latch attribution-snapshot call-started content-replacement cost-state declined-call "
    "file-history-delta file-history-snapshot last-prompt mode permission-mode pr-link progress "
    "tag tools-used worktree-state".split()
)
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}  # the best last
# What these subagents say is a summary or a guess at the next prompt, and nobody sees it as a reply.
_INTERNAL_SUBAGENTS = ("acompact-", "aprompt_suggestion-")
_OPENING = re.compile(
    rb'\{"(?:parentUuid":(?:null|"[^"]*"),"(?:logicalP|isSidechain)|type":"queue-operation")'
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class _Titles:
    """Collects a session's titles, and picks the best.

    A `summary` line may be about another session. It counts if it names a message of this file.
    """

    def __init__(self) -> None:
        self._found: dict[str, str] = {}
        self._summaries: dict[str, str] = {}
        self._recent: deque[str] = deque(maxlen=1000)

    def add(self, kind: str, entry: Table) -> None:
        title, leaf = text_in(entry, _TITLES[kind]), text_in(entry, "leafUuid")
        if kind == "summary" and leaf not in self._recent:
            self._summaries[leaf] = title
        elif title:
            self._found[kind] = title

    def note_message(self, uuid: str) -> None:
        self._recent.append(uuid)
        if uuid in self._summaries:
            self._found["summary"] = self._summaries[uuid]

    def best(self) -> str:
        return next((self._found[kind] for kind in reversed(_TITLES) if kind in self._found), "")


class _Transcript:
    """Turns a transcript's lines into records, which it adds to `ready`.

    This runs for every line of a history, so it makes few calls.
    """

    def __init__(self, path: str, tally: Tally) -> None:
        self.ready: list[TranscriptHeader | Record] = []
        self._path, self._tally = path, tally
        self._session = TranscriptHeader("")
        self._tools, self._titles = Tools(), _Titles()
        self._usage: dict[str, tuple[Record, object]] = {}
        self._compaction: Record | None = None  # one whose summary may be on the next line
        self._uuid = ""
        self._opened = 0.0
        self._inline = False  # whether this line is a subagent's, among its parent's

    def take(self, entry: Table) -> None:
        kind = entry.get("type")
        if kind not in _MESSAGES:
            if not self._session.id:
                # A fork repeats its origin's messages with their times, but these first lines are its own.
                self._opened = self._opened or seconds(
                    entry.get("timestamp") or text_in(entry, "snapshot", "timestamp")
                )
            self._other(text_in(entry, "type"), entry)
            return
        self._enter(entry)
        if kind == "attachment":
            self._attachment(entry)
        elif kind == "system":
            if entry.get("subtype") == "compact_boundary":
                self._end_compaction()
                self._compaction = self._record("compaction", entry)
        elif not isinstance(message := entry.get("message"), dict):
            self._tally.skipped += 1
        elif entry.get("isCompactSummary"):
            self._compaction = self._compaction or self._record("compaction", entry)
            self._compaction.text = summary_in(joined_text(_blocks(message.get("content"))))
            self._end_compaction()
        else:
            if self._compaction:
                self._end_compaction()
            if kind == "assistant":
                self._assistant(entry, message)
            else:
                self._user(entry, message)

    def _end_compaction(self) -> None:
        if self._compaction:
            self.ready.append(self._compaction)
            self._compaction = None

    def finish(self) -> None:
        self._end_compaction()
        self._count_usage()
        self.ready += self._tools.unanswered()
        self._session.title = self._titles.best()

    def _other(self, kind: str, entry: Table) -> None:
        if kind in _TITLES:
            self._titles.add(kind, entry)
        elif kind == "queue-operation":
            self._tools.typed_ahead.follow(entry)
        elif kind not in _BOOKKEEPING:
            self._tally.skipped += 1

    def _enter(self, entry: Table) -> None:
        session = self._session
        if entry.get("sessionId") != session.id or not session.id:
            # In old versions a resumed file opens with lines that still name the earlier session.
            named = text_in(entry, "sessionId")
            if not session.id or (named and not session.part and not entry.get("isSidechain")):
                session = self._start(named or _fallback_id(self._path, entry), entry)
        if not session.folder:
            session.folder = text_in(entry, "cwd")
            session.is_headless = entry.get("entrypoint") == "sdk-cli"
        self._inline = not session.part and entry.get("isSidechain") is True
        self._uuid = uuid if isinstance(uuid := entry.get("uuid"), str) else ""
        self._titles.note_message(self._uuid)

    def _start(self, session_id: str, entry: Table) -> TranscriptHeader:
        if self._session.id:
            self.finish()
        self._session = TranscriptHeader(
            session_id,
            part=text_in(entry, "agentId") if entry.get("isSidechain") else "",
            forked_from=text_in(entry, "forkedFrom", "sessionId") or self._session.id,
            time=self._opened,
        )
        self.ready.append(self._session)
        return self._session

    def _record(self, kind: Kind, entry: Table, text: str = "", place: int = 0) -> Record:
        key = self._uuid and f"claude:{self._uuid}:{place}"
        return Record(kind, self._uuid, key, seconds(entry.get("timestamp")), text, "", self._inline)

    def _assistant(self, entry: Table, message: Table) -> None:
        self.ready += self._tools.typed_ahead.released()
        if entry.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        self._note_usage(entry, message)
        for place, block in enumerate(_blocks(message.get("content"))):
            kind = block.get("type")
            if kind == "tool_use":
                self._tools.call(block, self._record("tool", entry, "", place))
            elif kind == "text" and not self._session.part.startswith(_INTERNAL_SUBAGENTS):
                text = text_in(block, "text").strip()
                if text and text != "(no content)":
                    self.ready.append(self._record("reply", entry, text, place))

    def _note_usage(self, entry: Table, message: Table) -> None:
        """Keep a response's latest token counts.

        Each line of a response repeats its usage, and only the last has the final output count.
        """
        response = text_in(message, "id") or self._uuid
        if response and response in self._usage:
            record = self._usage[response][0]
        else:
            if not self._inline:  # the responses of parallel subagents are interleaved
                self._count_usage()
            key = response and f"claude:{response}:usage"
            record = Record("usage", response, key, seconds(entry.get("timestamp")), "", "", self._inline)
            record.model = text_in(message, "model")
        if usage := message.get("usage"):
            self._usage[response] = (record, usage)

    def _count_usage(self) -> None:
        for record, usage in self._usage.values():
            self.ready += usage_records(record, usage)
        self._usage.clear()

    def _user(self, entry: Table, message: Table) -> None:
        texts, results = [], []
        for block in _blocks(message.get("content")):
            if block.get("type") == "tool_result":
                results.append(block)
            else:
                texts.append(text_in(block, "text"))
        is_interrupt = bool(texts) and texts[0].startswith(INTERRUPTED)
        texts = texts[is_interrupt:] if texts and is_from_person(entry) else []
        for block in results:
            has_note = texts and block is results[-1] and not (self._session.part or self._inline)
            self.ready += self._tools.result(block, entry, typed(texts) if has_note else "")
        is_prompt = bool(texts) and not results
        if is_interrupt or is_prompt:
            self.ready += self._tools.typed_ahead.released()
        if is_interrupt:
            self.ready.append(self._record("interrupt", entry, place=-1))
        if is_prompt:
            if not self._inline:
                self._tools.typed_ahead.start_turn()
            self._prompt(entry, texts)

    def _attachment(self, entry: Table) -> None:
        """Record a prompt that was typed during a turn, which gets no `user` line."""
        queued = table_in(entry, "attachment")
        if queued.get("type") != "queued_command":
            return
        self._tools.typed_ahead.forget()
        if queued.get("commandMode", "prompt") == "prompt" and is_from_person(queued):
            self._prompt(entry, [text_in(block, "text") for block in _blocks(queued.get("prompt"))])

    def _prompt(self, entry: Table, texts: list[str]) -> None:
        if not (self._session.part or self._inline) and (text := typed(texts)):
            self.ready += self._tools.plan_file.unpresented()
            self.ready.append(self._record("prompt", entry, text))


def _blocks(content: object) -> list[Table]:
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}]


def _fallback_id(path: str, first: Table) -> str:
    named = _UUID.search(os.path.basename(path))
    return named[0] if named else digest(first)


def _read(source: Source, tally: Tally) -> Iterator[TranscriptHeader | Record]:
    transcript = _Transcript(source.path, tally)
    ready = transcript.ready
    for entry in json_lines(source.path, tally):
        transcript.take(entry)
        yield from ready
        ready.clear()
    transcript.finish()
    yield from ready


def _config(places: Places) -> str:
    return places.folder("CLAUDE_CONFIG_DIR", ".claude")


def _find(places: Places) -> list[str]:
    folders = [_config(places)]
    if not places.environment.get("CLAUDE_CONFIG_DIR"):
        # Some 1.0 releases kept their data here.
        folders.append(os.path.join(places.folder("XDG_CONFIG_HOME", ".config"), "claude"))
    distinct = {os.path.realpath(folder): folder for folder in reversed(folders)}
    patterns = ("projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl")
    return sorted(path for folder in distinct.values() for path in files(folder, *patterns))


def _recognises(path: str, head: bytes) -> bool:
    return any(map(_is_own_line, head.split(b"\n")))


def _is_own_line(line: bytes) -> bool:
    if _OPENING.match(line):  # a long line is cut off, and does not parse
        return True
    entry = table_in(parsed(line))
    if entry.get("type") == "summary":
        return "leafUuid" in entry
    has_content = "content" in table_in(entry, "message")
    return entry.get("type") in _MESSAGES and has_content and entry.keys() >= {"uuid", "sessionId"}


def _retention(places: Places) -> str:
    from recall.adapters._base.injection import settings_in

    days = settings_in(os.path.join(_config(places), "settings.json")).get("cleanupPeriodDays")
    days = days if type(days) is int and days >= 0 else 30
    if days == 0:
        return "keeps no transcripts (cleanupPeriodDays is 0)"
    return f"deletes transcripts after {days} {'day' if days == 1 else 'days'} (cleanupPeriodDays)"


READER = Reader("Claude Code", _find, _recognises, _read, retention=_retention, revision=1)
