"""How words go into SQLite's FTS5 and how a query comes out of any text."""

import functools
import re

from recall.core._lean.words import camel_parts, is_cjk, pieces, words

TOKENIZER = "porter unicode61 remove_diacritics 2"
_JOINT = re.compile(r"[A-Z](?<=[A-Za-z0-9].)[A-Za-z0-9]*")
_MOST_TERMS = 64
_parts_of = functools.lru_cache(maxsize=20_000)(camel_parts)  # a session repeats its identifiers
_FILLER = frozenset(
    (
        "a an and are as at be been but by can could did do does for from had has have how i if in is it "
        "its me my of on or our should so that the their them then there these they this to was we were "
        "what when where which who why will with would you your"
    ).split()
)


def indexed(text: str) -> str:
    """Return the words of `words`, with as much as possible left to FTS5, which is far quicker at it."""
    plain = text.replace("'", "") if text.isascii() else " ".join(pieces(text))
    parts = [part for word in _with_joints(plain) for part in _parts_of(word)]
    return " ".join([plain, *parts]) if parts else plain


def _with_joints(text: str) -> list[str]:
    found = []
    for joint in _JOINT.finditer(text):
        start = joint.start()
        while start and text[start - 1].isalnum() and joint.start() - start < 80:
            start -= 1
        found.append(text[start : joint.end()])
    return found


def query_terms(text: str) -> list[str]:
    """Return the distinct words worth searching for. Filler counts only when there is nothing else."""
    terms = list(dict.fromkeys(words(text)))
    return ([term for term in terms if term not in _FILLER] or terms)[:_MOST_TERMS]


def any_of(terms: list[str]) -> str:
    """Return an FTS5 query. Terms hold only letters and digits and are quoted, so none is an operator."""
    return " OR ".join(f'"{term}"' + ("*" if len(term) == 1 and is_cjk(term) else "") for term in terms)
