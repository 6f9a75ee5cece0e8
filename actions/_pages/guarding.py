"""Guards as a person manages them: from a page to a rule, and their states."""

import os
import time
from collections.abc import Callable, Mapping
from typing import TypedDict, TypeVar

from recall.actions._actor import require_person
from recall.actions._result import Result, table
from recall.core._lean.errors import InvalidInput, NotFound, Precondition
from recall.core._lean.scope import Scope
from recall.core._times import iso
from recall.vault._guard import arming
from recall.vault._guard.patterns import first_match
from recall.vault._guard.rule import Listed, Proposed, Rule
from recall.vault._guard.subjects import subjects
from recall.vault._index.catalog import open_catalog
from recall.vault._pages.page import Page

_Named = TypeVar("_Named", bound=Mapping[str, object])


class Guards(TypedDict):
    guards: list[Listed]


class Disarmed(TypedDict):
    id: str


class Miss(TypedDict):
    """An example that an agent's hook let through."""

    agent: str
    example: str


class Proof(TypedDict):
    id: str
    state: str
    checks: int
    misses: list[Miss]


class Proofs(TypedDict):
    guards: list[Proof]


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


def arm(scope: Scope, name: str, confirm: Callable[[Rule], None], *, dry_run: bool = False) -> Result[Rule]:
    """Put a page's guard in force. `confirm` is given the rule, and raises unless the person agrees."""
    require_person("arm a guard")
    with open_catalog(scope.home, scope.vault) as catalog:
        rule = rule_to_arm(catalog.find(name), scope)
    confirm(rule)
    rule["armed_at"] = iso(time.time())
    if not dry_run:
        arming.store(scope, rule["id"], rule)
    return Result("guard-arm", rule, f"Armed {rule['id']}. It holds in running sessions too.")


def disarm(scope: Scope, name: str) -> Result[Disarmed]:
    require_person("disarm a guard")
    rule = find(arming.armed(scope), name, "armed guard")
    arming.store(scope, rule["id"], None)
    return Result("guard-disarm", {"id": rule["id"]}, f"Disarmed {rule['id']}.")


def listed(scope: Scope) -> Result[Guards]:
    guards = overview(scope)
    rows = [(guard["id"], guard["state"], guard["action"], guard["match"]) for guard in guards]
    text = table(rows) or "No page has a guard."
    if any(guard["state"] == "changed" for guard in guards):
        text += "\n\nchanged: the page has another rule now. The one shown holds until you arm again."
    return Result("guard-list", {"guards": guards}, text, rows)


def tested(scope: Scope, name: str | None, prove: Callable[[Listed], Proof]) -> Result[Proofs]:
    """Try one guard, or all, on their examples. `prove` runs the real hook."""
    guards = overview(scope)
    proofs = [prove(guard) for guard in ([find(guards, name, "guard")] if name else guards)]
    lines = []
    for proof in proofs:
        misses = [f"\n      {miss['agent']} lets through: {miss['example']}" for miss in proof["misses"]]
        verdict = "FAIL" if misses else "ok" if proof["checks"] else "none"
        outcome = f"{proof['checks']} checks" if proof["checks"] else "it has no examples; add some"
        lines.append(f"{verdict:4}  {proof['id']} ({proof['state']}): {outcome}{''.join(misses)}")
    status = Precondition.exit_status if any(proof["misses"] for proof in proofs) else 0
    text = "\n".join(lines) or "No page has a guard."
    return Result("guard-test", {"guards": proofs}, text, exit_status=status)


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
