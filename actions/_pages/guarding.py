"""Guards as a person manages them: from a page to a rule, and their states."""

import os
from typing import Any

from recall.core._lean.errors import InvalidInput, NotFound, Precondition
from recall.core._lean.scope import Scope
from recall.vault._guard import arming
from recall.vault._guard.patterns import first_match
from recall.vault._guard.subjects import subjects
from recall.vault._index.catalog import open_catalog
from recall.vault._pages.page import Page

_Rule = dict[str, Any]


def _proposed(page: Page) -> _Rule:
    return {"id": page.id, "project": page.project, **(page.guard or {})}


def rule_to_arm(page: Page, scope: Scope) -> _Rule:
    if not page.guard:
        cause = "; ".join(page.problems) or "it has no `guard:` block"
        raise InvalidInput(
            f"{page.id} cannot be armed: {cause}. Edit {os.path.join(scope.vault, page.path)}."
        )
    if page.status == "deprecated":
        raise Precondition(f"{page.id} is deprecated. Arm the page that replaced it.")
    for example in page.guard["examples"]:
        if first_match(page.guard["match"], subjects(example, [example], scope.root, scope.root)) is None:
            raise InvalidInput(
                f"The pattern of {page.id} misses its own example `{example}`. Correct the page."
            )
    return _proposed(page)


def overview(scope: Scope) -> list[_Rule]:
    """Each rule with its `state`: armed, changed (the page differs), orphaned (it has none now), unarmed."""
    proposed = {}
    if os.path.isdir(scope.vault) or not arming.armed(scope):
        with open_catalog(scope.home, scope.vault) as catalog:
            proposed = {p.id: _proposed(p) for p in catalog.pages() if p.guard and p.status != "deprecated"}
    guards = []
    for rule in arming.armed(scope):
        in_page = proposed.pop(rule["id"], None)
        state = "orphaned" if in_page is None else "armed" if in_page.items() <= rule.items() else "changed"
        guards.append(rule | {"state": state, "armed": True})
    unarmed = {"vault": scope.vault, "armed_at": None, "state": "unarmed", "armed": False}
    return guards + [rule | unarmed for rule in proposed.values()]


def find(rules: list[_Rule], name: str, noun: str, listing: str = "recall guard list") -> _Rule:
    found = [rule for rule in rules if rule["id"] == name] or [
        r for r in rules if name and r["id"].startswith(name)
    ]
    if not found:
        raise NotFound(f"There is no {noun} {name!r}. See `{listing}`.")
    if len(found) > 1:
        raise InvalidInput(
            f"{name!r} could be {', '.join(rule['id'] for rule in found)}. Give more of the id."
        )
    return found[0]
