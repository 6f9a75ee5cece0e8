import json
import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.core._config.config_file import load
from recall.core._lean.paths import Home
from recall.core._lean.scope import Scope
from recall.retrieval._answers.explain import choice_for
from recall.vault._index.catalog import open_catalog
from recall.vault._index.compiler import compile_in_memory
from recall.vault._lint.checks import lint
from recall.vault._write.applier import apply
from recall.vault._write.operations import ANY
from tests.user import KAFKA, KAFKA_PROMPT, page_text, tree, write

ID = "kafka-rebalance"
REFUTE = {"op": "refute", "id": ID, "overturns": "Lower max.poll.records", "reason": "It was DNS."}
REFUTE |= {"title": "DNS", "description": "Fix the resolver."}


def run(user, *operations, code=0):
    return user.recall("add", "-", "--json", stdin=json.dumps({"operations": operations}), code=code).data[
        "results"
    ]


def shown(user, name=ID):
    return user.recall("show", name, "--json").data


def test_update_keeps_comments_unknown_keys_and_line_endings(user):
    text = (
        page_text()
        .replace("title:", "# my comment\nowner: {team: 'core'}  # kept\ntitle:")
        .replace("\n", "\r\n")
    )
    path = write(user.vault / "concepts" / f"{ID}.md", text)
    update = {
        "op": "update",
        "id": "kafka",
        "symptoms": ["lag grows"],
        "tags": ["Kafka"],
        "evidence": ["session 1"],
    }
    assert [result["status"] for result in run(user, update, update)] == ["applied", "unchanged"]
    assert b"# my comment\r\nowner: {team: 'core'}  # kept\r\n" in path.read_bytes()
    page = shown(user)
    assert (page["symptoms"][-1], page["tags"]) == ("lag grows", ["kafka"]) and "* session 1" in page["body"]
    assert "body" in run(user, update | {"body": "prose"}, code=2)[0]["reason"]


def test_a_rewrite_must_carry_the_conclusion_word_for_word(user):
    user.page(body="Old.\n\n## Evidence\n\n* seen once")
    rewrite = {"op": "rewrite", "id": ID, "description": "Raise it.", "body": "Better."}
    reason = run(user, rewrite, code=2)[0]["reason"]
    assert all(part in reason for part in ("refutation", "Raise it.", KAFKA["description"]))
    run(user, rewrite | {"description": KAFKA["description"]})
    assert shown(user)["body"].startswith("Better.\n\n## Evidence\n\n* seen once\n\n## Revisions")


def test_a_refutation_quotes_retires_points_on_and_is_logged(user):
    user.page()
    assert "word for word" in run(user, REFUTE | {"overturns": "Something else"}, code=2)[0]["reason"]
    [result] = run(user, REFUTE)
    old = shown(user)
    assert (old["validity"], old["superseded_by"]) == ("superseded", result["id"]) and "It was DNS." in old[
        "body"
    ]
    assert (
        "**Deprecation**" in (user.vault / "log.md").read_text()
        and ID not in (user.vault / "index.md").read_text()
    )
    assert user.prompt().notice == f"recall: {result['id']}"
    assert "its successor is" in run(user, REFUTE, code=2)[0]["reason"]


def test_a_merge_is_whole_or_not_at_all(user):
    user.page()
    user.page("twin", description="Poll less.", symptoms=["lag grows"], body="## Evidence\n\n* seen")
    merge, before = (
        {"op": "merge", "id": ID, "duplicates": ["twin", "missing"], "reason": "Same."},
        tree(user.vault),
    )
    run(user, merge, code=2)
    assert tree(user.vault) == before
    run(user, merge | {"duplicates": ["twin"]})
    page = shown(user)
    assert (
        "lag grows" in page["symptoms"]
        and "* seen" in page["body"]
        and shown(user, "twin")["superseded_by"] == ID
    )


def test_a_page_that_changed_since_it_was_read_is_refused(user):
    user.page()
    update = {"op": "update", "id": ID, "tags": ["x"], "revision": shown(user)["revision"]}
    user.page(body="Edited by hand.")
    assert "has changed" in run(user, update, code=2)[0]["reason"]


