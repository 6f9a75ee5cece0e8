"""What accepting, editing and rejecting mean for each kind of item in the review queue."""

import json
import os
import subprocess
import tempfile
import time

from recall.core import _files
from recall.core._errors import Cancelled, InvalidInput, RecallError
from recall.core._scope import Scope
from recall.core._text import decode
from recall.core._times import iso
from recall.launcher import _guards, _writing
from recall.launcher._actor import author, require_person
from recall.launcher._render import Result
from recall.retrieval._review import Item, queue
from recall.vault import _applier, _guard
from recall.vault._catalog import open_catalog
from recall.vault._reader import read_page


def items(scope: Scope) -> list[Item]:
    with open_catalog(scope.home, scope.vault) as catalog:
        return queue(catalog, scope)


def describe(item: Item) -> str:
    details = item.get("operation", {}).items()
    lines = [f"{key}: {value}" for key, value in details if key not in ("op", "id")] or [item["text"]]
    return "\n  ".join([f"{item['id']} ({item['kind']}): {item['why']}", *filter(None, lines)])


def _chosen(scope: Scope, name: str) -> Item:
    require_person("settle what is in review")
    return _guards.find(items(scope), name, "item", "recall review")


def _carry_out(scope: Scope, item: Item, operation: dict[str, object], everywhere: bool) -> Result:
    is_wide = everywhere or not item["project"]
    result = _writing.one(
        scope, "review", "Applied", operation, author(), everywhere=is_wide, settles=item["id"]
    )
    # The signals behind it stay in the history, and would else propose it again once its page is reworded.
    for key in item.get("keys", []):
        _applier.reject(scope, key)
    if "keys" in item and operation.get("guard"):
        hint = f"Its guard does nothing until you run: recall guard arm {result.data['id']}"
        return Result(result.kind, result.data, f"{result.text}\n{hint}")
    return result


def accept(scope: Scope, name: str, everywhere: bool = False) -> Result:
    item = _chosen(scope, name)
    if item["kind"] == "proposal":
        return _carry_out(scope, item, item["operation"], everywhere)
    if item["kind"] == "guard":
        with open_catalog(scope.home, scope.vault) as catalog:
            rule = _guards.rule_to_arm(catalog.find(item["page"]), scope)
        _guard.store(scope, rule["id"], rule | {"armed_at": iso(time.time())})
        return Result(
            "review",
            {"id": item["id"], "status": "applied"},
            f"Armed {rule['id']}: {rule['action']} on {rule['match']}",
        )
    operation = {"op": "accept", "id": item["page"], "everywhere": everywhere, "broken": item.get("broken")}
    return _writing.one(scope, "review", "Accepted", operation, author())


def reject(scope: Scope, name: str) -> Result:
    item = _chosen(scope, name)
    if item["kind"] in ("proposal", "guard"):
        for key in item.get("keys") or [item.get("key") or item["id"]]:
            _applier.reject(scope, key)
        return Result("review", {"id": item["id"], "status": "applied"}, f"Rejected {item['id']}.")
    validity = "stale" if item["kind"] in ("flagged", "question") else "rejected"
    return _writing.one(
        scope, "review", "Retired", {"op": "mark", "id": item["page"], "validity": validity}, author()
    )


def edit(scope: Scope, name: str) -> Result:
    item = _chosen(scope, name)
    if item["kind"] != "proposal":
        return _edit_page(scope, item)
    with tempfile.TemporaryDirectory(prefix="recall-") as folder:
        with open(path := os.path.join(folder, "proposal.json"), "w", encoding="utf-8") as file:
            json.dump(item["operation"], file, indent=2, ensure_ascii=False)
        _open_editor(path)
        text = decode(_files.read_bytes(path) or b"")
    try:
        return _carry_out(scope, item, dict(json.loads(text)), False)
    except RecallError as error:
        raise type(error)(f"{error}\nThe proposal still waits. You wrote:\n{text}") from None
    except (ValueError, TypeError) as error:
        raise InvalidInput(
            f"That is not a JSON object ({error}). The proposal still waits. You wrote:\n{text}"
        ) from None


def _edit_page(scope: Scope, item: Item) -> Result:
    _open_editor(path := os.path.join(scope.vault, item["path"]))
    if problems := read_page(scope.vault, item["path"], item["page"]).problems:
        raise InvalidInput(f"{path} is saved, but {'; '.join(problems)}. Correct that file.")
    if any(other["id"] == item["id"] for other in items(scope)):
        return Result(
            "review", {"id": item["id"], "status": "waiting"}, f"{item['id']} is still in the queue."
        )
    return Result("review", {"id": item["id"], "status": "applied"}, f"{item['id']} no longer needs review.")


def _open_editor(path: str) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.run(["sh", "-c", f'{editor} "$1"', "sh", path]).returncode:
        raise Cancelled(f"{editor} failed, so nothing was done. Check $EDITOR.")
