"""One moment of a run, which every view is drawn from."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from conductor.refusal import Refusal, as_refusals, require_storable
from conductor.store.files import RunFiles
from conductor.store.queries import present
from conductor.store.queries.reading import fact, reading
from conductor.value import Value
from conductor.views.read.commands import Commands

if TYPE_CHECKING:
    from conductor.plan.secrets import Secrets
    from conductor.workspace.repository import Repository

_MOST_COMPARED = 20_000  # ids, in search of the one that was meant


class Moment(Value):
    db: sqlite3.Connection
    files: RunFiles

    @cached_property
    def commands(self) -> Commands:
        return Commands.of(self.db, self.files)

    @cached_property
    def repository(self) -> "Repository | None":
        """None if the run has no branch."""
        if not (live := self.commands.repository):
            return None
        from conductor.views.read.still import Still

        return Still(live)

    @cached_property
    def secrets(self) -> "Secrets":
        from conductor.plan.secrets import Secrets, known_secrets

        settings, root = fact(self.db, "settings") or {}, self.commands.root
        return known_secrets(root, tuple(settings.get("copied", ()))) if root else Secrets({})

    def require_task(self, task_id: str) -> None:
        require_storable(task_id)
        if not present.state_of(self.db, task_id):
            from difflib import get_close_matches

            close = get_close_matches(task_id, present.task_ids(self.db)[:_MOST_COMPARED], 1)
            near = f"Did you mean {close[0]!r}? " if close else ""
            raise Refusal(f"There is no task {task_id!r} in this run. {near}`conductor status --all` lists the ids.")


@contextmanager
def moment_of(files: RunFiles) -> Iterator[Moment]:
    with as_refusals(), reading(files) as db:
        yield Moment(db, files)
