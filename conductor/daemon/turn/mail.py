"""What goes into one turn of the loop, and what comes out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from conductor.agents.prompts import Brief
from conductor.plan.added import Added
from conductor.plan.model import Plan
from conductor.policy.actions import Finish
from conductor.policy.errands import Judge, Pool, QueueWork, Work
from conductor.policy.events import Event
from conductor.policy.facts import RunFacts, Session, TaskFacts, count_of
from conductor.store.flags import Flags
from conductor.store.journal import Entry
from conductor.value import Value
from conductor.workspace.change import Landing
from musician.states import CONDUCTOR

Key = tuple[str, str]  # of an errand


class Recovery(Value):
    """What is known of a run whose database was lost."""

    story: Sequence[str]
    landings: Sequence[Landing] | None  # oldest first; None where there is no branch
    traced: Collection[str]  # the tasks that have left a session's folder behind
    added: Sequence[tuple[Mapping[str, Any], Added]] = ()  # the keys of the tasks that the operator added


class Opening(Value):
    """What `conductor start` was asked for."""

    flags: Flags | None = None
    yes: bool = False
    redo: str | None = None
    force: bool = False
    notices: Sequence[str] = ()
    recovery: Recovery | None = None
    copyist_cost: tuple[float, int] = (0, 0)  # dollars and tokens, spent before there was a database


class Errand(Value):
    work: Work
    plan: Plan
    run: RunFacts
    facts: TaskFacts | None = None  # None for the run's own

    @property
    def name(self) -> str:
        return type(self.work).__name__

    @property
    def task(self) -> TaskFacts:
        assert self.facts
        return self.facts

    @property
    def task_id(self) -> str:
        return self.facts.spec.id if self.facts else CONDUCTOR

    @property
    def move_id(self) -> int:
        """With the task's id, this lets a later daemon find the errand's sessions.

        The run has no moves, so it counts rounds.
        """
        if self.facts:
            return self.facts.move_id
        if isinstance(self.work, Judge):  # `rounds` grows after a crash, and the critic would not be adopted
            return self.run.memory.starts
        return self.run.memory.pool_round if isinstance(self.work, Pool) else self.run.memory.rounds

    @property
    def key(self) -> Key:
        """A task has one errand at a time. The run has one for the gate, and one of each other kind."""
        return self.task_id, "" if self.facts or isinstance(self.work, QueueWork) else self.name

    @property
    def relaunches(self) -> int:
        settings = self.run.settings
        return count_of("relaunches", self.facts.spec, settings) if self.facts else settings.relaunches


class Mail(Value):
    """News from outside the database."""

    task_id: str
    event: Event | None  # None from an errand that was cancelled
    errand: Errand | None = None  # that brings it


class Inputs(Value):
    now: float
    awake: float
    mail: Sequence[Mail] = ()
    errands: Collection[Key] = ()  # the keys of those that are running
    parked: Mapping[str, Sequence[str]] = field(default_factory=dict)  # tasks whose errand waits, and for which agents
    spawned: Collection[str] = ()  # sessions that should have a heartbeat
    pulse: bool = False  # it is time to look at heartbeats
    shortage: str | None = None
    opening: Opening | None = None


class Performance(Value):
    """A musician that is ready to start: its row is committed, and its process has yet to be spawned."""

    session: Session
    brief: Brief
    conversation: str | None
    catch_up: bool  # its workspace should be brought up to the branch's tip
    errand: Errand  # that its `setup` is filed under
    knows_task: bool = False  # the conversation has had this task's prompt


@dataclass
class Effects:
    """What a turn asks of the outside world. The reason for each item is already committed."""

    adopted: list[Session] = field(default_factory=list)
    performances: list[Performance] = field(default_factory=list)
    errands: dict[Key, Errand] = field(default_factory=dict)  # one that is running already goes on
    called_off: set[Key] = field(default_factory=set)
    ending: list[str] = field(default_factory=list)  # sessions
    move_ids: dict[str, int] = field(default_factory=dict)  # of the tasks that were stepped
    entries: list[Entry] = field(default_factory=list)
    notices: list[dict[str, Any]] = field(default_factory=list)
    stopping: bool = False
    prepared: bool = False
    wake_at: float | None = None  # awake time
    finish: Finish | None = None

    def still_wants(self, errand: Errand) -> bool:
        moved_on = self.move_ids.get(errand.task_id, errand.move_id) != errand.move_id
        replaced = self.errands.get(errand.key, errand).work != errand.work
        return not (self.stopping or moved_on or replaced or errand.key in self.called_off)
