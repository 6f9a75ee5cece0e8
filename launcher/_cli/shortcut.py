"""Read a well-formed command line without typer, which takes twice as long as a whole launch.

The options come from the command's own annotations. Help, completion, errors and anything at all
unusual return None and go to typer, so this can make a command quicker but never different.
"""

from collections.abc import Callable
from typing import Any, get_args

from recall.launcher._cli.parameters import Option


def read(command: Callable[..., None], words: list[str], *, interspersed: bool) -> dict[str, Any] | None:
    options, positionals = {}, []
    for name, annotation in command.__annotations__.items():
        if name != "return":
            kind, declared, *_ = get_args(annotation)
            if isinstance(declared, Option):
                options[declared.flags[0] if declared.flags else f"--{name}"] = name, kind, declared.settings
            else:
                positionals.append((name, kind))
    values: dict[str, Any] = {}
    rest: list[str] = []
    queue = list(words)
    while queue:
        word = queue.pop(0)
        if not word.startswith("-") or (rest and not interspersed):
            rest.append(word)
        elif word not in options or (value := _value(*options[word][1:], queue)) is None:
            return None
        else:
            values[options[word][0]] = value
    for name, kind in positionals:
        if not rest and kind != list[str] | None:
            return None
        values[name], rest = (rest[0], rest[1:]) if kind is str else (rest or None, [])
    return None if rest else values


def _value(kind: object, settings: dict[str, Any], queue: list[str]) -> bool | int | str | None:
    if kind is bool:
        return True
    if not queue:
        return None
    text = queue.pop(0)
    if kind in (int, int | None) and text.isascii() and text.isdigit() and len(text) < 10:
        return int(text) if settings.get("min", 0) <= int(text) <= settings.get("max", int(text)) else None
    return text if kind == str | None else None
