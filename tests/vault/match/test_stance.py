import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.vault._match.stance import position, runs_against

WORDED = position("", "", "Use Postgres, not Redis.")
STATED = position("rejects", "Redis", "") + position("requires", "Postgres", "")


@pytest.mark.parametrize("positions", [WORDED, STATED])
@pytest.mark.parametrize(
    ("plan", "subject"),
    [
        ("add Redis for this cache", "Redis"),
        ("Can you please set up a Redis cache?", "Redis"),
        ("The page is slow. Let's switch to Redis", "Redis"),
        ("cache the sessions in Redis", "Redis"),
        ("I think we should use Redis here", "Redis"),
        ("fix the test and then install Kafka and Redis", "Redis"),
        ("if it is slow, use Redis", "Redis"),
        ("replace Postgres with Mongo", "Postgres"),
        ("Get rid of Postgres", "Postgres"),
        ("stop using Postgres", "Postgres"),
        ("migrate from Postgres to SQLite", "Postgres"),
        ("use SQLite instead of Postgres", "Postgres"),
        ("avoid Redis", ""),
        ("remove Redis", ""),
        ("don't add Redis", ""),
        ("Do NOT install or use Redis", ""),
        ("replace Redis with Postgres", ""),
        ("use Postgres rather than Redis", ""),
        ("store it in Postgres, not in Redis", ""),
        ("why don't we use Redis?", ""),
        ("do we use Redis?", ""),
        ("we use Redis at my other job", ""),
        ("Redis is down", ""),
        ("add a note about Redis", ""),
        ("drop the Postgres index", ""),
        ("don't remove Postgres", ""),
        ("remove Redis, Postgres is enough", ""),
        ("move the dump from Postgres to S3", ""),
        ("I can't use Postgres from the container", ""),
        ("explain this:\n```\nuse Redis\n```", ""),
    ],
)
def test_a_request_runs_against_a_decision_only_when_it_asks_for_the_opposite(positions, plan, subject):
    assert runs_against(plan, positions) == subject


@pytest.mark.parametrize(
    "text",
    ["Never use Redis", "No Redis.", "Use no Redis", "Redis is not allowed", "We chose Postgres over Redis"],
)
def test_plain_wording_rejects(text):
    assert runs_against("use Redis", position("", "", text)) == "Redis"


def test_a_rejection_for_one_purpose_leaves_the_others_free():
    positions = position("", "", "Keep amounts as integer cents; never use floats for money.")
    assert runs_against("use a float for the money column", positions) == "float money"
    assert not runs_against("use a float for the progress bar", positions)


def test_a_stated_stance_overrules_the_wording():
    assert position("allows", "Redis", "Avoid Redis") == []


WORDS = (
    "use not no don't , and or Redis the for with over replace from to we is banned ``` > . It THE".split()
)
TEXTS = st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join)


@given(TEXTS, TEXTS, st.sampled_from(["", "rejects"]))
def test_any_text_is_read(decision, plan, stance):
    positions = position(stance, decision, decision)
    assert all(name and sign in (1, -1) for name, sign in positions)
    assert isinstance(runs_against(plan, positions), str)
