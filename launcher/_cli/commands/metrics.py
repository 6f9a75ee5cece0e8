from typing import Annotated, Any, Literal

import typer

from recall.actions._history import looking_back
from recall.actions._result import Result, table
from recall.core._lean.scope import Scope
from recall.extraction._query import costs, metrics, session_list
from recall.extraction._query.filters import Filter
from recall.launcher._cli.options import (
    AgentOption,
    JsonOption,
    LimitOption,
    MinimalOption,
    ProjectOption,
    SinceOption,
    filter_for_project,
    scope_here,
)
from recall.launcher._output import emit
from recall.retrieval._search.search import history_of

app = typer.Typer(help="Show sessions, tokens, cost, topics and health, over all projects.")

_MONTH = "30d"


def _asked(since: str | None, project: str | None, agent: str | None) -> tuple[Scope, Filter]:
    scope = scope_here(None)
    return scope, filter_for_project(scope, project, agent, since)


def _listed(scope: Scope, where: Filter) -> list[dict[str, Any]]:
    with looking_back.opened(scope) as database:
        return session_list.listed(database, where) if database else []


def _cell(key: str, value: Any) -> str:
    if isinstance(value, dict | list):
        return (
            ", ".join(f"{k} {v}" for k, v in value.items())
            if isinstance(value, dict)
            else "; ".join(value) or "-"
        )
    if isinstance(value, int | float):
        return f"{value:.1%}" if key.endswith(("share", "rate")) else f"{value:,}"
    return str(value or "-")


def _figures(kind: str, since: str | None, figures: dict[str, Any]) -> Result:
    data = {"since": since, **figures}
    return Result(
        kind, data, table([(key.replace("_", " "), _cell(key, value)) for key, value in data.items()])
    )


@app.command()
def summary(
    since: SinceOption = _MONTH,
    project: ProjectOption = None,
    agent: AgentOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show sessions, prompts, tokens, cache share, hours and the busiest project."""
    emit(
        _figures("metrics-summary", since, metrics.summary(_listed(*_asked(since, project, agent)))), as_json
    )


@app.command()
def cost(
    rate: Annotated[
        list[str] | None, typer.Option(metavar="MODEL=IN/OUT", help="Dollars a million tokens.")
    ] = None,
    since: SinceOption = _MONTH,
    project: ProjectOption = None,
    agent: AgentOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Show what each model's tokens cost at list prices."""
    scope, where = _asked(since, project, agent)
    overrides = scope.settings["rates"] | dict(text.partition("=")[::2] for text in rate or [])
    with looking_back.opened(scope) as database:
        data: dict[str, Any] = {"since": since, **costs.by_model(database, where, overrides)}
    rows = [
        (
            m["model"],
            *(str(m[name]) for name in session_list.TOKENS),
            "unpriced" if m["cost_usd"] is None else f"{m['cost_usd']:.2f}",
        )
        for m in data["models"]
    ]
    total = f"${data['priced_usd']:,.2f} since {since}, at the rates of {data['rates_date']}"
    total += f", without {len(data['unpriced'])} unpriced (see --rate)." if data["unpriced"] else "."
    text = table([("model", "input", "output", "cache read", "cache write", "USD"), *rows])
    emit(Result("metrics-cost", data, f"{text}\n\n{total}", rows), as_json, minimal)


@app.command()
def sessions(
    by: Annotated[Literal["tokens", "duration"], typer.Option(help="Duration is active time.")] = "tokens",
    limit: LimitOption = 10,
    since: SinceOption = _MONTH,
    project: ProjectOption = None,
    agent: AgentOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """List the largest sessions."""
    found = [
        session | {"tokens": metrics.tokens(session)} for session in _listed(*_asked(since, project, agent))
    ]
    key, unit = ("tokens", "tokens") if by == "tokens" else ("active_seconds", "s")
    top = sorted(found, key=lambda session: -session[key])[:limit]
    text = looking_back.session_table(
        [session | {"size": f"{session[key]:,} {unit}"} for session in top], "size"
    )
    rows = [(session["id"], session["agent"], str(session[key]), session["title"]) for session in top]
    emit(
        Result(
            "metrics-sessions", {"since": since, "sessions": top}, text or f"No sessions since {since}.", rows
        ),
        as_json,
        minimal,
    )


@app.command()
def topics(
    limit: LimitOption = 10,
    since: SinceOption = _MONTH,
    project: ProjectOption = None,
    agent: AgentOption = None,
    as_json: JsonOption = False,
    minimal: MinimalOption = False,
) -> None:
    """Show what your corrections, bans, decisions and goals are most often about."""
    from recall.actions._history import signalling

    found = signalling.topics(*_asked(since, project, agent), limit)
    rows = [(t["topic"], str(t["sessions"]), str(t["signals"]), _cell("kinds", t["kinds"])) for t in found]
    text = table([("topic", "sessions", "signals", "kinds"), *rows]) if rows else f"No topics since {since}."
    emit(Result("metrics-topics", {"since": since, "topics": found}, text, rows), as_json, minimal)


@app.command()
def health(
    since: SinceOption = _MONTH,
    project: ProjectOption = None,
    agent: AgentOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how fresh the history is, how often the hook speaks, how long it takes, and its errors."""
    scope, where = _asked(since, project, agent)
    with history_of(scope) as database:
        figures = metrics.ingest_health(database) | metrics.hook_health(scope.home, where)
    emit(_figures("metrics-health", since, figures), as_json)
