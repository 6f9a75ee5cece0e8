"""What has been distilled for a vault, what the user agreed to, and how the last runs went.

Sessions are known by a hash, so a forgotten one leaves nothing here.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from typing import Any

from recall.core._lean import fileio
from recall.core._lean.paths import short_hash
from recall.core._lean.scope import Scope
from recall.core._times import day, iso, seconds

_FORMAT = 1
_DAY = 86_400
_FAILURES_TO_WARN = 3

Ledger = dict[str, Any]


def _path(scope: Scope) -> str:
    return os.path.join(scope.home.data, "distill", f"{short_hash(scope.vault)}.json")


def read(scope: Scope) -> Ledger:
    """Return the vault's ledger, with defaults for what it does not hold yet."""
    empty: Ledger = {"sessions": {}, "batches": {}, "agreed": [], "failures": 0}
    return (
        empty
        | dict.fromkeys(("baseline", "last", "upkeep", "daily"))
        | fileio.read_record(_path(scope), _FORMAT)
    )


@contextlib.contextmanager
def editing(scope: Scope) -> Iterator[Ledger]:
    """Give the ledger under its lock, and save it afterwards."""
    with fileio.Lock(_path(scope) + ".lock"):
        ledger = read(scope)
        ledger["baseline"] = ledger["baseline"] or _first_baseline(scope)
        yield ledger
        fileio.write_record(_path(scope), _FORMAT, ledger)


def _first_baseline(scope: Scope) -> float:
    """Return the time before which sessions are not distilled unasked.

    Today's wrapped work is what a first run is expected to take. Anything older has to be asked for.
    """
    first_wrap = scope.home.welcomed
    return (
        max(os.path.getmtime(first_wrap), time.time() - _DAY) if os.path.exists(first_wrap) else time.time()
    )


def begin_call(scope: Scope) -> None:
    """Note in the ledger that a model call has begun.

    It counts as failed until it is known to be good, so that a kill is noticed too.
    """
    with editing(scope) as ledger:
        ledger["last"] = {"time": iso(time.time()), "ok": False, "summary": "no answer has come"}
        ledger["failures"] += 1


def end_call(scope: Scope, summary: str, *, ok: bool) -> None:
    with editing(scope) as ledger:
        ledger["last"] = {"time": iso(time.time()), "ok": ok, "summary": summary}
        ledger["failures"] = 0 if ok else ledger["failures"]


def claim_day(scope: Scope) -> bool:
    """Return True to the first caller of each day, and False to the rest."""
    today = day(time.time())
    if read(scope)["daily"] == today:
        return False
    with editing(scope) as ledger:
        is_first, ledger["daily"] = ledger["daily"] != today, today
    return bool(is_first)


def warning(scope: Scope) -> str:
    """Return a warning once distilling has failed several times running, else nothing.

    Someone who gave it up is not nagged.
    """
    ledger = read(scope)
    if ledger["failures"] < _FAILURES_TO_WARN or seconds(ledger["last"]["time"]) < time.time() - 7 * _DAY:
        return ""
    return f"distilling has failed {ledger['failures']} times running: {ledger['last']['summary']}"
