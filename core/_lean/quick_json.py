"""JSON for the hook. Importing `json` (and with it `re`) takes as long as starting Python, so this
calls the C accelerator behind it directly. That is private to CPython, so `json` takes over when it fails."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(data: bytes | str) -> Any:
    """Parse JSON. Raises ValueError, with the standard library's wording, on anything else."""
    text = data.decode("utf-8", "replace") if isinstance(data, bytes) else data
    text = text.lstrip("\ufeff").strip()
    try:
        value, end = __import__("_json").make_scanner(_Options)(text, 0)
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def dumps(value: object) -> str:
    """Return JSON as one line of ASCII, which no locale can garble."""
    try:
        accelerator = __import__("_json")
        quote = accelerator.encode_basestring_ascii
        return "".join(
            accelerator.make_encoder(None, str, quote, None, ":", ",", False, False, True)(value, 0)
        )
    except Exception:
        import json

        return json.dumps(value, default=str, separators=(",", ":"))
