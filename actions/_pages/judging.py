"""What the vault makes of a text: the pages that it would bring, and the decisions that it meets."""

from typing import TypedDict

from recall.actions._result import Result
from recall.core._lean.scope import Scope
from recall.retrieval._answers import plan_check
from recall.retrieval._answers.explain import Match, explain
from recall.vault._index.catalog import Catalog


class Matches(TypedDict):
    matches: list[Match]


def matched(catalog: Catalog, scope: Scope, text: str, source: str, folder: str) -> Result[Matches]:
    matches = explain(catalog, scope, text, source, folder)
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
    return Result("match", {"matches": matches}, "\n".join(lines), rows)


def checked(catalog: Catalog, scope: Scope, plan: str, claim_key: str | None) -> Result[plan_check.PlanCheck]:
    data = plan_check.check(catalog, scope, plan, claim_key)
    return Result("check", data, plan_check.as_text(data))
