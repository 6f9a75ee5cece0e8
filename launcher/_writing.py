"""The everyday writes, which the CLI and the MCP server share. Each becomes an operation for the applier."""

from typing import Any

from recall.core._errors import InvalidInput, NotFound, Precondition
from recall.core._fulltext import query_terms
from recall.core._redact import redact
from recall.core._scope import Scope
from recall.core._text import count, one_line
from recall.launcher._render import Result
from recall.retrieval._check import claim_statuses
from recall.vault import _applier, _conditions, _operations, _reports
from recall.vault._catalog import open_catalog

_ERRORS = {error.code: error for error in (InvalidInput, NotFound, Precondition)}
_MOST_CONCLUSION = 600


def wording(text: str) -> dict[str, str]:
    """A title, a conclusion and, if the text is longer than that can be, a body."""
    text = redact(text).strip()  # before it is cut
    if not (line := one_line(text)):
        raise InvalidInput("The text is empty. Say what there is to record.")
    title = line if len(line) <= 80 else line[:80].rpartition(" ")[0] or line[:80]
    is_whole = len(line) <= _MOST_CONCLUSION and "\n" not in text
    return {
        "title": title.rstrip(".") or title,
        "description": one_line(line, _MOST_CONCLUSION),
        "body": "" if is_whole else text,
    }


def describe(item: dict[str, Any], verb: str, dry_run: bool = False) -> str:
    if item["status"] == "refused":
        return f"Refused operation {item['index'] + 1}: {item['reason']}"
    if item["status"] == "waiting":
        return f"Waiting in `recall review` as {item['id']}, since {item['reason']}."
    if item["status"] == "unchanged":
        return f"Nothing changed: {item['id']} is so already."
    hidden = f", with {count(item['redacted'], 'secret')} redacted" if item["redacted"] else ""
    return f"{'Would be ' + verb.lower() + ':' if dry_run else verb} {item['id']} ({item['path']}){hidden}"


def _is_distilled(envelope: Any) -> bool:
    if not isinstance(envelope, dict) or not isinstance(operations := envelope.get("operations"), list):
        return False
    return bool(envelope.get("batch")) or any(isinstance(o, dict) and o.get("seen") for o in operations)


def applied(
    scope: Scope, envelope: Any, author: str, *, everywhere: bool = False, dry_run: bool = False
) -> Result:
    """Operations from a file or a model, so only those in the contract."""
    if _is_distilled(envelope):
        from recall.launcher._distilling import by_hand

        data = by_hand(scope, envelope, dry_run=dry_run)
    else:
        data = _applier.apply(scope, envelope, author, everywhere=everywhere, dry_run=dry_run)
    lines = [describe(item, "Applied", dry_run) for item in data["results"]] or ["There were no operations."]
    status = InvalidInput.exit_status if any(item["status"] == "refused" for item in data["results"]) else 0
    return Result("add", data, (data["diff"] or "") + "\n".join(lines), exit_status=status)


def one(
    scope: Scope,
    kind: str,
    verb: str,
    operation: dict[str, Any],
    author: str,
    *,
    everywhere: bool = False,
    dry_run: bool = False,
    settles: str = "",
) -> Result:
    """A command's own operation. A refusal is the command's error."""
    envelope = {"operations": [{key: value for key, value in operation.items() if value is not None}]}
    data = _applier.apply(
        scope,
        envelope,
        author,
        everywhere=everywhere,
        dry_run=dry_run,
        offered=_operations.ANY,
        settles=settles,
    )
    [item] = data["results"]
    if item["status"] == "refused":
        raise _ERRORS[item["code"]](f"Nothing was changed: {item['reason']}")
    fields = {key: item[key] for key in ("id", "path", "status", "redacted")} | {"diff": data["diff"]}
    return Result(kind, fields, (data["diff"] or "") + describe(item, verb, dry_run))


def remembered(
    scope: Scope,
    kind: str,
    text: str,
    fields: dict[str, Any],
    author: str,
    *,
    everywhere: bool = False,
    dry_run: bool = False,
) -> Result:
    operation = {"op": "remember", **wording(text), **fields}
    with open_catalog(scope.home, scope.vault) as catalog:
        terms = query_terms(operation["description"])
        hits = [page for page, _ in catalog.search(terms, scope.project, 4)] if terms else []
    result = one(scope, kind, "Recorded", operation, author, everywhere=everywhere, dry_run=dry_run)

    def is_close(page: Any) -> bool:
        shared = set(terms).intersection(query_terms(f"{page.title} {page.description}"))
        return page.id != result.data["id"] and page.status != "deprecated" and 3 * len(shared) > len(terms)

    close = [page.summary() for page in hits if is_close(page)][:3]
    lines = [f"Close: {page['id']}: {page['description'] or page['title']}" for page in close]
    lines += ["If this replaces one of them: recall supersede ID TEXT"] * bool(
        close and not fields.get("claim_key")
    )
    has_terms = fields.get("holds_while") or fields.get("valid_until")
    is_written = result.data["status"] == "applied" and not dry_run
    warnings = _doubts(scope, result.data["id"]) if has_terms and is_written else []
    data = result.data | {"close": close, "warnings": warnings}
    return Result(kind, data, "\n".join([result.text, *warnings, *lines]))


def _doubts(scope: Scope, name: str) -> list[str]:
    """A slip in a predicate would else go unseen, while the page is silent or never lapses."""
    labels = {
        _conditions.BROKEN: "Flagged already, so not pushed as plain truth",
        _conditions.UNKNOWN: "Left as a question for `recall review`",
    }
    with open_catalog(scope.home, scope.vault) as catalog:
        status = claim_statuses(catalog, scope)
        outcomes = [_conditions.evaluate(item, scope.root, status) for item in catalog.find(name).conditions]
    return [f"{labels[state]}: {reason}" for state, reason in outcomes if state in labels]


def reported(scope: Scope, name: str, verdict: str, reason: str, author: str) -> Result:
    with open_catalog(scope.home, scope.vault) as catalog:
        page = catalog.find(name, None if author.startswith("human:") else scope.project)
    is_new = _reports.add(scope, page, verdict, reason, author)
    data = {"id": page.id, "verdict": verdict, "status": "waiting" if is_new else "unchanged"}
    said = "The report waits in `recall review`." if is_new else "That has been reported already."
    return Result("report", data, f"{said} {page.id} is still pushed until a person decides otherwise.")


def handoff_fields(text: str, decisions: list[str], next_steps: list[str]) -> tuple[str, dict[str, Any]]:
    """The conclusion of a handoff, and the rest of its operation."""
    parts = {"Decisions": decisions, "Next steps": next_steps}
    body = "\n\n".join(
        f"## {title}\n\n" + "\n".join(f"* {one_line(i)}" for i in items)
        for title, items in parts.items()
        if items
    )
    brief = [
        f"{label}: {'; '.join(items)}"
        for label, items in (("Next", next_steps), ("Decided", decisions))
        if items
    ]
    return " | ".join(filter(None, [one_line(text), *brief])), {
        "type": "handoff",
        "body": f"{text}\n\n{body}".strip(),
    }
