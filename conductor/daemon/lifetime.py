"""A daemon's life, from a database that may need recovering to a run that has ended."""

import gc
import shutil
import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import anyio

from conductor.daemon import branch, upkeep
from conductor.daemon.engine import Engine
from conductor.daemon.host import Host, Leash
from conductor.daemon.local import LocalHost, end_strays, was_locked_out
from conductor.daemon.loop import Daemon
from conductor.daemon.notify import Notifier
from conductor.daemon.turn import Effects, Opening, Recovery
from conductor.log import log
from conductor.plan.model import Plan
from conductor.policy.actions import Finish
from conductor.policy.course import ENDINGS
from conductor.refusal import Refusal
from conductor.store import backup, schema
from conductor.store.database import Database
from conductor.store.files import PROJECT_POINTER, RunFiles
from conductor.workspace.git import leave_repository
from conductor.workspace.repository import Repository
from musician.spec import Record
from musician.states import CONDUCTOR


@dataclass(frozen=True)
class Engagement:
    """What a daemon is started for. Whoever starts one holds the run's lock."""

    plan: Plan
    files: RunFiles
    reread: Callable[[], Plan]
    opening: Opening | None = None  # None to carry out the open requests and nothing else
    on_turn: Callable[[Effects], None] = lambda _: None
    ray: str | None = None  # the address of a cluster for musicians and checks


def conduct(engagement: Engagement) -> Finish:
    if engagement.plan.settings.workspace == "worktree":
        leave_repository()
    gc.freeze()  # modules and the plan are here to stay; from now on, garbage must not pile up
    gc.set_threshold(5000)
    return anyio.run(_conduct, engagement)


async def _conduct(engagement: Engagement) -> Finish:
    plan, files = engagement.plan, engagement.files
    with closing(LocalHost(files.folder)) as local, closing(_host(engagement, local)) as host:
        opening = engagement.opening
        if opening:
            recovery = await _make_sound(plan, files, host)
            notices = [] if recovery else branch.reconcile(plan, files)
            opening = replace(opening, recovery=recovery, notices=[*opening.notices, *notices])
        engine = Engine(plan, files, host=host.name, attending=opening is not None, was_locked_out=was_locked_out)
        notifier, failure = Notifier(local, files), None
        async with anyio.create_task_group() as notifications:

            def notify(notice: Mapping[str, Any]) -> None:
                for number in range(len(engine.plan.settings.notify)):
                    notifications.start_soon(notifier.send, engine.plan, number, notice)

            try:
                async with Database(files.db) as db:
                    assert isinstance(db, Database)
                    daemon = Daemon(db, files, host, engine, engagement.reread, notify, engagement.on_turn)
                    finish = await daemon.run(opening or Opening())
                    if opening:
                        await upkeep.back_up(files)
            except* sqlite3.Error as errors:
                finish = await _halt(errors.exceptions[0], plan, files, host)
                about = {"run": plan.settings.name, "task_id": CONDUCTOR, "timestamp": schema.timestamp(time.time())}
                notify({"event": "halted", **about, "message": finish.why, "exit_code": finish.status})
            except* Refusal as refusals:
                failure = refusals.exceptions[0]
            await notifier.close()
        if failure:
            raise failure
        return finish


def _host(engagement: Engagement, local: LocalHost) -> Host:
    if not engagement.ray:
        return local
    from conductor.cluster.host import ClusterHost

    return ClusterHost(engagement.ray, engagement.plan, engagement.files, local)


async def _halt(error: BaseException, plan: Plan, files: RunFiles, host: Host) -> Finish:
    log.error("the database cannot be used", exc_info=error)
    await _end_sessions(files, host, plan.settings.grace)
    cure = "Make room, and run" if "full" in str(error) or upkeep.shortage([files.folder]) else "Run"
    why = f"the database {files.db} cannot be used: {error}. {cure} the same `conductor start` to recover and go on."
    return Finish(ENDINGS["halt"], why)


async def _make_sound(plan: Plan, files: RunFiles, host: Host) -> Recovery | None:
    """Leaves a database that can be used. Returns None unless an earlier one was lost."""
    in_git = plan.settings.workspace == "worktree"
    if in_git:
        files.worktrees.mkdir(parents=True, exist_ok=True)
        (files.worktrees / PROJECT_POINTER).write_bytes(bytes(plan.root))
    damage = backup.damage(files.db)
    if not damage:
        return None
    repository = Repository(plan.root, plan.settings.name)
    landings = repository.landings() if in_git and repository.ours() else None
    # They write to a file that is no longer the database, so they cannot be adopted.
    traced = await _end_sessions(files, host, plan.settings.grace)
    is_new = damage != "damaged" and landings is None and not traced and not any(files.backups.glob("*.db"))
    if landings is not None and not traced:  # their folders are gone too, so any task may have run
        traced = {task.id for task in plan.tasks}
    story = backup.replace_database(files)
    return None if is_new else Recovery([f"the database was {damage}", *story], landings, traced)


async def _end_sessions(files: RunFiles, host: Host, grace: float) -> set[str]:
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
    from conductor.workspace.worktrees import Worktrees

    anyio.run(end_strays, files.db, plan.settings.grace)  # a damaged database cannot tell of its sessions
    repository = Repository(plan.root, plan.settings.name)
    has_branch = (plan.root / ".git").exists() and plan.settings.workspace == "worktree" and repository.ours()
    if not has_branch and not files.db.exists() and not files.backups.exists():
        return None
    suffix = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    while files.folder.with_name(f"{files.folder.name}-{suffix}").exists() or Path(f"{files.db}-{suffix}").exists():
        suffix += "+"
    if has_branch:
        worktrees = Worktrees(repository, sources=plan.sources, documents=plan.documents)
        for path in files.worktrees.glob("task-*"):
            if "." not in path.name:
                worktrees.remove(path)  # which saves its work under the old run's refs
        repository.rename(f"{plan.settings.name}-{suffix}")
    if files.at_home:
        files.folder.rename(files.folder.with_name(f"{files.folder.name}-{suffix}"))
    else:
        old = RunFiles(Path(f"{files.db}-{suffix}"))
        files.folder.rename(old.folder)
        for file, kept in zip(schema.companions(files.db), schema.companions(old.db), strict=True):
            if file.exists():
                shutil.move(file, kept)
    return f"{plan.settings.name}-{suffix}"
