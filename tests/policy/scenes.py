"""Facts to show the policy. The time is whatever a test says."""

from dataclasses import replace

from conductor.plan.model import Settings, Task
from conductor.policy.actions import AddHold, LiftHold, Remember
from conductor.policy.facts import Memory, RunFacts, TaskFacts
from musician.states import State

NOW = 1_000_000.0
READY = Memory(prepared=True, examined=True)


def run_of(*holds, now=NOW, memory=READY, **settings):
    return RunFacts(Settings(**{"workspace": "worktree", **settings}), now, holds, memory)


def task_of(task_id="a", **keys):
    return Task(id=task_id, **({} if "prompt" in keys else {"run": "work"}), **keys)


def facts_of(state=State.ERROR, spec=None, **facts):
    return TaskFacts(spec or task_of(), state, **facts)


def all_of(kind, actions):
    return [action for action in actions if isinstance(action, kind)]


def the(kind, actions):
    [action] = all_of(kind, actions)
    return action


def after(run, actions, seconds=0):
    """The run with its holds and its memory as these actions leave them."""
    holds, memory = {(hold.scope, hold.reason): hold for hold in run.holds}, run.memory
    for action in actions:
        match action:
            case AddHold(hold):
                holds[hold.scope, hold.reason] = hold
            case LiftHold(hold):
                del holds[hold.scope, hold.reason]
            case Remember(changes):
                memory = replace(memory, **changes)
    return replace(run, now=run.now + seconds, holds=tuple(holds.values()), memory=memory)
