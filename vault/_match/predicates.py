"""Evaluate a page's conditions, once they are parsed. The hook does this, so it needs no regex.

`conditions.py` parses them. Only those about a package or a config file load the parsers for such files.
"""

from __future__ import annotations

import time

from recall.core._lean.redaction import redact
from recall.core._lean.text import one_line
from recall.vault._match.project_files import Undecided, digest_of, exists

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

HOLDS, BROKEN, UNKNOWN = "holds", "broken", "unknown"
Outcome = tuple[str, str]  # one of those, and why
Predicate = tuple[str, ...]  # the condition's text, its kind, and the arguments of that kind
NO_HASH = "no hash was recorded; `recall decide --holds-while` records one"


def outcome(predicate: Predicate, root: str, claim_status: Callable[[str], str]) -> Outcome:
    """Say whether the predicate holds in the project at `root`, and why. Never raises."""
    text, kind, *arguments = predicate
    try:
        if kind == "question":
            state, reason = UNKNOWN, f"does this still hold: {text}"
        else:
            holds, reason = _test(kind, arguments, root, claim_status)
            state = HOLDS if holds else BROKEN
    except Undecided as error:
        state, reason = UNKNOWN, f"`{text}` cannot be checked: {error}"
    except Exception:  # a parser's message may quote the file, so it is not passed on
        state, reason = UNKNOWN, f"`{text}` cannot be checked: its date or file cannot be read"
    return state, one_line(redact(reason), 300)


def _test(kind: str, arguments: list[str], root: str, claim_status: Callable[[str], str]) -> tuple[bool, str]:
    name = arguments[0]
    if kind == "until":
        holds = time.time() < float(arguments[1])
        return holds, f"it {'is' if holds else 'was'} valid until {name}"
    if kind == "exists":
        return (True, f"{name} exists") if exists(root, name) else (False, f"{name} is gone")
    if kind == "unchanged":
        return _unchanged(root, *arguments)
    if kind == "claim":
        return _claim(claim_status(name), *arguments)
    if kind == "package":
        from recall.vault._match.package_versions import is_in_range

        return is_in_range(root, *arguments)
    if kind == "config":
        from recall.vault._match.config_values import has_value

        return has_value(root, *arguments)
    raise Undecided(name)  # malformed, and this says how


def _unchanged(root: str, name: str, recorded: str) -> tuple[bool, str]:
    if (digest := digest_of(root, name)) is None:
        return False, f"{name} is gone"
    if not recorded:
        raise Undecided(NO_HASH)
    return (True, f"{name} is unchanged") if digest.startswith(recorded) else (False, f"{name} has changed")


def _claim(status: str, key: str, wanted: str, negation: str) -> tuple[bool, str]:
    if not status:
        raise Undecided("no decision has that claim key")
    matches = status != "current" if wanted == "retired" else status == wanted.replace("active", "current")
    return matches != bool(negation), f"the claim {key} is {status}"
