import json

import pytest

from recall.core._lean.scope import Scope
from recall.vault._pages.page import Page
from tests.user import KAFKA_PROMPT, git, write


def cases(user, *rows):
    return write(user.home / "cases.jsonl", "\ufeff" + "".join(json.dumps(row) + "\r\n\r\n" for row in rows))


def test_the_bundled_suite_passes_in_full(user):
    data = user.recall("eval", "--json", "--min-hit", "1", "--max-false-alarms", "0").data
    assert data["cases"] > 30 and (data["hit"], data["precision"], data["false_alarms"]) == (1, 1, 0)
    assert data["leaks"] == [] and data["recall_at"]["5"] == 1


def test_figures_count_misses_as_zero(user):
    user.page()
    user.page("other", title="Wombats", description="Dig.", symptoms=[], tags=[])
    path = cases(
        user,
        {"prompt": KAFKA_PROMPT, "expect": "kafka-rebalance"},
        {"prompt": KAFKA_PROMPT, "expect": ["other"]},
        {"prompt": KAFKA_PROMPT, "kind": "near"},
        *[{"prompt": "hello", "kind": "ordinary"}] * 3,
    )
    report = user.recall("eval", path, "--out", user.home / "report.json").out
    data = json.loads((user.home / "report.json").read_bytes())["data"]
    assert [data[key] for key in ("hit", "precision", "false_alarms", "mrr")] == [0.5, 0.5, 0.25, 0.5]
    assert (
        data["false_alarms_by_kind"] == {"near": 1, "ordinary": 0} and data["latency_ms"]["push"]["p95"] > 0
    )
    assert "Missed:\n  other: " in report
    assert "hit is below" in user.recall("eval", path, "--min-hit", "0.6", code=5).out


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ((Page, "can_be_pushed", property(lambda page: page.is_page)), "superseded"),
        ((Scope, "serves", lambda *_: True), "another project's"),
    ],
)
def test_the_suite_fails_if_a_retired_or_foreign_page_gets_through(user, monkeypatch, fault, why):
    monkeypatch.setattr(*fault)
    assert why in user.recall("eval", code=5).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no case"),
        ('{"prompt": "a"}\n{', "line 2"),
        ('[{"x": 1}]', "prompt"),
        ('{"prompt": "a", "expect": "b"}', "lacks: b"),
    ],
)
def test_bad_cases_are_named(user, text, cause):
    assert cause in user.recall("eval", write(user.home / "cases.json", text), code=2).err


def test_compare_replays_the_log_on_two_revisions_and_two_settings(user):
    user.page("old")
    git(user.vault.parent, "init", "-q")
    git(user.vault, "add", ".")
    git(user.vault, "commit", "-m", "Start")
    user.prompt()
    user.act("git rebase main")
    (user.vault / "concepts" / "old.md").rename(user.vault / "concepts" / "new.md")
    user.page("second", acts=["^git rebase"])

    def changes(*flags):
        data = user.recall("eval", "--compare", "--json", *flags).data
        return [sorted((item["id"], item["source"]) for item in data[key]) for key in ("gained", "lost")]

    assert changes() == [
        [("new", "prompt"), ("second", "command"), ("second", "prompt")],
        [("old", "prompt")],
    ]
    assert changes("--after", "push.max_pages=1") == [[], [("second", "prompt")]]
    assert changes("--before", user.vault) == [[], []]
    assert "git revision" in user.recall("eval", "--compare", "--before", "nonsense", code=2).err
