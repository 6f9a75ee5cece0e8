"""Armed guards. The rules are copies kept outside the vault, so no edit or sync of a page changes them."""

from __future__ import annotations

from recall.core._lean import fileio
from recall.core._lean.paths import Home
from recall.core._lean.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.vault._guard.rule import Rule

_FORMAT = 1


def all_armed(home: Home) -> list[Rule]:
    """Return the armed rules of every vault."""
    return list(fileio.read_record(home.arming, _FORMAT).get("guards", []))


def armed(scope: Scope) -> list[Rule]:
    return [rule for rule in all_armed(scope.home) if rule["vault"] == scope.vault]


def store(scope: Scope, page_id: str, rule: Rule | None) -> None:
    """Arm a rule, or with None disarm it."""
    from recall.core._locks import locked

    with locked(scope.home.arming + ".lock"):
        rules = [
            other
            for other in all_armed(scope.home)
            if (other["vault"], other["id"]) != (scope.vault, page_id)
        ]
        fileio.write_record(
            scope.home.arming,
            _FORMAT,
            {"guards": [*rules, {**rule, "vault": scope.vault, "id": page_id}] if rule else rules},
        )


def tripped(scope: Scope, subjects: list[str], faults: list[str]) -> list[tuple[Rule, str]]:
    """Return the rules that object, each with what it matched. Those that deny come first."""
    found = []
    for rule in armed(scope):
        # This brings in `re`, which only an armed guard is worth.
        from recall.vault._guard.patterns import BadPattern, first_match

        try:
            if (
                scope.serves(rule["project"])
                and (subject := first_match(rule["match"], subjects)) is not None
            ):
                found.append((rule, subject))
        except BadPattern as error:
            faults.append(f"The pattern of the guard {rule['id']} {error}.")
    return sorted(found, key=lambda item: item[0]["action"] != "deny")
