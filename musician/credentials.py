"""Which variables hold credentials, going by their names."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

# Whole words, so that GIT_AUTHOR_NAME, MAX_TOKENS and GIT_CONFIG_KEY_0 are none.
_CREDENTIAL = re.compile(
    r"(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY)(_|$)"
    r"|(^|_)(AUTH|PAT|PASS|KEY|DSN)$|_PWD$|(API|ACCESS|PRIVATE|SIGNING)_KEY_|^SSH_AUTH_SOCK$",
    re.IGNORECASE,
)


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.search(name))


def without_credentials(env: Mapping[str, str], kept: Sequence[str]) -> dict[str, str]:
    """`kept` are names, or patterns such as AWS_*."""
    return {
        name: value
        for name, value in env.items()
        if not is_credential(name) or any(fnmatchcase(name, pattern) for pattern in kept)
    }
