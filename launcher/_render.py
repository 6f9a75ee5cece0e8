"""The one renderer: every command and MCP tool produces a Result, and it becomes text, JSON or TSV here."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from recall.core._text import one_line, printable

_VERSION = 1


@dataclass(frozen=True)
class Result:
    kind: str
    data: Any
    text: str
    rows: Sequence[Sequence[object]] = ()
    exit_status: int = 0
    remarks: Sequence[str] = ()  # for a person, beside the result and not in it


def as_text(result: Result) -> str:
    return printable(result.text)


def _envelope(kind: str, **fields: Any) -> str:
    return json.dumps({"version": _VERSION, "kind": kind, **fields})


def emit(result: Result, as_json: bool, minimal: bool = False) -> None:
    for remark in result.remarks:
        say(f"recall: {remark}")
    if as_json:
        output = _envelope(result.kind, data=result.data)
    elif minimal:
        output = "\n".join("\t".join(one_line(str(cell or "")) for cell in row) for row in result.rows)
    else:
        output = as_text(result).rstrip("\n")
    if output:
        print(output, flush=True)
    if result.exit_status:
        sys.exit(result.exit_status)


def emit_error(code: str, message: str, as_json: bool) -> None:
    say(_envelope("error", error={"code": code, "message": message}) if as_json else f"recall: {message}")


def say(line: str) -> None:
    """For the person at the terminal. stdout is left to results, and to the wrapped agent."""
    if sys.stderr:
        print(printable(line), file=sys.stderr, flush=True)


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 64) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
