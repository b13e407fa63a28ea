"""What the policy decides. Each action applies to the task that was stepped, or to task-00 for the run.

All of them are committed before anything outside the database happens.
"""

from collections.abc import Mapping
from typing import Literal

from conductor.plan.revision import Revision
from conductor.policy.events import Event, Request
from conductor.policy.facts import Ending, Failure, Hold, Response
from conductor.value import Value
from musician.states import CONDUCTOR, State

ErrandKind = Literal[
    "offer", "correct", "review", "verify", "consult", "accept", "revert",  # for a task
    "prepare", "examine", "gate", "pool", "amend",  # for the run
]  # fmt: skip


class Action(Value):
    """Something for the daemon to write down, or to set off."""


class Move(Action):
    state: State
    why: str = ""
    release: bool = False  # the task no longer has an owner
    skip_reason: str | None = None


class Release(Action):
    """Take the task from its owner, and leave its state."""


class Mark(Action):
    columns: Mapping[str, str | int | None]


class Say(Action):
    type: str
    text: str
    sender: str = CONDUCTOR


class Record(Action):
    failure: Failure


class RecordFix(Action):
    """What was proposed for the newest failure."""

    fix: str
    response: Response | None = None  # in the place of the one that was chosen


class FreshCounts(Action):
    consultations: bool = False


class FreshConversation(Action):
    agent: str | None = None


class End(Action):
    """End the task's musician."""

    reason: Ending


class Ask(Action):
    subject: str
    text: str
    choices: tuple[str, ...]


class Close(Action):
    question: int


class Revise(Action):
    revision: Revision
    apply: bool = True  # or keep it for the operator to approve


class AddHold(Action):
    hold: Hold


class LiftHold(Action):
    hold: Hold


class Remember(Action):
    memory: Mapping[str, object]


class Cover(Action):
    """A check has passed on all that has landed so far."""


class Note(Action):
    event: str
    detail: str


class Reply(Action):
    request: Request
    result: str
    refused: bool = False


class Tell(Action):
    """Step another task."""

    task_id: str
    event: Event


class TellDependants(Action):
    """Step every task that has started and needs this one, at any remove."""

    event: Event


class Start(Action):
    """Slow work, done outside the loop, whose result comes back as an event. It ends if the task moves on first."""

    errand: ErrandKind
    request: Request | None = None


class Launch(Action):
    task_id: str
    agent: str | None


class Wake(Action):
    seconds: float


class Finish(Action):
    status: int
    why: str
