import pytest

from recall.actions._pages.entities import entity
from recall.core._lean.errors import InvalidInput
from recall.retrieval._search.broad_questions import subject_of
from tests.extraction.transcripts import Transcript
from tests.launcher.mcp.test_mcp import talk
from tests.user import repository

BAN = "Never restart kafka by hand."
BROAD = "What do we know about Kafka?"


@pytest.fixture
def sessions(user):
    user.page()
    user.page("old", description="Kafka wants ZooKeeper.", status="deprecated", validity="stale")
    user.page("guess", description="Kafka may be slow.", status="draft")
    made = [Transcript(user, days_ago=days).prompt(BAN).reply("Understood.") for days in (3, 2)]
    made[0].fork(user)
    Transcript(user).prompt("kafka lives on the big host. Is kafka up? My wife set up kafka.")
    user.recall("index")
    return made


def claims(user, name="kafka"):
    return {claim["text"]: claim for claim in entity(user.scope(), name).data["claims"]}


def test_each_claim_has_its_evidence_and_count(user, sessions):
    found = claims(user, "KAFKA")
    page = "Lower max.poll.records so that a batch finishes in time."
    assert set(found) == {page, BAN, "kafka lives on the big host."}
    assert found[page]["evidence"][0]["page"] == "kafka-rebalance"
    assert (found[BAN]["count"], found[BAN]["sessions"]) == (2, 2)
    assert found[BAN]["evidence"][0]["session"] == sessions[1].id
    assert "2 times in 2 sessions" in entity(user.scope(), "kafka").text
    user.recall("config", "set", "profile.personal", "true")
    assert "My wife set up kafka." in claims(user)


def test_too_little_is_said_and_a_bad_name_is_refused(user):
    assert "Too little evidence" in entity(user.scope(), "redis").text
    Transcript(user).prompt("redis lives on the big host. C# is slow there.")
    user.recall("index")
    assert not entity(user.scope(), "redis").data["enough"]
    assert claims(user, "c#") and not claims(user, "C++") and not claims(user, 'x" OR "redis')
    for name in ("", "***", "a" * 201):
        with pytest.raises(InvalidInput):
            entity(user.scope(), name)


def test_other_vaults_and_excluded_projects_give_nothing(user, monkeypatch):
    work, secret = (repository(user.home / name) for name in ("work", "secret"))
    for folder in (work, secret):
        Transcript(user, folder=folder).prompt(f"redis lives in {folder.name}.")
    user.recall("index")
    assert len(claims(user, "redis")) == 2
    user.recall("config", "set", "history.exclude", secret)
    monkeypatch.chdir(work)
    user.recall("init", user.home / "work-vault")
    monkeypatch.chdir(user.project)
    assert not claims(user, "redis") and not entity(user.scope(), "redis").data["mentions"]["messages"]


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        (BROAD, "Kafka"),
        ("tell me about the billing service", "billing service"),
        ("what’s `orion`?", "orion"),
        ("what is the port of staging", ""),
        ("what is the retry doing?", ""),
        ("what is wrong", ""),
        ("kafka", ""),
        ("tell me about", ""),
    ],
)
def test_only_a_broad_question_has_a_subject(question, subject):
    assert subject_of(question) == subject


def test_search_adds_the_profile_and_leaves_its_results_alone(user, sessions):
    def search(*words):
        return user.recall("search", "--json", *words).data

    broad = search(BROAD)
    assert broad.pop("profile")["name"] == "Kafka" and broad == search(BROAD, "--profiles", "off")
    assert "profile" in search("kafka", "--profiles", "ON")
    for exact in (["kafka"], [BROAD, "--literal"], [BROAD, "--kind", "page"], ["what is redis"]):
        assert "profile" not in search(*exact)
    assert "profile" not in search("***", "--profiles", "on")
    for most in (200, 600, 1200):
        assert len(user.recall("search", BROAD, "--limit", 1, "--max-chars", most).out) <= most
    assert "auto, on or off" in user.recall("search", "x", "--profiles", "yes", code=2).err


def test_the_search_tool_does_the_same(user, sessions):
    async def conversation(client):
        return [(await client.call_tool("search", {"query": q})).content[0].text for q in (BROAD, "kafka")]

    assert ["== About" in text for text in talk(user, conversation)] == [True, False]
