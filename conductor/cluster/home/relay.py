"""Sees a session on a node through, from its claim to its end: rows both ways, and logs and work home."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import anyio
from anyio import to_thread

from conductor.cluster import bundles
from conductor.cluster.home.actor import Actor
from conductor.cluster.home.rows import HomeRows
from conductor.cluster.home.work import HomeWork
from conductor.cluster.letters import CHUNK, Fault, Gone, Inquiry, News, log_sizes
from conductor.log import log
from conductor.refusal import Refusal
from conductor.sessions.host import Leash
from conductor.store import relayed
from conductor.store.relayed import Row
from musician.spec import OUTPUT, Exit, is_full
from musician.states import AWAITING_ANSWER

# Seconds that a node holds an inquiry open when it has no news. The shorter one is for a musician that waits for an
# answer, since that travels with the next inquiry.
_WAIT, _WAIT_FOR_ANSWER = 5, 0.2
_MARGIN = 3  # seconds beyond `grace` that a node takes to end a session
_LAST_WORDS = 30  # seconds that a node may be silent, beyond `grace`, once it was asked to end a session
_TRIES = 4  # at bringing work home: git fails if a file goes while it reads
_PLACEMENT = "placement.json"


@dataclass
class Placement:
    """What a later daemon must know to adopt the session, even without the database."""

    node: str
    workspace: str
    is_musician: bool
    lease: float
    grace: float
    received: str  # the newest of the node's snapshots that has come home

    def write(self, folder: Path) -> None:
        draft = folder / f"{_PLACEMENT}.new"
        draft.write_text(json.dumps(vars(self)))
        draft.replace(folder / _PLACEMENT)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls(**json.loads((folder / _PLACEMENT).read_bytes()))
        except (OSError, ValueError):
            return None


@dataclass
class Relay:
    actor: Actor
    rows: HomeRows
    work: HomeWork
    folder: Path
    placement: Placement
    leash: Leash
    _signs: tuple[int, int] | None = None  # the pid and the beats, as last written

    async def run(self) -> Exit:
        exit: Exit | None = None
        problem = "it did not answer when it was asked to end the session"
        async with anyio.create_task_group() as group:
            group.start_soon(self._end_when_asked, group.cancel_scope)
            try:
                exit = await self._relay()
            except (Gone, Fault, Refusal, OSError) as error:
                problem = str(error)
            group.cancel_scope.cancel()
        return exit or await self._lost(problem)

    async def _relay(self) -> Exit:
        if self.leash.end.is_set():  # an inquiry must not start a command that nobody wants
            await self.actor.call("stop")
        failures, behind = 0, False
        while True:
            row: Row | None = None
            if self.placement.is_musician:
                row = await self._at_home(relayed.row_of)
            wait = 0 if behind else _WAIT_FOR_ANSWER if row and row.state in AWAITING_ANSWER else _WAIT
            inquiry = Inquiry(row, self.placement.received, log_sizes(self.folder), wait)
            try:
                news: News = await self.actor.call("inquire", inquiry)
                await self._take(news)
            except (Fault, Refusal, OSError):
                if (failures := failures + 1) == _TRIES:
                    raise
                await anyio.sleep(failures / 2)
                continue
            if news.exit:
                return news.exit
            failures, behind = 0, any(len(data) == CHUNK for _, data in news.logs.values())

    async def _take(self, news: News) -> None:
        """Takes in the work before the reports, so that the files are at home when a musician is seen to be done."""
        for name, (offset, data) in news.logs.items():
            await to_thread.run_sync(bundles.write_at, self.folder / name, offset, data)
        if work := news.work:
            bundle = self.folder / f"{work.snapshot.commit}.bundle"
            await self.actor.download(bundle, work.size)
            await to_thread.run_sync(self.work.take, work, bundle)
            self.placement.received = work.snapshot.commit
            self.placement.write(self.folder)
        if news.reports or (news.pid, news.beats) != self._signs:
            await self._at_home(relayed.take, news.pid, news.beats, news.reports)
            self._signs = news.pid, news.beats

    async def _at_home(self, query: Callable[..., Any], *arguments: object) -> Any:
        try:
            return await self.rows.do(query, self.work.task_id, self.actor.name, *arguments)
        except sqlite3.Error:
            if not self.leash.end.is_set():  # sessions are also ended because the database is lost
                raise
            return None

    async def _end_when_asked(self, relaying: anyio.CancelScope) -> None:
        await self.leash.end.wait()
        patience, self.actor.heard_at = self.placement.grace + _LAST_WORDS, anyio.current_time()
        with anyio.move_on_after(patience):
            try:
                await self.actor.call("stop")
            except (Gone, Fault):
                await anyio.sleep_forever()  # the relay finds that out too
        while (left := self.actor.heard_at + patience - anyio.current_time()) > 0:
            await anyio.sleep(left)
        relaying.cancel()

    async def _lost(self, problem: str) -> Exit:
        """Waits until the node has ended the session, as it does by itself if it is cut off."""
        placement = self.placement
        log.warning("session lost", session=self.actor.name, node=placement.node, problem=problem)
        ended_by = self.actor.heard_at + _WAIT + placement.lease + placement.grace + _MARGIN
        if not (disk_full := is_full(self.folder, self.work.path)):
            with (self.folder / OUTPUT).open("a", errors="replace") as output:
                output.write(f"\nconductor: the session on node {placement.node} was lost: {problem}\n")
        with anyio.CancelScope(deadline=ended_by):
            try:
                await self.actor.call("stop")
            except (Gone, Fault):
                await anyio.sleep_forever()
        return Exit("vanished", disk_full=disk_full)
