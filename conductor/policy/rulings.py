"""A ruling is the verdict on one criterion of `accept`, for one tree."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from conductor.plan.model import Criterion, Settings
from conductor.value import Value

Verdict = Literal["met", "unmet", "unknown"]


class Ruling(Value):
    terms: str  # a digest of all that decides it, apart from the tree
    tree: str
    verdict: Verdict
    evidence: str
    start: int | None = None  # it holds only for this start of the run, as the cause may lie outside the tree

    @property
    def is_for_want_of_a_judge(self) -> bool:
        return self.verdict == "unknown" and self.start is not None


def terms_of(criterion: Criterion, settings: Settings) -> str:
    if criterion.check:
        return digest(criterion.check, settings.workdir, settings.setup, criterion.text)
    return digest(criterion.text, settings.goal, settings.critic)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def history_of(criterion: Criterion, rulings: Sequence[Ruling], settings: Settings) -> list[Ruling]:
    """The newest first."""
    terms = terms_of(criterion, settings)
    return [ruling for ruling in reversed(rulings) if ruling.terms == terms]
