"""A daemon's life, from a database that may need recovering to a run that has ended."""

import os
import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import anyio

from conductor.daemon import branch, salvage, upkeep
from conductor.daemon.notify import Notifier
from conductor.daemon.turn.mail import Effects, Opening
from conductor.log import log
from conductor.plan.model import Plan
from conductor.policy.actions import Finish
from conductor.policy.course import ENDINGS
from conductor.refusal import Refusal
from conductor.sessions.host import Host
from conductor.sessions.local import LocalHost
from conductor.store import backup, schema
from conductor.store.files import RunFiles
from conductor.store.relocation import move_old_records
from conductor.value import Value
from conductor.workspace import commit_hooks
from conductor.workspace.git import without_repository
from musician.states import CONDUCTOR


class Engagement(Value):
    """What a daemon is started for. Whoever starts one holds the run's lock."""

    plan: Plan
    files: RunFiles
    reread: Callable[[], Plan]
    opening: Opening | None = None  # None to carry out the open requests and nothing else
    on_turn: Callable[[Effects], None] = lambda _: None
    ray: str | None = None  # the address of a cluster for musicians and checks


def conduct(engagement: Engagement) -> Finish:
    if engagement.opening:
        upkeep.allow_open_files(engagement.plan.settings.jobs)
    return anyio.run(_conduct, engagement)


async def _conduct(engagement: Engagement) -> Finish:
    plan, files = engagement.plan, engagement.files
    environ = without_repository(os.environ) if plan.settings.workspace == "worktree" else None
    with closing(LocalHost(files.folder, environ)) as local, closing(_host(engagement, local)) as host:
        # Imported only now, so that it loads while the host's fork server starts.
        from conductor.daemon.resuming import ResumingLoop, first_of

        opening = engagement.opening and await _open(engagement.opening, plan, files, host)
        loop = ResumingLoop(plan, files, host, opening, engagement.reread, engagement.on_turn)
        notifier, failure = Notifier(local, files), None
        async with anyio.create_task_group() as notifications:

            def notify(plan: Plan, notice: Mapping[str, Any]) -> None:
                for number in range(len(plan.settings.notify)):
                    notifications.start_soon(notifier.send, plan, number, notice)

            try:
                backup.note_changes(files)
                finish = await loop.run(notify)
                await upkeep.back_up(files, final=True)
                with suppress(OSError):  # the next command tries again
                    move_old_records(files)
            except* sqlite3.Error as errors:
                finish = await _halt(first_of(errors), plan, files, host)
                about = {"run": plan.settings.name, "task_id": CONDUCTOR, "timestamp": schema.timestamp(time.time())}
                notify(loop.plan, {"event": "halted", **about, "message": finish.why, "exit_code": finish.status})
            except* (Refusal, OSError) as errors:  # out of its group, so that the command can put it in words
                failure = first_of(errors)
            await notifier.close()
        if failure:
            raise failure
        return finish


async def _open(opening: Opening, plan: Plan, files: RunFiles, host: Host) -> Opening:
    """Recovers the database if need be, and gathers what the user should know."""
    from conductor.daemon.notices import notices

    recovery = await salvage.make_sound(plan, files, host)
    said = [*notices(plan), *opening.notices, *([] if recovery else branch.reconcile(plan, files))]
    if plan.settings.workspace == "worktree" and (hooks := commit_hooks.notice(plan.root, plan.settings.check)):
        said.append(hooks)
    return replace(opening, recovery=recovery, notices=said)


def _host(engagement: Engagement, local: LocalHost) -> Host:
    if not engagement.ray:
        return local
    from conductor.cluster.home.host import ClusterHost

    return ClusterHost(engagement.ray, engagement.plan, engagement.files, local)


async def _halt(error: BaseException, plan: Plan, files: RunFiles, host: Host) -> Finish:
    log.error("the database cannot be used", error=repr(error))
    await salvage.end_sessions(files, host, plan.settings.grace)
    cure = "Make room, and run" if "full" in str(error) or upkeep.shortage([files.folder]) else "Run"
    why = f"the database {files.db} cannot be used: {error}. {cure} the same `conductor start` to recover and go on."
    return Finish(ENDINGS["halt"], why)
