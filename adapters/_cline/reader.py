"""Read Cline's session folders and its older task folders.

Both rewrite one JSON file whole.
"""

import os
import re
from collections.abc import Iterator

from recall.adapters._base.reading import (
    Places,
    Reader,
    Source,
    Tally,
    files,
    json_file,
    table_in,
    whole_file,
)
from recall.adapters._base.records import Record, TranscriptHeader
from recall.adapters._cline import tasks
from recall.adapters._cline.sessions import SUFFIX, manifest_path, read

_HOSTS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_STORAGE = "User/globalStorage/saoudrizwan.claude-dev"
_TASK = (
    rb"\A\s*\[\s*\{",
    rb'"role":\s*"user"',
    rb'"(text|content)":\s*"(<task>|<explicit_instructions|<environment_details>)',
)
_SESSION = (rb"\A\s*\{", rb'"agent":\s*"(lead|subagent|teammate)"', rb'"messages":\s*\[')


def _find(places: Places) -> Iterator[str]:
    data = places.folder("CLINE_DATA_DIR", places.folder("CLINE_DIR", ".cline"), "data")
    sessions = places.folder("CLINE_SESSION_DATA_DIR", data, "sessions")
    yield from files(sessions, f"*/*{SUFFIX}")
    for root in (data, *(os.path.join(places.app_config(), host, _STORAGE) for host in _HOSTS)):
        yield from files(root, f"tasks/*/{tasks.NAME}")


def _recognises(_path: str, head: bytes) -> bool:
    return any(all(re.search(mark, head) for mark in marks) for marks in (_TASK, _SESSION))


def _sources(path: str) -> list[Source]:
    """Return the file as a source whose stamp also covers the file beside it.

    The file beside it, with the title or the tokens, may be written later.
    """
    [source] = whole_file(path)
    beside = manifest_path(path) if path.endswith(SUFFIX) else tasks.ui_messages_path(path)
    stamp = whole_file(beside)[0].stamp if os.path.isfile(beside) else ""
    return [source._replace(stamp=f"{source.stamp} {stamp}")]


def _read(source: Source, tally: Tally) -> Iterator[TranscriptHeader | Record]:
    data = json_file(source.path)
    if isinstance(data, list):
        yield from tasks.read(source, data, tally)
    elif isinstance(table_in(data).get("messages"), list):
        yield from read(source, data, tally)
    else:
        tally.skipped += 1


READER = Reader("Cline", _find, _recognises, _read, _sources)
