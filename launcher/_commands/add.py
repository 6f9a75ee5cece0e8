import json
from typing import Annotated

import typer

from recall.core._errors import InvalidInput
from recall.core._text import count
from recall.launcher._commands._common import JsonOption, VaultOption, read_input, scope_here
from recall.launcher._render import Result, emit


def run(
    file: Annotated[
        str | None, typer.Argument(help='JSON: {"operations": [...]}. - is standard input.')
    ] = None,
    contract: Annotated[bool, typer.Option("--contract", help="Print the JSON schema of FILE.")] = False,
    everywhere: Annotated[
        bool, typer.Option("--global", help="For every project, not only this one.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff and write nothing.")] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add pages from a file of operations."""
    from recall.launcher._actor import author
    from recall.vault import _applier, _operations

    if contract:
        schema = _operations.contract()
        return emit(Result("contract", schema, json.dumps(schema, indent=2)), as_json)
    if file is None:
        raise InvalidInput(
            "Name a file of operations, or - for standard input. --contract prints its schema."
        )
    try:
        envelope = json.loads(read_input(file))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file} is not valid JSON: {error}. Nothing was added.") from None
    data = _applier.apply(scope_here(vault), envelope, author(), everywhere=everywhere, dry_run=dry_run)
    lines = [
        f"Refused operation {item['index'] + 1}: {item['reason']}"
        if item["reason"]
        else f"{'Would add' if dry_run else 'Added'} {item['id']} ({item['path']})"
        + (f", with {count(item['redacted'], 'secret')} redacted" if item["redacted"] else "")
        for item in data["results"]
    ]
    status = InvalidInput.exit_status if any(item["reason"] for item in data["results"]) else 0
    text = (data["diff"] or "") + "\n".join(lines or ["There were no operations."])
    return emit(Result("add", data, text, exit_status=status), as_json)
