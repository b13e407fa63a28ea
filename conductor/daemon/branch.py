"""Compares a run's branch with its database at each start, since people change the branch in between."""

import shlex
from contextlib import closing
from pathlib import Path

from conductor.folders import is_work_tree
from conductor.plan.model import Plan
from conductor.refusal import Refusal
from conductor.store import landings, plans, run, schema
from conductor.store.files import RunFiles
from conductor.views.read.commands import Commands
from conductor.views.read.status import way_to_sync
from conductor.words import some
from conductor.workspace import base, commits
from conductor.workspace.base import has_work_of
from conductor.workspace.repository import Repository


def require_own(plan: Plan, files: RunFiles) -> None:
    """Refuses a second database for one branch, as from two linked checkouts. The lock would not keep them apart."""
    if plan.settings.workspace != "worktree":
        return
    repository = Repository(plan.root, plan.settings.name)
    keeper = repository.keeper()
    if not keeper or not Path(keeper).is_file() or files.is_same(Path(keeper)):
        return
    if _is_a_neighbour(RunFiles(Path(keeper)), files, repository) and repository.ours():
        raise Refusal(
            f"The branch {repository.branch} belongs to the run in {keeper}. "
            f"Go on with that one by adding --db {shlex.quote(keeper)}, or give this plan another `name`."
        )


def _is_a_neighbour(other: RunFiles, files: RunFiles, repository: Repository) -> bool:
    """A copy of a project has a branch of its own, although its marker names the original's database.

    That database is not opened, as even a reader leaves files beside it.
    """
    if not other.at_home:  # its path does not tell its project, but a copy has a database already
        return not files.db.exists()
    root = other.db.parents[2]
    return is_work_tree(root) and Repository(root, repository.name).common_dir == repository.common_dir


def reconcile(plan: Plan, files: RunFiles) -> list[str]:
    """Returns what the user should know."""
    if plan.settings.workspace != "worktree":
        return []
    with closing(schema.open_database(files.db, migrate=True)) as db:
        earlier, prepared, landed = plans.stored(db), run.memory(db).prepared, landings.newest(db)
        last_commit, sync = landings.last_commit(db), way_to_sync(db, Commands.of(db, files))
    if not (earlier and prepared and earlier.settings.workspace == "worktree"):
        return []
    repository = Repository(plan.root, plan.settings.name)
    if not repository.ours():
        return [_cut_again(repository, plan.settings.base, last_commit or repository.base())]
    on_branch = {landing.task_id for landing in commits.landings(repository)}  # by trailer, which a rebase keeps
    gone = [task_id for task_id in landed if task_id not in on_branch]
    notices = []
    if gone and not has_work_of(repository, landed[gone[-1]], repository.tip()):  # a squash keeps no trailer
        notices.append(f"{repository.branch} no longer has the commit of {some(gone)}; --from TASK runs one again")
    if branch := base.find(repository, plan.settings.base):
        notices += base.news(repository, branch, sync)
    return notices


def _cut_again(repository: Repository, setting: str, last_commit: str) -> str:
    """For a branch that was deleted. Raises Refusal unless the base, or its upstream, has its work."""
    own = base.find(repository, setting) or base.BaseBranch(setting, repository.resolve_base(setting))
    for place in filter(None, (own, base.upstream_of(repository, own))):
        if has_work_of(repository, last_commit, place.commit):
            repository.cut_again(place.commit, last_commit)
            return f"{repository.branch} was merged and deleted, so it is cut again from {place.name}"
    branch = shlex.quote(repository.branch)
    raise Refusal(
        f"The branch {repository.branch} is gone from {repository.root}, and {own.name} does not have its work as it "
        f"landed. Put it back: git branch {branch} {last_commit[:12]}\n"
        f"If it was merged with changes, cut it again: git branch {branch} {shlex.quote(own.name)}\n"
        "Or start again with --fresh."
    )
