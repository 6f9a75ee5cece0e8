"""Operations that wait for a person, and the memory of those that were rejected. They live in the vault."""

import json
import os
from typing import Any

from recall.core import _files
from recall.core._errors import StorageFailed
from recall.core._paths import short_hash

_FOLDER = ".recall-review"
_FORMAT = 1


def id_of(content: Any) -> str:
    return "p-" + short_hash(json.dumps(content, sort_keys=True))[:10]


def path_of(proposal_id: str) -> str:
    return f"{_FOLDER}/{proposal_id}.json"


def text_of(state: str, **fields: Any) -> str:
    return json.dumps({"version": _FORMAT, "state": state, **fields}, indent=1, ensure_ascii=False) + "\n"


def stored(vault: str) -> dict[str, dict[str, Any]]:
    folder, found = os.path.join(vault, _FOLDER), {}
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
        try:
            if name.endswith(".json"):
                found[name.removesuffix(".json")] = _files.read_record(os.path.join(folder, name), _FORMAT)
        except StorageFailed:
            continue  # one damaged file must not hide the others
    return found
