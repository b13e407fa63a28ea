"""Deletes what a run no longer needs, and the runs that --fresh set aside."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from glob import escape
from pathlib import Path
from typing import TypedDict

from conductor.control.caller import require_operator
from conductor.folders import matching
from conductor.refusal import Refusal
from conductor.store import schema
from conductor.store.files import PROJECT_POINTER, RunFiles
from conductor.store.queries import leftovers
from conductor.store.queries.reading import fact, reading
from conductor.store.upgrade import bring_up_to_date
from conductor.views.read.commands import Commands, label_of
from conductor.views.read.transcript import is_running
from conductor.words import counted
from conductor.workspace.files import delete
from conductor.workspace.git import git
from conductor.workspace.private.folder import RECORDS, workspaces_in
from conductor.workspace.private.workspaces import PrivateWorkspaces
from conductor.workspace.repository import Repository
from musician.spec import ERRORS, OUTPUT, PROMPT


class Cleaned(TypedDict):
    deleted: bool
    to_delete: list[str]
    kept: list[str]


@dataclass
class _Sweep:
    """What is to go, in order, and what stays."""

    doomed: list[tuple[str, Callable[[], object]]] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def clean(files: RunFiles, discard: bool, confirm: Callable[[Cleaned], bool]) -> Cleaned:
    require_operator(files)
    if files.is_owned():
        raise Refusal("The run's daemon is up, so nothing was deleted. End it first with `conductor stop`.")
    bring_up_to_date(files)
    with files.lock():
        sweep = _survey(files, discard)
        cleaned = Cleaned(deleted=False, to_delete=[words for words, _ in sweep.doomed], kept=sweep.kept)
        if confirm(cleaned) and sweep.doomed:
            for _, remove in sweep.doomed:
                remove()
            cleaned["deleted"] = True
    return cleaned


def _survey(files: RunFiles, discard: bool) -> _Sweep:
    sweep = _Sweep()
    with reading(files) as db:
        run = Commands.of(db, files)
        if any(is_running(folder) for folder in files.sessions.iterdir()):
            raise Refusal(f"A session is still at work, so nothing was deleted. End it: {run.conductor('stop')}")
        _worktrees(sweep, db, files, run, discard)
        _saved_work(sweep, db, run, discard)
        if run.set_aside:
            _whole_run(sweep, files)
        else:
            _logs(sweep, db, files, discard)
    for earlier in _namesakes(files):
        with suppress(Refusal, sqlite3.Error), reading(earlier) as db:  # one that cannot be read is left alone
            old = Commands.of(db, earlier)
            if label_of(earlier) == label_of(files) + old.set_aside and not earlier.is_owned():
                _worktrees(sweep, db, earlier, old, discard)
                _saved_work(sweep, db, old, discard)
                _whole_run(sweep, earlier)
    return sweep


def _worktrees(sweep: _Sweep, db: sqlite3.Connection, files: RunFiles, run: Commands, discard: bool) -> None:
    if not run.root or not files.worktrees.is_dir():
        return
    plan = fact(db, "plan")
    repository = Repository(run.root, run.name)
    workspaces = PrivateWorkspaces(repository, files.worktrees, sources=plan["sources"], documents=plan["documents"])
    busy = {work.workspace: work.task_id for work in leftovers.work(db) if work.in_flight and not run.set_aside}

    def remove(path: Path) -> None:
        workspaces.remove(path)
        if not workspaces_in(files.worktrees):
            delete(files.worktrees / RECORDS)
        if discard:  # one that turned out to be broken has only been moved aside
            _delete_all(path.parent.glob(f"{path.name}.broken-*"))

    for path in sorted(files.worktrees.iterdir()):
        if str(path) in busy:
            sweep.kept.append(f"workspace {path}: {busy[str(path)]} is still underway there")
        elif ".broken-" in path.name and not discard:
            sweep.kept.append(f"broken worktree {path}, which may hold unsaved work (--discard deletes it)")
        elif ".broken-" in path.name:
            sweep.doomed.append((f"broken worktree {path}", partial(delete, path)))
        elif path.name not in (PROJECT_POINTER, RECORDS):
            sweep.doomed.append((f"workspace {path}", partial(remove, path)))


def _saved_work(sweep: _Sweep, db: sqlite3.Connection, run: Commands, discard: bool) -> None:
    """Must come after the worktrees, since removing a worktree saves its work under a ref."""
    if not (repository := run.repository):
        return
    namespace = repository.task_ref("any").removesuffix("any")
    saved = set(git(repository.root, "for-each-ref", "--format=%(refname)", namespace).split())
    for task_id, workspace, busy in leftovers.work(db):
        ref = repository.task_ref(task_id)
        if ref in saved or (workspace and os.path.exists(workspace)):
            if discard and not busy:
                sweep.doomed.append((f"unlanded work of {task_id} ({ref})", partial(repository.forget, task_id)))
            else:
                sweep.kept.append(f"unlanded work of {task_id}, under {ref}")
    if repository.target(repository.branch_ref):
        sweep.kept.append(f"branch {run.branch}")


def _logs(sweep: _Sweep, db: sqlite3.Connection, files: RunFiles, discard: bool) -> None:
    """Reports and records stay, since later tasks and a rebuilt database read them."""
    sessions = leftovers.sessions_with_spare_logs(db, of_unfinished_tasks=discard)
    paths = [files.sessions / session / name for session in sessions for name in (OUTPUT, ERRORS, PROMPT)]
    if logs := [path for path in (*paths, *files.folder.glob(f"{files.log.name}*")) if path.exists()]:
        size = sum(path.stat().st_size for path in logs)
        amount = f"{size / 1e6:,.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
        words = f"{counted(len(logs), 'log file')} in {files.folder} ({amount})"
        sweep.doomed.append((words, partial(_delete_all, logs)))


def _namesakes(files: RunFiles) -> list[RunFiles]:
    """Runs whose name could be this one's with a time added. Only a run's own database tells whether it is."""
    name = f"{escape(label_of(files))}-????????-*[0-9+]"
    paths = (
        matching(files.db.parents[1], f"{name}/{files.db.name}") if files.at_home else matching(files.db.parent, name)
    )
    return [RunFiles(path) for path in sorted(paths)]


def _whole_run(sweep: _Sweep, files: RunFiles) -> None:
    database = [files.db.parent] if files.at_home else schema.companions(files.db)
    paths = [*database, *files.pointers, files.folder]
    sweep.doomed.append((f"set-aside run {files.db}", partial(_delete_all, paths)))


def _delete_all(paths: Iterable[Path]) -> None:
    for path in list(paths):
        delete(path)
