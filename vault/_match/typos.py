"""Match a misspelt word to one of the pages' key words: one letter wrong, missing, extra or swapped."""

from __future__ import annotations

from recall.core._lean.stem import stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_SHORTEST = 5


def can_be_misspelt(word: str) -> bool:
    return _SHORTEST <= len(word) <= 40 and word.isascii() and word.isalpha()


def spellings(words: Iterable[str]) -> list[str]:
    """Return those of the words in which a slip can be corrected, in lower case."""
    return sorted({word.lower() for word in words if can_be_misspelt(word)})


def _keys(word: str) -> tuple[str, str]:
    # One slip cannot spoil both ends.
    return f"#starts {word[:2]}", f"#ends {word[-3:]}"


def index(words: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
    """Return the entries in which `corrected` looks up these words.

    They are filed both as written and as stems, since a slip in a word's ending keeps it from being stemmed.
    """
    entries: dict[str, list[tuple[str, str]]] = {}
    for form, term in sorted({(form, stem(word)) for word in words for form in (word, stem(word))}):
        for key in _keys(form) if len(form) >= _SHORTEST else ():
            entries.setdefault(key, []).append((form, term))
    return entries


def corrected(word: str, look_up: Callable[[str], list[tuple[str, str]] | None]) -> str | None:
    """Return the term that the word was probably meant to be."""
    for typed in dict.fromkeys((word, stem(word))):
        for key in _keys(typed):
            for form, term in look_up(key) or ():
                if -2 < len(form) - len(typed) < 2 and _one_slip_apart(typed, form):
                    return term
    return None


def _one_slip_apart(one: str, other: str) -> bool:
    at, shorter = 0, min(len(one), len(other))
    while at < shorter and one[at] == other[at]:
        at += 1
    a, b = one[at:], other[at:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
