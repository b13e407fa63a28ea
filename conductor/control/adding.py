"""Adds a task to a run, and keeps a copy of it in git, where a lost database does not take it along."""

import json
from contextlib import closing, suppress

from conductor.control.requests import Warn, opened_to_steer, reply_to_request
from conductor.forge.remote import Remote
from conductor.refusal import Refusal, require_storable
from conductor.store import additions, schema
from conductor.store.files import RunFiles
from conductor.store.queries import present
from conductor.store.queries.steering import Reply
from conductor.views.read.commands import Commands
from conductor.workspace import added_tasks, base, merging


def add_task(files: RunFiles, warn: Warn, action: str, task_id: str | None, text: str, **options: object) -> Reply:
    reply = reply_to_request(files, warn, action, task_id, text, json.dumps(options) if options else None)
    assert reply.added
    with closing(schema.open_database(files.db)) as db:
        run, keys = Commands.of(db, files), present.definition_of(db, reply.added)
        added = additions.of_task(db, reply.added)
    if run.repository:
        with suppress(Refusal):  # the task is there all the same, and the next backup has it
            added_tasks.keep(run.repository, keys, added)
    return reply


def sync(files: RunFiles, warn: Warn, given: str | None) -> Reply:
    """Adds no task where there is nothing to merge."""
    require_storable(given)
    with opened_to_steer(files) as db:
        run = Commands.of(db, files)
    if not (repository := run.repository):
        return add_task(files, warn, "sync", None, "")  # which is refused, with the reason
    if not repository.target(repository.marker_ref):
        raise Refusal(f"This run has no branch yet. Start it first: {run.go_on}")
    if not given:
        Remote(repository).refresh_base(run.base_setting)
    branch = base.require(repository, run.base_setting, given)
    if merging.fork_with(repository, branch) == branch.commit:
        said = [f"{run.branch} has all of {branch.name}", *base.news(repository, branch, "")]
        return Reply("; ".join(said), refused=False, added=None)
    return add_task(files, warn, "sync", None, branch.name if given else "", name=branch.name)
