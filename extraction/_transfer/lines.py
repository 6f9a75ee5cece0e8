"""The export's format: gzipped JSON lines.

An opening line, a line for each forgotten session, each session's line followed by its records, and a closing
line that shows the file to be whole. Readers ignore keys that they do not know.
"""

import codecs
import contextlib
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from typing import IO, Annotated, Any, NamedTuple

import msgspec

from recall.adapters._base.records import Record
from recall.core._lean.errors import InvalidInput, Precondition
from recall.core._lean.text import one_line
from recall.extraction._store.archive import Header

FORMAT, VERSION = "recall-sessions", 1
MOST_LINE = 4 << 20
MOST_SESSION = 256 << 20  # one is held in memory while it is merged
MOST_RECORDS = 1_000_000
MOST_FILE = 16 << 30
_MOST_NAME = 4096
_MOST_TOKENS = 1 << 40
_LAST_MOMENT = 1e11
_KEY = re.compile(r"[0-9a-f]{15}")
_Hash = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{20}\Z")]


class OpeningLine(msgspec.Struct, tag=FORMAT):
    version: int
    home: str = ""  # the user's, so that paths in it can follow them


class ForgottenLine(msgspec.Struct, tag="forgotten"):
    session: _Hash
    keys: list[Annotated[str, msgspec.Meta(pattern=rf"\A{_KEY.pattern}\Z")]]


class SessionLine(msgspec.Struct, tag="session", omit_defaults=True):
    """The line that comes before a session's records."""

    header: Header
    records: Annotated[int, msgspec.Meta(ge=1, le=MOST_RECORDS)]
    vault: _Hash | None = None  # of the vault's path, unless that is the user's default one
    is_vault_named: bool = False  # by the session's wrap, and not by its folder


class ClosingLine(msgspec.Struct, tag="end"):
    pass


class ExportedSession(NamedTuple):
    about: SessionLine
    records: list[Record]


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(ForgottenLine | SessionLine | ClosingLine).decode
_decode_record = msgspec.json.Decoder(Record).decode


def line(value: msgspec.Struct) -> bytes:
    if len(data := _encode(value) + b"\n") > MOST_LINE:
        raise ValueError(f"a line is larger than {MOST_LINE >> 20} MB")
    return data


def session_lines(session: ExportedSession) -> bytes:
    """Return a session's lines, or raise ValueError if an import would refuse them."""
    _check_header(session.about.header)
    data = line(session.about) + b"".join(line(_checked(record)) for record in session.records)
    _check_size(len(data), len(session.records))
    return data


def _check_size(size: int, records: int) -> None:
    if size > MOST_SESSION or records > MOST_RECORDS:
        raise ValueError(f"a session is over {MOST_SESSION >> 20} MB or {MOST_RECORDS:,} records")


def _check_header(header: Header) -> None:
    names = [value for value in msgspec.structs.astuple(header) if isinstance(value, str)]
    if any(len(name) > _MOST_NAME or "\0" in name for name in names):
        raise ValueError("a session has a name or path that is too long, or holds a NUL")
    if not 0 <= header.opened < _LAST_MOMENT:
        raise ValueError("a session has a time that is out of range")


def _checked(record: Record) -> Record:
    tokens = (record.input_tokens, record.output_tokens, record.cache_read_tokens, record.cache_write_tokens)
    if not _KEY.fullmatch(record.key):
        raise ValueError("a record's key is not 15 hexadecimal digits")
    if not 0 <= record.time < _LAST_MOMENT or max(map(abs, tokens)) > _MOST_TOKENS:
        raise ValueError("a record has a time or a count of tokens that is out of range")
    return record


class Reader:
    """Reads an export, checking each line.

    It takes the file unpacked too, and as an editor may have saved it.
    """

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._name = name
        self._number = self._size = 0
        self._lines = self._read(file)
        with self._explaining():
            self.home = self._opening().home

    def __iter__(self) -> Iterator[ForgottenLine | ExportedSession]:
        with self._explaining():
            while not isinstance(item := _decode(self._next()), ClosingLine):
                yield self._session(item) if isinstance(item, SessionLine) else item
            if next(self._lines, None) is not None:
                raise ValueError("there is more after its end; import each export by itself")

    def _opening(self) -> OpeningLine:
        found: Any = None
        with contextlib.suppress(ValueError, msgspec.DecodeError, RecursionError):
            found = msgspec.json.decode(next(self._lines, ""))
        if not isinstance(found, dict) or found.get("type") != FORMAT:
            raise InvalidInput(
                f"{self._name} was not written by `recall history export`. "
                "For an agent's own transcript, use `recall history index`."
            )
        if isinstance(found.get("version"), int) and found["version"] > VERSION:
            raise Precondition(f"{self._name} was written by a newer recall. Upgrade recall.")
        return msgspec.convert(found, OpeningLine)

    def _session(self, about: SessionLine) -> ExportedSession:
        _check_header(about.header)
        start, records = self._size, []
        for _ in range(about.records):
            records.append(_checked(_decode_record(self._next())))
            _check_size(self._size - start, 0)
        return ExportedSession(about, records)

    def _next(self) -> str:
        if (text := next(self._lines, None)) is None:
            raise EOFError("it ends too soon")
        return text

    def _read(self, file: IO[bytes]) -> Iterator[str]:
        file.seek(0)
        head = file.read(2)
        file.seek(0)
        source: Any = gzip.GzipFile(fileobj=file, mode="rb") if head == b"\x1f\x8b" else file
        encoding = "utf-16" if head in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        stream = io.TextIOWrapper(source, encoding)
        try:
            while text := stream.readline(MOST_LINE + 1):
                self._number, self._size = self._number + 1, self._size + len(text)
                if len(text) > MOST_LINE:
                    raise ValueError(f"a line is larger than {MOST_LINE >> 20} MB")
                if self._size > MOST_FILE:
                    raise ValueError(f"it unpacks to more than {MOST_FILE >> 30} GB")
                if not text.isspace():
                    yield text
        finally:
            if not stream.closed:
                stream.detach()  # the file is the caller's, to read again

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (
            ValueError,
            EOFError,
            RecursionError,
            gzip.BadGzipFile,
            zlib.error,
            msgspec.DecodeError,
        ) as error:
            cause = f"at line {max(self._number, 1):,}: {one_line(str(error), 200)}"
            raise InvalidInput(
                f"{self._name} cannot be imported, {cause}. Copy it again, or export it again."
            ) from None
