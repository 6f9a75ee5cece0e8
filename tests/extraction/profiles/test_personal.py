import pytest

from recall.extraction._profiles.personal import is_personal


@pytest.mark.parametrize(
    "text",
    [
        "My daughter’s school starts at nine",
        "I have ADHD, so keep it short",
        "I was recently diagnosed with diabetes",
        "never mention MY\nSALARY",
        "I owe $4,000 to the bank",
        "we have two kids",
        "as a single dad I work late",
        "my ADHD needs short answers",
    ],
)
def test_health_family_and_money_are_personal(text):
    assert is_personal(text)


@pytest.mark.parametrize(
    "text",
    [
        "our health check fails",
        "my child process hangs",
        "change the font family",
        "add a salary column",
        "I'm sick of this linter",
        "I diagnosed the leak",
    ],
)
def test_talk_about_programs_is_not(text):
    assert not is_personal(text)
