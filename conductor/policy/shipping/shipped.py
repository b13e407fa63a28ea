"""What `conductor ship --json` prints."""

from typing import NotRequired, TypedDict

from conductor.forge.records import PullRequest


class ShippedCommit(TypedDict):
    commit: str
    subject: str
    task_id: str | None  # None for a commit that a person added
    folded: list[str]  # the other tasks whose work it holds


class Shipped(TypedDict):
    branch: str
    base: str
    commits: list[ShippedCommit]  # oldest first
    left_out: list[str]  # the tasks that --without names, and those that need them
    notes: list[str]
    pull_request: NotRequired[PullRequest]  # with --pr
