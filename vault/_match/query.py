"""A prompt or a command's output, read against a compiled vault."""

from __future__ import annotations

from math import log

from recall.core._lean.text import ends_of
from recall.core._lean.words import pieces
from recall.vault._match import typos
from recall.vault._match.compiled_vault import Compiled
from recall.vault._match.rarity import frequency, terms_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from recall.vault._match.compiled_vault import TermEntry

_MOST_TEXT = 600_000
_MOST_WORDS = 40_000
_MOST_CORRECTIONS = 24
# A long text is judged by its best stretch of this many words, so one telling line is not drowned.
_WINDOW = 50
_UNUSUAL = 0.01  # as a share of turns
_ADDRESS = frozenset(("you", "please", "lets"))


class Query:
    def __init__(
        self, compiled: Compiled, text: str, *, is_output: bool, share_of: Callable[[str], float]
    ) -> None:
        self.is_output = is_output
        self._share_of = share_of
        self._novelties: dict[str, float] = {}
        self._compiled = compiled
        self._entries: dict[str, TermEntry | None] = {}
        self._corrections_left = 0 if is_output else _MOST_CORRECTIONS
        lines = list(dict.fromkeys(ends_of(text, _MOST_TEXT).strip().splitlines()))
        self.words = pieces("\n".join(lines))
        if len(self.words) > _MOST_WORDS:
            self.words[_MOST_WORDS // 2 : -_MOST_WORDS // 2] = []
        starts = range(0, max(len(self.words) - _WINDOW // 2, 1), _WINDOW // 2)
        self.windows = [self.words[start : start + _WINDOW] for start in starts]
        self.terms = {word: self._read(word) for word in dict.fromkeys(self.words)}
        everything = {term for terms in self.terms.values() for term in terms}
        language = compiled.get("#language")
        self.families = 0
        for term in everything.intersection(language["families"]):
            self.families |= language["families"][term]
        self.reports_fault = is_output or not everything.isdisjoint(language["faults"])
        self.addresses_agent = not is_output and not _ADDRESS.isdisjoint(map(str.lower, self.terms))
        openers = [] if is_output or not lines else _first_words(lines[0])
        asks = [terms_of(word)[0] in language["requests"] for word in openers]
        self.opens_with_request, self.ends_with_request = any(asks[:1]), any(asks[1:])

    def entry(self, term: str) -> TermEntry | None:
        if term not in self._entries:
            self._entries[term] = self._compiled.get(term)
        return self._entries[term]

    def weight(self, term: str) -> float:
        """Return what a term of the vault counts for."""
        return entry[0] if (entry := self.entry(term)) else 0.0

    def synonyms(self, term: str) -> list[str]:
        """Return the vault's terms that this one may mean."""
        return entry[-1] if (entry := self.entry(term)) else []

    def novelty(self, term: str) -> float:
        """Return 1 for a term that is unusual in this project's sessions, and less the commoner it is."""
        if term not in self._novelties:
            self._novelties[term] = log(max(self._share_of(term), _UNUSUAL)) / log(_UNUSUAL)
        return self._novelties[term]

    def _read(self, word: str) -> list[str]:
        terms = terms_of(word)
        is_plain = len(terms) == 1 and word[1:].islower() and typos.can_be_misspelt(word)
        if is_plain and self._corrections_left and not self.entry(terms[0]) and not frequency(terms[0]):
            self._corrections_left -= 1
            return [typos.corrected(word.lower(), self._compiled.get) or terms[0]]
        return terms


def _first_words(line: str) -> list[str]:
    sentences = line[:2000].replace("? ", ". ").replace("! ", ". ").split(". ")
    return [word for sentence in sentences for word in pieces(sentence[:40])[:1]]
