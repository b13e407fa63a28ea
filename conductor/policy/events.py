"""What the policy is told. Most changes need no event: a step with none looks at the task as it stands."""

from collections.abc import Mapping
from typing import Literal

from conductor.agents.adapter import Health
from conductor.forge.records import News, Trouble
from conductor.plan.model import Plan, Task
from conductor.plan.revision import Revision
from conductor.policy.facts import CheckResult, Failure, Outcome, OwnCheck
from conductor.policy.findings import Finding
from conductor.policy.rulings import Ruling
from conductor.value import Value
from conductor.workspace.change import Candidate, Change, Commit, Conflict, Landing
from conductor.workspace.inspected import Inspection
from conductor.workspace.shipping.pieces import Clash, Draft, History


class Failed(Value):
    failure: Failure
    followups: tuple[str, ...] = ()  # from a reviewer that rejects


class Broke(Value):
    """An errand failed again and again."""

    problem: str


class Request(Value):
    action: str
    argument: str = ""
    id: int | None = None  # None for one that has no row
    options: str = ""  # JSON, as it was written


# For a task


class Ended(Value):
    """A session and all of its processes are gone."""

    outcome: Outcome
    unprepared: Failure | None = None  # why the command was never started
    diff: str = ""  # what its workspace holds


class Offered(Value):
    """An external task's workspace is ready."""

    instruction_path: str


class Merged(Value):
    """A sync's workspace holds the merge, with any conflicts."""


class Advised(Value):
    root_cause: str = ""
    fix: str = ""
    applied: str = ""  # what a rule's command, or an agent, has already done about it
    escalate: bool = False


class Approved(Value):
    feedback: str
    followups: tuple[str, ...] = ()


class Landed(Value):
    """The landing that was recorded for the task is on the branch."""


class Reverted(Value):
    request: Request
    failure: Failure | None = None
    built_on_it: tuple[str, ...] = ()


class Consulted(Value):
    words: str
    revision: Revision | None = None
    reasons_to_wait: tuple[str, ...] = ()


class Accepted(Value):
    """`post_accept` has run."""

    failure: Failure | None


class Outdated(Value):
    """The plan moved on while the Repetiteur's revision was being made or approved."""

    problem: str


class ClaimBlocked(Value):
    claimant: str


class Rewritten(Value):
    """A revision changed the task, or something that it stands on."""

    why: str
    by_operator: bool = False


class Settled(Value):
    """The task was finished some other way: ticked, found on the branch, or taken out of the plan."""

    state: Literal["complete", "removed"]
    why: str
    found: Landing | None = None


class Stranded(Value):
    """A task that this one needs was reverted."""

    reverted: str
    revises: str | None = None  # the task of which that one is a revision


class Abandoned(Value):
    """The task that this one was added for was skipped or removed."""

    why: str


class Resumed(Value):
    """`conductor start` was run."""


# For an item of the merge queue


class Saved(Value):
    change: Change  # without its junk
    seen: Inspection | None = None  # None for a revert, and for work that is not whole
    sent_back: tuple[Finding, ...] = ()  # what the task has been sent back for


class Built(Value):
    built: Candidate | Conflict
    on_tip: bool
    passes: tuple[CheckResult, ...] = ()  # of the plan's check, which that tree has had before
    clashes: tuple[tuple[str, str], ...] = ()  # each new path that a Mac takes for another, with that other


class Checked(Value):
    result: CheckResult


class Overlaid(Value):
    commit: Commit
    passes: tuple[CheckResult, ...] = ()  # that its tree has had before


class Surveyed(Value):
    history: tuple[Commit, ...]  # of the branch, from its base to its tip
    own_checks: tuple[OwnCheck, ...]
    passes: tuple[CheckResult, ...]  # that the tip has had


class Confirmed(Value):
    """The branch's tip is still what the item was built on."""


class TipMoved(Value):
    """The branch's tip is not what the item was built on."""


class CheckedOut(Value):
    """Where the run's branch is checked out, which keeps work from landing; None once it no longer is."""

    where: str | None


class Sealed(Value):
    parent: str
    commit: str  # empty if there is nothing to commit


class Advanced(Value):
    """The branch holds the commit that was recorded."""


# For the run


class Prepared(Value):
    plan_result: CheckResult | None
    warnings: tuple[str, ...] = ()


class Examined(Value):
    healths: dict[str, Health]  # by agent


class Pooled(Value):
    tasks: tuple[Task, ...]


class Gated(Value):
    """The plan's check has run at the end of a phase, or of the run."""

    result: CheckResult | None  # None if the plan has no check, and nothing failed


class Visited(Value):
    news: News
    version: str  # that was to be published
    published: bool


class Unreached(Value):
    """A visit to the forge failed."""

    trouble: Trouble
    problem: str
    wait: float = 0  # seconds that the forge asked for


class Judged(Value):
    rulings: tuple[Ruling, ...]
    tip_moved: bool = False  # while they were being made


class Reread(Value):
    request: Request
    plan: Plan | None
    problem: str = ""


# For a shipment


class Traced(Value):
    history: History
    tasks: Mapping[str, Task]
    unfinished: tuple[str, ...] = ()


class Assembled(Value):
    drafts: tuple[Draft, ...] | Clash
    passes: tuple[CheckResult, ...] = ()  # that their trees have had before


class BranchMade(Value):
    commits: tuple[str, ...]


class Declined(Value):
    """What was asked for cannot be done, such as to replace a branch that is checked out."""

    problem: str


TaskEvent = (
    Failed | Broke | Request | Ended | Offered | Merged | Advised | Approved | Landed | Reverted | Consulted | Accepted
    | Outdated | ClaimBlocked | Rewritten | Settled | Stranded | Abandoned | Resumed
)  # fmt: skip
QueueEvent = (
    Failed | Broke | Saved | Built | Checked | Overlaid | Surveyed | Approved | Confirmed
    | TipMoved | CheckedOut | Sealed | Advanced
)  # fmt: skip
RunEvent = Failed | Broke | Request | Prepared | Examined | Pooled | Judged
ShipEvent = Broke | Checked | Traced | Assembled | BranchMade | Declined
Event = TaskEvent | QueueEvent | RunEvent | ShipEvent | Gated | Reread | Visited | Unreached
