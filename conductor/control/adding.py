"""Adds a task to a run, and keeps a copy of it in git, where a lost database does not take it along."""

import json
from contextlib import closing, suppress

from conductor.control.requests import Warn, reply_to_request
from conductor.refusal import Refusal
from conductor.store import additions, schema
from conductor.store.files import RunFiles
from conductor.store.queries import present
from conductor.store.queries.steering import Reply
from conductor.views.read.commands import Commands
from conductor.workspace import added_tasks
from conductor.workspace.repository import Repository


def add_task(files: RunFiles, warn: Warn, action: str, task_id: str | None, text: str, **options: object) -> Reply:
    reply = reply_to_request(files, warn, action, task_id, text, json.dumps(options) if options else None)
    assert reply.added
    with closing(schema.open_database(files.db)) as db:
        run, keys = Commands.of(db, files), present.definition_of(db, reply.added)
        added = additions.of_task(db, reply.added)
    if run.root and run.branch:
        with suppress(Refusal):  # the task is there all the same, and the next backup has it
            added_tasks.keep(Repository(run.root, run.name), keys, added)
    return reply
