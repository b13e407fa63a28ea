"""What goes into one turn of the loop, and what comes out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from conductor.agents.prompts import Brief
from conductor.policy.actions import ErrandKind, Finish
from conductor.policy.events import Event, Request
from conductor.policy.facts import RunFacts, Session, TaskFacts
from conductor.store.journal import Entry
from conductor.value import Value
from conductor.workspace.change import Landing
from musician.states import CONDUCTOR


class Mail(Value):
    """News from outside the database."""

    task_id: str
    event: Event | None
    move_id: int | None = None  # if given, it is dropped once the task has moved on; for the run, any task


class Recovery(Value):
    """What is known of a run whose database was lost."""

    story: Sequence[str]
    landings: Mapping[str, Landing] | None  # None where there is no branch
    traced: Collection[str]  # the tasks that have left a session's folder behind


class Opening(Value):
    """What `conductor start` was asked for."""

    command: Sequence[str] = ()  # the words that start this run again
    yes: bool = False
    redo: str | None = None
    force: bool = False
    notices: Sequence[str] = ()
    recovery: Recovery | None = None
    copyist_cost: tuple[float, int] = (0, 0)  # dollars and tokens, spent before there was a database


class Inputs(Value):
    now: float
    awake: float
    mail: Sequence[Mail] = ()
    errands: Collection[tuple[str, str]] = ()  # the keys of those that are running
    parked: Mapping[str, Sequence[str]] = field(default_factory=dict)  # tasks whose errand waits, and for which agents
    spawned: Collection[str] = ()  # sessions that should have a heartbeat
    pulse: bool = False  # it is time to look at heartbeats
    shortage: str | None = None
    opening: Opening | None = None


class Errand(Value):
    kind: ErrandKind
    run: RunFacts
    facts: TaskFacts | None = None  # None for the run's own
    request: Request | None = None

    @property
    def task(self) -> TaskFacts:
        assert self.facts
        return self.facts

    @property
    def task_id(self) -> str:
        return self.facts.spec.id if self.facts else CONDUCTOR

    @property
    def move_id(self) -> int:
        """With the task, what its sessions are filed under, and found again by."""
        if self.facts:
            return self.facts.move_id
        return self.run.memory.pool_round if self.kind == "pool" else self.run.memory.rounds

    @property
    def key(self) -> tuple[str, str]:
        """A task has one errand at a time, and the run one of each kind."""
        return self.task_id, "" if self.facts else self.kind


class Performance(Value):
    """A musician whose row is committed, and whose process has yet to be spawned."""

    session: Session
    brief: Brief
    conversation: str | None
    catch_up: bool  # its workspace should be brought up to the branch's tip


@dataclass
class Effects:
    """All of this follows from what is already committed."""

    adopted: list[Session] = field(default_factory=list)
    performances: list[Performance] = field(default_factory=list)
    errands: list[Errand] = field(default_factory=list)
    ending: list[str] = field(default_factory=list)  # sessions
    move_ids: dict[str, int] = field(default_factory=dict)  # of the tasks that were stepped
    taken: list[bool] = field(default_factory=list)  # for each mail, whether it was still of use
    entries: list[Entry] = field(default_factory=list)
    notices: list[dict[str, Any]] = field(default_factory=list)
    stopping: bool = False
    prepared: bool = False
    wake_at: float | None = None  # awake time
    finish: Finish | None = None
