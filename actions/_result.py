"""What an action returns. The CLI, the MCP server and the web page each show it in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from recall.core._lean.text import one_line, printable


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


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 64) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
