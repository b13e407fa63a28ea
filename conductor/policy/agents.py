"""Which agent does a piece of work, and what its trouble means for the next piece."""

from collections.abc import Mapping, Sequence
from typing import Literal

from conductor.agents.adapter import Trouble
from conductor.plan.model import Settings, Task
from conductor.policy.actions import Action, AddHold, LiftHold, Remember
from conductor.policy.facts import Hold, Outcome, RunFacts
from conductor.policy.failures.classify import trouble_of

Role = Literal["advisor", "reviewer", "repetiteur", "copyist", "critic"]

STRIKES = 3  # provider failures in a row that open the breaker, and breakdowns that put an agent out
LONGEST_PAUSE = 1800
UNKNOWN_LIMIT = 600  # seconds of rest after a usage limit that names no time
LONGEST_REST = 31 * 24 * 3600  # no quota takes longer to renew, whatever an agent says


def scope(agent: str) -> str:
    return f"agent:{agent}"


def built_in(chain: Sequence[str], settings: Settings) -> tuple[str, ...]:
    return tuple(name for name in chain if settings.agent_named(name).type)


def for_role(role: Role, task: Task | None, settings: Settings) -> tuple[str, ...]:
    named: tuple[str, ...] | None = getattr(settings, role)
    if named is not None:
        return named
    return built_in((task and task.agent) or settings.agent, settings)


def for_task(task: Task, settings: Settings) -> tuple[str, ...]:
    """Its chain, less the agents that lack what it requires."""

    def able(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if set(task.requires) <= set(settings.agent_named(name).provides))

    if task.agent:
        return able(task.agent)
    return able(settings.agent) or (able(list(settings.agents)) if task.requires else ())


def closest(task: Task, settings: Settings) -> str:
    chain = task.agent or settings.agent
    return max(chain, key=lambda name: len(set(task.requires) & set(settings.agent_named(name).provides)))


def next_in_chain(agent: str | None, task: Task, settings: Settings) -> str | None:
    chain = for_task(task, settings)
    return chain[(chain.index(agent) + 1) % len(chain)] if agent in chain else None


def is_out(agent: str, run: RunFacts) -> bool:
    """Until a person does something about it."""
    return any(hold.scope == scope(agent) and hold.until is None for hold in run.holds)


def choose(chain: Sequence[str], live: Mapping[str, int], run: RunFacts) -> str | None:
    """The first agent that can work now; None if the work has to wait. `live` counts each agent's sessions."""
    for agent in chain:
        holds = [hold for hold in run.holds if hold.scope == scope(agent)]
        if is_out(agent, run):
            continue
        rest = max((hold.until or 0 for hold in holds), default=0) - run.now
        if any(hold.strikes >= STRIKES for hold in holds):
            if rest <= 0 and not live.get(agent):
                return agent  # one session probes an open breaker
        elif rest <= 0:
            return agent
        elif rest <= run.settings.fallback_after:
            return None
    return None


def after_session(outcome: Outcome, run: RunFacts) -> list[Action]:
    """Count what a session spent, and rest or restore its agent."""
    agent, reading = outcome.session.agent, outcome.reading
    if agent is None:
        return []
    spent = {
        "cost_usd": round(run.memory.cost_usd + (reading.usage.cost_usd or 0), 9),
        "tokens": run.memory.tokens + reading.usage.tokens,
    }
    actions: list[Action] = [Remember(spent)]
    if trouble := trouble_of(outcome):
        return [*actions, rest(agent, trouble, run)]
    if run.memory.returns.get(agent):
        actions.append(Remember({"returns": run.memory.returns | {agent: 0}}))
    if outcome.exit.how in ("exited", "lingered"):
        own = [hold for hold in run.holds if hold.scope == scope(agent) and hold.until is not None]
        actions += [LiftHold(hold) for hold in own if hold.strikes or (hold.until or 0) <= run.now]
    reserve = run.settings.agent_named(agent).reserve
    if reserve and reading.quota_used is not None and reading.quota_used >= 1 - reserve:
        detail = f"{agent} has used {reading.quota_used:.0%} of its quota, and the rest is reserved for you"
        until = min(reading.quota_resets or run.now + 3600, run.now + LONGEST_REST)
        actions.append(AddHold(Hold(scope(agent), "reserve", detail, run.now, until)))
    return actions


def rest(agent: str, trouble: Trouble, run: RunFacts) -> AddHold:
    earlier = next((hold for hold in run.holds if (hold.scope, hold.reason) == (scope(agent), trouble.kind)), None)
    until, strikes = None, 0
    detail = f"{agent}: {trouble.message}"
    if trouble.kind == "usage_limit":
        # A time that has already passed must not bring the next try at once.
        until = max(trouble.until or run.now + UNKNOWN_LIMIT, run.now + max(run.settings.backoff, 0.1))
        until = min(until, run.now + LONGEST_REST)
    elif trouble.kind == "provider":
        strikes = earlier.strikes + 1 if earlier else 1
        pause = max(run.settings.backoff, 0.01) * 2.0 ** min(strikes - 1, 20) * (4 if strikes >= STRIKES else 1)
        until = run.now + min(pause, LONGEST_PAUSE)
        detail += f" The circuit breaker is open after {strikes} failures in a row." if strikes >= STRIKES else ""
    elif trouble.kind == "breakdown":
        # Sessions that go down together, as when memory runs out, count once.
        is_resting = earlier is not None and (earlier.until is None or earlier.until > run.now)
        strikes = (earlier.strikes if earlier else 0) + (0 if is_resting else 1)
        if strikes < STRIKES:
            until = run.now + max(run.settings.backoff, 0.01) * strikes
        else:
            detail += f" It has broken down {strikes} times in a row."
    return AddHold(Hold(scope(agent), trouble.kind, detail, earlier.since if earlier else run.now, until, strikes))
