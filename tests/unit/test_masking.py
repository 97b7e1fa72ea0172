import pytest

from planharden.text.masking import MASK, mask

# Joined here so that no scanner takes this file for a leak.
RANDOM = "q7Zr2Lx9" + "Vb4Nk8Tw" + "3Hs6Jd1P" + "m5Fc0GyA" + "u2Ee"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("Use ", f"ghp_{RANDOM}", " to push."),
        ("Use ", f"ghs_12345_eyJ{RANDOM}.{RANDOM}", " now."),
        ("key: ", f"sk-ant-api03-{RANDOM}", ""),
        ("`", "AKIA" + "Q7ZR2LX9VB4NK8TW", "`"),
        ("postgres://app:", "winter-garden", "@db.internal.io/app"),
        ("redis://:", "p@ss9W2o4rd", "@cache:6379"),
        ('DB_PASSWORD="', "Tr0ub4dor&3x", '"'),
        ('{"client_secret": "', RANDOM, '"}'),
        ("Authorization: Bearer ", RANDOM, ""),
        ("DB_PASS    = ", RANDOM, ""),
        ("psql --password ", RANDOM, " shop"),
        ("| Password | ", RANDOM, " |"),
        ("Authorization: Basic ", RANDOM + "==", ""),
        ("_", f"ghp_{RANDOM}", "_"),
        ("**Password:** `", RANDOM[:12], "`"),
    ],
)
def test_a_credential_is_masked_in_place(before, secret, after):
    text, found = mask(f"One\n{before}{secret}{after}\nThree")
    assert (text, [secret.line for secret in found]) == (f"One\n{before}{MASK}{after}\nThree", [2])
    assert mask(text) == (text, ())


@pytest.mark.parametrize(
    "line",
    [
        "postgres://postgres:postgres@localhost:5432/app",
        "postgres://user:password@db.example.com/app",
        "postgres://user:${DB_PASSWORD}@db.example.com/app",
        "ANTHROPIC_API_KEY=sk-ant-xxxxxxxxxxxxxxxxxxxxxxxx",
        "AKIAIOSFODNN7EXAMPLE",
        "token = secrets.token_urlsafe(32)",
        "const token = config.oauth2.v3.token1",
        "password: 'testPassword123!'",
        "The token is base64url-encoded.",
        "api_key: <your key here>",
        "-----BEGIN RSA PRIVATE KEY----- marks the start of the file",
    ],
)
def test_a_placeholder_or_a_name_in_code_is_left(line):
    assert mask(line) == (line, ())


def test_a_private_key_keeps_its_lines():
    key = f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\nab==\n-----END PRIVATE KEY-----\nAfterwardsComesMoreText"
    text, found = mask(key)
    assert text.split("\n")[1:] == [MASK, MASK, MASK, "-----END PRIVATE KEY-----", "AfterwardsComesMoreText"]
    assert [(secret.line, secret.kind) for secret in found] == [(1, "a private key")]


def test_a_secret_is_hidden_wherever_it_is_repeated():
    assert mask(f"Run `pay -k {RANDOM}`.\nAPI_KEY={RANDOM}")[0] == f"Run `pay -k {MASK}`.\nAPI_KEY={MASK}"
