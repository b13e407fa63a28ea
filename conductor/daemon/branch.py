"""Holds a run's branch against its database at a start, since people change the branch between runs."""

import shlex
from contextlib import closing
from pathlib import Path

from conductor.plan.model import Plan
from conductor.refusal import Refusal
from conductor.store import landings, plans, run, schema
from conductor.store.files import RunFiles
from conductor.words import some
from conductor.workspace.repository import Repository


def require_own(repository: Repository, files: RunFiles) -> None:
    """The lock is the database's, so two databases must not share one branch."""
    keeper = repository.keeper()
    if keeper and Path(keeper) != files.db and Path(keeper).is_file() and repository.ours():
        raise Refusal(
            f"The branch {repository.branch} belongs to the run in {keeper}. "
            f"Go on with that one by adding --db {shlex.quote(keeper)}, or give this plan another `name`."
        )


def reconcile(plan: Plan, files: RunFiles) -> list[str]:
    """Returns what the user should know."""
    if plan.settings.workspace != "worktree":
        return []
    with closing(schema.open_database(files.db, migrate=True)) as db:
        earlier, prepared, landed = plans.stored(db), run.memory(db).prepared, landings.newest(db)
        known = plans.ids(db) | plan.done
    if not (earlier and prepared and earlier.settings.workspace == "worktree"):
        return []
    repository = Repository(plan.root, plan.settings.name)
    if not repository.ours():
        base = repository.resolve_base(plan.settings.base)
        if repository.contains([repository.base(), *landed.values()][-1], base):
            repository.update_refs({repository.branch_ref: base}, expecting="")
            return [f"{repository.branch} was merged and deleted, so it is cut again from {plan.settings.base}"]
    on_branch = {landing.task_id for landing in repository.landings()}  # by trailer, which a rebase keeps
    notices = []
    if gone := [task_id for task_id in landed if task_id not in on_branch]:
        notices.append(f"{repository.branch} no longer has the commit of {some(gone)}; --from TASK runs one again")
    if new := [task_id for task_id in plan.origins if task_id not in known]:
        notices.append(f"new tasks get their ticks only if {repository.branch} has their lines: {some(new)}")
    return notices
