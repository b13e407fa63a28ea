"""What the policy decides. Each action applies to the task that was stepped, or to task-00 for the run.

All of them are committed before anything outside the database happens.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from conductor.plan.revision import Revision
from conductor.policy.events import Event, Request
from conductor.policy.facts import Ending, Failure, Hold, Response
from musician.states import CONDUCTOR, State

ErrandKind = Literal[
    "offer", "correct", "review", "verify", "consult", "accept", "revert",  # for a task
    "prepare", "examine", "gate", "pool", "amend",  # for the run
]  # fmt: skip


@dataclass(frozen=True)
class Move:
    state: State
    why: str = ""
    release: bool = False  # the task no longer has an owner
    skip_reason: str | None = None


@dataclass(frozen=True)
class Release:
    """Take the task from its owner, and leave its state."""


@dataclass(frozen=True)
class Mark:
    columns: Mapping[str, str | int | None]


@dataclass(frozen=True)
class Say:
    type: str
    text: str
    sender: str = CONDUCTOR


@dataclass(frozen=True)
class Record:
    failure: Failure


@dataclass(frozen=True)
class RecordFix:
    """What was proposed for the newest failure."""

    fix: str
    response: Response | None = None  # in the place of the one that was chosen


@dataclass(frozen=True)
class FreshCounts:
    consultations: bool = False


@dataclass(frozen=True)
class FreshConversation:
    agent: str | None = None


@dataclass(frozen=True)
class End:
    """End the task's musician."""

    reason: Ending


@dataclass(frozen=True)
class Ask:
    subject: str
    text: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Close:
    question: int


@dataclass(frozen=True)
class Revise:
    revision: Revision
    apply: bool = True  # or keep it for the operator to approve


@dataclass(frozen=True)
class Place:
    hold: Hold


@dataclass(frozen=True)
class Lift:
    hold: Hold


@dataclass(frozen=True)
class Remember:
    memory: Mapping[str, object]


@dataclass(frozen=True)
class Cover:
    """A check has passed on all that has landed so far."""


@dataclass(frozen=True)
class Note:
    event: str
    detail: str


@dataclass(frozen=True)
class Reply:
    request: Request
    result: str
    refused: bool = False


@dataclass(frozen=True)
class Tell:
    """Step another task."""

    task_id: str
    event: Event


@dataclass(frozen=True)
class TellDependants:
    """Step every task that has started and needs this one, at any remove."""

    event: Event


@dataclass(frozen=True)
class Start:
    """Slow work, done outside the loop, whose result comes back as an event. It ends if the task moves on first."""

    errand: ErrandKind
    request: Request | None = None


@dataclass(frozen=True)
class Launch:
    task_id: str
    agent: str | None


@dataclass(frozen=True)
class Wake:
    seconds: float


@dataclass(frozen=True)
class Finish:
    status: int
    why: str


Action = (
    Move
    | Release
    | Mark
    | Say
    | Record
    | RecordFix
    | FreshCounts
    | FreshConversation
    | End
    | Ask
    | Close
    | Revise
    | Place
    | Lift
    | Remember
    | Cover
    | Note
    | Reply
    | Tell
    | TellDependants
    | Start
    | Launch
    | Wake
    | Finish
)
