"""Findings: what a reviewer of the run's branch should hear."""

from typing import Literal

from conductor.policy.landing import tallies
from conductor.policy.landing.tallies import Tally
from conductor.value import Value

SERIAL_CHECKS = "Checks run one at a time, because two failed beside other checks and then passed alone."

# The gravest come first.
FindingKind = Literal[
    "secret", "regressed", "stranded", "accept", "tests", "undoes", "ignored", "portable", "large", "unproven", "flag",
    "review", "flaky", "junk",
]  # fmt: skip


class Effect(Value):
    """What a landing does, as far as that can cure a finding."""

    adds: tuple[str, ...] = ()
    removes: tuple[str, ...] = ()
    tallies: tuple[Tally, ...] = ()  # of the plan's check, afterwards

    def includes(self, cure: "Effect") -> bool:
        """Whether this landing cures a finding: it adds or removes one of the cure's paths, or its tallies are no
        worse.
        """
        runners = {tally.runner for tally in self.tallies}
        if any(tally.runner in runners for tally in cure.tallies):
            return not any(tallies.declines(cure.tallies, self.tallies))
        return any(path in self.adds for path in cure.adds) or any(path in self.removes for path in cure.removes)


class Finding(Value):
    kind: FindingKind
    path: str = ""
    detail: str = ""
    words: str = ""  # the musician's, if its work was sent back for this
    cure: Effect | None = None

    def __str__(self) -> str:
        return f"{self.path}: {self.detail}" if self.path else self.detail
