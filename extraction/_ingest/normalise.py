"""Turn a reader's raw records into what may be stored: redacted, abridged, dated and keyed."""

import functools
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b

import msgspec

from recall.adapters import _registry
from recall.adapters._base.failure import reads_as_error
from recall.adapters._base.reading import Source, Tally
from recall.adapters._base.records import BESIDE_CALL, Record, TranscriptHeader, own_words
from recall.core._config import projects, spellings
from recall.core._lean.paths import Home, is_within
from recall.core._lean.purged import Purged
from recall.core._lean.redaction import (
    MARK,
    abridged,
    redact,
    secrets_in,
    without_printed_secrets,
    without_repeats,
)
from recall.core._lean.text import one_line, well_formed
from recall.extraction._ingest import diffs, episodes
from recall.extraction._store.archive import Header
from recall.extraction._store.retention import Policy

_MOST_MESSAGE = 32_000
_MOST_COMMAND = 4000
_MOST_FAILURE = 4000
_MOST_OUTPUT = 600
_MOST_FILES = 200
# Gemini CLI escapes the brackets. A block that an agent cut short has no end.
_OWN_BLOCK = re.compile(
    r"(?:<|&lt;)recall-memory(?:>|&gt;)\s+(?:Reference|The (?:user|team).{1,6}s notes|Worth keeping)"
    r".*?(?:/recall-memory(?:>|&gt;)|\Z)",
    re.DOTALL,
)
_UNASKED = re.compile(
    r"recall guard: .*(?:The user forbids this|they cannot be asked here|not run|to remind you)\."
)
_OWN_COMMAND = re.compile(
    r"(?:^|[;&|(/]\s*)recall (?:search|show|list|match|fix|blame|sessions|wake|check|review|add|distill"
    r"|signals|profile|metrics|usage|tune|page|history)\b",
    re.MULTILINE,
)
# Starts each prompt that recall writes for a model. Such a turn is recall's own, whoever pasted it.
OWN_PROMPT = "[recall distill]"


def transcripts(
    agent: str, source: Source, tally: Tally, policy: Policy, refused: list[str]
) -> Iterator[tuple[Header, Iterator[Record]]]:
    """Yield the header and the cleaned records of each session that the policy admits.

    The ids of the others go into `refused`. A header is complete once its records are used up.
    """
    current: list[TranscriptHeader] = []

    def session_of(item: TranscriptHeader | Record) -> int:
        if isinstance(item, TranscriptHeader):
            current.append(item)
        return len(current)

    for number, items in itertools.groupby(_registry.reader(agent).read(source, tally), session_of):
        records = (item for item in items if isinstance(item, Record))
        if not number or (first := next(records, None)) is None:
            continue
        session = current[number - 1]
        header, project = _header(agent, session, source)
        # This may be the first sight of a new name or place, which the policy cannot know of.
        was_excluded = any(policy.is_excluded(name, "") for name in project.names) or any(
            policy.is_excluded(header.project, place) for place in project.folders
        )
        if not was_excluded and not policy.refuses(agent, header.session, header.project, header.folder):
            start = session.time or source.modified
            yield header, _cleaned(itertools.chain([first], records), session, header, start, policy)
            continue
        refused.append(header.session)
        if number == 1 and source.path.endswith(".jsonl"):
            return  # an excluded project's file is read no further than the line that names its folder


def _header(agent: str, session: TranscriptHeader, source: Source) -> tuple[Header, projects.Project]:
    folder = well_formed(session.folder).replace("\0", "")
    folder = os.path.realpath(folder) if os.path.isabs(folder) else folder
    project = _project_of(folder, well_formed(session.remote))
    session_id, part, path = map(well_formed, (session.id, session.part, source.path))
    header = Header(
        agent, session_id, part, project.id, project.root, folder, source=path, opened=session.time
    )
    return header, project


