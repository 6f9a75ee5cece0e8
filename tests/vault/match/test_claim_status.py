import json

import pytest

from recall.retrieval._answers.plan_check import claim_statuses
from recall.vault._index.catalog import open_catalog
from recall.vault._index.compiler import compile_in_memory
from recall.vault._match.claim_status import status_in
from recall.vault._pages.held import UNREVIEWED
from tests.user import write


def retired(validity, day, **fields):
    return {
        "validity": validity,
        "generated": {"by": "human:zoe", "at": f"2026-01-0{day}T00:00:00Z"},
        **fields,
    }


@pytest.mark.parametrize(
    ("pages", "status"),
    [
        ({"a": retired("rejected", 2), "b": {}}, "current"),
        ({"a": retired("stale", 1), "b": retired("rejected", 2)}, "rejected"),
        ({"a": retired("rejected", 1), "b": retired("stale", 1)}, "rejected"),
        ({"a": retired("rejected", 1), "unreviewed": {}}, "rejected"),
        ({"a": retired("rejected", 1), "b": {"project": "example.com/other/app"}}, "rejected"),
        ({"a": {"status": "draft"}, "unreviewed": {}}, ""),
    ],
)
def test_the_hook_and_the_commands_agree_on_a_claim(user, pages, status):
    for name, fields in pages.items():
        user.page(name, type="decision", claim_key="queue", **fields)
    write(user.vault / UNREVIEWED, json.dumps({"version": 1, "paths": ["concepts/unreviewed.md"]}))
    scope = user.scope()
    with open_catalog(scope.home, scope.vault) as catalog:
        for_hook = status_in(scope, compile_in_memory(catalog).get("#claim queue"))
        assert (for_hook, claim_statuses(catalog, scope)("queue")) == (status, status)
