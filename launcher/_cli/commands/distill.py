import os
import sys
from typing import Annotated

import typer

from recall.actions._actor import require_person
from recall.actions._result import Result
from recall.core._lean.errors import Cancelled, InvalidInput, Precondition
from recall.core._lean.scope import DISTILLING, Scope
from recall.launcher._cli.options import JsonOption, MinimalOption, VaultOption, history_filter, scope_here
from recall.launcher._output import emit, say

_Text = str | None


def run(
    backend_name: Annotated[
        _Text,
        typer.Option("--with", metavar="NAME", help="An agent's name, ollama, or command (distill.command)."),
    ] = None,
    model: Annotated[_Text, typer.Option(help="By default distill.model, else the back end's own.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Agree to send it.")] = False,
    show_queue: Annotated[bool, typer.Option("--list", help="Show the queue and send nothing.")] = False,
    print_prompt: Annotated[
        bool, typer.Option("--print-prompt", help="Print the prompt. Give its answer to `recall page apply`.")
    ] = False,
    requeue: Annotated[
        int, typer.Option(min=0, metavar="N", help="Also take the latest N from before the baseline.")
    ] = 0,
    defer: Annotated[_Text, typer.Option(metavar="ID", help="Put a session off.")] = None,
    days: Annotated[int, typer.Option(min=0, max=36_500, help="For how long. 0 brings it back.")] = 30,
    audit: Annotated[bool, typer.Option("--audit", help="Look for contradictions between pages.")] = False,
    all_projects: Annotated[
        bool, typer.Option("--all-projects", help="From any project that this vault serves.")
    ] = False,
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Have a model turn a batch of new sessions into pages."""
    from recall.actions._history import distill_daily, distilling
    from recall.extraction._distill import backends, pending

    if os.environ.get(DISTILLING):
        raise Precondition("This is running inside a distilling call, which must not start another.")
    if show_queue + print_prompt + audit + (defer is not None) > 1 or (print_prompt and all_projects):
        raise InvalidInput("Give one of --list, --print-prompt (for this project), --defer and --audit.")
    scope = scope_here(vault)
    if background:
        from recall.launcher._launch.rehearsal import prove

        return distill_daily.run(scope, prove)
    if defer is not None:
        return emit(distilling.defer(scope, defer, days), as_json)
    if requeue or not (show_queue or print_prompt):
        require_person("send sessions to a model (an agent can use --print-prompt)")

    def consent(what: str, recipient: str, size: int) -> None:
        _agree(scope, f"Sending {what}, redacted ({size:,} characters), to {recipient}.", recipient, yes)

    if audit:
        with distilling.alone(scope):
            return emit(
                distilling.audited(scope, backends.choose(scope, backend_name, model), consent), as_json
            )
    where = history_filter(scope, all_projects)
    if show_queue or print_prompt:
        distilling.catch_up(scope)
        record, sessions = distilling.queue(scope, where, requeue)
        shown = (
            distilling.printed(scope, record, sessions)
            if print_prompt
            else distilling.listed(record, sessions)
        )
        return emit(shown, as_json, minimal and show_queue)
    backend = backends.choose(scope, backend_name, model)
    with distilling.alone(scope):
        distilling.catch_up(scope)
        record, sessions = distilling.queue(scope, where, requeue)
        if waiting := pending.waiting(record, sessions):
            return emit(distilling.distil(scope, backend, record, waiting, consent), as_json)
    idle = {
        "sessions": [],
        "results": [],
        "still_pending": [],
        "backend": backend.name,
        "tokens": 0,
        "pending": 0,
    }
    return emit(Result("distill", idle, distilling.listed(record, sessions).text), as_json)


def _agree(scope: Scope, notice: str, recipient: str, yes: bool) -> None:
    from recall.extraction._distill import ledger

    say(notice)
    if recipient in ledger.read(scope)["agreed"]:
        return
    if not yes and not sys.stdin.isatty():
        raise Precondition("Nothing was sent, since there is no terminal to ask at. Pass --yes to agree.")
    if not yes and not typer.confirm("Send it, now and on later runs? --print-prompt shows it all", err=True):
        raise Cancelled("Nothing was sent.")
    with ledger.editing(scope) as record:
        record["agreed"].append(recipient)
