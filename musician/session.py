"""A session's own process: it runs one command, bounds it, ends all that it left, and records how it went."""

import os
import select
import signal
import sys
import time
from contextlib import suppress

from musician import processes, scratch
from musician.clock import AwakeClock
from musician.launch import launch
from musician.ledger import Ledger
from musician.lineage import Lineage
from musician.signs import IDLE_AFTER, IDLE_CHECK, OUTPUT_LIMIT, Output, Stall
from musician.spec import ERRORS, OUTPUT, PROMPT, STOP, Exit, How, Record, Spec, is_full, marker

SIGNALS = {STOP, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGCHLD}
_CANNOT_START = 127
_CLOSE_WATCH = 0.05  # seconds between looks at a quiet command, to catch processes that live only briefly
_SET_NAME, _SET_CHILD_SUBREAPER = 15, 36

if not processes.PORTABLE:
    import ctypes

    _prctl = ctypes.CDLL(None).prctl


def supervise(spec: Spec) -> None:
    """Runs in a new process that leads its own process session, with `SIGNALS` blocked."""
    identity = processes.identify(os.getpid())
    assert identity
    session = _Session(spec)
    Record(spec.task_id, identity).write(spec.folder)
    entered = session.ledger.enter(identity, lambda: session.verdict is not None)
    exit = session.run() if entered else Exit("unclaimed")
    Record(spec.task_id, identity, exit).write(spec.folder)
    session.ledger.leave(exit)


class _Session:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.ledger = Ledger(spec)
        self.verdict: How | None = None  # why the command is being ended
        self._command: int | None = None
        self._status: int | None = None
        shortest = min(spec.heartbeat_every, spec.timeout / 10, spec.stall_after / 10)
        self._clock = AwakeClock(max(0.02, min(shortest, 1)))
        self._outputs = [
            Output(os.path.join(spec.folder, name), spec) for name in ([OUTPUT, ERRORS] if spec.converses else [OUTPUT])
        ]
        for descriptor in (1, 2):
            os.dup2(self._outputs[-1].descriptor, descriptor)
        self._wakeups = self._catch_signals()
        self._lineage: Lineage | None = None
        if processes.PORTABLE:
            is_shared = spec.workspace == spec.env.get("CONDUCTOR_ROOT")
            self._lineage = Lineage(None if is_shared else spec.workspace)
        else:
            _prctl(_SET_NAME, b"musician", 0, 0, 0)
            _prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans become our children, wherever they detached to

    def run(self) -> Exit:
        no_workdir = not os.path.isdir(os.path.join(self.spec.workspace, self.spec.workdir))
        self._start()
        for output in self._outputs:
            output.keep_copying()
        self._watch()
        # A command that had ended by itself before we were asked to stop has finished its work.
        self._reap()
        how: How = self.verdict if self.verdict and self._status is None else self._how_it_ended()
        disk_full = is_full(self.spec.folder, self.spec.workspace)
        processes.end_all(self._survivors, self.spec.grace)
        self._reap()
        scratch.remove(self.spec.folder)
        for output in self._outputs:
            output.copy()
            with suppress(OSError):
                output.trim()
        status = self._status if self._status is None or self._status >= 0 else 128 - self._status
        return Exit(how, status, round(self._clock.now(), 3), disk_full, self.spec.confined, no_workdir)

    def _catch_signals(self) -> int:
        def caught(number: int, _: object) -> None:
            if number != signal.SIGCHLD:
                self.verdict = self.verdict or ("stopped" if number == STOP else "signalled")

        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        for number in SIGNALS:
            signal.signal(number, caught)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
        return reader

    def _start(self) -> None:
        spec = self.spec
        source = os.path.join(spec.folder, PROMPT) if spec.converses else os.devnull
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, source, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, self._outputs[0].pipe, 1),
            (os.POSIX_SPAWN_DUP2, self._outputs[-1].pipe, 2),
        ]
        try:
            self._command = launch(spec, streams)
        except (OSError, ValueError) as error:
            print(f"musician: cannot start {spec.argv[0]}: {error}", file=sys.stderr, flush=True)
            self._status = _CANNOT_START

    def _watch(self) -> None:
        spec, stall = self.spec, Stall(self.spec, self.spec.stall_after, self._cpu_used)
        idleness = Stall(spec, IDLE_AFTER, self._cpu_used) if spec.env.get("CONDUCTOR_ROLE") == "check" else None
        now = worked = lingered = 0.0
        beat_at = time.monotonic()  # not awake time: a heartbeat is due at once after a freeze
        pause = min(self._clock.tick, 0.25)
        while self._reap() and self._status is None and not self.verdict:
            if select.select([self._wakeups], [], [], pause)[0]:
                os.read(self._wakeups, 4096)
                if not self._reap() or self._status is not None:
                    return
            before, now = now, self._clock.now()
            if time.monotonic() - beat_at >= spec.heartbeat_every and self.ledger.heartbeat():
                beat_at = time.monotonic()
            if not self.ledger.awaits_answer():
                worked += now - before
            writing = [output for output in self._outputs if output.shows_work()]
            if writing:
                stall.saw_work(worked)
            if idleness and writing:
                idleness.saw_work(worked)
            elif idleness and idleness.has_stalled(worked):
                self._outputs[0].remark(IDLE_CHECK)
                idleness = None
            pause = min(self._clock.tick, 0.1 if writing else 1)  # a flood is noticed sooner
            if self._lineage:
                self._lineage.look()
                if stall.is_quiet(worked):
                    pause = min(pause, _CLOSE_WATCH)
            if self._outputs[0].final:
                lingered += now - before
                if lingered > spec.grace:
                    self.verdict = "lingered"
            elif sum(output.size for output in self._outputs) > OUTPUT_LIMIT:
                self.verdict = "flooded"
            elif worked >= spec.timeout:
                self.verdict = "timeout"
            elif stall.has_stalled(worked):
                self.verdict = "stalled"

    def _how_it_ended(self) -> How:
        if sum(os.fstat(output.descriptor).st_size for output in self._outputs) > OUTPUT_LIMIT:
            return "flooded"
        return "signalled" if self._status is None or self._status < 0 else "exited"

    def _reap(self) -> bool:
        """Collect the children that have died, and say whether any is left."""
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == self._command:
                    self._status = os.waitstatus_to_exitcode(child[1])
        except ChildProcessError:
            return False
        return True

    def _survivors(self) -> list[processes.Process]:
        has_children = self._reap()
        if self._lineage:
            self._lineage.look()
            return processes.family(marker(self.spec.session_id), os.getpid(), self._lineage.includes)
        # A subreaper with no child has no descendant, which spares most sessions a look at every process.
        return processes.family(marker(self.spec.session_id), os.getpid()) if has_children else []

    def _cpu_used(self) -> float:
        living = sum(process.cpu for process in self._survivors())
        if self._lineage:
            return living + self._lineage.cpu_of_ended
        own = os.times()
        return living + own.children_user + own.children_system
