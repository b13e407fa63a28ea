"""What the policy is told. Most changes need no event: a step with none looks at the task as it stands."""

from typing import Literal

from conductor.agents.adapter import Trouble
from conductor.plan.model import Plan, Task
from conductor.plan.revision import Revision
from conductor.policy.facts import Failure, Outcome
from conductor.value import Value


class Event(Value):
    """News for one task, or for the run."""


class Ended(Event):
    """A session and all of its processes are gone."""

    outcome: Outcome
    unprepared: Failure | None = None  # why the command was never started
    diff: str = ""  # what its workspace holds


class Failed(Event):
    failure: Failure


class Offered(Event):
    """An external task's workspace is ready."""

    instruction_path: str


class Advised(Event):
    root_cause: str = ""
    fix: str = ""
    applied: str = ""  # what a rule's command, or an agent, has already done about it
    escalate: bool = False


class Approved(Event):
    feedback: str


class Checked(Event):
    """What the plan's check said of a tree."""

    tree: str  # with a digest of the check, since the result holds for no other
    failure: Failure | None
    seconds: float | None = None  # None if it did not have to run


class Cleared(Event):
    """The work may land. This is committed before the branch moves."""

    commit: str
    verified: bool
    plan_check: Checked | None


class Landed(Event):
    covers: bool = False  # the plan's check passed on it, and so on all that landed before


class Consulted(Event):
    words: str
    revision: Revision | None = None
    reasons_to_wait: tuple[str, ...] = ()


class Accepted(Event):
    """`post_accept` has run."""

    failure: Failure | None


class Broke(Event):
    """An errand failed again and again."""

    problem: str


class Outdated(Event):
    """The plan moved on while the Repetiteur's revision was being made or approved."""

    problem: str


class ClaimBlocked(Event):
    claimant: str


class Rewritten(Event):
    """A revision changed the task, or something that it stands on."""

    why: str
    by_operator: bool = False


class Settled(Event):
    """The task was finished some other way: ticked, found on the branch, or taken out of the plan."""

    state: Literal["complete", "removed"]
    why: str
    landing: str | None = None
    note: str = "unverified"


class Resumed(Event):
    """`conductor start` was run."""


class Request(Event):
    action: str
    argument: str = ""
    id: int | None = None  # None for one that has no row


class Reverted(Event):
    request: Request
    built_on_it: tuple[str, ...] = ()
    failure: Failure | None = None
    plan_check: Checked | None = None


class Prepared(Event):
    plan_check: Checked | None
    warnings: tuple[str, ...] = ()


class Examined(Event):
    troubles: tuple[tuple[str, Trouble], ...]


class Pooled(Event):
    tasks: tuple[Task, ...]


class CheckedOut(Event):
    """Where the run's branch is checked out, which keeps work from landing; None once it no longer is."""

    where: str | None


class Reread(Event):
    request: Request
    plan: Plan | None
    problem: str = ""
