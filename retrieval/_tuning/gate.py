"""Replay everything typed against the vault as it would be with more symptoms on one page."""

import dataclasses
from collections import ChainMap, defaultdict
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from recall.core._lean.scope import Scope
from recall.retrieval._answers.explain import choice_for
from recall.retrieval._push.choice import Choice
from recall.retrieval._tuning.typed import Typed
from recall.vault._index.catalog import Catalog
from recall.vault._index.compiler import compile_in_memory
from recall.vault._index.features import features, revised_index, terms_in
from recall.vault._match.compiled_vault import Compiled
from recall.vault._pages.page import Page


class _Revised(Compiled):
    """Compiling a large vault anew for each phrase would take hours."""

    def __init__(self, original: Compiled, entries: ChainMap[str, Any]) -> None:
        super().__init__(original.vault, original.shelf)
        self.entries = entries
        self.get = lambda key: entries[key] if key in entries else original.shelf.get(key)


class Trial(NamedTuple):
    page: Page
    compiled: _Revised
    choices: dict[int, Choice]  # by the text's number, for all that could have changed
    gained: list[int]
    lost: list[int]
    unrelated: list[int]

    @property
    def passes(self) -> bool:
        return bool(self.gained) and not self.lost and not self.unrelated


class Replay:
    def __init__(
        self, catalog: Catalog, scope: Scope, typed: list[Typed], progress: Callable[[int, int], None]
    ) -> None:
        self.typed = typed
        self._catalog, self._scope = catalog, scope
        self._compiled = _Revised(compile_in_memory(catalog), ChainMap())
        self._numbers = {self._compiled.page(n)["id"]: n for n in range(self._compiled.get("#pages"))}
        self._pages: dict[str, Page] = {}
        self._with_term: dict[str, set[int]] = defaultdict(set)
        self.choices: list[Choice] = []
        for number, item in enumerate(typed):
            self.choices.append(self._choice(self._compiled, number))
            for term in terms_in(item.text):
                self._with_term[term].add(number)
            progress(number + 1, len(typed))

    def page(self, name: str) -> Page:
        if name not in self._pages:
            self._pages[name] = self._catalog.find(name)
        return self._pages[name]

    def holding(self, phrase: str) -> set[int]:
        """Return the texts that have all of the phrase's words."""
        groups = [self._with_term.get(term, set()) for term in terms_in(phrase)]
        return set.intersection(*groups) if groups else set()

    def _choice(self, compiled: Compiled, number: int) -> Choice:
        item = self.typed[number]
        return choice_for(compiled, self._scope.but(project=item.project), item.text, item.source)

    def _with(self, name: str, symptoms: list[str]) -> tuple[Page, _Revised]:
        page = dataclasses.replace(self.page(name), symptoms=[*self.page(name).symptoms, *symptoms])
        changes = revised_index(self._compiled.get, self._numbers[name], features(page))
        return page, _Revised(self._compiled, ChainMap(changes, self._compiled.entries))

    def catches(self, name: str, symptoms: list[str], number: int) -> bool:
        return name in _pushed(self._choice(self._with(name, symptoms)[1], number))

    def trial(self, name: str, symptoms: list[str], related: Container[int]) -> Trial:
        """Replay the texts with these symptoms added. `related` are those that the page is about."""
        page, compiled = self._with(name, symptoms)
        touched = set().union(*(self._with_term.get(term, ()) for term in compiled.entries.maps[0]))
        touched |= {
            n for n, old in enumerate(self.choices) if any(c.page["id"] == name for c in old.candidates)
        }
        trial = Trial(page, compiled, {n: self._choice(compiled, n) for n in sorted(touched)}, [], [], [])
        for number, choice in trial.choices.items():
            before, after = _pushed(self.choices[number]), _pushed(choice)
            if before - after:
                trial.lost.append(number)
            if new := after - before:
                (trial.gained if new == {name} and number in related else trial.unrelated).append(number)
        return trial

    def adopt(self, trial: Trial) -> None:
        """Start later trials from this one, so that proposals also pass together."""
        self._compiled.entries.update(trial.compiled.entries.maps[0])
        self._pages[trial.page.id] = trial.page
        for number, choice in trial.choices.items():
            self.choices[number] = choice


def _pushed(choice: Choice) -> set[str]:
    return {candidate.page["id"] for candidate in choice.pushed}
