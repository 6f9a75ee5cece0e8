"""Guards as a person manages them: from a page to a rule, and their states."""

import os
from collections.abc import Mapping
from typing import TypeVar

from recall.core._lean.errors import InvalidInput, NotFound, Precondition
from recall.core._lean.scope import Scope
from recall.vault._guard import arming
from recall.vault._guard.patterns import first_match
from recall.vault._guard.rule import Listed, Proposed, Rule
from recall.vault._guard.subjects import subjects
from recall.vault._index.catalog import open_catalog
from recall.vault._pages.page import Page

_Named = TypeVar("_Named", bound=Mapping[str, object])


def _as_rule(page: Page, guard: Proposed, scope: Scope) -> Rule:
    return {"id": page.id, "project": page.project, **guard, "vault": scope.vault, "armed_at": None}


def rule_to_arm(page: Page, scope: Scope) -> Rule:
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
    return _as_rule(page, page.guard, scope)


def overview(scope: Scope) -> list[Listed]:
    """Return the vault's armed rules, and then those that its pages only propose."""
    proposed = {}
    if os.path.isdir(scope.vault) or not arming.armed(scope):
        with open_catalog(scope.home, scope.vault) as catalog:
            current = (page for page in catalog.pages() if page.status != "deprecated")
            proposed = {page.id: _as_rule(page, page.guard, scope) for page in current if page.guard}
    guards: list[Listed] = []
    for rule in arming.armed(scope):
        in_page = proposed.pop(rule["id"], None)
        is_same = in_page and {**in_page, "armed_at": rule.get("armed_at")}.items() <= rule.items()
        guards.append(
            {**rule, "state": "armed" if is_same else "changed" if in_page else "orphaned", "armed": True}
        )
    return guards + [{**rule, "state": "unarmed", "armed": False} for rule in proposed.values()]


def find(among: list[_Named], name: str, noun: str, listing: str = "recall guard list") -> _Named:
    """Return the one whose `id` is `name`, or starts with it."""
    by_id = {str(one["id"]): one for one in among}
    found = [name] if name in by_id else [one for one in by_id if name and one.startswith(name)]
    if not found:
        raise NotFound(f"There is no {noun} {name!r}. See `{listing}`.")
    if len(found) > 1:
        raise InvalidInput(f"{name!r} could be {', '.join(found)}. Give more of the id.")
    return by_id[found[0]]
