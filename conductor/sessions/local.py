"""Sessions on this machine."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import anyio

import musician
from conductor.agents.adapter import Health
from conductor.agents.registry import adapter_for
from conductor.plan.model import Agent
from conductor.sessions.host import Leash
from conductor.sessions.jobs import Job, run_marker
from musician import processes, scratch
from musician.processes import Identity
from musician.spec import STOP, Exit, Record, Spec, is_full, marker

_WRAP_UP = 2  # seconds beyond `grace` that a session's process gets to record its end
_POLL = 0.05
_SERVER_PATIENCE = 20


def python_for(call: str, module: str) -> list[str]:
    """A command line for part of the `musician` package. It needs no other, so it can skip Python's slow `site`."""
    home = os.path.dirname(os.path.dirname(musician.__file__))
    code = f"import sys; sys.path.append({home!r}); from musician.{module} import {call}; sys.exit({call}())"
    return [sys.executable, "-I", *([] if processes.PORTABLE else ["-S"]), "-c", code]


class LocalHost:
    sets_up = False

    def __init__(self, folder: Path, environ: Mapping[str, str] | None = None) -> None:
        """`folder` is for the host's own files. Sessions inherit `environ`, by default this process's."""
        self.name = socket.gethostname()
        self._server = _ForkServer(environ)
        # A folder of its own: the one that Conductor is installed in would also put its `python` on the PATH.
        self._bin = folder / "bin"
        script = f'#!/bin/sh\nexec {shlex.join(python_for("main", "cli"))} "$@"\n'
        command = self._bin / "musician"
        if not command.exists() or command.read_text() != script:
            self._bin.mkdir(exist_ok=True)
            draft = command.with_suffix(".new")
            draft.write_text(script)
            draft.chmod(0o700)
            draft.rename(command)

    async def run(self, job: Job, spec: Spec, leash: Leash) -> Exit:
        path = spec.env.get("PATH") or os.environ.get("PATH", os.defpath)
        spec = replace(spec, env={**spec.env, "PATH": f"{self._bin}{os.pathsep}{path}"})
        identity = await self._server.spawn(spec)
        return await _see_through(Path(spec.folder), identity, leash)

    async def adopt(self, folder: Path, leash: Leash) -> Exit:
        return await _see_through(folder, None, leash)

    async def examine(self, agent: Agent) -> Health:
        return await anyio.to_thread.run_sync(adapter_for(agent).health, agent)

    def close(self) -> None:
        self._server.close()


async def end_strays(db: Path, grace: float) -> None:
    """Ends what is left here of a run whose sessions' records were deleted."""
    await anyio.to_thread.run_sync(processes.end_all, lambda: processes.family(run_marker(db), None), grace)


async def _see_through(folder: Path, spawned: Identity | None, leash: Leash) -> Exit:
    leash.on_spawn()
    seen_alive = spawned
    if spawned:
        await _outlive(spawned, folder.name, leash)
    record = Record.read(folder)
    if record and record.identity != spawned and processes.is_alive(record.identity):
        seen_alive = record.identity
        await _outlive(record.identity, folder.name, leash)
        record = Record.read(folder)
    if record and record.exit:
        return record.exit
    if record and record.identity.boot != processes.boot():
        await anyio.to_thread.run_sync(scratch.remove, folder)
        return Exit("rebooted")
    # The number of its process session can be trusted only if we saw it end: by now it might be another's.
    leader = seen_alive.pid if seen_alive else None
    await anyio.to_thread.run_sync(
        processes.end_all, lambda: processes.family(marker(folder.name), leader), leash.grace
    )
    await anyio.to_thread.run_sync(scratch.remove, folder)
    return Exit("vanished", disk_full=is_full(folder))


async def _outlive(identity: Identity, session_id: str, leash: Leash) -> None:
    async def end_when_asked() -> None:
        await leash.end.wait()
        processes.send(identity, STOP, signal.SIGCONT)
        await anyio.sleep(leash.grace + _WRAP_UP)

        # Its processes first, while they can still be found as its descendants.
        def others() -> list[processes.Process]:
            return [each for each in processes.family(marker(session_id), identity.pid) if each.pid != identity.pid]

        await anyio.to_thread.run_sync(processes.end_all, others, 0)
        processes.send(identity, signal.SIGKILL)

    async with anyio.create_task_group() as group:
        group.start_soon(end_when_asked)
        await _death_of(identity)
        group.cancel_scope.cancel()


async def _death_of(identity: Identity) -> None:
    if not processes.PORTABLE:
        # With an old kernel, or no descriptor to spare, the poll below serves.
        with suppress(OSError, AttributeError):
            descriptor = os.pidfd_open(identity.pid)
            try:
                if processes.is_alive(identity):
                    await anyio.wait_readable(descriptor)
                return
            finally:
                os.close(descriptor)
    while processes.is_alive(identity):
        await anyio.sleep(_POLL)


class _ForkServer:
    def __init__(self, environ: Mapping[str, str] | None) -> None:
        self._environ = environ
        self._lock = anyio.Lock(fast_acquire=True)
        self._process = self._start()

    async def spawn(self, spec: Spec) -> Identity | None:
        """None if the session has already ended. To ask twice is safe: only one process can make its record."""
        async with self._lock:
            for _ in range(3):
                # Shielded, since an answer that was left unread would be taken for the next one.
                with suppress(OSError, ValueError), anyio.move_on_after(_SERVER_PATIENCE, shield=True):
                    identity = json.loads(await self._ask(json.dumps(vars(spec)).encode() + b"\n"))
                    return Identity(*identity) if identity else None
                self.close()
                self._process = self._start()
        raise OSError("the process that starts sessions keeps failing; is there memory to spare?")

    async def _ask(self, line: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        asking, answering = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(asking, False)
        while line := line[os.write(asking, line) :]:
            await anyio.wait_writable(asking)
        await anyio.wait_readable(answering)
        return os.read(answering, 4096)  # one short write, which a pipe keeps whole

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass  # closes its pipes, and reaps it

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            python_for("serve", "forkserver"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=self._environ,
            start_new_session=True,
        )
