"""Looking at agents with no model call: all of them at each start, and again at those that were passed over."""

from collections.abc import Collection, Mapping, Sequence

from conductor.agents.adapter import Health
from conductor.plan.model import Settings, Task
from conductor.policy import acceptance, agents, errands
from conductor.policy.actions import Action, LiftHold, Note, Remember, Start, Wake
from conductor.policy.facts import Hold, RunFacts

# Seconds between two looks. Too short wastes CPU, as some programs take seconds to start; too long wastes the night.
SHORTEST_PAUSE, LONGEST_PAUSE = 1, 300
# How often in a row a program that answers a look, and yet cannot be launched, is believed.
RETURNS = 3


def due(names: Sequence[str], run: RunFacts) -> list[str]:
    """Which of the run's agents to look at."""
    return [name for name in names if not run.memory.examined or agents.is_out(name, run)]


def look_again(run: RunFacts) -> list[Action]:
    """Examines the agents that are out of use again: soon at first, and less often as time goes by."""
    times = [hold.since for hold in run.holds if hold.scope.startswith(agents.scope("")) and hold.until is None]
    if not times:
        return []
    passed_over = max(times)
    last = max(passed_over, run.memory.examined_at)
    pause = min(max((last - passed_over) / 2, SHORTEST_PAUSE), LONGEST_PAUSE)
    wait = last + pause - run.now
    clock_was_set_back = last > run.now
    return [Start(errands.Examine()) if wait <= 0 or clock_was_set_back else Wake(wait)]


def examined(healths: Mapping[str, Health], run: RunFacts) -> list[Action]:
    memory = run.memory
    seen, payers, returns = dict(memory.seen), dict(memory.payers), dict(memory.returns)
    actions: list[Action] = []
    for name, health in healths.items():
        holds = [hold for hold in run.holds if hold.scope == agents.scope(name) and hold.until is None]
        if health.trouble:
            seen[name] = health.trouble.kind
            if not any(hold.reason == health.trouble.kind for hold in holds):
                actions.append(agents.rest(name, health.trouble, run))
        elif health.version:  # without one it was too slow to answer, which shows nothing
            seen[name] = f"{health.version} {health.logged_in} {health.payer}"
            changed = memory.seen.get(name, seen[name]) != seen[name]
            if holds and (changed or _was_only_missing(holds, returns.get(name, 0))):
                returns[name] = returns.get(name, 0) + 1
                actions += [*map(LiftHold, holds), Note("notice", f"{name} can work again")]
            if health.payer and (not memory.examined or health.payer != payers.get(name)):
                payers[name] = health.payer
                actions.append(Note("notice", f"{name} is paid for by {health.payer}"))
    remembered = {"examined": True, "examined_at": run.now, "seen": seen, "payers": payers, "returns": returns}
    return [Remember(remembered), *actions]


def _was_only_missing(holds: Sequence[Hold], returns: int) -> bool:
    """Whether the program was only missing. One that updates itself is gone for a moment, and comes back unchanged."""
    return returns < RETURNS and all(hold.reason == "not_installed" for hold in holds)


def agents_of(settings: Settings, tasks: Collection[Task]) -> list[str]:
    """Every agent that the run may call on."""
    names = [*settings.agent, *(name for task in tasks for name in task.agent)]
    names += [name for task in tasks for other in task.alternatives for name in other.agent]
    for role in ("advisor", "reviewer", "repetiteur"):
        names += getattr(settings, role) or ()
    return list(dict.fromkeys([*names, *acceptance.critics_of(settings)]))
