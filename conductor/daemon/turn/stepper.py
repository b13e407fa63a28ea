"""Shows the policy a task, the merge queue or the run, and has its decisions written down until nothing is left."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace

from conductor.daemon.turn.timers import Clocks
from conductor.daemon.turn.writer import Writer
from conductor.policy import course
from conductor.policy.actions import Action, Start
from conductor.policy.errands import QueueWork
from conductor.policy.events import Event, Gated, QueueEvent, Reverted, RunEvent, TaskEvent, Unreached, Visited
from conductor.policy.facts import Question, RunFacts, TaskFacts
from conductor.policy.forge import news, visits
from conductor.policy.landing import progress
from conductor.policy.landing.queue import orders
from conductor.policy.step import step
from conductor.store import forge, operator, plans, schedule, tasks
from musician.states import CONDUCTOR, FINISHED

_MOST_STEPS = 100  # for one task in one turn; a policy that needs more is going in circles


class Stepper:
    """Lasts for one turn."""

    def __init__(
        self, db: sqlite3.Connection, writer: Writer, clocks: Clocks, awake: float, is_alive: Callable[[int], object]
    ) -> None:
        self.db = db
        self.writer = writer
        self._clocks = clocks
        self._awake = awake
        self._is_alive = is_alive

    @property
    def run(self) -> RunFacts:
        return self.writer.run

    def observe(self, task_id: str) -> TaskFacts | None:
        found = tasks.facts(self.db, task_id)
        if not found:
            return None
        task, signs = found
        return replace(
            task,
            age=self._clocks.ages.read(task_id, task.move_id, self._awake),
            silence=self._clocks.silences.read(task_id, (task.move_id, signs.beats), self._awake),
            owner_died=bool(task.owner and signs.pid and not task.musician and not self._is_alive(signs.pid)),
        )

    def run_questions(self) -> list[Question]:
        ages = self._clocks.ages
        return [
            replace(question, age=ages.read(f"{CONDUCTOR} {question.subject}", question.id, self._awake))
            for question in operator.questions(self.db, CONDUCTOR)
        ]

    def step(self, task_id: str, event: TaskEvent | None) -> None:
        for _ in range(_MOST_STEPS):
            task = self.observe(task_id)
            if not task:
                return
            before = self.db.total_changes
            self.apply(task, step(task, event, self.run))
            if event is None and self.db.total_changes == before:
                self.writer.effects.move_ids[task_id] = task.move_id
                if task.state in FINISHED:
                    self._clocks.drop(task_id)
                return
            event = None
        raise AssertionError(f"the policy does not come to rest on {task}")

    def apply(self, task: TaskFacts | None, actions: list[Action]) -> None:
        for task_id, event in self.writer.apply(task, actions):
            self.tell(task_id, event)

    def tell(self, task_id: str, event: Event | None) -> None:
        if isinstance(event, Reverted):
            self.step(task_id, replace(event, built_on_it=tuple(schedule.started_dependants(self.db, task_id))))
        elif task_id != CONDUCTOR:
            assert event is None or isinstance(event, TaskEvent)
            self.step(task_id, event)
        elif isinstance(event, Gated):
            at_end = not schedule.unsettled(self.db)[0]
            self.apply(None, course.gated(event.result, self.run, at_end, plans.ids(self.db)))
        elif isinstance(event, Visited):
            self.apply(None, news.visited(event, self.run, forge.desk(self.db)))
        elif isinstance(event, Unreached):
            self.apply(None, visits.unreached(event, self.run))
        elif event:
            assert isinstance(event, RunEvent)
            self.apply(None, course.react(event, self.run))

    def tell_queue(self, task_id: str, work: QueueWork, event: QueueEvent) -> None:
        item = self.writer.queue.item_of(task_id)
        self.writer.queue, actions = progress.react(self.writer.queue, task_id, work, event, self.run)
        self.apply(item.task if item else None, actions)

    def serve_queue(self) -> bool:
        """Starts the errand that each item needs. Returns whether an item left the queue instead."""
        for order in orders(self.writer.queue, self.run):
            if order.work:
                self.apply(order.item.task, [Start(order.work)])
            elif order.verdict and self.run.shared:
                self.writer.queue, actions = progress.conclude(self.writer.queue, order, self.run)
                self.apply(order.item.task, actions)
                return True
            else:
                self.writer.call_off(order.item.task_id)
        self.apply(None, progress.tend_holds(self.writer.queue, self.run))
        return False
