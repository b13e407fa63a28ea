"""The slow work that the policy can order. An errand does one such thing beside the loop, and reports what happened."""

import zlib
from collections.abc import Mapping
from dataclasses import field

from conductor.plan.model import Alternative, FixRule, Settings, Task
from conductor.policy.events import Request
from conductor.policy.facts import CheckResult, Purpose, workdir_of
from conductor.policy.findings import Finding
from conductor.value import Value
from conductor.workspace.change import Candidate, Change, Trailer
from conductor.workspace.shipping.pieces import Draft, History, Recipe

# For a task


class Offer(Value):
    """Make an external task's workspace and instructions ready."""


class Merge(Value):
    """Put the base's new commits in a sync's workspace."""


class Correct(Value):
    """Find a fix for the task's failure, and apply it where the musician cannot."""

    rule: FixRule | None
    advisors: tuple[str, ...]
    menders: tuple[str, ...]


class Review(Value):
    """Get the review that a musician asked for in mid-task."""


class Consult(Value):
    """Take a blocked task to the Repetiteur. With no agent to ask, it takes the alternative or gives the reason."""

    agents: tuple[str, ...] = ()
    last: bool = False  # no consultation is left after this one
    alternative: Alternative | None = None
    reason: str = ""


class Accept(Value):
    """Run `post_accept`."""

    commit: str


# For an item of the merge queue


class Save(Value):
    """Save the task's work, and say what it changes."""


class Reverse(Value):
    """Work out the change that takes back all that the task has landed."""


class Build(Value):
    """Put a change on a commit. No ref moves."""

    change: Change | None  # None to take the commit as it is
    onto: str | None  # None for the branch's tip
    reverts: bool = False


class Check(Value):
    commands: tuple[str, ...]
    task: Task | None  # whose check it is; None for the plan's
    commit: str
    tree: str
    terms: str  # a digest of all that decides the result, apart from the tree
    occasion: str = ""  # tells it from an earlier run of the same check, whose result must not be taken over
    purpose: Purpose = "verdict"
    alone: bool = False  # no other check may run beside it
    fresh: bool = False  # it needs a workspace with nothing left from earlier

    def is_answered_by(self, result: CheckResult) -> bool:
        same = (result.tree, result.terms) == (self.tree, self.terms)
        return same and result.purpose != "probe" and (result.fresh or not self.fresh)


def check_of(task: Task | None, settings: Settings, commit: str = "", tree: str = "") -> Check:
    """A task's own check, or the plan's."""
    commands = task.check if task else settings.check
    terms = zlib.crc32(repr((commands, workdir_of(task, settings), settings.setup, task is None)).encode())
    return Check(commands, task, commit, tree, f"{terms:08x}")


class Overlay(Value):
    """Make a commit of the candidate's parent, with only these of its files laid over it."""

    candidate: Candidate
    paths: tuple[str, ...]


class Survey(Value):
    """List the branch's commits, and the own checks of the tasks that have landed."""

    tip: Candidate


class FinalReview(Value):
    change: Change | None  # None in the shared workspace
    built: Candidate
    findings: tuple[Finding, ...]  # that the change would land with


class Confirm(Value):
    """Make sure that the branch's tip still has this tree, so that a verdict on it stands."""

    tree: str
    catch_up: bool = False  # then bring the task's workspace to the tip, where its musician will mend it


class AwaitBranch(Value):
    """Wait until nobody has the run's branch checked out."""


class Seal(Value):
    """Make the commit that lands: the candidate's tree on the branch's tip, with the verdict in its trailers."""

    candidate: Candidate
    note: Trailer


class Advance(Value):
    """Move the branch to a commit that is recorded."""

    commit: str  # empty if there is nothing to commit
    parent: str | None  # None to only look whether an earlier daemon has moved it


# For the run


class Prepare(Value):
    """Try the base, and cut the run's branch."""

    check: Check | None  # the plan's; the errand fills in the base


class Examine(Value):
    """Ask the agents' programs whether they can work."""


class Pool(Value):
    """Run `task_pool`."""


class Visit(Value):
    """Go to the forge: publish the branch, post comments, and bring back what is new."""

    pull: int | None = None
    posts: tuple[tuple[str, str], ...] = ()  # keys and texts
    version: str = ""  # of the branch, if it is to be published
    shortfall: str = ""  # why the run is not finished, for the report


class Judge(Value):
    """Get rulings on criteria: on one from its own command, or on several from the critic."""

    commit: str
    tree: str
    terms: Mapping[int, str]  # of the criteria, by their number in `accept`
    tries: tuple[Check, ...] = ()  # of the command
    critics: tuple[str, ...] = ()
    earlier_faults: Mapping[int, str] = field(default_factory=dict)  # the evidence that one was unmet on another tree


class Amend(Value):
    """Read the plan's file again."""

    request: Request


# For a shipment


class Trace(Value):
    """Read what the run's branch has that the base lacks, if a branch of this name may be made."""

    branch: str
    base: str  # empty for the run's own


class Assemble(Value):
    """Make the commits to ship. No ref moves."""

    history: History
    recipe: Recipe


class MakeBranch(Value):
    """Make the commits again as the user would, and point the branch at them."""

    branch: str
    onto: str
    drafts: tuple[Draft, ...]


class Ship(Value):
    """One step of a shipment."""

    request_id: int | None
    step: Trace | Assemble | Check | MakeBranch


QueueWork = Save | Reverse | Build | Check | Overlay | Survey | FinalReview | Confirm | AwaitBranch | Seal | Advance
Work = (
    QueueWork
    | Offer
    | Merge
    | Correct
    | Review
    | Consult
    | Accept
    | Prepare
    | Examine
    | Pool
    | Judge
    | Visit
    | Amend
    | Ship
)
