import pytest


def decide(user, name="no-redis", description="Use Postgres, not Redis.", **fields):
    fields = {"claim_key": "cache.backend", "symptoms": [], "tags": [], "body": "One server less.", **fields}
    user.page(name, type="decision", title=description, description=description, **fields)


def verdict(user, *arguments):
    data = user.recall("check", *arguments, "--json").data
    assert data["needs_review"] == (data["verdict"] in ("conflict", "review"))
    return data["verdict"]


def test_a_conflict_gives_the_decision_and_its_reason(user):
    decide(user)
    out = user.recall("check", "add Redis for this cache").out
    assert out.startswith("Conflict") and "[no-redis]" in out and "One server less." in out
    assert verdict(user, "avoid Redis") == "ok"
    assert verdict(user, "rename the button") == "none"
    assert verdict(user, "--claim-key", "cache.backend") == "ok"
    assert verdict(user, "--claim-key", "other") == "none"
    user.recall("check", code=2)


@pytest.mark.parametrize(
    ("fields", "agreeing", "opposing"),
    [
        ({"holds_while": ["until 2999-01-01"]}, "ok", "conflict"),
        ({"holds_while": ["file gone.py exists"]}, "review", "review"),
        ({"holds_while": ["claim cache.backend is rejected"]}, "review", "review"),
        ({"holds_while": ["traffic stays low"]}, "review", "conflict"),
        ({"recheck": ["Is it still one server?"]}, "review", "conflict"),
        ({"status": "deprecated", "validity": "rejected"}, "review", "none"),
        ({"status": "deprecated", "validity": "forgotten"}, "none", "none"),
        ({"status": "draft"}, "none", "none"),
        ({"project": "example.com/acme/other"}, "none", "none"),
    ],
)
def test_the_state_of_a_decision_sets_the_verdict(user, fields, agreeing, opposing):
    decide(user, **fields)
    assert (verdict(user, "use Postgres"), verdict(user, "use Redis")) == (agreeing, opposing)


def test_a_superseded_decision_matters_only_to_a_plan_that_returns_to_it(user):
    decide(
        user, "old", "Use Memcached.", status="deprecated", validity="superseded", superseded_by="no-redis"
    )
    decide(user)
    data = user.recall("check", "use Memcached", "--json").data
    assert (data["verdict"], [entry["id"] for entry in data["decisions"]]) == ("review", ["old", "no-redis"])
    assert verdict(user, "--claim-key", "cache.backend") == "ok"


def test_two_current_decisions_need_review(user):
    decide(user)
    decide(user, "rival", "Use Memcached.")
    assert verdict(user, "use Postgres") == "review"
