"""What `conductor start` prints as the run goes.

A thread of its own does all reading and writing, so that no pipe or terminal can hold up the daemon's loop.
"""

import json
import os
import queue
import select
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, cast

from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.store.journal import Entry
from conductor.store.queries import history, present
from conductor.store.queries.history import EventRow
from conductor.store.schema import timestamp
from conductor.views.read.moment import Moment, moment_of
from conductor.views.read.overview import Question, overview, questions
from conductor.views.terminal import accounts, drawing, screens
from conductor.views.terminal.drawing import for_output, paint
from conductor.views.text import headline, sentence
from conductor.words import plain
from musician.states import CONDUCTOR

STDOUT, STDERR = 1, 2
_IN_THE_TABLE = {"working", "complete", "pending", "run_started"}
_BACKLOG = 20_000  # turns that wait for a reader. Beyond that, events are left out in order to bound memory.
_PATIENCE = 5  # seconds for which the last words wait for a reader that takes nothing
_FRAME, _TICK = 0.15, 1.0  # seconds between drawings of the table: the least, and the most
_MOST_HINTED = 5  # tasks, on a terminal
_FIGURES = ("counts", "unverified", "degraded", "cost_usd", "branch", "pull_request")  # in the last line of --json
_INDENT = " " * 22  # to the text of an event
_UNREADABLE = (Refusal, OSError)


