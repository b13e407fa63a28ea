"""How a task came into a run, if it is not in the plan's file."""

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
