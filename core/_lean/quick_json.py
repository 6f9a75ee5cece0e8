"""JSON for the hook. Importing `json` (and with it `re`) takes as long as starting Python, so this
calls the C accelerator behind it directly."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_accelerator: Any = _json


class _Options:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _accelerator.make_scanner(_Options)


def loads(data: bytes | str) -> Any:
    """Parse JSON. Raises ValueError, with the standard library's wording, on anything else."""
    text = data.decode("utf-8", "replace") if isinstance(data, bytes) else data
    text = text.lstrip("\ufeff").strip()
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except (StopIteration, ValueError, SystemError):
        pass
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    """One line of ASCII, which no locale can garble."""
    quote = _accelerator.encode_basestring_ascii
    encode = _accelerator.make_encoder(None, str, quote, None, ":", ",", False, False, True)
    return "".join(encode(value, 0))
