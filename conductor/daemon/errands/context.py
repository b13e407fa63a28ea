"""What an errand has to work with."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import anyio

from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.landing_queue import LandingQueue
from conductor.daemon.turn.engine import Engine
from conductor.daemon.turn.mail import Mail
from conductor.plan.model import Plan, Settings
from conductor.sessions.host import Host
from conductor.store import tasks
from conductor.store.database import Database
from conductor.store.files import RunFiles
from conductor.workspace.repository import Repository
from conductor.workspace.worktrees import Worktrees

_worktrees = lru_cache(maxsize=1)(Worktrees)  # it remembers what it has asked git


@dataclass
class Context:
    db: Database
    files: RunFiles
    host: Host
    sessions: Sessions
    engine: Engine
    repository: Repository
    deliver: Callable[[Mail], Awaitable[bool]]  # returns once it is committed; False if the task had moved on
    next_turn: Callable[[], Awaitable[None]]
    reread: Callable[[], Plan]
    check_slots: anyio.CapacityLimiter
    queue: LandingQueue = field(default_factory=LandingQueue)
    hook_lock: anyio.Lock = field(default_factory=anyio.Lock)
    leased: set[str] = field(default_factory=set)  # worktrees for checks
    parked: dict[str, Sequence[str]] = field(default_factory=dict)

    @property
    def plan(self) -> Plan:
        return self.engine.plan

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @property
    def shared(self) -> bool:
        return self.settings.workspace == "shared"

    @property
    def worktrees(self) -> Worktrees:
        plan = self.plan
        setup = () if self.host.sets_up else plan.settings.setup
        return _worktrees(
            self.repository, copied=plan.settings.copied, sources=plan.sources, documents=plan.documents, setup=setup
        )

    async def workspace_of(self, task_id: str) -> Path | None:
        path = self.plan.root if self.shared else await self.db.read(tasks.workspace_of, task_id)
        return Path(path) if path else None

    @contextmanager
    def parking(self, task_id: str, agents: Sequence[str] = ()) -> Iterator[None]:
        """While it lasts, the task's errand is not at work: it waits for one of these agents, or for other tasks."""
        self.parked[task_id] = agents
        try:
            yield
        finally:
            del self.parked[task_id]
