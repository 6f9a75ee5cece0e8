import os
from typing import Annotated, Any

import typer

from recall.actions._result import Result
from recall.core._config.locate import locate
from recall.core._lean.errors import InvalidInput
from recall.core._lean.paths import absolute
from recall.core._lean.text import count
from recall.launcher._cli.options import JsonOption, VaultOption, scope_here
from recall.launcher._output import emit


def run(
    out: Annotated[
        str | None, typer.Option("--out", metavar="PATH", help="A folder, or a new .zip file.")
    ] = None,
    most: Annotated[
        int | None, typer.Option("--max", min=1, metavar="N", help="Keep this vault's newest N backups.")
    ] = None,
    source: Annotated[str | None, typer.Option("--restore", metavar="FILE", help="Put it back.")] = None,
    to: Annotated[str | None, typer.Option("--to", metavar="DIR", help="Restore the vault here.")] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save the vault, config, guards and history in one file, or restore them."""
    if source is None:
        from recall.vault._write.backup import back_up

        if to is not None:
            raise InvalidInput("--to goes with --restore. To say where a backup goes, use --out.")
        scope = scope_here(vault)
        made = back_up(scope.home, scope.vault, out, most)
        emit(Result("backup", made, _made(made)), as_json)
        return
    from recall.actions._upkeep.restoring import restore

    if out is not None or most is not None:
        raise InvalidInput("--out and --max do not go with --restore. To say where to restore, use --to.")
    scope = locate(os.getcwd(), vault)
    done = restore(scope.but(vault=absolute(to)) if to else scope, absolute(source))
    emit(Result("backup-restore", done, _restored(done)), as_json)


def _contents(report: dict[str, Any]) -> str:
    nouns = {"files": "vault file", "history_files": "history file", "guards": "armed guard"}
    parts = [count(report[key], noun) for key, noun in nouns.items()]
    parts += [f"the mined paths of {count(report['mined'], 'project')}"] if report["mined"] else []
    return ", ".join(parts) + (" and the config" if report["config"] else "")


def _made(report: dict[str, Any]) -> str:
    lines = [f"Saved {_contents(report)} in {report['path']}"]
    lines += [f"Not saved as it is (a link, or no ordinary file): {path}" for path in report["skipped"]]
    return "\n".join(lines + [f"Removed {path}" for path in report["removed"]])


def _restored(report: dict[str, Any]) -> str:
    lines = [f"Restored {_contents(report)}. The vault is {report['vault']}"]
    if report["saved"]:
        lines.append(f"Replaced {count(len(report['replaced']), 'file')}, first saved in {report['saved']}")
    if report["kept"]:
        kept = count(len(report["kept"]), "page")
        lines.append(f"Kept {kept} that the backup lacks. Run `recall repair` to list and check them.")
    return "\n".join(lines + report["notes"])
