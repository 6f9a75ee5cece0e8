import json
import os
from typing import Annotated, Any

import typer

from recall.actions._result import Result, table
from recall.core._config import config_file, projects
from recall.core._lean.errors import InvalidInput
from recall.core._lean.paths import Home, absolute
from recall.launcher._cli.options import JsonOption, MinimalOption
from recall.launcher._output import emit

app = typer.Typer(help="Get and set settings.")

_Key = Annotated[str, typer.Argument(help="A setting, such as push.max_pages.")]
_ForProject = Annotated[bool, typer.Option("--project", help="For this project only.")]


def _current() -> dict[str, Any]:
    return dict(config_file.load(Home.find(), projects.identify(os.getcwd()).id))


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _store(key: str, value: Any, for_project: bool, as_json: bool) -> None:
    if for_project and key.startswith("history."):
        raise InvalidInput(
            "History has one set of settings. To leave a project out: recall index --exclude ."
        )
    if key.startswith(("distill.", "ollama.", "sync.")):
        from recall.actions._actor import require_person

        require_person("change what is sent to a model or a remote")
    place = ["projects", projects.identify(os.getcwd()).id] if for_project else []
    config_file.store(Home.find(), [*place, *key.split(".")], value)
    if key in ("history.exclude", "history.max_age_days"):
        from recall.extraction._ingest.catching_up import enforce_policy

        enforce_policy(Home.find())
    text = f"{key} is unset" if value is None else f"{key} = {_spelled(value)}"
    emit(Result("config", {"key": key, "value": value}, text), as_json)


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: JsonOption = False, minimal: MinimalOption = False) -> None:
    if context.invoked_subcommand is None:
        list_settings(as_json, minimal)


@app.command("list")
def list_settings(as_json: JsonOption = False, minimal: MinimalOption = False) -> None:
    """Show every setting as it applies here."""
    from recall.core._config.settings import descriptions

    current, path = _current(), Home.find().config_file
    rows = [(key, _spelled(current[key]), meaning) for key, meaning in descriptions().items()]
    data = {"path": path, "settings": {key: current[key] for key, _, _ in rows}}
    emit(
        Result("config-list", data, f"{table(rows)}\n\nFile: {path}", [row[:2] for row in rows]),
        as_json,
        minimal,
    )


@app.command()
def get(key: _Key, as_json: JsonOption = False) -> None:
    """Print one setting as it applies here."""
    key = config_file.check_key(key)
    value = _current()[key]
    emit(Result("config", {"key": key, "value": value}, _spelled(value)), as_json)


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_value(key: _Key, value: str, for_project: _ForProject = False, as_json: JsonOption = False) -> None:
    """Change a setting. Comments in the file are kept."""
    key = config_file.check_key(key)
    _store(
        key,
        config_file.parse_value(key, absolute(value) if key == "vault" and value else value),
        for_project,
        as_json,
    )


@app.command()
def unset(key: _Key, for_project: _ForProject = False, as_json: JsonOption = False) -> None:
    """Go back to the default."""
    _store(config_file.check_key(key), None, for_project, as_json)
