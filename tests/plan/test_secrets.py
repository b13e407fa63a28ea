import pytest

from conductor.plan.secrets import known_secrets
from conductor.policy.findings import Finding

VALUE = "q8Zr41-lantern-77xKp"


@pytest.fixture
def known(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {})

    def read(text, name=".env"):
        (tmp_path / name).write_bytes(text.encode())
        return known_secrets(tmp_path, (name,))

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeffAPI_TOKEN={VALUE}\r\nPORT=8080\r\n",
        f'export STRIPE_KEY="{VALUE}"  # live',
        f'{{"port": 1, "apiKey": "{VALUE}"}}',
        f"database:\n  password: {VALUE}\n",
        f"//registry.invalid/:_authToken={VALUE}",
        f"DATABASE_URL=postgres://app:{VALUE}@localhost/app",
    ],
)
def test_a_credential_is_read_as_people_write_it(known, text):
    assert list(known(text).names) == [VALUE]


def test_a_file_may_hold_nothing_but_the_secret(known):
    assert known(f"{VALUE}\n", "master.key").names == {VALUE: "master.key"}


@pytest.mark.parametrize(
    "text",
    [
        "PASSWORD=short",
        "APP_NAME=the-library-service",
        "TOKEN_URL=https://login.invalid/token",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/app/account.json",
        "CACHE_KEY=user_profile_cache",
        "API_TOKEN=${TOKEN_FROM_VAULT}",
    ],
)
def test_an_ordinary_setting_is_no_secret(known, text):
    assert known(text).names == {}


def test_masking_reaches_every_text_in_a_value(known):
    secrets = known(f"API_TOKEN={VALUE}")
    masked = secrets.masked({"found": [Finding("flag", detail=f"used {VALUE}.")], "count": 1})
    assert masked == {"found": [Finding("flag", detail="used [secret API_TOKEN].")], "count": 1}
    assert VALUE not in repr(secrets)
