"""Remember slow answers for as long as the files and the code that they depend on stay the same."""

import contextlib
import os
from collections.abc import Callable, Iterable
from typing import TypeVar, cast

from recall.core._lean import fileio, quick_json
from recall.core._lean.own_code import code_stamp
from recall.core._lean.paths import Home, short_hash

_Value = TypeVar("_Value")


def remembered(
    home: Home, question: str, files: Iterable[str], answer: Callable[[], _Value], *packages: str
) -> _Value:
    """Return `answer()`, which must be plain JSON, or what it gave last time.

    `packages` are those, besides `core`, whose code the answer depends on.
    """
    path = os.path.join(home.cache, "answers", short_hash(question) + ".json")
    stamp = repr([code_stamp("core", *packages), *((file, fileio.signature(file)) for file in files)])
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        saved = quick_json.loads(fileio.read_bytes(path) or b"")
        if saved["stamp"] == stamp:
            return cast(_Value, saved["value"])
    value = answer()
    with contextlib.suppress(OSError):
        fileio.write_atomic(path, quick_json.dumps({"stamp": stamp, "value": value}).encode(), durable=False)
    return value