@functools.cache
def _project_of(folder: str, remote: str) -> projects.Project:
    if not os.path.isabs(folder) or (remote and not os.path.isdir(folder)):
        name = spellings.of_remote(projects.normalise(remote), remote)[0]
        return projects.Project(name or folder, folder, folder, (projects.normalise(remote),))
    if os.path.isdir(folder):
        return projects.identify(folder, is_passing=True)
    if known := projects.of_gone_folder(Home.find(), folder):
        return known
    nearest = folder
    while not os.path.isdir(nearest):
        nearest = os.path.dirname(nearest)
    project = projects.identify(nearest, is_passing=True)
    # A folder that is gone belongs to the repository around it, unless that is one of dotfiles.
    if not os.path.exists(os.path.join(project.root, ".git")) or is_within(
        os.path.expanduser("~"), project.root
    ):
        return projects.Project(folder, folder, folder)
    # Agents make worktrees inside the checkout, as in .claude/worktrees/name, and remove them when done.
    return project._replace(root=folder) if "worktrees/" in folder[len(nearest) - 10 :] else project


def _cleaned(
    records: Iterable[Record], session: TranscriptHeader, header: Header, moment: float, policy: Policy
) -> Iterator[Record]:
    occurrences: Counter[bytes] = Counter()
    is_censored = is_own_turn = False
    window = _FixWindow()
    for record in records:
        record.time = moment = record.time or moment
        if record.kind == "prompt" and not record.form:
            is_own_turn = f"{OWN_PROMPT} " in record.text[:2000]
        if is_own_turn and record.kind != "usage":
            continue
        if policy.strings.fingerprints:
            record = _without(record, policy.strings)  # before a cut could leave half of one
        if record.kind == "tool":
            if not window.is_open():
                record.changes = ()
            _clean_call(record)
            window.follow(record)
        elif record.kind in ("prompt", "reply"):
            record.text = _clean_text(record.text, _MOST_MESSAGE)
            if record.kind == "prompt":
                window.follow(record)
            is_from_agent = (
                record.kind == "prompt" and not record.form and (header.part or record.in_subagent)
            )
            if not record.text or is_from_agent:
                continue
            if record.tool:
                record.tool = well_formed(record.tool[:200])
                if _is_beside_forgotten(record, policy):
                    continue
        elif record.kind == "compaction":
            # It may sum up what is forgotten.
            record.text = "" if is_censored else _clean_text(record.text, _MOST_MESSAGE)
        else:
            record.text, record.model = "", well_formed(record.model)
        record.id = well_formed(record.id)
        if not record.key:
            record.key = _key_by_content(header, record, occurrences)
        record.key = _stored_key(record.kind, record.key)
        if record.key in policy.forgotten_keys:
            is_censored = True
        else:
            yield record
    header.title = "" if is_censored else one_line(_clean_text(policy.strings.hide(session.title), 400), 200)
    header.forked_from, header.is_headless = well_formed(session.forked_from), session.is_headless
    header.has_failures_marked = True


def _is_beside_forgotten(record: Record, policy: Policy) -> bool:
    """Tell whether a record's call was forgotten, perhaps by a release that did not read such records."""
    return _stored_key("tool", record.key.partition(BESIDE_CALL)[0]) in policy.forgotten_keys


class _FixWindow:
    """Tells whether an edit comes soon enough after an error to be part of its fix."""

    def __init__(self) -> None:
        self._calls_left = 0

    def is_open(self) -> bool:
        return self._calls_left > 0

    def follow(self, record: Record) -> None:
        has_failed = record.action == "run" and record.outcome == "failed"
        if has_failed or (record.kind == "prompt" and episodes.has_pasted_error(record.text)):
            self._calls_left = episodes.MOST_CALLS
        elif record.kind == "tool":
            self._calls_left -= 1


def clean_again(header: Header, records: list[Record]) -> None:
    """Redact and abridge a stored session again, in place.

    What goes to or comes from another machine may have been stored under older rules.
    """
    header.title = one_line(_clean_text(header.title, 400), 200)
    for record in records:
        if record.kind == "tool":
            _clean_call(record)
        else:
            has_text = record.kind in ("prompt", "reply", "compaction")
            record.text = _clean_text(record.text, _MOST_MESSAGE) if has_text else ""
            record.command, record.files, record.changes = "", (), ()


