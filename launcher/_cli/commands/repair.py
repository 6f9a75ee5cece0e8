from typing import Annotated, Any

import typer

from recall.actions._result import Result
from recall.launcher._cli.options import JsonOption, VaultOption, progress, scope_here
from recall.launcher._output import emit


def run(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Finish an interrupted change, rebuild the caches and mend index.md."""
    from recall.actions._upkeep.repair import repair

    with progress("Rebuilding") as report:
        done = repair(scope_here(vault), dry_run=dry_run, progress=report)
    emit(Result("repair", done, _text(done)), as_json)


def _text(done: dict[str, Any]) -> str:
    steps = ["finish an interrupted change"] if done["interrupted_change"] else []
    steps += [f"rebuild the {cache}" for cache in done["caches"]]
    steps += [f"add {path} to index.md" for path in done["index_added"]]
    steps += [f"drop {path} from index.md" for path in done["index_dropped"]]
    lines = ["Would do:" if done["dry_run"] else "Done:", *(f"  {step}" for step in steps)]
    if left := [*done["problems"], *("{path}: {message}".format(**error) for error in done["errors"])]:
        lines += ["Only you can mend:", *(f"  {problem}" for problem in left)]
    return "\n".join(lines)
