"""Take secrets out of text before it is stored. docs/reference/secrets.md says what counts as one.

Each finder yields the spans of one kind of secret. It first looks for a sign with string methods alone. Most
text has none, and then `re` is not imported, which is what lets the hook afford this.
"""

from __future__ import annotations

from recall.core._lean.redaction import signs
from recall.core._lean.text import ends_of, merged_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from recall.core._lean.redaction.shapes import Span

MARK = "[redacted]"
RULES_VERSION = 4  # Raise it when the rules find more, and what is stored is redacted again.

_COLOURS = r"(?:\x1b|\\u001b|\\x1b|\\033)\[[0-9;]{0,20}m"
_MARGIN = 2000
# These two bound the time that contrived text can take.
_MOST_ROUNDS = 6
_MOST_REPEATED = 20


def redact(text: str, keep: Collection[str] = ()) -> str:
    """Return the text with a mark in place of each secret, other than the values in `keep`."""
    return _redact(text, keep)[0]


def secrets_in(text: str) -> list[str]:
    """Return the values that `redact` would take out, each once."""
    return list(dict.fromkeys(_redact(text, ())[1]))


def abridged(text: str, most: int) -> str:
    """Redact a text and cut it to its ends. The cut comes last, since half a secret cannot be recognised."""
    if len(text) > most + 2 * _MARGIN:
        text = ends_of(_marked(text, merged_spans([*_blocks(text)])), most + 2 * _MARGIN)
    return ends_of(redact(text), most)


def without_printed_secrets(command: str, output: str, has_failed: bool = False) -> str:
    """Take out of a command's output what only the command shows to be secret, as with `gh auth token`.

    The output still has to be redacted like any other text.
    """
    if not command or not output:
        return output
    from recall.core._lean.redaction import outputs, shapes

    spans = outputs.find(command, output, has_failed)
    return _marked(output, merged_spans([span for span in spans if not shapes.is_mark(output[slice(*span)])]))


def without_repeats(text: str, secrets: Iterable[str]) -> str:
    """Take out further mentions of secrets that were recognised elsewhere."""
    from recall.core._lean.redaction.shapes import is_random

    distinctive = [value for value in dict.fromkeys(secrets) if is_random(value)]
    for value in sorted(distinctive[:_MOST_REPEATED], key=len, reverse=True):
        text = text.replace(value, MARK)
    return text


def _redact(text: str, keep: Collection[str]) -> tuple[str, list[str]]:
    """Return the redacted text and the values taken out."""
    if "[" in text and ("\x1b[" in text or "1b[" in text or "\\033[" in text):
        import re

        # A colour code can sit inside a secret's name. It goes only if that uncovers something.
        hidden, found = _settled(re.sub(_COLOURS, "", text), keep)
        if found:
            return hidden, found
        hidden, found = _settled(text, keep)
        return (_settled(re.sub(_COLOURS, "", hidden), keep)[0] if found else text), found
    return _settled(text, keep)


def _settled(text: str, keep: Collection[str]) -> tuple[str, list[str]]:
    """Redact until nothing more is found, since a mark can bring a label and a value closer together."""
    found: list[str] = []
    for _ in range(_MOST_ROUNDS):
        spans = _spans(text)
        if not spans or not (spans := [(start, end) for start, end in spans if text[start:end] not in keep]):
            break
        values = [text[start:end] for start, end in spans]
        found += values
        text = without_repeats(_marked(text, spans), values)
    return text, found


def _spans(text: str) -> list[Span]:
    if len(text) < 8:
        return []
    # One byte for each character, so that places in it are places in the text.
    narrow = text.encode("ascii", "replace")
    lowered = narrow.lower().decode()
    words = signs.words_in(narrow)
    spans: list[Span] = []
    if signs.LONG_RUN in (runs := narrow.translate(signs.RUNS)):
        from recall.core._lean.redaction import tokens

        spans += tokens.find(text, narrow, runs)
    if (needles := signs.needles_in(lowered, words)) or not text.isascii():
        from recall.core._lean.redaction import labels

        spans += labels.find(text, lowered, needles)
    if words or signs.has_string(text):
        from recall.core._lean.redaction import forms

        spans += forms.find(text, lowered, words)
    if spans:
        from recall.core._lean.redaction import shapes

        spans = [(start, end) for start, end in spans if not shapes.is_mark(text[start:end])]
    if b"private" in words:
        spans += _blocks(text)
    return merged_spans(spans) if spans else spans


def _blocks(text: str) -> Iterable[Span]:
    from recall.core._lean.redaction import blocks

    return blocks.find(text)


def _marked(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces.append(text[done:start])
        done = end
    return MARK.join([*pieces, text[done:]])