class Progress:
    def __init__(self, files: RunFiles, *, as_json: bool, live: bool) -> None:
        self._files, self._as_json = files, as_json
        self._board = drawing.Board() if live and not as_json and drawing.is_terminal() else None
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="progress", daemon=True)
        self._failed: dict[str, str] = {}  # tasks that failed for good, and why
        self._left_out = 0
        self._over = False
        self._drawn_at = 0.0
        self._writing_since: float | None = None

    def __enter__(self) -> "Progress":
        self._thread.start()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, Refusal) and self._as_json and not self._over:
            self._jobs.put(partial(self._emit, "exit", str(error), exit_code=error.status))
        self._close()

    def show(self, entries: Sequence[Entry]) -> None:
        """Called on the daemon's loop after each turn."""
        if not entries or self._over:
            return
        if self._jobs.qsize() >= _BACKLOG:
            self._left_out += len(entries)
            return
        self._own_up()
        self._jobs.put(partial(self._tell, entries))

    def detach(self, pid: int, then: Callable[[], None]) -> None:
        """Says the last words, and `then` closes standard output. It does not wait, since the loop calls it."""
        self._over = True
        self._jobs.put(partial(self._say_detached, pid))
        self._jobs.put(then)
        self._jobs.put(None)

    def end(self, status: int, why: str) -> None:
        if not self._over:
            self._own_up()
            self._jobs.put(partial(self._say_ended, status, why))
            self._close()

    def _own_up(self) -> None:
        if self._left_out:
            words = f"{self._left_out} events were left out, since nothing read them. The table `events` has all."
            self._jobs.put(partial(self._tell, [Entry(0, timestamp(time.time()), CONDUCTOR, "warning", words)]))
            self._left_out = 0

    def _close(self) -> None:
        self._over = True
        self._jobs.put(None)
        while self._thread.is_alive():
            since = self._writing_since
            if since is not None and time.monotonic() - since > _PATIENCE:
                return
            self._thread.join(0.1)

    # All below runs in the thread.

    def _work(self) -> None:
        # A job in the background that wrote to its terminal could otherwise be stopped for it, daemon and all.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTOU})
        wait = _TICK
        while True:
            try:
                job = self._jobs.get(timeout=wait if self._board else None)
            except queue.Empty:
                wait = _TICK
            else:
                if job is None:
                    self._clear()
                    return
                job()
                wait = _FRAME
            if self._board and time.monotonic() - self._drawn_at >= _FRAME:
                self._draw(self._board)

    def _draw(self, board: drawing.Board) -> None:
        self._drawn_at = time.monotonic()
        with suppress(*_UNREADABLE):
            if os.tcgetpgrp(STDOUT) != os.getpgrp():
                self._board = drawing.Board()  # the shell has the terminal now, and what was drawn has scrolled away
                return
        with suppress(*_UNREADABLE):
            width, height = drawing.size()
            with moment_of(self._files) as now:
                run = overview(now, most=max(height - 12, 4))
            if run["state"] == "running":
                self._write(STDOUT, board.redraw(["", *screens.board(run, width, height - 1)]))

    def _clear(self) -> None:
        if self._board:
            self._write(STDOUT, self._board.redraw([]))
            self._board = None

    def _tell(self, entries: Sequence[Entry]) -> None:
        self._failed |= {entry.task_id: entry.detail for entry in entries if entry.event == "failed"}
        if self._as_json:
            self._write(STDOUT, "".join(json.dumps(entry._asdict() | self._more(entry)) + "\n" for entry in entries))
            return
        width = drawing.size().columns if drawing.is_terminal() else None
        lines = []
        for entry in entries:
            if entry.event not in accounts.QUIET and not (self._board and entry.event in _IN_THE_TABLE):
                lines += accounts.event_lines(cast(EventRow, entry._asdict()), width)
                if not self._board and (asked := self._question_of(entry)):
                    lines.append(_INDENT + paint(asked["command"], "bold"))
                    lines += screens.wait_lines(asked, drawing.size().columns, _INDENT)
        if lines and self._board:
            self._write(STDOUT, self._board.redraw([], above=for_output(lines)))
            self._drawn_at = 0
        elif lines:
            self._write(STDOUT, for_output(lines))

    def _more(self, entry: Entry) -> dict[str, Any]:
        """What to do about an event."""
        if asked := self._question_of(entry):
            return {"question_id": asked["id"], "choices": asked["choices"], "command": asked["command"]}
        if entry.event != "failed":
            return {}
        with suppress(*_UNREADABLE), moment_of(self._files) as now:
            kind, hints = now.commands.recovery(now.db, entry.task_id)
            return {"kind": kind, "recovery_hints": hints}
        return {"kind": "unknown", "recovery_hints": []}

    def _question_of(self, entry: Entry) -> Question | None:
        """None if the event asked none, or it is closed by now."""
        if entry.event == "question":
            with suppress(*_UNREADABLE), moment_of(self._files) as now:
                return next(iter(questions(now, history.question_asked_in(now.db, entry.id))), None)
        return None

    def _say_detached(self, pid: int) -> None:
        words = f"The daemon is up, with pid {pid}."
        if self._as_json:
            self._emit("detached", words, pid=pid)
            return
        lines = [words]
        with suppress(*_UNREADABLE), moment_of(self._files) as now:
            lines += [f"Watch it: {paint(now.commands.conductor('watch'), 'bold')}"]
            lines += [f"Stop it:  {paint(now.commands.conductor('stop'), 'bold')}"]
        self._write(STDOUT, for_output(lines))

    def _say_ended(self, status: int, why: str) -> None:
        had_table = bool(self._board)
        self._clear()
        width, height = drawing.size()
        table, summary, hints, figures = [], [], [], {}
        with suppress(*_UNREADABLE), moment_of(self._files) as now:
            run = overview(now, most=max(height - 12, 4))
            figures = {key: figure for key, figure in run.items() if key in _FIGURES}
            hints = self._hints(now, width)
            if status != 2 and not self._as_json:
                table = ["", *screens.table(run, width)] if had_table and run["tasks"] else []
                summary = accounts.ending(now, run, width)
        first, _, rest = plain(sentence(why)).partition("\n")
        reason = [paint(first, {0: "green", 130: "yellow"}.get(status, "red")), *([rest] if rest else [])]
        if not self._as_json:
            self._write(STDOUT, for_output([*table, "", *([] if status else reason)]))
        self._write(STDERR, for_output(reason if status else [], STDERR))
        self._write(STDOUT, for_output(summary))
        self._write(STDERR, for_output(hints, STDERR))
        if self._as_json:
            self._emit("exit", why, exit_code=status, **figures)

    def _hints(self, now: Moment, width: int) -> list[str]:
        failed = [
            task_id
            for task_id in self._failed
            if present.state_of(now.db, task_id) not in ("complete", "removed")
            or history.last_failure(now.db, task_id, of_run=True)
        ]
        shown = failed[:_MOST_HINTED] if drawing.is_terminal(STDERR) else failed
        lines = []
        for task_id in shown:
            why = self._failed[task_id]
            heading = f"{'The run' if task_id == CONDUCTOR else task_id} failed: {headline(why)}"
            lines += ["", paint(drawing.fit(heading, width) if drawing.is_terminal(STDERR) else heading, "red")]
            lines += accounts.hint_lines(now.commands.recovery(now.db, task_id)[1], width)
        if rest := failed[len(shown) :]:
            lines += ["", paint(f"{len(rest):,} more failed. For each: {now.commands.about('show', rest[0])}")]
        return lines

    def _emit(self, event: str, detail: str, **more: object) -> None:
        line = {"timestamp": timestamp(time.time()), "task_id": CONDUCTOR, "event": event, "detail": detail, **more}
        self._write(STDOUT, json.dumps(line) + "\n")

    def _write(self, descriptor: int, text: str) -> None:
        """Past Python's buffers, whose locks a thread that is stuck would keep, and whose flush at exit can fail."""
        left = memoryview(text.encode(errors="replace"))
        with suppress(OSError):
            while left:
                self._writing_since = time.monotonic()
                select.select([], [descriptor], [])  # someone else may have made it non-blocking
                with suppress(BlockingIOError):
                    left = left[os.write(descriptor, left[:4096]) :]
        self._writing_since = None
