"""Which tasks start now."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from conductor.plan.graph import overlap
from conductor.plan.model import Task
from conductor.policy import agents
from conductor.policy.actions import Action, Launch, Tell
from conductor.policy.events import Failed
from conductor.policy.facts import RUN, Failure, RunFacts, Session
from conductor.policy.landing import verification
from conductor.value import Value

# How far past tasks that cannot start it looks for one that can. Without a bound, a step would cost more in a big plan.
LOOKAHEAD = 200
# Tasks underway for each of `jobs`. Each keeps a worktree until it lands, and musicians can be far quicker than checks.
BACKLOG = 3


class Ready(Value):
    spec: Task
    agent: str | None = None  # the one that has its conversation


class Floor(Value):
    """What is going on already."""

    sessions: Sequence[Session] = ()
    underway: Sequence[Task] = ()  # from their launch until they land, or leave for the Repetiteur or the operator
    busy: Collection[str] = ()  # ids of tasks that something is still being done for


@dataclass
class Admission:
    actions: list[Action] = field(default_factory=list)
    waiting: bool = False  # a ready task could not start
    free: int = 0  # slots left
    starved: set[tuple[str, ...]] = field(default_factory=set)  # chains that had no agent to give


def admit(ready: Iterable[Ready], external: Iterable[Ready], floor: Floor, run: RunFacts) -> Admission:
    """Both streams come in the order in which their tasks should start, and are read no further than needed."""
    musicians = [session for session in floor.sessions if session.role == "musician"]
    result = Admission(free=_free_slots(len(musicians), floor, run))
    held = any(hold.scope == RUN for hold in run.holds)
    taken = [task.paths for task in floor.underway if task.paths]
    working = Counter(session.agent for session in musicians if session.agent)
    live = Counter(session.agent for session in floor.sessions if session.agent)

    def start(task: Ready) -> bool:
        spec, agent = task.spec, None
        if spec.paths and any(overlap(spec.paths, paths) for paths in taken):
            return False
        if spec.prompt and not spec.external:
            chain = sorted(agents.for_task(spec, run.settings), key=lambda name: name != task.agent)
            if not chain:
                result.actions.append(Tell(spec.id, Failed(_nobody_for(spec, run))))
                return True
            if not (agent := agents.choose(chain, live, run)):
                result.starved.add(tuple(chain))
                return False
            if working[agent] >= (run.settings.agent_named(agent).jobs or run.settings.jobs):
                return False
            working[agent] += 1
            live[agent] += 1
        taken.append(spec.paths)
        result.free -= not spec.external
        result.actions.append(Launch(spec.id, agent))
        return True

    for stream in (ready, external):
        for task in islice((task for task in stream if task.spec.id not in floor.busy), LOOKAHEAD + result.free):
            if held or (result.free <= 0 and not task.spec.external):
                result.waiting = True
                break
            result.waiting |= not start(task)
    return result


def _free_slots(musicians: int, floor: Floor, run: RunFacts) -> int:
    underway = sum(not task.external for task in floor.underway)
    if run.shared and verification.plan_checks(run.settings):
        # The plan's check would see another task's half-done work.
        return 0 if musicians or underway else 1
    free = run.settings.jobs - musicians
    return max(free if run.shared else min(free, BACKLOG * run.settings.jobs - underway), 0)


def _nobody_for(task: Task, run: RunFacts) -> Failure:
    if not (task.agent or run.settings.agent):
        return Failure("NeedsOperator", "recoverable", "the task has a prompt, but the plan has no agent; set `agent`")
    closest = agents.closest(task, run.settings)
    message = f"No agent provides all that it requires ({', '.join(task.requires)}). Approve to let {closest} try."
    return Failure("NoCapableAgent", "recoverable", message)
