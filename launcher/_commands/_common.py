"""Options and set-up that several commands share."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from recall.core._errors import InvalidInput, NotFound
from recall.core._locate import locate
from recall.core._scope import Scope
from recall.core._text import decode, well_formed
from recall.vault import _bundle

if TYPE_CHECKING:
    from recall.vault._catalog import Catalog

_LONG_JOB = 500
_MOST_INPUT = 32 << 20


def _page_ids(incomplete: str) -> list[str]:
    from recall.vault._scan import assign_ids, scan

    with contextlib.suppress(Exception):
        ids = assign_ids(list(scan(locate(os.getcwd()).vault).files)).values()
        return sorted(name for name in ids if name.startswith(incomplete))
    return []


VaultOption = Annotated[str | None, typer.Option("--vault", metavar="PATH", help="Use this vault.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MinimalOption = Annotated[bool, typer.Option("--minimal", help="Print tab-separated values.")]
AllProjectsOption = Annotated[bool, typer.Option("--all-projects", help="Include other projects' pages.")]
IdArgument = Annotated[
    str, typer.Argument(metavar="ID", help="A page's id, or its start.", autocompletion=_page_ids)
]


def scope_here(vault: str | None) -> Scope:
    scope = locate(os.getcwd(), vault)
    if scope.chosen_by == "default":
        _bundle.create(scope.vault)
    return scope


@contextlib.contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that draws a bar on a terminal, once the job turns out to be long."""
    with contextlib.ExitStack() as stack:
        updates: list[Callable[[int], None]] = []

        def report(done: int, total: int) -> None:
            if not updates and total >= _LONG_JOB and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                task = bar.add_task(label, total=total)
                updates.append(lambda completed: bar.update(task, completed=completed))
            for update in updates:
                update(done)

        yield report


@contextlib.contextmanager
def catalog_of(scope: Scope) -> Iterator[Catalog]:
    from recall.vault._catalog import open_catalog

    with contextlib.ExitStack() as stack:
        with progress("Reading the vault") as report:
            catalog = stack.enter_context(open_catalog(scope.home, scope.vault, report))
        yield catalog


def read_input(name: str) -> str:
    """A file that the user named, or standard input for `-`."""
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            data = file.read(_MOST_INPUT + 1)
    except FileNotFoundError:
        raise NotFound(f"There is no file {name}. Check the path.") from None
    except IsADirectoryError:
        raise InvalidInput(f"{name} is a folder. Name a file.") from None
    if len(data) > _MOST_INPUT:
        raise InvalidInput(f"{name} is larger than {_MOST_INPUT >> 20} MB. Split it.")
    return decode(data)


def text_argument(words: list[str]) -> str:
    """The words joined, or standard input for a lone `-`."""
    return read_input("-") if words == ["-"] else well_formed(" ".join(words))
