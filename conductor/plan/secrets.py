"""The secrets that a run knows of: those in its environment and in the files that `copy` names."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from conductor.value import Value
from musician.credentials import is_credential

if TYPE_CHECKING:
    from conductor.plan.model import Plan

T = TypeVar("T")
SHORTEST = 12  # characters; a shorter value turns up by chance
# `copy` may name a folder of data, which nobody keeps a password in.
_MOST_FILES, _LARGEST_FILE = 500, 64_000
# As .env, JSON, YAML, TOML, INI and .npmrc write a setting.
_SETTING = re.compile(r"""(?<![\w.-])([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"']+))""")
_PASSWORD_IN_URL = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")
_ABOUT_A_SECRET = re.compile(
    r"_(URL|URI|ENDPOINT|HOST|FILE|PATH|DIR|NAME|ID|TYPE|HEADER|ALGORITHM|BACKEND|SOCK|COMMAND)$"
    r"|PUBLIC|PUBLISHABLE",
    re.IGNORECASE,
)
_PATH_OR_REFERENCE = re.compile(r"(~|\.\.?)?(/[a-z_.][\w.-]*){2,}/?|[\w./~-]+\.(json|pem|key|p12)|\$\{\w+\}|\$[A-Z_]+")
_PLAIN_WORDS = re.compile(r"[a-z_.:-]+")
_FILE_OF_ONE_SECRET = re.compile(r"token|secret|password|key", re.IGNORECASE)


class Secrets(Value):
    names: Mapping[str, str]  # by value

    def __repr__(self) -> str:
        return f"Secrets({', '.join(self.names.values())})"

    def masked(self, thing: T) -> T:
        """A text, or a value or collection with each text in it, with the secrets' names in their place."""
        return cast(T, self._masked(thing)) if self.names else thing

    def _masked(self, thing: object) -> object:
        match thing:
            case str() if len(thing) >= SHORTEST:
                for value in sorted((value for value in self.names if value in thing), key=len, reverse=True):
                    thing = thing.replace(value, f"[secret {self.names[value]}]")
            case Value():
                return replace(
                    thing, **{name: self._masked(getattr(thing, name)) for name in thing.__dataclass_fields__}
                )
            case dict():
                return {key: self._masked(each) for key, each in thing.items()}
            case list() | tuple() if type(thing) in (list, tuple):
                return type(thing)(map(self._masked, thing))
        return thing


def secrets_of(plan: "Plan", *, afresh: bool = False) -> Secrets:
    """The plan's secrets as last read, since masking is too frequent to read the files each time."""
    if afresh:
        known_secrets.cache_clear()
    variables = tuple(pair for agent in plan.settings.agents.values() for pair in agent.env.items())
    return known_secrets(plan.root, plan.settings.copied, variables)


@lru_cache(maxsize=1)
def known_secrets(root: Path, copied: tuple[str, ...], variables: tuple[tuple[str, str], ...] = ()) -> Secrets:
    names: dict[str, str] = {}
    for path in islice(_copied_files(root, copied), _MOST_FILES):
        with contextlib.suppress(OSError):
            facts = path.stat()
            if facts.st_size <= _LARGEST_FILE:
                names |= _in_file(path, facts.st_mtime_ns)
    for name, value in (*os.environ.items(), *variables):
        names |= _in_setting(name, value)
    return Secrets(names)


def _copied_files(root: Path, copied: tuple[str, ...]) -> Iterator[Path]:
    """Files that are named come before those in a folder that is named."""
    named = [
        root / name
        for pattern in copied
        for name in glob.iglob(pattern, root_dir=root, recursive=True, include_hidden=True)
    ]
    yield from (path for path in named if path.is_file())
    for folder in named:
        if folder.name not in ("node_modules", ".venv", "venv", "vendor"):
            yield from (path for path in folder.rglob("*") if path.is_file())


@lru_cache(maxsize=_MOST_FILES)
def _in_file(path: Path, _modified: int) -> dict[str, str]:
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    found = dict.fromkeys(_passwords_in(text), path.name)
    for name, *values in _SETTING.findall(text):
        found |= _in_setting(name, "".join(values))
    if not found and _FILE_OF_ONE_SECRET.search(path.name) and re.fullmatch(rf"[\w+/.-]{{{SHORTEST},}}=*", text):
        found[text] = path.name
    return found


def _in_setting(name: str, value: str) -> dict[str, str]:
    found = dict.fromkeys(_passwords_in(value), name)
    if len(value.strip()) >= SHORTEST and _is_secret(re.sub(r"[.-]", "_", name), value):
        found[value.strip()] = name
    return found


def _passwords_in(text: str) -> list[str]:
    passwords = (password for password in _PASSWORD_IN_URL.findall(text) if len(password) >= SHORTEST)
    return [password for password in passwords if not _PATH_OR_REFERENCE.fullmatch(password)]


def _is_secret(name: str, value: str) -> bool:
    if not is_credential(name) or _ABOUT_A_SECRET.search(name) or _PATH_OR_REFERENCE.fullmatch(value):
        return False
    # CACHE_KEY=user_profile is a key of another kind.
    is_any_key = not is_credential(re.sub(r"(?i)key$", "key_of", name))
    return not (is_any_key and _PLAIN_WORDS.fullmatch(value))
