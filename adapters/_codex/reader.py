"""Read Codex's transcripts (rollouts): JSON lines, compressed with age if the user has asked."""

import contextlib
import importlib
import io
import itertools
import os
import re
from collections.abc import Iterator
from typing import IO, Any

from recall.adapters._base.reading import (
    Places,
    Reader,
    Source,
    Table,
    Tally,
    digest,
    files,
    head_of,
    json_lines,
    parsed,
    table_in,
)
from recall.adapters._base.records import Record, TranscriptHeader
from recall.adapters._codex.rollout import Rollout
from recall.core._lean.errors import InvalidInput

_ZSTD = b"\x28\xb5\x2f\xfd"
# The first line holds the system prompt, so it may be cut off.
_OPENING = re.compile(rb'[^\n]{0,200}?"type": ?"(?:session_meta|response_item|event_msg)", ?"payload": ?\{')
_NAMED = re.compile(r"rollout-.*?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")


def _zstd() -> Any:
    for name in ("compression.zstd", "zstandard"):
        with contextlib.suppress(ImportError):
            return importlib.import_module(name)
    raise InvalidInput("it is compressed with zstd: install `zstandard` to read it")


@contextlib.contextmanager
def _decompressed(path: str) -> Iterator[IO[bytes]]:
    zstd = _zstd()
    try:
        with open(path, "rb") as file, io.BufferedReader(zstd.open(file, "rb")) as plain:
            yield plain
    except (zstd.ZstdError, EOFError) as error:
        raise InvalidInput(f"its zstd data is damaged: {error}") from error


def _lines(path: str, tally: Tally) -> Iterator[Table]:
    is_compressed = head_of(path).startswith(_ZSTD)
    with _decompressed(path) if is_compressed else contextlib.nullcontext(path) as source:
        yield from json_lines(source, tally)


def _header(line: Table) -> Table:
    if line.get("type") == "session_meta":
        return table_in(line, "payload")
    is_bare = {"id", "timestamp"} <= line.keys() <= {"id", "timestamp", "instructions", "git"}
    return line if is_bare else {}


def _read(source: Source, tally: Tally) -> Iterator[TranscriptHeader | Record]:
    lines = _lines(source.path, tally)
    if (first := next(lines, None)) is None:
        return
    meta, named = _header(first), _NAMED.match(os.path.basename(source.path))
    rollout = Rollout(meta, named[1] if named else digest(first), tally)
    yield rollout.session
    for line in lines if meta else itertools.chain([first], lines):
        yield from rollout.take(line)
    yield from rollout.tools.unanswered()


def _find(places: Places) -> list[str]:
    names = ("rollout-*.jsonl", "rollout-*.jsonl.zst")
    patterns = (f"{folder}/**/{name}" for folder in ("sessions", "archived_sessions") for name in names)
    return files(places.folder("CODEX_HOME", ".codex"), *patterns)


def _recognises(path: str, head: bytes) -> bool:
    if head.startswith(_ZSTD):
        if os.path.basename(path).startswith("rollout-"):
            return True
        try:
            with _decompressed(path) as plain:
                head = plain.read(1 << 16)
        except (InvalidInput, OSError):
            return False
    return bool(_OPENING.match(head) or _header(table_in(parsed(head.partition(b"\n")[0]))))


READER = Reader("Codex", _find, _recognises, _read, revision=1)
