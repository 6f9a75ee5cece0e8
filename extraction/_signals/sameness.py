"""Tell whether two signals say the same."""

import functools
from typing import TypedDict

from recall.core._lean.stem import stem
from recall.core._lean.words import pieces

_EMPTY = frozenset(
    map(
        stem,
        (
            "a an the any all my our your this that it its to of in on for with and or is are be was i we "
            "you me use using run running do does dont not no nope never ever always please just again "
            "stop here said told meant can may should must ok now"
        ).split(),
    )
)
_ALIKE = 0.7


class Said(TypedDict):
    quote: str
    subject: str


@functools.lru_cache(4096)
def gist(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's meaning."""
    return frozenset(stem(piece.lower()) for piece in pieces(text)) - _EMPTY


def gist_of(signal: Said) -> frozenset[str]:
    return gist(signal["subject"] or signal["quote"])


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one) and len(one & other) >= _ALIKE * len(one | other)
