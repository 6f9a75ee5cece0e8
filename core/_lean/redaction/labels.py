"""Find the names that speak of a secret, and the value that goes with each."""

from __future__ import annotations

from recall.core._lean.redaction import names
from recall.core._lean.redaction.signs import ALPHANUMERIC

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recall.core._lean.redaction.shapes import Span

_IN_NAMES = ALPHANUMERIC + "_-"
_LONGEST_NAME = 60
_CLOSERS = "\\\"'`]*"
_CELL_ENDS = ("|", " |", "│", " │", ",", ";", "\t", "  ", "\r", "\n", " \n", " \r")
# The bytes of UTF-8 that start no letter of those languages.
_NOT_LETTERS = bytes([*range(0xC3), 0xE2, *range(0xEE, 0x100)])


def find(text: str, lowered: str, needles: list[str]) -> Iterator[Span]:
    """Yield the span of each labelled secret.

    `lowered` is the text in lower-case ASCII, place for place, and `needles` are from `signs.needles_in`.
    """
    labels = [label for needle in needles for label in _named(text, lowered, needle)]
    if not text.isascii():
        labels += _foreign(text)
    if not labels:
        return
    labels = sorted(set(labels))
    done = 0
    for start, end, clarity in labels:
        if end > done and (span := value_of(text, start, end, clarity)):
            done = span[1]
            yield span
    if "\n" in text and (
        headings := [start for start, end, _ in labels if _may_end_cell(text[end : end + 4])]
    ):
        from recall.core._lean.redaction import tables

        yield from tables.find(text, headings)


def value_of(text: str, start: int, end: int, clarity: int) -> Span | None:
    """Return the span of the secret that belongs to the label between `start` and `end`."""
    if _may_be_assigned(text[end : end + 60]):
        from recall.core._lean.redaction import assignments

        if span := assignments.value_of(text, start, end, clarity):
            return span
    from recall.core._lean.redaction import prose

    return prose.value_of(text, start, end, clarity)


def _may_end_cell(after: str) -> bool:
    return after.lstrip(_CLOSERS).startswith(_CELL_ENDS)


def _may_be_assigned(after: str) -> bool:
    rest = after.lstrip(_CLOSERS)
    if rest.lstrip(" \t").startswith(("=", ":", "：", "＝", "?=")) or rest.startswith(
        (">", "</", '("', "('")
    ):
        return True
    is_closed = rest != after
    return (is_closed and rest.startswith((",", " {", ")."))) or rest.lstrip(", \t\r\n")[
        :5
    ].lower() == "value"


def _named(text: str, lowered: str, needle: str) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and clarity of each name that holds the needle."""
    at = lowered.find(needle)
    while at >= 0:
        before, after = text[max(at - _LONGEST_NAME, 0) : at], text[at : at + _LONGEST_NAME]
        start = at - len(before) + len(before.rstrip(_IN_NAMES))
        end = at + len(after) - len(after.lstrip(_IN_NAMES))
        if text[start - 1 : start] == "\\" and text[start] in "nrt" and start < at:
            start += 1  # a newline that is spelled out, as in JSON
        if end > at and (clarity := names.clarity(text[start:end])) is not None:
            if clarity >= names.WEAK and text[start - 1 : start] == " ":
                clarity = names.clarity_after(text[max(start - 16, 0) : start], text[start:end], clarity)
            yield start, end, clarity
        at = lowered.find(needle, max(end, at + 1))


def _foreign(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and clarity of each word for a secret that is not written in ASCII."""
    # Dashes, arrows and emoji are common, and are all that most such text has beyond ASCII.
    if not text.encode("utf-8", "replace").translate(None, _NOT_LETTERS):
        return
    lowered = text.replace("İ", "i").lower()  # the one letter that would grow
    for word, clarity in names.FOREIGN.items():
        at = lowered.find(word)
        while at >= 0:
            end = at + len(word)
            ending = lowered[end : end + 3]
            yield at, end + len(ending) - len(ending.lstrip("ьяюемиа")), clarity
            at = lowered.find(word, end)
