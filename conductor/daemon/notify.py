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


def is_url(target: str) -> bool:
    return bool(re.fullmatch(r"[a-zA-Z][a-zA-Z0-9+.-]*://\S*", target.strip()))


class Notifier:
    def __init__(self, host: Host, files: RunFiles) -> None:
        self._host, self._files = host, files
        self._leashes: list[Leash] = []
        self._slots = anyio.CapacityLimiter(8)
        self._closed = False

    async def send(self, plan: Plan, number: int, notice: Mapping[str, Any]) -> None:
        """Its address is a secret, and so may be what it prints: the log gets only its place in the list."""
        target = plan.settings.notify[number]
        command: tuple[str, ...]
        if is_url(target):
            command, env = (
                (sys.executable, "-P", "-m", "conductor.daemon.apprise_sender"),
                {"CONDUCTOR_URL": target.strip()},
            )
        else:
            command, env = shell(target), {}
        job = Job(
            "hook", plan.root, command, prompt=json.dumps(notice) + "\n", converses=True, env=env, timeout=TIMEOUT
        )
        session = Session(f"notify-{os.urandom(4).hex()}", notice["task_id"], "hook")
        folder, leash = self._files.sessions / session.id, Leash(plan.settings.grace)
        self._leashes.append(leash)
        try:
            async with self._slots:
                if self._closed:
                    return
                exit = await self._host.run(job, lay_out(job, session, folder, plan, None), leash)
            assert isinstance(exit, Exit)
            if exit.how != "exited" or exit.status:
                log.warning("a notifier failed", notifier=number + 1, how=exit.how, status=exit.status)
        except OSError as error:
            log.warning("a notifier could not be started", notifier=number + 1, error=error.strerror)
        finally:
            self._leashes.remove(leash)
            shutil.rmtree(folder, ignore_errors=True)

    async def close(self) -> None:
        with anyio.move_on_after(LAST_CALL):
            await anyio.lowlevel.checkpoint()  # lets those that were just handed over begin
            while self._leashes:
                await anyio.sleep(0.01)
        self._closed = True
        for leash in self._leashes:
            leash.end.set()
