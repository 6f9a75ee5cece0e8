import os
from typing import Annotated

import typer

from recall.actions._result import Result
from recall.core._config import config_file, projects
from recall.core._lean.errors import NotFound
from recall.core._lean.paths import Home, absolute, short_hash
from recall.launcher._cli.options import JsonOption
from recall.launcher._output import emit
from recall.vault._pages import bundle


def run(
    path: Annotated[
        str | None, typer.Argument(help="The vault. By default a new one in recall's storage.")
    ] = None,
    vault: Annotated[str | None, typer.Option("--vault", metavar="PATH", help="The same as PATH.")] = None,
    folder: Annotated[
        str | None,
        typer.Option("--dir", metavar="DIR", help="The folder to bind. By default this project's."),
    ] = None,
    unbind: Annotated[bool, typer.Option("--unbind", help="Remove the binding. The vault stays.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a vault, or take an existing folder as one, and bind it to this project."""
    home = Home.find()
    project = projects.identify(os.getcwd())
    folder = absolute(folder) if folder else project.main
    if not os.path.isdir(folder):
        raise NotFound(f"There is no folder {folder}. Check --dir.")
    bound = config_file.load(home, project.id)["vaults"].get(folder)
    if unbind:
        config_file.store(home, ["vaults", folder], None)
        text = f"{folder} no longer uses {bound}." if bound else f"{folder} had no vault bound."
        return emit(Result("init", {"folder": folder, "vault": None, "created": False}, text), as_json)
    default = os.path.join(home.data, "vaults", f"{os.path.basename(folder)}-{short_hash(folder)[:6]}")
    chosen = absolute(path or vault or bound or default)
    created = bundle.create(chosen)
    config_file.store(home, ["vaults", folder], chosen)
    text = f"{folder} uses the {'new' if created else 'existing'} vault {chosen}"
    return emit(Result("init", {"folder": folder, "vault": chosen, "created": created}, text), as_json)
