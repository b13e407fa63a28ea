"""What a run's last start was given. The table `run` keeps it, so that the run can go on in the same way."""

import re
import sqlite3
from collections.abc import Iterable, Sequence

from conductor.plan.options import Options
from conductor.store.queries.reading import fact
from conductor.value import Value


class Flags(Value):
    plan: str
    overrides: Sequence[str] = ()
    format: str | None = None
    tag: str | None = None
    group: str | None = None
    ray: str | None = None
    db: str | None = None
    json: bool = False
    withheld: Sequence[str] = ()  # the keys of the overrides that may be secrets, and so are not stored

    @staticmethod
    def stored(db: sqlite3.Connection) -> "Flags | None":
        found = fact(db, "flags")
        return Flags(**found) if found else None

    @property
    def options(self) -> Options:
        return Options(tuple(self.overrides), self.format, self.tag, self.group)

    @property
    def command(self) -> list[str]:
        words = ["conductor", "start", self.plan]
        for override in self.overrides:
            words += ["--set", override]
        for name in ("format", "tag", "group", "ray", "db"):
            if value := getattr(self, name):
                words += [f"--{name}", value]
        return [*words, "--json"] if self.json else words


def without_secrets(overrides: Iterable[str]) -> list[str]:
    return [override for override in overrides if not _may_be_secret(override)]


def secret_keys(overrides: Iterable[str]) -> list[str]:
    return [override.partition("=")[0].strip() for override in overrides if _may_be_secret(override)]


def _may_be_secret(override: str) -> bool:
    """Whether it sets `notify` or an agent's `env`, by its key or inside a mapping."""
    key, _, value = override.partition("=")
    match key.strip().lower().split("."):
        case ["notify", *_] | ["agents", _, "env", *_]:
            return True
        case ["agents"] | ["agents", _]:
            return bool(re.search(r"\benv\W*:", value, re.IGNORECASE))
    return False
