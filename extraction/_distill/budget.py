"""The hard daily cap on model calls and tokens, over all vaults."""

import os
import time
from typing import Literal, TypedDict

from recall.core._lean import fileio
from recall.core._lean.errors import Precondition
from recall.core._lean.paths import Home
from recall.core._lean.scope import Scope
from recall.core._times import day

_FORMAT = 1


class Spent(TypedDict):
    day: str
    calls: int
    tokens: int


def lock_path(home: Home) -> str:
    """Return the path of the lock that is held for a whole run.

    Whoever calls `reserve` or `correct` holds it.
    """
    return os.path.join(home.state, "distill.lock")


def today(home: Home) -> Spent:
    """Return the calls and tokens that have been spent today."""
    record, now = fileio.read_record(_path(home), _FORMAT), day(time.time())
    calls, tokens = (record[key] if record.get("day") == now else 0 for key in ("calls", "tokens"))
    return {"day": now, "calls": calls, "tokens": tokens}


def reserve(scope: Scope, tokens: int) -> None:
    """Count a call against today's cap, or raise Precondition if it would pass the cap.

    It is counted before the call, so that a kill or a crash cannot make it free.
    """
    spent = today(scope.home)
    most_calls, most_tokens = scope.settings["distill.daily_calls"], scope.settings["distill.daily_tokens"]
    wanted: list[tuple[Literal["calls", "tokens"], int, int]] = [
        ("calls", 1, most_calls),
        ("tokens", tokens, most_tokens),
    ]
    for name, more, cap in wanted:
        if spent[name] + more > cap:
            raise Precondition(
                f"Nothing was sent: that would pass today's cap of {cap:,} {name} "
                f"({spent[name]:,} are spent). Wait until tomorrow, or raise distill.daily_{name}."
            )
        spent[name] += more
    fileio.write_record(_path(scope.home), _FORMAT, {**spent})


def correct(home: Home, reserved: int, used: int) -> None:
    """Replace the tokens that were reserved for a call with those that it used."""
    spent = today(home)
    fileio.write_record(_path(home), _FORMAT, {**spent, "tokens": max(spent["tokens"] - reserved, 0) + used})


def _path(home: Home) -> str:
    return os.path.join(home.data, "distill", "spent.json")
