import os
from typing import Annotated

import typer

from recall.actions._result import Result, table
from recall.adapters._base import memory_files
from recall.core._config.locate import locate
from recall.core._config.projects import identify
from recall.core._lean.text import count
from recall.launcher._cli.options import JsonOption, VaultOption, progress
from recall.launcher._output import emit

_MOST_SHOWN = 40


def run(
    path: Annotated[
        str | None, typer.Argument(help="A folder or file of this project. By default, all of it.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change.")] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make the project's docs, and the agents' own notes on it, searchable."""
    from recall.vault._mined.mining import mine

    scope = locate(os.getcwd(), vault)
    memories = memory_files.memory_folders(scope.root, identify(scope.root).main)
    with progress("Reading the docs", 100) as show:
        report = mine(scope, path, list(memory_files.INSTRUCTIONS), memories, dry_run=dry_run, progress=show)
    rows = [(verb, name) for verb in ("added", "changed", "removed") for name in getattr(report, verb)]
    rows += [("skipped", f"{name} ({why})") for name, why in report.skipped.items()]
    if not dry_run and len(rows) > _MOST_SHOWN:
        rows[_MOST_SHOWN:] = [("", f"and {len(rows) - _MOST_SHOWN:,} more")]
    total = f"{count(report.chunks, 'chunk')} from {count(report.files, 'file')}"
    if dry_run:
        ending = f"The index would hold {total}. Nothing was written."
    elif report.files:
        ending = f"The index holds {total}. Search and wake keep it up to date."
    else:
        ending = "No Markdown or text was found. Check the path, .gitignore and .recallignore."
    data = {"project": scope.project, "dry_run": dry_run, **vars(report)}
    emit(Result("mine", data, f"{table(rows)}\n\n{ending}".lstrip("\n")), as_json)
