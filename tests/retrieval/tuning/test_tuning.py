import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.actions._history import indexing
from recall.core._lean.paths import Home
from recall.retrieval._tuning import phrases
from recall.retrieval._tuning.gate import Replay
from recall.vault._index.catalog import open_catalog
from recall.vault._index.compiler import compile_in_memory
from recall.vault._pages.page import Page
from tests.user import KAFKA, KAFKA_PROMPT, tree

MISSED = "kafka partitions get revoked whenever the batch is big"
OTHER_WORDS = "the group coordinator evicts my worker at night"


def transcript(user, *prompts, session="s-1"):
    about = {
        "type": "user",
        "sessionId": session,
        "cwd": str(user.project),
        "timestamp": "2026-03-01T10:00:00Z",
    }
    rows = (
        about | {"uuid": f"{session}-{n}", "message": {"role": "user", "content": p}}
        for n, p in enumerate(prompts)
    )
    path = user.home / ".claude/projects/shop" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def queue(user):
    return user.recall("review", "--json").data["items"]


@pytest.fixture
def missed(user):
    user.page()
    assert not user.prompt(MISSED, session="one").context
    assert user.prompt(KAFKA_PROMPT, session="one").context


def test_tuning_writes_nothing_and_an_accepted_symptom_catches_the_prompt(user, missed):
    before = tree(user.vault)
    [proposal] = user.recall("tune", "--json").data["proposals"]
    assert proposal["gained"] == [MISSED] and all(symptom in MISSED for symptom in proposal["symptoms"])
    assert tree(user.vault) == before
    [item] = queue(user)
    assert MISSED in item["why"]
    user.recall("review", "accept", item["id"])
    assert KAFKA["description"] in user.prompt(MISSED).context and not queue(user)


def test_a_rejected_proposal_does_not_come_back_and_an_edit_withdraws_one(user, missed):
    user.recall("tune")
    user.page(symptoms=["consumer keeps rebalancing"])
    assert not queue(user)
    user.page()
    user.recall("review", "reject", queue(user)[0]["id"])
    assert not user.recall("tune", "--json").data["proposals"] and not queue(user)


@pytest.mark.slow
def test_it_runs_once_a_day_after_indexing_and_forgetting_takes_its_quotes(user):
    user.page(body="## Evidence\n\n* s-1")
    transcript(user, MISSED)
    user.recall("index")
    indexing.in_background()
    assert len(queue(user)) == 1
    transcript(user, MISSED, "kafka handlers time out while the broker is draining")
    indexing.in_background()
    assert len(queue(user)) == 1 and len(user.recall("tune", "--json").data["proposals"]) == 2

    user.recall("sessions", "forget", "s-1")
    assert not queue(user)
    assert not [path for path in tree(user.home / ".cache").values() if b"revoked" in (path[1] or b"")]


def test_learn_adds_a_phrase_only_if_it_gains_and_does_no_harm(user):
    user.page()
    common = [
        f"why is the staging deploy failing for {name}" for name in ("web", "api", "docs", "jobs", "cdn")
    ]
    transcript(user, OTHER_WORDS, *common)
    user.recall("index")
    before = tree(user.vault)
    assert "caught nothing" in user.recall("learn", "kafka", "zookeeper quorum lost", code=5).err
    assert "something else" in user.recall("learn", "kafka", "staging deploy failing", code=5).err
    user.recall("learn", "kafka", " ", code=2), user.recall("learn", "nothing", "x", code=3)
    user.recall("learn", "kafka", "coordinator evicts worker", "--dry-run")
    assert tree(user.vault) == before
    assert user.recall("learn", "kafka", "coordinator evicts worker", "--json").data["gained"] == [
        OTHER_WORDS
    ]
    assert user.prompt(OTHER_WORDS).context
    assert user.recall("learn", "kafka", "coordinator evicts worker", "--json").data["status"] == "unchanged"


def test_learn_refuses_a_phrase_that_takes_another_pages_place(user):
    user.page()
    user.page("night", title="Nightly job", description="Move it.", symptoms=["coordinator evicts"], tags=[])
    user.recall("config", "set", "push.max_pages", "1")
    assert "night" in user.prompt(OTHER_WORDS).notice
    assert "would lose 1" in user.recall("learn", "kafka", OTHER_WORDS, code=5).err


@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from("slow hangs frozen batch docker offsets Zookeeper 数据库 timeout".split()), min_size=1
    )
)
def test_a_trial_sees_the_index_that_compiling_would_make(user, words):
    user.page(), user.page("other", title="Docker hangs", symptoms=["build is slow"])
    with open_catalog(Home.find(), str(user.vault)) as catalog:
        trial = Replay(catalog, user.scope(), [], print).trial("kafka-rebalance", [" ".join(words)], ())
        keys = {*trial.compiled.entries, *(compile_in_memory(catalog).get("#features 0")["weights"])}
    user.page(symptoms=trial.page.symptoms)
    with open_catalog(Home.find(), str(user.vault)) as catalog:
        real = compile_in_memory(catalog)
    keys |= {*real.get("#features 0")["weights"], "freez", "stuck", "sluggish"}
    for key in keys:
        assert json.dumps(trial.compiled.get(key), default=list) == json.dumps(real.get(key), default=list)


def test_phrases_leave_out_what_belongs_to_one_occurrence():
    text = "ingest worker stalls in /home/zoe/app.py on 10.0.0.7, mail zoe@example.com 数据库连接池耗尽了"
    found = phrases.candidates(text, Page("a", "a.md"))
    assert "ingest worker stalls" in found and any("数据库" in phrase for phrase in found)
    assert not [phrase for phrase in found if "zoe" in phrase or "10" in phrase]
