"""Run the real hook over the bundled example vault, in a temporary home."""

import os
import shutil
import textwrap
from typing import Any

from recall.adapters._events import Event
from recall.adapters._registry import NAMES
from recall.core import _log
from recall.core._scope import Scope
from recall.launcher import _guards, _rehearsal
from recall.launcher._render import Result
from recall.vault import _guard

EXAMPLE_VAULT = os.path.join(os.path.dirname(__file__), "_example")
EXAMPLE_PROJECT = "example.com/acme/shop"
# Doctor uses these too, to see that a hook fires.
MATCHING_PROMPT = "my teammate's commits vanished after I pushed the rebased branch"
MATCHING_PAGE = "force-push-discards-commits"


def copy_example(scope: Scope) -> None:
    shutil.copytree(EXAMPLE_VAULT, scope.vault, copy_function=shutil.copyfile)
    _rehearsal.compile_now(scope)


def play() -> Result:
    events = {
        "push": _rehearsal.prompt(MATCHING_PROMPT),
        "silence": _rehearsal.prompt("rename the user column to account and update the docs"),
        "near miss": _rehearsal.prompt("the postgres connection string is wrong"),
        "guard": _rehearsal.action("cd shop && git push --force origin main"),
    }
    with _rehearsal.scratch_scope() as scope:
        copy_example(scope)
        for rule in _guards.overview(scope):
            _guard.store(scope, rule["id"], rule)
        scenes = [_scene(name, scope, event) for name, event in events.items()]
    text = "\n\n".join(map(_show, scenes))
    return Result("demo", {"scenes": scenes}, f"{text}\n\nTo use it: recall wrap {' | '.join(NAMES)}")


def _scene(name: str, scope: Scope, event: Event) -> dict[str, Any]:
    verdict = _rehearsal.rehearse(NAMES[0], scope, event)
    logged = list(_log.entries(scope.home))[-1]
    return {
        "name": name,
        "prompt": event.text or None,
        "command": event.command or None,
        "human": verdict.notice,
        "model": verdict.context or verdict.reason,
        "near": [] if verdict.context else logged.get("near", []),
    }


def _show(scene: dict[str, Any]) -> str:
    rows = [("You type", scene["prompt"]) if scene["prompt"] else ("Agent runs", scene["command"])]
    rows += [("You see", scene["human"] or "(nothing)"), ("Model sees", scene["model"] or "(nothing)")]
    for near in scene["near"]:
        rows.append(("Log notes", f"{near['id']} scored {near['score']} of 1 on: {', '.join(near['words'])}"))
    if scene["command"]:
        rows.append(("", "In a session that you attend, this guard asks you instead."))
    lines = [f"A {scene['name']}"]
    for label, value in rows:
        wrapped = [
            part
            for line in value.splitlines()
            for part in textwrap.wrap(line, 86, break_long_words=False, break_on_hyphens=False)
        ]
        lines += [f"  {label if number == 0 else '':11} {part}" for number, part in enumerate(wrapped)]
    return "\n".join(lines)
