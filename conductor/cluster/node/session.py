"""One session on a node: the Ray actor that lays out its worktree, runs it, and answers home's inquiries."""

import fcntl
import math
import os
import shlex
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import platformdirs

from conductor.cluster import bundles
from conductor.cluster.letters import CHUNK, Greeting, Inquiry, News, Order, SetupFailure, Work, log_sizes
from conductor.cluster.node import lease, lifeline
from conductor.cluster.node.work import NodeWork, commits_in
from conductor.sessions.jobs import UNATTENDED
from conductor.store.on_node import NodeRows
from conductor.workspace.git import no_push_env
from conductor.workspace.repository import Repository
from musician import processes
from musician.processes import Identity
from musician.spec import OUTPUT, PROMPT, Exit, How, Spec

# Seconds. What a lost node loses. Lower costs a look at every file of the worktree more often.
SAVE_EVERY = 10
# Seconds. An actor whose daemon died before the claim is never adopted. Lower cuts off a slow first bundle.
_UNCLAIMED_FOR = 1800
_POLL = 0.2
_LOG_DELAY = 0.5  # seconds for which new output is gathered, before it is sent
_EVIDENCE = 8000


class NodeSession:
    """Ray calls its methods on several threads. Each may be called twice."""

    def __init__(self, run: str, workspace: str, session_id: str, grace: float, is_guest: bool) -> None:
        self._top = platformdirs.user_cache_path("conductor").resolve() / run
        self._root, self._workspace = self._top / "project", self._top / workspace
        self._folder = self._top / "sessions" / session_id
        self._work: NodeWork | None = None
        self._grace = grace
        self._preparing, self._telling, self._spawning = threading.Lock(), threading.Lock(), threading.Lock()
        self._prepared: list[SetupFailure | None] = []
        self._process: Identity | None = None
        self._verdict: How | None = None  # why it was ended from outside
        self._exit: Exit | None = None
        self._started, self._ended = False, threading.Event()
        self._saved_at = self._heard_at = time.monotonic()
        self._top.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(self._top / f"{workspace}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        if not is_guest:  # the last session in this worktree may still be ending
            fcntl.flock(lock, fcntl.LOCK_EX)
        self._folder.mkdir(parents=True, exist_ok=True)
        lifeline.tie(self._folder, grace, lock)
        _in_background(self._expire_unclaimed)

    def greet(self) -> Greeting:
        node = lease.this_node()
        return Greeting(node["NodeID"], node["NodeName"], os.getpid(), commits_in(self._root))

    def store(self, name: str, offset: int, data: bytes) -> None:
        self._heard_at = time.monotonic()
        bundles.write_at(self._folder / name, offset, data)

    def fetch(self, name: str, offset: int) -> bytes:
        return bundles.read_at(self._folder / name, offset, CHUNK)

    def prepare(self, order: Order) -> SetupFailure | None:
        with self._preparing:
            if not self._prepared:
                self._heard_at = math.inf
                try:
                    self._prepared.append(self._prepare(order))
                finally:
                    self._heard_at = time.monotonic()
            return self._prepared[0]

    def inquire(self, inquiry: Inquiry) -> News:
        """Home inquires only once it has made the claim, so the first inquiry starts the command."""
        with self._telling:
            if inquiry.row:
                self._rows.follow(inquiry.row)
            if not self._started:
                self._spawn(self._spec)  # first: if it fails, there is no end for a later inquiry to wait for
                self._started, self._saved_at = True, time.monotonic()
                _in_background(self._see_through)
            with closing(self._rows.watch()) as outbox:
                relayed = inquiry.row.relayed if inquiry.row else 0
                self._wait_for_news(inquiry, lambda: bool(inquiry.row and outbox.after(relayed)))
                # In this order, so that what comes home with an exit or a report is no older than it.
                exit = self._exit
                reports, beats = outbox.after(relayed) if inquiry.row else [], outbox.beats()
            logs = {name: part for name in inquiry.log_sizes if (part := self._log(name, inquiry))}
            if any(len(data) == CHUNK for _, data in logs.values()):
                exit = None
            work = self._save(inquiry.received, now=bool(exit or reports))
            return News(self._process.pid if self._process else os.getpid(), beats, reports, work, logs, exit)

    def stop(self) -> None:
        self._end("stopped")

    def _prepare(self, order: Order) -> SetupFailure | None:
        _in_background(lambda: self._end_with_lease(order.lease))
        if order.layout:
            self._work = NodeWork(self._root, self._workspace, self._folder, order.layout, order.spec.task_id)
        needs_setup = self._work and self._work.open()
        self._spec = self._settle(order)
        self._rows = NodeRows(self._folder / "comms.db", self._spec)
        (self._folder / PROMPT).touch()  # `setup` is told where it is
        failure = self._set_up(order) if needs_setup else None
        if failure and not order.mends_setup:
            return failure
        news = f"\n\nThe workspace's set-up fails:\n\n{failure.output}\n" if failure else ""
        for name, text in ((PROMPT, order.prompt + news), ("fix.md", order.fix + "\n")):
            text = text.replace(order.spec.workspace, str(self._workspace))
            (self._folder / name).write_text(text, "utf-8", "replace")
        return None

    def _settle(self, order: Order) -> Spec:
        """The spec, with this node's paths in the place of those of home."""
        spec, folder, repository = order.spec, self._folder, Repository(self._root, "")
        command = folder / "bin/musician"
        command.parent.mkdir(exist_ok=True)
        command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m musician "$@"\n')
        command.chmod(0o700)
        env = spec.env | {
            "CONDUCTOR_DB": str(folder / "comms.db"),
            "CONDUCTOR_PROMPT": str(folder / PROMPT),
            "CONDUCTOR_ROOT": str(repository.root),
            "PATH": f"{command.parent}{os.pathsep}{spec.env.get('PATH') or os.environ.get('PATH', os.defpath)}",
        }
        if order.fix:
            env["CONDUCTOR_FIX"] = str(folder / "fix.md")
        if order.is_agent:
            env |= no_push_env(os.environ | env)
        paths = dict(zip(order.writable, (folder, self._workspace / ".git"), strict=False))
        paths[order.python] = Path(sys.executable)
        return replace(
            spec,
            db=env["CONDUCTOR_DB"],
            folder=str(folder),
            workspace=str(self._workspace),
            argv=[str(paths.get(word, word)) for word in spec.argv],
            env=env,
            claim=False,  # home has made it
        )

    def _set_up(self, order: Order) -> SetupFailure | None:
        folder, own = self._folder / "setup", self._spec
        folder.mkdir(exist_ok=True)
        env = {name: value for name, value in own.env.items() if name == "PATH" or name.startswith("CONDUCTOR_")}
        env |= UNATTENDED
        env.pop("CONDUCTOR_FIX", None)
        spec = Spec(
            own.session_id,
            own.task_id,
            None,
            str(folder),
            list(order.setup_argv),
            own.workspace,
            workdir=order.setup_workdir,
            env=env | {"CONDUCTOR_ROLE": "setup"},
            timeout=order.setup_timeout,
            grace=own.grace,
            wrap=own.wrap,
            credentials=order.setup_bounds.credentials,
            withheld=own.withheld,
            confined=order.setup_bounds.confined,
            writable=own.writable,
        )
        self._spawn(spec)
        exit = self._outlive(spec)
        self._process = None
        has_failed = (exit.how, exit.status) != ("exited", 0)
        assert self._work
        self._work.mark_set_up(has_failed=has_failed)
        if not has_failed:
            return None
        output = b""
        with suppress(FileNotFoundError):
            output = bundles.read_at(folder / OUTPUT, max(0, (folder / OUTPUT).stat().st_size - _EVIDENCE), _EVIDENCE)
        return SetupFailure(exit, output.decode(errors="replace"))

    def _spawn(self, spec: Spec) -> None:
        with self._spawning:
            self._process = None if self._verdict else lifeline.spawn(spec)

    def _outlive(self, spec: Spec) -> Exit:
        pause = 0.002
        while self._process and processes.is_alive(self._process):
            time.sleep(pause := min(pause * 1.1, 2 * _POLL))
        exit = lifeline.exit_of(spec, self._process)
        if self._verdict and exit.how in ("stopped", "unclaimed", "vanished"):
            return replace(exit, how=self._verdict)
        return exit

    def _see_through(self) -> None:
        self._exit = self._outlive(self._spec)
        self._ended.set()

    def _end(self, verdict: How) -> None:
        with self._spawning:
            self._verdict, process = self._verdict or verdict, self._process
        if process:
            lifeline.ask_to_end(self._folder.name, process, self._grace)

    def _wait_for_news(self, inquiry: Inquiry, has_reports: Callable[[], bool]) -> None:
        deadline = min(time.monotonic() + inquiry.wait, self._next_save())
        while not has_reports() and time.monotonic() < deadline and not self._ended.wait(_POLL):
            if log_sizes(self._folder) != inquiry.log_sizes:
                deadline = min(deadline, time.monotonic() + _LOG_DELAY)

    def _log(self, name: str, inquiry: Inquiry) -> tuple[int, bytes] | None:
        path, offset, size = self._folder / name, inquiry.log_sizes[name], log_sizes(self._folder)[name]
        if size == offset:
            return None
        offset = offset if offset < size else 0  # a huge log is cut down when its session ends
        return offset, bundles.read_at(path, offset, CHUNK) if size else b""

    def _save(self, received: str, *, now: bool) -> Work | None:
        if not now and time.monotonic() < self._next_save():
            return None
        work = self._work.save(received) if self._work else None
        self._saved_at = time.monotonic()
        return work

    def _next_save(self) -> float:
        """When the work is next saved. An inquiry returns by then, so that the heartbeat also reaches home in time."""
        return self._saved_at + min(SAVE_EVERY, self._spec.heartbeat_every)

    def _end_with_lease(self, seconds: float) -> None:
        lease.wait_for_lapse(seconds)
        self._end("vanished")

    def _expire_unclaimed(self) -> None:
        while not self._started:
            if time.monotonic() - self._heard_at > _UNCLAIMED_FOR:
                os._exit(0)
            time.sleep(10)


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()
