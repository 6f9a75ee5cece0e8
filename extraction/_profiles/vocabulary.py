"""The user's own terms: those they defined, and uncommon words that they keep using."""

import re
from collections import defaultdict
from typing import NamedTuple

from recall.core._lean.stem import stem
from recall.extraction._profiles.claims import Claim, Observation, claim, sessions_in, widespread_first
from recall.extraction._profiles.corpus import Corpus
from recall.vault._match.rarity import frequency

NEEDS = "a term that you defined, or an uncommon word in 3 different sentences of 2 sessions"
_COMMON = 2.8  # on the Zipf scale
_EVERYDAY = 5.0
_PREFIXES = ("non-", "in-", "re-", "pre-", "no-", "auto-", "multi-", "sub-", "built-", "read-")
_TERM = r"(?P<term>[\"“'`][^\"”'`]{2,40}[\"”'`]|\w[\w.-]{1,39})"
_MEANING = r"(?P<meaning>[^?;]{3,140}?)(?:[.!]?$|;|, (?:so|and|but) )"
_START = r"(?:^|[,:;] )(?:(?:the term|the|an?|btw|fyi|here|and) )?"
_DEFINITIONS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_START}{_TERM} (?:means|stands for|is short for|refers to|is what (?:we|i) call) {_MEANING}",
        rf"\b(?:by|when (?:i|we) say) {_TERM},? (?:i|we) mean {_MEANING}",
        rf"{_START}{_TERM} is (?=(?:our|my) ){_MEANING}",
        r"\b(?:we|i) call (?P<meaning>(?:the|our|my) [^?;\"]{3,80}) (?P<term>[\"“][^\"”]{2,40}[\"”])",
    )
)
_MAY_DEFINE = re.compile(r" (?:means?|stands for|short for|refers to|call|is our|is my) ")
_SPELT_OUT = re.compile(r"\(([A-Z]{2,6})\)")
_WORD = re.compile(r"(?<![\w/.@#'’-])[^\W\d_][\w-]{2,39}(?![\w/(@'’-]|\.\w)")


class Definition(NamedTuple):
    term: str  # as the user spelt it
    meaning: str  # the latest
    seen: list[Observation]  # where it was defined


def claims(corpus: Corpus) -> list[Claim]:
    uses = _uses(corpus)
    defined, found = definitions(corpus), []
    for key, (term, meaning, seen) in defined.items():
        others = [use for use in uses.get(key, []) if use not in seen]
        found.append(claim(f"term {key}", f"{term}: {meaning}", seen + others, term=term, meaning=meaning))
    recurring = [
        claim(f"term {word}", f"{word} (not defined)", seen, term=word, meaning=None)
        for word, seen in uses.items()
        if len(seen) >= 3 and word not in defined and sessions_in(seen) >= 2 and is_uncommon(word)
    ]
    return widespread_first(found) + widespread_first(recurring)


def is_uncommon(word: str) -> bool:
    if not word.isascii() or word.startswith(_PREFIXES):
        return False
    return frequency(stem(word.replace("-", ""))) < _COMMON


def _uses(corpus: Corpus) -> dict[str, list[Observation]]:
    found = defaultdict(list)
    for seen in {seen.text: seen for seen in corpus.sentences}.values():
        for word in set(_WORD.findall(seen.text.lower())):
            found[word].append(seen)
    return found


def definitions(corpus: Corpus) -> dict[str, Definition]:
    """Return the terms that the user defined, each under its lower-case form."""
    found: dict[str, Definition] = {}
    for seen in corpus.sentences:
        if defined := _spelt_out(seen.text) or _defined(seen.text):
            found.setdefault(defined[0].lower(), Definition(*defined, [])).seen.append(seen)
    return found


def _defined(sentence: str) -> tuple[str, str] | None:
    if sentence.endswith("?") or not _MAY_DEFINE.search(sentence.lower()):
        return None
    for pattern in _DEFINITIONS:
        if match := pattern.search(sentence):
            term = match["term"].strip("\"“”'`")
            # "That means we are done" defines nothing.
            if term != match["term"] or term.isupper() or frequency(stem(term.lower())) < _EVERYDAY:
                return term, match["meaning"]
    return None


def _spelt_out(sentence: str) -> tuple[str, str] | None:
    """Return an acronym and its meaning from words such as: the order routing service (ORS)."""
    for match in _SPELT_OUT.finditer(sentence):
        words = sentence[: match.start()].split()[-len(match[1]) :]
        if "".join(word[0] for word in words).upper() == match[1]:
            return match[1], " ".join(words)
    return None
