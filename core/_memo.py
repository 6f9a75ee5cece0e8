"""Remember slow answers for as long as the files that they depend on stay the same."""

import contextlib
import os
from collections.abc import Callable, Iterable
from typing import TypeVar, cast

from recall.core import _files, _json
from recall.core._paths import Home, short_hash
from recall.core._version import VERSION

_Value = TypeVar("_Value")


def remembered(home: Home, question: str, files: Iterable[str], answer: Callable[[], _Value]) -> _Value:
    """`answer()`, which must be plain JSON, or what it gave last time."""
    path = os.path.join(home.cache, "answers", short_hash(question) + ".json")
    stamp = repr([VERSION, *((file, _files.signature(file)) for file in files)])
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        saved = _json.loads(_files.read_bytes(path) or b"")
        if saved["stamp"] == stamp:
            return cast(_Value, saved["value"])
    value = answer()
    with contextlib.suppress(OSError):
        _files.write_atomic(path, _json.dumps({"stamp": stamp, "value": value}).encode(), durable=False)
    return value