@pytest.mark.slow
def test_eight_writers_of_which_some_are_killed_lose_no_acknowledged_write(user):
    user.page()
    user.prompt()
    writers = [
        user.start("decide", f"Choice {n} it is.", "--claim-key", f"key-{n % 2}", "--json") for n in range(8)
    ]
    for killed, finished in ((1, 0), (4, 3), (7, 6)):
        while writers[finished].poll() is None:
            assert user.prompt(compile_first=False).decision == ""  # it also checks the exit code and stderr
        if writers[killed].poll() is None:
            os.kill(writers[killed].pid, signal.SIGKILL)
    acknowledged = [
        json.loads(writer.stdout.read())["data"]["id"] for writer in writers if writer.wait(60) == 0
    ]
    user.recall("remember", "One more, which finishes whatever was cut short.")
    pages = user.recall("list", "--json").data["pages"]
    assert len(acknowledged) >= 5 and set(acknowledged) <= {page["id"] for page in pages}
    assert sorted(
        page["claim_key"] for page in pages if page["claim_key"] and page["status"] == "stable"
    ) == ["key-0", "key-1"]
    user.recall("lint")
    assert KAFKA["description"] in user.prompt().context


STEPS = st.tuples(
    st.sampled_from(
        "add decide decide update rewrite refute merge forget restore stale current accept".split()
    ),
    st.integers(0, 9),
    st.integers(0, 9),
    st.sampled_from(["human:a", "process:b"]),
)


def operation_for(kind, number, page, other):
    new = {"title": f"T{number}", "description": f"conclusion{number} is: 'it' #{number}"}
    if kind in ("add", "decide") or page is None:
        claim = {"type": "decision", "claim_key": f"k{number % 2}"} if kind == "decide" else {}
        return {"op": "remember", "symptoms": KAFKA["symptoms"], **new, **claim}
    more = {
        "update": {"evidence": [other.id]},
        "rewrite": {"description": page.description, "body": "New text."},
        "refute": {"overturns": page.description, "reason": "wrong", **new},
        "merge": {"duplicates": [other.id], "reason": "same"},
    }
    marked = {"op": "mark", "validity": kind} if kind in ("stale", "current") else {}
    return {"op": kind, "id": page.id, **more.get(kind, {}), **marked}


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(STEPS, min_size=4, max_size=14))
def test_any_sequence_of_operations_keeps_the_vault_true(steps):
    with tempfile.TemporaryDirectory() as folder:
        home, conclusions, pages = Home.under(folder), set(), []
        Path(home.personal_vault).mkdir()
        scope = Scope(home, home.personal_vault, "p", folder, load(home, "p") | {"push.max_pages": 50})
        for number, (kind, first, second, author) in enumerate(steps):
            page, other = (pages[at % len(pages)] if pages else None for at in (first, second))
            envelope = {"operations": [operation_for(kind, number, page, other)]}
            apply(scope, envelope, author, everywhere=False, dry_run=False, offered=ANY)
            with open_catalog(home, scope.vault) as catalog:
                pages, findings = catalog.pages(), lint(catalog)
                pushed = choice_for(compile_in_memory(catalog), scope, KAFKA_PROMPT, "prompt").pushed
            assert [finding for finding in findings if finding.level == "error"] == []
            assert conclusions <= (conclusions := {page.description for page in pages})
            claims = [page.claim_key for page in pages if page.claim_key and page.status == "stable"]
            assert len(claims) == len(set(claims))
            assert {candidate.page["id"] for candidate in pushed} == {
                p.id for p in pages if p.status == "stable"
            }


@pytest.mark.parametrize(
    "operation", [{"op": "accept"}, {"op": "destroy"}, {"op": "mark", "validity": "current"}]
)
def test_a_model_cannot_send_the_operations_that_are_for_people(user, operation):
    user.page()
    assert run(user, operation | {"id": ID}, code=2)[0]["status"] == "refused"
