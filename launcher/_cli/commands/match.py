import os
from typing import Annotated

import typer

from recall.actions._result import Result
from recall.launcher._cli import options
from recall.launcher._cli.options import JsonOption, MinimalOption, VaultOption
from recall.launcher._output import emit
from recall.retrieval._answers.explain import explain


def run(
    text: Annotated[list[str], typer.Argument(help="A prompt. - is standard input.")],
    is_output: Annotated[
        bool, typer.Option("--output", help="Take it as a failed command's output.")
    ] = False,
    is_command: Annotated[bool, typer.Option("--command", help="Take it as a command.")] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Show which pages a text would bring, and why the others stay silent."""
    scope = options.scope_here(vault)
    with options.catalog_of(scope) as catalog:
        source = "command" if is_command else "output" if is_output else "prompt"
        matches = explain(catalog, scope, options.text_argument(text), source, os.getcwd())
    lines = [
        f"{'push' if item['pushed'] else '    '}  {item['score']:5.2f}  {item['id']}\n"
        f"             {item['why']}: {', '.join(item['words'])}"
        for item in matches
    ]
    lines = lines or ["No page has a trigger or a key word in this text."]
    if not scope.settings["push.enabled"]:
        lines.append("Pushing is switched off (RECALL_INJECT or push.enabled).")
    rows = [
        (item["id"], f"{item['score']:.2f}", "push" if item["pushed"] else "-", item["why"])
        for item in matches
    ]
    emit(Result("match", {"matches": matches}, "\n".join(lines), rows), as_json, minimal)