def redacted(record: Record) -> Record:
    """Return a copy of an archived record with today's rules applied. It is equal if they find nothing."""
    command = redact(record.command)
    return msgspec.structs.replace(
        record,
        text=redact(_output_of(record, command)),
        command=command,
        files=tuple(map(redact, record.files)),
        changes=diffs.rewritten(record.changes, redact),
    )


def redacted_again(
    header: Header, records: Iterable[Record], purged: Purged
) -> Iterator[tuple[Record, Record]]:
    """Yield each archived record beside what it is under today's rules, without the purged strings.

    A key that was made from the content is made again, or the transcript would bring the record twice.
    """
    before: Counter[bytes] = Counter()
    after: Counter[bytes] = Counter()
    for old in records:
        new = redacted(_without(old, purged) if purged.fingerprints else old)
        old_key, new_key = _key_by_content(header, old, before), _key_by_content(header, new, after)
        if old_key != new_key and old.key == _stored_key(old.kind, old_key):
            new = msgspec.structs.replace(new, key=_stored_key(new.kind, new_key))
        yield old, new


def _without(record: Record, purged: Purged) -> Record:
    text, command, *files = map(purged.hide, (record.text, record.command, *record.files))
    changes = diffs.rewritten(record.changes, purged.hide)
    return msgspec.structs.replace(record, text=text, command=command, files=tuple(files), changes=changes)


def _key_by_content(header: Header, record: Record, occurrences: Counter[bytes]) -> str:
    """Return a key for a record to which its agent gave none, and count the record.

    Summaries, questions and what a call asked are no part of it, since older archives lack them.
    """
    if record.kind == "tool":
        content = f"{record.command if record.action else ''} {record.files}"
    else:
        content = "" if record.kind == "compaction" else own_words(record)
    digest = _digest(f"{header.agent} {header.session} {header.part} {record.kind} {content}")
    occurrences[digest] += 1
    return f"{digest.hex()} {occurrences[digest]}"


def _stored_key(kind: str, key: str) -> str:
    return _digest(f"{kind} {key}").hex()[:15]  # fits an SQLite integer


def _output_of(record: Record, clean_command: str) -> str:
    """Return a record's text without the secrets that its command prints, or holds and the output repeats."""
    if record.action != "run":
        return record.text
    text = without_printed_secrets(record.command, record.text, record.outcome == "failed")
    return without_repeats(text, secrets_in(record.command)) if MARK in clean_command else text


def _digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()


def _clean_text(text: str, most: int) -> str:
    if not text:
        return ""
    if "recall-memory" in text:
        text = _OWN_BLOCK.sub("", text)
    return well_formed(abridged(text, most)).replace("\0", "").strip()


def mark_hidden_failure(record: Record) -> None:
    """Mark a command as failed if its output reads as an error, though the agent reported none."""
    if record.action == "run" and record.outcome == "ok" and reads_as_error(record.command, record.text):
        record.outcome = "failed"


def _clean_call(record: Record) -> None:
    """Redact and abridge a tool call, in place.

    Output is kept for commands and failures. Of a file's content, only a few changed lines are.
    """
    if record.outcome in ("refused", "failed") and _UNASKED.search(record.text[:2000]):
        record.outcome, record.text = "guarded", ""
    mark_hidden_failure(record)
    is_own = "recall" in record.tool or ("recall " in record.command and _OWN_COMMAND.search(record.command))
    is_kept = (
        not is_own and record.outcome != "refused" and (record.action == "run" or record.outcome == "failed")
    )
    is_own_request = not record.action and (is_own or OWN_PROMPT in record.command)
    command = "" if is_own_request else _clean_text(record.command, _MOST_COMMAND)
    record.text = (
        _clean_text(
            _output_of(record, command), _MOST_FAILURE if record.outcome == "failed" else _MOST_OUTPUT
        )
        if is_kept
        else ""
    )
    record.command = command
    record.tool = well_formed(record.tool[:200])
    if record.changes:
        record.changes = diffs.stored(record)
    record.files = tuple(map(_clean_path, record.files[:_MOST_FILES]))


@functools.lru_cache(maxsize=1000)  # a session comes back to its files
def _clean_path(path: str) -> str:
    return _clean_text(path, 1000)
