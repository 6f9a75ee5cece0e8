"""The results that the CLI and the MCP server share."""

import os
from typing import Any

from recall.core._scope import Scope
from recall.core._text import count
from recall.launcher._render import Result, table
from recall.retrieval._search import search
from recall.vault._catalog import Catalog


def _label(item: dict[str, Any]) -> str:
    return str(item["type"] if item["status"] == "stable" else f"{item['type']}, {item['status']}")


def searched(catalog: Catalog, query: str, project: str | None, limit: int, literal: bool) -> Result:
    hits = search(catalog, query, project, limit, literal=literal)
    text = "\n\n".join(
        f"{hit['id']} ({_label(hit)}, about {hit['tokens']} tokens): {hit['title']}\n"
        f"  {hit['text']}\n  why: {hit['why']}"
        for hit in hits
    )
    rows = [(hit["id"], hit["kind"], hit["text"]) for hit in hits]
    return Result("search", {"query": query, "results": hits}, text or "Nothing found.", rows)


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
