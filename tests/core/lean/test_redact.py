import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core._lean.redaction import MARK, redact

# Made up, and built from parts so that no scanner takes them for real.
BODY = "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LmNbVcXz12"
SECRETS = [
    ("sk-" + "ant-api03-" + BODY, BODY),
    ("gh" + "p_" + BODY, BODY),
    ("github" + "_pat_" + BODY, BODY),
    ("xo" + "xb-1234-" + BODY, BODY),
    ("AI" + "za" + BODY, BODY),
    ("AK" + "IA" + "ABCDEFGH12345678", "ABCDEFGH12345678"),
    ("sk" + "_live_" + BODY, BODY),
    ("ey" + f"JhbGciOiJIUzI1NiJ9.{BODY}.signature", BODY),
    (f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----", BODY),
    ("postgres://shop:p@ss-w0rd@db.example.com/shop", "w0rd"),
    ("DB_PASSWORD=hunter22", "hunter22"),
    ("export STRIPE_KEY='plain words'", "plain words"),
    ('{"apiKey": "hunter22"}', "hunter22"),
    ('{\\"client_secret\\": \\"hunter22\\"}', "hunter22"),
    ("password: hunter22", "hunter22"),
    ("password   = hunter", "hunter"),
    ("password=abc;defghij", "defghij"),
    ("curl -s -u bob:Hunter2 localhost", "Hunter2"),
    ("mysql -u root -pHunter2", "Hunter2"),
    *((f"{name}=hunter22", "hunter22") for name in ("SECRET_KEY_BASE", "OPENAI_API_KEY_2", "PASS")),
    *((f"password{sign}'hunter22'", "hunter22") for sign in (" := ", "' => ", ": str = ", ":\t")),
    (f"stripe_key={BODY}", BODY),
    ("DB_PASSWORD=[ab(hunter22", "hunter22"),
    ("postgres://shop:hunter22/x@db/shop", "hunter22"),
    (f"https://{BODY}@example.com/a.git", BODY),
    ("\x1b[1mAPI_KEY\x1b[0m=hunter22", "hunter22"),
    ("line\\ngh" + "p_" + BODY, BODY),
    ("mysql --password hunter22", "hunter22"),
    (f"Authorization: Bearer {BODY}", BODY),
    ("<private>my diagnosis</private>", "diagnosis"),
]


@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_secret_goes_and_its_surroundings_stay(text, secret):
    result = redact(f"before {text} after")
    assert secret not in result
    assert result.startswith("before ") and result.endswith(" after") and MARK in result


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 and 8204cd53-3c8b-4636-a1d3-2302cd1ccf91",
        "token = get_token(user)",
        "PASSWORD_FILE=/run/secrets/db token_count = total_length, sort_key=created_at",
        "\x1b[31mred\x1b[0m --- PASS: TestKeys (0.01s)",
        "API_KEY=$API_KEY max_tokens=4096 password: string",
        "https://example.com:8080/a@b and git@example.com:acme/shop.git",
        "the task-runner-with-a-very-long-name and sorted(key=len)",
        "SyntaxError: Unexpected token: '<', or Unexpected token: illegal",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


def test_a_key_cut_off_before_its_end_is_still_hidden():
    assert BODY not in redact(f"-----BEGIN PRIVATE KEY-----\n{BODY}")


@given(st.text(), st.sampled_from(SECRETS), st.text())
def test_a_secret_goes_whatever_is_around_it(before, pair, after):
    assert pair[1] not in redact(f"{before}\n{pair[0]}\n{after}")


@given(st.lists(st.sampled_from([text for text, _ in SECRETS])))
def test_redacting_twice_changes_nothing(parts):
    once = redact("\n".join(parts))
    assert redact(once) == once
