import sys
from typing import Annotated

import typer

from recall.actions._pages import guarding
from recall.core._lean.errors import Cancelled, Precondition
from recall.launcher._cli.options import (
    IdArgument,
    JsonOption,
    MinimalOption,
    VaultOption,
    scope_here,
)
from recall.launcher._launch import rehearsal
from recall.launcher._output import emit, say
from recall.vault._guard.rule import Rule

app = typer.Typer(help="Arm, list and test the rules that stop dangerous actions.")

_YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]


def _describe(rule: Rule) -> str:
    rows = [(key, rule.get(key)) for key in ("id", "match", "action", "reason")]
    rows += [
        ("project", rule["project"] or "every project"),
        *(("example", item) for item in rule["examples"]),
    ]
    return "\n".join(f"  {key:8} {value}" for key, value in rows)


@app.command()
def arm(
    name: IdArgument, yes: _YesOption = False, vault: VaultOption = None, as_json: JsonOption = False
) -> None:
    """Put a page's guard in force, as it reads now."""

    def confirm(rule: Rule) -> None:
        if not (yes and as_json):
            say(_describe(rule))
        if not yes:
            say("Arm this guard? [y/N]")
            if not (answer := sys.stdin.readline()):
                raise Precondition("There is nobody to ask. Read the rule above, then repeat with --yes.")
            if answer.strip().lower() not in ("y", "yes"):
                raise Cancelled("Nothing was armed.")

    emit(guarding.arm(scope_here(vault), name, confirm), as_json)


@app.command()
def disarm(
    name: IdArgument, yes: _YesOption = False, vault: VaultOption = None, as_json: JsonOption = False
) -> None:
    """Take a guard out of force. Its page need not exist any more."""
    emit(guarding.disarm(scope_here(vault), name), as_json)


@app.command("list")
def list_guards(
    vault: VaultOption = None, as_json: JsonOption = False, minimal: MinimalOption = False
) -> None:
    """List the armed guards, and those that pages propose."""
    emit(guarding.listed(scope_here(vault)), as_json, minimal)


@app.command()
def test(
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="One guard. By default all.")] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Prove that each rule fires on its examples, through the real hook, in every agent's dialect."""
    emit(guarding.tested(scope_here(vault), name, rehearsal.prove), as_json)
