"""Findings: what a reviewer of the run's branch should hear."""

from typing import Literal

from conductor.value import Value

# The gravest come first.
FindingKind = Literal[
    "secret", "regressed", "stranded", "accept", "tests", "undoes", "ignored", "portable", "large", "unproven", "flag",
    "review", "flaky", "junk",
]  # fmt: skip


class Finding(Value):
    kind: FindingKind
    path: str = ""
    detail: str = ""
    words: str = ""  # the musician's, if its work was sent back for this
