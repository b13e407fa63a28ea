"""How a task came into a run, if it is not in the plan's file."""

import itertools
from collections.abc import Container
from typing import Literal

from conductor.value import Value

AddedBy = Literal["", "add", "revise", "sync", "followup", "repair", "repetiteur", "pool", "forge"]


class Added(Value):
    """A commit's trailers say this too, so it outlasts the database."""

    by: AddedBy = ""  # empty for a task of the file
    for_task: str = ""  # the one that it revises, follows up or unblocks
    base: str = ""  # what a sync was told to merge; empty for the run's base

    @property
    def revises(self) -> str | None:
        return self.for_task if self.by == "revise" else None


NOT_ADDED = Added()


def free_id(stem: str, taken: Container[str]) -> str:
    """The first of stem-1, stem-2 and so on that no task has."""
    return next(id for number in itertools.count(1) if (id := f"{stem}-{number}") not in taken)
