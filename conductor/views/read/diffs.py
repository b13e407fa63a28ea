"""The diff of a run or of one task, which `diff --json` prints."""

from pathlib import Path
from typing import TypedDict

from conductor.refusal import Refusal
from conductor.store.queries import history, present
from conductor.views.read.moment import Moment
from conductor.words import some
from conductor.workspace.base import foundation
from conductor.workspace.private.peeking import peek


class Diff(TypedDict):
    about: str
    diff: str


def diff_of(now: Moment, task_id: str | None, limit: int | None = None) -> Diff:
    """A task's commits, followed by any work of its that has not landed."""
    run = now.commands
    if task_id is not None:
        now.require_task(task_id)
    if not (repository := now.repository):
        raise Refusal("In the shared workspace nothing is committed, so there is no diff. Use `git diff` there.")
    if task_id is None:
        start, tip = foundation(repository, run.base_setting), repository.tip()
        return {"about": f"{run.branch}, from {start[:10]}.", "diff": repository.diff(start, tip, limit=limit)}

    commits = history.landed_commits(now.db, task_id)
    spans = [(f"{commit}^", commit) for commit in commits]
    said = [f"Landed as {some([commit[:10] for commit in commits])}."] if commits else []
    workspace = present.workspace_of(now.db, task_id)
    if at_work := workspace and peek(repository, task_id, Path(workspace)):
        spans.append(at_work)
        said.append(f"Not landed: the files in {workspace}.")
    elif ref := repository.saved(task_id):
        spans.append((f"{ref}^", ref))
        said.append(f"Not landed. Last saved under {ref}.")
    diff = "".join(repository.diff(old, new, limit=limit) for old, new in spans)
    return {"about": " ".join(said) or "It has landed no change, and none is saved.", "diff": diff}
