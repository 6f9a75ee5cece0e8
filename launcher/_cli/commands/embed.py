import sys
from typing import Annotated

import typer

from recall.actions._actor import require_person
from recall.actions._result import Result
from recall.core._lean.errors import Cancelled, Precondition
from recall.core._lean.scope import Scope
from recall.core._lean.text import count
from recall.launcher._cli.options import JsonOption, VaultOption, catalog_of, progress, scope_here
from recall.launcher._output import emit, say

app = typer.Typer(help="Prepare search by meaning: `search --hybrid` and `--semantic`.")
_LONG_JOB = 65


def _ask(scope: Scope, url: str, yes: bool) -> None:
    require_person(f"agree to send text to {url}")
    history = ", the prompts and replies in the history of all projects" * scope.settings["history.enabled"]
    say(
        f"This sends to {url}, now and on later runs: the pages and notes in {scope.vault}{history}, "
        "and the query of each search by meaning. Secrets that recall recognises are redacted first."
    )
    if yes:
        return
    if not sys.stdin.isatty():
        raise Precondition("Nothing was sent, since there is no terminal to ask at. Pass --yes to agree.")
    if not typer.confirm("Send them?", err=True):
        raise Cancelled("Nothing was sent.")


@app.command()
def index(
    yes: Annotated[bool, typer.Option("--yes", help="Agree to send text to the endpoint.")] = False,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Embed everything again.")] = False,
    vault: VaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Embed the pages, notes, prompts and replies that are new or have changed."""
    from recall.retrieval._search.embedding import endpoint, indexing, model

    scope = scope_here(vault)
    name, url = scope.settings["embed.model"], scope.settings["embed.url"]
    with catalog_of(scope) as catalog:
        if endpoint.needs_consent(scope):
            _ask(scope, endpoint.address(url), yes)
            endpoint.record_consent(scope)
        with model.opened(scope, say) as opened:
            with progress("Embedding pages", _LONG_JOB) as report:
                pages = indexing.pages(scope, catalog, opened, report, afresh=rebuild)
            with progress("Embedding the history", _LONG_JOB) as report:
                messages = indexing.messages(scope, opened, report, afresh=rebuild)
    data = {"model": name, "url": url or None, "pages": pages._asdict(), "messages": messages._asdict()}
    text = (
        f"Embedded {count(pages.embedded, 'page')} and {count(messages.embedded, 'message')} with {name}; "
        f"{pages.unchanged + messages.unchanged} unchanged. Search with `recall search --hybrid`."
    )
    emit(Result("embed.index", data, text), as_json)
