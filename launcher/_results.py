"""The results that the CLI and the MCP server share."""

import itertools
import os
from typing import Any

from recall.core._scope import Scope
from recall.core._text import count, one_line
from recall.launcher._render import Result, table
from recall.retrieval._search import LANES, Request, history_of, search
from recall.vault._catalog import Catalog


def _label(item: dict[str, Any]) -> str:
    return str(item["type"] if item["status"] == "stable" else f"{item['type']}, {item['status']}")


def _hit_text(hit: dict[str, Any]) -> str:
    if hit["kind"] == "history":
        head = f"session {hit['session']} ({hit['agent']}, {hit['role']}, {hit['time'][:10]})"
    else:
        head = f"{hit['id']} ({_label(hit)}, about {hit['tokens']} tokens): {hit['title']}"
    return f"{head}\n  {hit['text']}\n  why: {hit['why']}"


def _hits_text(hits: list[dict[str, Any]]) -> str:
    lanes = itertools.groupby(hits, lambda hit: hit["lane"])
    return "\n\n".join(f"== {LANES[lane]} ==\n" + "\n".join(map(_hit_text, group)) for lane, group in lanes)


def searched(catalog: Catalog, scope: Scope, request: Request, most_characters: int | None = None) -> Result:
    with history_of(scope) as history:
        found = search(catalog, history, request)
    hits = list(found)
    while most_characters and len(text := _hits_text(hits)) >= most_characters and hits:
        room = most_characters - 1 - len(text) + len(hits[0]["text"])
        if len(hits) == 1 and room > 20:
            hits = [hits[0] | {"text": one_line(hits[0]["text"], room)}]
        else:
            hits.pop()
    data = {"query": request.query, "results": hits, "left_out": len(found) - len(hits)}
    rows = [(hit["id"], hit["kind"], hit["text"]) for hit in hits]
    return Result("search", data, _hits_text(hits) or ("Nothing fits." if found else "Nothing found."), rows)


def listed(catalog: Catalog, scope: Scope, *, all_projects: bool, current_only: bool = False) -> Result:
    pages = [
        page.summary()
        for page in catalog.pages()
        if (all_projects or scope.serves(page.project))
        and (not current_only or page.status in ("stable", "draft"))
    ]
    text = table([(page["id"], _label(page), page["title"]) for page in pages])
    text = f"{text}\n\n{count(len(pages), 'file')}" if pages else "No pages yet"
    rows = [(page["id"], page["type"], page["status"], page["title"]) for page in pages]
    return Result("list", {"vault": scope.vault, "pages": pages}, f"{text} in {scope.vault}", rows)


def shown(catalog: Catalog, name: str, project: str | None) -> Result:
    from recall.vault._reader import read_text

    page = catalog.find(name, project)
    source = read_text(os.path.join(catalog.vault, page.path))
    details = {key: getattr(page, key) for key in ("symptoms", "acts", "guard", "body", "problems")}
    warnings = [f"Problem: {problem}\n" for problem in page.problems]
    if page.status in ("draft", "deprecated"):
        warnings.append(f"This page is {page.status}: do not take it as current.\n")
    heading = f"{page.id} ({page.path})\n{''.join(warnings)}\n"
    return Result("show", page.summary() | details | {"source": source}, heading + source)
