"""What becomes of an earlier run that cannot simply go on: its database is lost, or --fresh sets it aside."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from conductor.daemon.turn.mail import Recovery
from conductor.folders import is_work_tree
from conductor.plan.model import Plan
from conductor.sessions.host import Host, Leash
from conductor.sessions.local import end_strays
from conductor.store import backup, run, schema, sessions
from conductor.store.files import PROJECT_POINTER, RunFiles
from conductor.workspace import added_tasks, commits
from conductor.workspace.repository import Repository
from musician.spec import Record

if TYPE_CHECKING:
    from conductor.workspace.private.workspaces import PrivateWorkspaces


async def make_sound(plan: Plan, files: RunFiles, host: Host) -> Recovery | None:
    """Leaves a database that can be used. Returns None unless an earlier one was lost."""
    in_git = plan.settings.workspace == "worktree"
    if in_git:
        files.worktrees.mkdir(parents=True, exist_ok=True)
        files.worktrees.chmod(0o700)  # they hold the project's source, and what `copy` names
        (files.worktrees / PROJECT_POINTER).write_bytes(bytes(plan.root))
    damage = backup.damage(files.db)
    if not damage:
        if in_git:
            _convert_idle_worktrees(plan, files)
        return None
    repository = Repository(plan.root, plan.settings.name)
    landings = commits.landings(repository) if in_git and repository.ours() else None
    # They write to a file that is no longer the database, so they cannot be adopted.
    traced = await end_sessions(files, host, plan.settings.grace)
    is_new = damage != "damaged" and landings is None and not traced and not any(files.backups.glob("*.db"))
    if landings is not None and not traced:  # their folders are gone too, so any task may have run
        traced = {task.id for task in plan.tasks}
    added = [] if landings is None else added_tasks.kept(repository)
    story = backup.replace_database(files)
    return None if is_new else Recovery([f"the database was {damage}", *story], landings, traced, added)


def _convert_idle_worktrees(plan: Plan, files: RunFiles) -> None:
    """Those that 0.1.0 left. One with a session at work in it is converted when its work is next saved."""
    linked = {path for path in _workspace_paths(files) if (path / ".git").is_file()}
    if linked:
        with closing(schema.open_database(files.db, migrate=True)) as db:
            busy = {Path(session.workspace) for session in sessions.live(db)}
        workspaces = _workspaces(plan, files)
        for path in linked - busy:
            workspaces.find(path)


def _workspace_paths(files: RunFiles) -> list[Path]:
    from conductor.workspace.private.folder import workspaces_in

    return workspaces_in(files.worktrees)


def _workspaces(plan: Plan, files: RunFiles) -> "PrivateWorkspaces":
    from conductor.workspace.private.workspaces import PrivateWorkspaces

    repository = Repository(plan.root, plan.settings.name)
    return PrivateWorkspaces(repository, files.worktrees, sources=plan.sources, documents=plan.documents)


async def end_sessions(files: RunFiles, host: Host, grace: float) -> set[str]:
    """Ends all that still run, going by their folders alone. Returns the tasks that have had a session."""
    records = {folder: record for folder in files.sessions.glob("*") if (record := Record.read(folder))}
    leash = Leash(grace)
    leash.end.set()
    async with anyio.create_task_group() as group:
        for folder, record in records.items():
            if not record.exit:
                group.start_soon(host.adopt, folder, leash)
    await end_strays(files.db, grace)
    return {record.task_id for record in records.values()}


def set_aside(plan: Plan, files: RunFiles) -> str | None:
    """For --fresh: give the old run's folder and branch another name, and return that."""
    anyio.run(end_strays, files.db, plan.settings.grace)  # a damaged database cannot tell of its sessions
    repository = Repository(plan.root, plan.settings.name)
    in_git = is_work_tree(plan.root) and plan.settings.workspace == "worktree"
    # A branch that was merged and deleted leaves the run's other refs, with all of its unlanded work.
    has_refs = in_git and (repository.ours() or repository.keeper() is not None)
    if not has_refs and not files.db.exists() and not files.backups.exists():
        return None
    suffix = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    while files.with_suffix(suffix).is_taken():
        suffix += "+"
    if files.db.exists():  # before the renaming, so that no crash leaves it under its new name without this mark
        with suppress(schema.Damaged, sqlite3.Error), closing(schema.open_database(files.db, migrate=True)) as db:
            run.put(db, "set_aside", f"-{suffix}")
    if has_refs:
        workspaces = _workspaces(plan, files)
        for path in _workspace_paths(files):
            workspaces.put_away(path)  # which saves its work under the old run's refs
        repository.rename(f"{plan.settings.name}-{suffix}")
    files.rename(files.with_suffix(suffix))
    return f"{plan.settings.name}-{suffix}"
