import sys
import time
from typing import Annotated

import typer

from recall.actions._actor import require_person
from recall.actions._pages import guarding
from recall.actions._result import Result, table
from recall.core._lean.errors import Cancelled, Precondition
from recall.launcher._cli.options import (
    IdArgument,
    JsonOption,
    MinimalOption,
    VaultOption,
    catalog_of,
    scope_here,
)
from recall.launcher._launch import rehearsal
from recall.launcher._output import emit, say
from recall.vault._guard import arming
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
    require_person("arm a guard")
    scope = scope_here(vault)
    with catalog_of(scope) as catalog:
        rule = guarding.rule_to_arm(catalog.find(name), scope)
    if not (yes and as_json):
        say(_describe(rule))
    if not yes:
        say("Arm this guard? [y/N]")
        if not (answer := sys.stdin.readline()):
            raise Precondition("There is nobody to ask. Read the rule above, then repeat with --yes.")
        if answer.strip().lower() not in ("y", "yes"):
            raise Cancelled("Nothing was armed.")
    rule["armed_at"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    arming.store(scope, rule["id"], rule)
    emit(Result("guard-arm", rule, f"Armed {rule['id']}. It holds in running sessions too."), as_json)


@app.command()
def disarm(
    name: IdArgument, yes: _YesOption = False, vault: VaultOption = None, as_json: JsonOption = False
) -> None:
    """Take a guard out of force. Its page need not exist any more."""
    require_person("disarm a guard")
    scope = scope_here(vault)
    rule = guarding.find(arming.armed(scope), name, "armed guard")
    arming.store(scope, rule["id"], None)
    emit(Result("guard-disarm", {"id": rule["id"]}, f"Disarmed {rule['id']}."), as_json)


@app.command("list")
def list_guards(
    vault: VaultOption = None, as_json: JsonOption = False, minimal: MinimalOption = False
) -> None:
    """List the armed guards, and those that pages propose."""
    guards = guarding.overview(scope_here(vault))
    rows = [(guard["id"], guard["state"], guard["action"], guard["match"]) for guard in guards]
    text = table(rows) or "No page has a guard."
    if any(guard["state"] == "changed" for guard in guards):
        text += "\n\nchanged: the page has another rule now. The one shown holds until you arm again."
    emit(Result("guard-list", {"guards": guards}, text, rows), as_json, minimal)


@app.command()
def test(
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="One guard. By default all.")] = None,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Prove that each rule fires on its examples, through the real hook, in every agent's dialect."""
    guards = guarding.overview(scope_here(vault))
    results = [
        rehearsal.prove(guard) for guard in ([guarding.find(guards, name, "guard")] if name else guards)
    ]
    lines = []
    for result in results:
        misses = [f"\n      {miss['agent']} lets through: {miss['example']}" for miss in result["misses"]]
        verdict = "FAIL" if misses else "ok" if result["checks"] else "none"
        outcome = f"{result['checks']} checks" if result["checks"] else "it has no examples; add some"
        lines.append(f"{verdict:4}  {result['id']} ({result['state']}): {outcome}{''.join(misses)}")
    status = Precondition.exit_status if any(result["misses"] for result in results) else 0
    text = "\n".join(lines) or "No page has a guard."
    emit(Result("guard-test", {"guards": results}, text, exit_status=status), as_json)
