import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.vault._lint import okf
from recall.vault._lint.twins import twins
from recall.vault._pages import bundle, links
from recall.vault._pages.page import Page
from tests.user import GUARD, KAFKA, write


def found(user, code=0):
    return {
        (item["level"], item["rule"]) for item in user.recall("lint", "--json", code=code).data["findings"]
    }


def add(user, **fields):
    user.recall("add", "-", stdin=json.dumps({"operations": [{"op": "add", **KAFKA, **fields}]}))


def test_what_add_writes_is_clean(user):
    add(user, title="Slow [handlers] (`x`)", body="line\n" * 60, evidence=["a run"], guard=GUARD)
    assert found(user) == set()
    assert user.recall("lint", "--stats", "--json").data["stats"]["by_type"] == {"concept": 1}


@pytest.mark.parametrize(
    ("fields", "level", "rule"),
    [
        ({"body": "x\n" * 30 + "## Evidence\ny\n## More\n" + "x\n" * 30}, "error", "too-long"),
        ({"body": "[a](gone.md)"}, "warning", "broken-link"),
        ({"superseded_by": "nobody"}, "error", "superseded-by"),
        ({"superseded_by": "kafka-rebalance"}, "error", "superseded-by"),
        ({"symptoms": ["it does not work"]}, "warning", "weak-symptom"),
        ({"symptoms": []}, "warning", "weak-symptom"),
        ({"acts": ["("]}, "error", "pattern"),
        ({"guard": GUARD | {"examples": ["ls"]}}, "warning", "guard-example"),
        ({"stale_after": "soon"}, "error", "okf-timestamp"),
        ({"stale_after": "2030-01-01"}, "warning", "okf-timestamp"),
        ({"verified": {"by": "ann"}}, "warning", "okf-actor"),
        ({"sources": [{"title": "x"}]}, "error", "schema"),
        ({"status": "superseded"}, "error", "schema"),
        ({"stance": "loves"}, "error", "schema"),
        ({"holds_while": ["until 2030-13-45"]}, "warning", "predicate"),
        ({"holds_while": ["package pg ><9"]}, "warning", "predicate"),
        ({"holds_while": ["file a.lock unchanged"]}, "warning", "predicate"),
        ({"holds_while": ["config tsconfig.json strict"]}, "warning", "predicate"),
        ({"valid_until": "01/02/2030"}, "warning", "predicate"),
    ],
)
def test_each_fault_is_named_and_only_errors_fail(user, fields, level, rule):
    user.page(**fields)
    assert found(user, 5 if level == "error" else 0) == {(level, rule)}


def test_sound_predicates_and_plain_questions_are_clean(user):
    forms = [
        "until 9999-12-31",
        "file a exists",
        "claim k is current",
        "package pg <9",
        "config a.json b = 1",
    ]
    user.page(holds_while=[*forms, "the team is small"])
    assert found(user) == set()


def test_links_in_code_or_to_the_web_are_not_checked(user):
    user.page(body="`[a](x.md)` [b](https://example.com/x) [c](#top) [d](/concepts/)\n```\n[e](y.md)\n```")
    assert found(user) == set()


def test_plain_notes_are_an_error_only_among_recalls_pages(user):
    write(user.vault / "src/todo.md", "# Plain")
    write(user.vault / "log.md", "# Diary\n\n## Monday\n")
    add(user)
    assert found(user) == {("warning", "okf-frontmatter"), ("warning", "okf-log")}
    write(user.vault / "concepts/plain.md", "# Plain")
    assert ("error", "okf-frontmatter") in found(user, 5)


def test_index_and_log_have_their_forms(user):
    add(user)
    write(user.vault / "log.md", "# Log\n\n## 2026-01-01\n\n## 2026-02-01\n")
    write(user.vault / "concepts/index.md", "---\ntitle: x\n---\n")
    write(user.vault / "concepts/bad.md", "---\ntype: [\n---\n")
    assert found(user, 5) == {("error", "okf-log"), ("error", "okf-index"), ("error", "okf-frontmatter")}


def test_rivals_and_duplicates_count_only_in_force_and_in_one_project(user):
    decision = {"type": "decision", "claim_key": "cache"}
    user.page("a", **decision, project="example.com/a")
    user.page("b", **decision, project="example.com/b")
    user.page("c", **decision, project="example.com/a", superseded_by="a")
    assert found(user) == set()
    user.page("d", **decision, project="example.com/a")
    assert found(user, 5) == {("error", "two-decisions"), ("warning", "duplicate")}


@given(st.lists(st.sets(st.sampled_from([f"w{n}" for n in range(9)]), min_size=1), max_size=12))
def test_the_quick_search_finds_what_comparing_all_pairs_does(groups):
    pages = [Page(str(at), "", True, "concept", "", " ".join(group)) for at, group in enumerate(groups)]
    expected = {
        str(at)
        for at, one in enumerate(groups)
        if any(2 * len(one & other) / (len(one) + len(other)) >= 0.8 for other in groups[:at])
    }
    assert {page.id for page, _ in twins(pages)} == expected


@given(
    st.lists(st.sampled_from([*"[]()<>`\n#:%/ a\0", "---\n", "## ", "generated: ", "tags: "])).map("".join)
)
def test_no_text_breaks_the_parsers(text):
    for target in links.targets(text, "a/b.md"):
        assert not target.startswith("/")
    fields = okf.frontmatter(f"---\n{text}\n---\n")
    checks = [okf.check_index("x", text, "error"), okf.check_log("x", text, "error")]
    for check in [*checks, okf.check_page("x", fields, "error")]:
        assert all(finding.message for finding in check)


@given(st.text("a[]\\()` ", min_size=1), st.text("aé (#%?`", min_size=1))
def test_a_written_link_is_read_back(title, name):
    line = bundle.index_line(title, f"cases/{name}.md", "use `x`")
    assert f"cases/{name}.md" in links.targets(line, "index.md")
