"""An item of the merge queue: a task's work, the revert of a task, or the gate."""

from dataclasses import field

from conductor.policy.actions import Enqueue
from conductor.policy.errands import Advance
from conductor.policy.events import Request
from conductor.policy.facts import CheckResult, Failure, OwnCheck, RunFacts, TaskFacts
from conductor.policy.landing.inspection import Assessment
from conductor.value import Value
from conductor.workspace.change import Candidate, Change, Commit, Conflict
from musician.states import CONDUCTOR


class Item(Value):
    """The gate is the plan's check at the end of a phase or of the run. It has no task, and lands nothing."""

    task: TaskFacts | None
    move_id: int
    request: Request | None = None  # of a revert
    last: bool = False  # the gate at the end of the run, which is the last proof
    # What its errands have reported so far:
    change: Change | None = None
    assessment: Assessment = field(default_factory=Assessment)
    built: Candidate | Conflict | None = None
    clashes: tuple[tuple[str, str], ...] = ()
    results: tuple[CheckResult, ...] = ()
    overlay: Commit | None = None  # for `prove`
    history: tuple[Commit, ...] = ()  # of the branch, from its base, for the last proof
    own_checks: tuple[OwnCheck, ...] | None = None  # those that the last proof has still to run
    reviewed: bool = False
    rejection: Failure | None = None
    recorded: Advance | None = None  # once its commit is in the database, all that is left is to move the branch

    @property
    def task_id(self) -> str:
        return self.task.spec.id if self.task else CONDUCTOR

    def is_built_on(self, tree: str | None) -> bool:
        return self.built is not None and self.built.parent_tree == tree


def new_item(task: TaskFacts | None, move_id: int, order: Enqueue, run: RunFacts) -> Item:
    if run.shared:
        # There is no tree to name its files by, so a result holds for this one item.
        files = f"shared-{move_id}"
        return Item(task, move_id, last=order.last, built=Candidate("", "", files, files))
    if task and task.recorded is not None:
        return Item(task, move_id, order.request, recorded=Advance(task.recorded, None))
    return Item(task, move_id, order.request, order.last)
