"""What the tasks are told when a revision of the plan is applied, or turns out not to fit."""

from collections.abc import Sequence

from conductor.plan.problems import PlanError
from conductor.plan.revision import Revision
from conductor.policy.events import Broke, Event, Outdated, Rewritten, Settled
from musician.states import CONDUCTOR


def require_unstarted(revision: Revision, task_id: str, started: set[str]) -> None:
    """The Repetiteur may change the blocked task, and no other that has started."""
    touched = {*revision.remove, *(task.id for task in revision.put)} - {task_id}
    if begun := touched & started:
        raise PlanError(f"{', '.join(sorted(begun))} has started since")


def rejected(revision: Revision, problem: str) -> Event:
    """The Repetiteur's was valid when it was proposed, so the plan has changed since and it is asked again."""
    return Outdated(problem) if revision.origin == "repetiteur" else Broke(f"the revision is not valid: {problem}")


def applied(revision: Revision, task_id: str, changed: Sequence[str]) -> list[tuple[str, Event]]:
    """`task_id` is the task that it was made for. A revision that only adds a task concerns no other."""
    if revision.added:
        return []
    rewritten = [id for id in dict.fromkeys([*changed, task_id]) if id not in (CONDUCTOR, *revision.remove)]
    return [
        *((id, Settled("removed", revision.summary)) for id in revision.remove),
        *((id, Rewritten(revision.summary or "the plan was revised")) for id in rewritten),
    ]
