"""Tells the operator what needs them. A notifier is a session with no row, so nothing in the run ever waits for one."""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from typing import Any

import anyio

from conductor.log import log
from conductor.plan.model import Plan
from conductor.policy.facts import Session
from conductor.sessions.host import Host, Leash
from conductor.sessions.jobs import Job, lay_out, shell
from conductor.store.files import RunFiles
from musician.spec import Exit

TIMEOUT = 30
LAST_CALL = 10  # seconds that notifiers get once the run has ended
PAUSES = (5, 30, 120, 600)  # seconds before each further try of a notifier that failed


def is_url(target: str) -> bool:
    return bool(re.fullmatch(r"[a-zA-Z][a-zA-Z0-9+.-]*://\S*", target.strip()))


class Notifier:
    def __init__(self, host: Host, files: RunFiles) -> None:
        self._host, self._files = host, files
        self._leashes: list[Leash] = []
        self._slots = anyio.CapacityLimiter(8)
        self._run_ended = anyio.Event()

    async def send(self, plan: Plan, number: int, notice: Mapping[str, Any]) -> None:
        """Tries again after a failure, but only once more when the run has ended.

        The address is a secret, and so may be what the notifier prints: the log gets only its place in the list.
        """
        job = _job(plan, plan.settings.notify[number], notice)
        leash = Leash(plan.settings.grace)
        self._leashes.append(leash)
        try:
            for pause in (0, *PAUSES):
                with anyio.move_on_after(pause):
                    await self._run_ended.wait()
                is_last = pause and self._run_ended.is_set()
                failure = await self._try(job, plan, notice["task_id"], leash)
                if failure:
                    log.warning("a notifier failed", notifier=number + 1, why=failure)
                if not failure or is_last:
                    return
        finally:
            self._leashes.remove(leash)

    async def close(self) -> None:
        self._run_ended.set()
        with anyio.move_on_after(LAST_CALL):
            await anyio.lowlevel.checkpoint()  # lets those that were just handed over begin
            while self._leashes:
                await anyio.sleep(0.01)
        for leash in self._leashes:
            leash.end.set()

    async def _try(self, job: Job, plan: Plan, task_id: str, leash: Leash) -> str | None:
        """Returns what went wrong, if anything did."""
        session = Session(f"notify-{os.urandom(4).hex()}", task_id, "hook")
        folder = self._files.sessions / session.id
        try:
            async with self._slots:
                if leash.end.is_set():
                    return "the run has ended"
                exit = await self._host.run(job, lay_out(job, session, folder, plan, None), leash)
            assert isinstance(exit, Exit)
            return None if exit.how == "exited" and not exit.status else f"{exit.how}, status {exit.status}"
        except Exception as error:  # no fault of a notifier may end the run
            return error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _job(plan: Plan, target: str, notice: Mapping[str, Any]) -> Job:
    command: tuple[str, ...]
    if is_url(target):
        command = (sys.executable, "-P", "-m", "conductor.daemon.apprise_sender")
        env = {"CONDUCTOR_URL": target.strip()}
    else:
        command, env = shell(target), {}
    return Job("hook", plan.root, command, prompt=json.dumps(notice) + "\n", converses=True, env=env, timeout=TIMEOUT)
