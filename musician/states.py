"""A task's states, and the moves between them.

Two parties write a task's row. A musician claims a task that is offered, and reports on the task that it owns.
Conductor makes every other move. The schema holds musicians to this table, the store holds Conductor to it, and the
diagram in the docs is drawn from it.
"""

from enum import StrEnum
from functools import cache
from typing import Literal, NamedTuple

CONDUCTOR = "task-00"


class State(StrEnum):
    PENDING = "pending"
    WATCHING = "watching"
    WORKING = "working"
    ERROR = "error"
    FIX_PROPOSED = "fix_proposed"
    NEEDS_REVIEW = "needs_review"
    REVIEW_APPROVED = "review_approved"
    REVIEW_FAILED = "review_failed"
    EXIT_REQUESTED = "exit_requested"
    EXITED = "exited"
    VERIFYING = "verifying"
    ESCALATED = "escalated"
    AWAITING_OPERATOR = "awaiting_operator"
    COMPLETE = "complete"
    SKIPPED = "skipped"
    REMOVED = "removed"


OFFERED = frozenset({State.WATCHING, State.FIX_PROPOSED, State.EXIT_REQUESTED})
AWAITING_ANSWER = frozenset({State.ERROR, State.NEEDS_REVIEW})
REVIEWED = frozenset({State.REVIEW_APPROVED, State.REVIEW_FAILED})
# The states from which a musician that owns the task may report.
OWNED = AWAITING_ANSWER | REVIEWED | {State.WORKING, State.FIX_PROPOSED, State.EXIT_REQUESTED}
FAILED = frozenset({State.ERROR, State.EXITED})
FINISHED = frozenset({State.COMPLETE, State.SKIPPED, State.REMOVED})
ANY = frozenset(State)


class Transition(NamedTuple):
    sources: frozenset[State]
    target: State
    writer: Literal["musician", "conductor"]
    reason: str


def _only(*states: State) -> frozenset[State]:
    return frozenset(states)


TRANSITIONS = (
    Transition(OFFERED, State.WORKING, "musician", "claims"),
    Transition(OWNED, State.WORKING, "musician", "goes on"),
    Transition(OWNED, State.ERROR, "musician", "reports an error"),
    Transition(OWNED, State.NEEDS_REVIEW, "musician", "asks for a review"),
    Transition(OWNED, State.EXITED, "musician", "leaves"),
    Transition(OWNED, State.VERIFYING, "musician", "says complete"),
    Transition(_only(State.PENDING), State.WATCHING, "conductor", "offers"),
    Transition(_only(State.WORKING, State.EXIT_REQUESTED), State.VERIFYING, "conductor", "exit 0"),
    Transition(_only(State.WORKING) | REVIEWED, State.EXIT_REQUESTED, "conductor", "stop or tell"),
    Transition(_only(State.NEEDS_REVIEW, State.ERROR), State.REVIEW_APPROVED, "conductor", "go on"),
    Transition(_only(State.NEEDS_REVIEW, State.ERROR), State.REVIEW_FAILED, "conductor", "change course"),
    Transition(FAILED | {State.NEEDS_REVIEW}, State.FIX_PROPOSED, "conductor", "retry, relaunch or correction"),
    Transition(FAILED | {State.NEEDS_REVIEW}, State.ESCALATED, "conductor", "counts spent"),
    Transition(
        _only(State.ESCALATED, State.AWAITING_OPERATOR, State.SKIPPED), State.ESCALATED, "conductor", "outdated"
    ),
    Transition(FAILED | {State.ESCALATED, State.NEEDS_REVIEW}, State.AWAITING_OPERATOR, "conductor", "asks"),
    Transition(_only(State.AWAITING_OPERATOR, State.SKIPPED), State.AWAITING_OPERATOR, "conductor", "asks again"),
    Transition(_only(State.VERIFYING), State.COMPLETE, "conductor", "checked and landed"),
    Transition(ANY, State.ERROR, "conductor", "a failure"),
    Transition(ANY, State.PENDING, "conductor", "a revision, a retry, or a wait for an agent"),
    Transition(ANY, State.VERIFYING, "conductor", "fix_applied or --force"),
    Transition(ANY, State.COMPLETE, "conductor", "ticked in the plan, or found on the branch"),
    Transition(ANY, State.SKIPPED, "conductor", "skip, optional, or no answer"),
    Transition(ANY, State.REMOVED, "conductor", "taken out of the plan"),
)


@cache
def may_move(writer: str, source: State, target: State) -> bool:
    return any(move.target is target and move.writer == writer and source in move.sources for move in TRANSITIONS)
