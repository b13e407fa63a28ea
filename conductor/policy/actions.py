"""What the policy decides. Each action applies to the task that was stepped, or to task-00 for the run.

All of them are committed before anything outside the database happens.
"""

from collections.abc import Mapping
from typing import Literal

from conductor.plan.revision import Revision
from conductor.policy.errands import Work
from conductor.policy.events import Event, Request
from conductor.policy.facts import CheckResult, Ending, Failure, Hold, Response
from conductor.policy.findings import Effect, Finding, FindingKind
from conductor.policy.rulings import Ruling
from conductor.policy.shipping.shipped import Shipped
from conductor.value import Value
from conductor.workspace.change import Trailer
from musician.states import CONDUCTOR, State


class Move(Value):
    state: State
    why: str = ""
    release: bool = False  # the task no longer has an owner
    skip_reason: str | None = None


class Release(Value):
    """Take the task from its owner, and leave its state."""


class Mark(Value):
    columns: Mapping[str, str | int | None]


class Say(Value):
    type: str
    text: str
    sender: str = CONDUCTOR
    # The operator's words hold for as long as the task lasts. Advice on a full context is for one session only.
    # A log stands in for last words, but is no summary.
    kind: Literal["operator", "context", "log"] | None = None


class Record(Value):
    failure: Failure
    of_run: bool = False  # it is the whole run's, and counts against no task


class RecordFix(Value):
    """What was proposed for the newest failure."""

    fix: str
    response: Response | None = None  # in the place of the one that was chosen


class FreshCounts(Value):
    consultations: bool = False


class FreshConversation(Value):
    agent: str | None = None


class End(Value):
    """End the task's musician."""

    reason: Ending


class Ask(Value):
    subject: str
    problem: str
    choices: tuple[str, ...]
    meanings: str = ""  # of the choices, in words

    @property
    def text(self) -> str:
        return f"{self.problem}\n\n{self.meanings}".strip()


class Announce(Value):
    """Tell the operator of the run's pull request."""

    number: int
    url: str


class Answer(Value):
    """Answer a question for the operator, who gave the answer on the forge."""

    question: int
    choice: str
    note: str


class Close(Value):
    question: int


class Revise(Value):
    revision: Revision
    apply: bool = True  # or keep it for the operator to approve


class AddHold(Value):
    hold: Hold


class LiftHold(Value):
    hold: Hold


class Remember(Value):
    memory: Mapping[str, object]


class Enqueue(Value):
    """Join the merge queue, unless already in it. For the run, that is the gate."""

    request: Request | None = None  # to revert the task
    last: bool = False  # the gate at the end of the run


class RecordCheck(Value):
    result: CheckResult


class RecordFinding(Value):
    """A finding that is recorded twice is kept once."""

    finding: Finding
    task_id: str | None = None  # None for the task that was stepped
    sent_back: bool = False  # it is about work that has not landed, and so does not stand yet


class RecordRuling(Value):
    ruling: Ruling


class WithdrawFindings(Value):
    kind: FindingKind
    task_id: str | None = None  # None for every task
    detail: str | None = None  # None for all of that kind


class KeepNote(Value):
    """A fact for later prompts."""

    text: str
    author: str = CONDUCTOR  # a task, or task-00 for the operator


class RecordLanding(Value):
    """Write down the commit that the branch is about to move to."""

    commit: str = ""  # empty if there is nothing to commit
    tree: str = ""
    note: Trailer = "unverified"
    covers: bool = False  # the plan's check passed on it
    findings: tuple[Finding, ...] = ()  # they stand once the branch has moved
    effect: Effect = Effect()


class ForgetLanding(Value):
    """The branch did not move to the commit that was recorded."""


class ConfirmLanding(Value):
    """The branch holds the commit that was recorded."""

    accept_due: bool = False


class SettleAccept(Value):
    """`post_accept` is no longer owed for the task."""


class Cover(Value):
    """Mark all that has landed as verified, since the plan's check has passed on it."""


class RecordShipment(Value):
    request: Request
    shipped: Shipped | None  # None if a change did not apply or a check failed


class Note(Value):
    event: str
    detail: str


class Reply(Value):
    request: Request
    result: str
    refused: bool = False
    added: str | None = None  # the task that it added


class Tell(Value):
    """Step another task."""

    task_id: str
    event: Event | None


class TellDependants(Value):
    """Step every task that has started and needs this one, at any remove."""

    event: Event


class TellAdded(Value):
    """Step the unfinished tasks that were added for this one alone."""

    event: Event


class Start(Value):
    """Slow work, done outside the loop, whose result comes back as an event. It ends if the task moves on first."""

    work: Work


class Launch(Value):
    task_id: str
    agent: str | None


class Wake(Value):
    seconds: float


class Finish(Value):
    status: int
    why: str


Action = (
    Move | Release | Mark | Say | Record | RecordFix | FreshCounts | FreshConversation | End | Ask | Close | Revise
    | AddHold | LiftHold | Remember | Enqueue | RecordCheck | RecordLanding | ForgetLanding | ConfirmLanding
    | SettleAccept | Cover | Note | Reply | Tell | TellDependants | TellAdded | Start | Launch | Wake | Finish
    | RecordFinding | WithdrawFindings | KeepNote
    | Announce | Answer | RecordShipment
    | RecordRuling
)  # fmt: skip
