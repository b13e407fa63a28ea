"""What the policy is told. Most changes need no event: a step with none looks at the task as it stands."""

from dataclasses import dataclass
from typing import Literal

from conductor.agents.adapter import Trouble
from conductor.plan.model import Plan, Task
from conductor.plan.revision import Revision
from conductor.policy.facts import Failure, Outcome


@dataclass(frozen=True)
class Ended:
    """A session and all of its processes are gone."""

    outcome: Outcome
    unprepared: Failure | None = None  # why the command was never started
    diff: str = ""  # what its workspace holds


@dataclass(frozen=True)
class Failed:
    failure: Failure


@dataclass(frozen=True)
class Offered:
    """An external task's workspace is ready."""

    instruction_path: str


@dataclass(frozen=True)
class Advised:
    root_cause: str = ""
    fix: str = ""
    applied: str = ""  # what a rule's command, or an agent, has already done about it
    escalate: bool = False


@dataclass(frozen=True)
class Approved:
    feedback: str


@dataclass(frozen=True)
class Checked:
    """What the plan's check said of a tree."""

    tree: str  # with a digest of the check, since the result holds for no other
    failure: Failure | None
    seconds: float | None = None  # None if it did not have to run


@dataclass(frozen=True)
class Cleared:
    """The work may land. This is committed before the branch moves."""

    commit: str
    verified: bool
    plan_check: Checked | None


@dataclass(frozen=True)
class Landed:
    covers: bool = False  # the plan's check passed on it, and so on all that landed before


@dataclass(frozen=True)
class Consulted:
    words: str
    revision: Revision | None = None
    reasons_to_wait: tuple[str, ...] = ()


@dataclass(frozen=True)
class Accepted:
    """`post_accept` has run."""

    failure: Failure | None


@dataclass(frozen=True)
class Broke:
    """An errand failed again and again."""

    problem: str


@dataclass(frozen=True)
class Outdated:
    """The plan moved on while the Repetiteur's revision was being made or approved."""

    problem: str


@dataclass(frozen=True)
class ClaimBlocked:
    claimant: str


@dataclass(frozen=True)
class Rewritten:
    """A revision changed the task, or something that it stands on."""

    why: str
    by_operator: bool = False


@dataclass(frozen=True)
class Settled:
    """The task was finished some other way: ticked, found on the branch, or taken out of the plan."""

    state: Literal["complete", "removed"]
    why: str
    landing: str | None = None
    note: str = "unverified"


@dataclass(frozen=True)
class Resumed:
    """`conductor start` was run."""


@dataclass(frozen=True)
class Request:
    action: str
    argument: str = ""
    id: int | None = None  # None for one that has no row


@dataclass(frozen=True)
class Reverted:
    request: Request
    built_on_it: tuple[str, ...] = ()
    failure: Failure | None = None
    plan_check: Checked | None = None


@dataclass(frozen=True)
class Prepared:
    plan_check: Checked | None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Examined:
    troubles: tuple[tuple[str, Trouble], ...]


@dataclass(frozen=True)
class Pooled:
    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class CheckedOut:
    """Where the run's branch is checked out, which keeps work from landing; None once it no longer is."""

    where: str | None


@dataclass(frozen=True)
class Reread:
    request: Request
    plan: Plan | None
    problem: str = ""


Event = (
    Ended
    | Failed
    | Offered
    | Advised
    | Approved
    | Checked
    | Cleared
    | Landed
    | Consulted
    | Accepted
    | Broke
    | Outdated
    | ClaimBlocked
    | Rewritten
    | Settled
    | Resumed
    | Request
    | Reverted
    | Prepared
    | Examined
    | Pooled
    | CheckedOut
    | Reread
)
