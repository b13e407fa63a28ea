"""Which adapter drives which agent."""

from conductor.agents.adapter import Adapter
from conductor.agents.claude import Claude
from conductor.agents.command import Command
from conductor.plan.model import Agent
from conductor.refusal import Refusal

_ADAPTERS: dict[str, Adapter] = {"claude": Claude(), "command": Command()}


def adapter_of(kind: str) -> Adapter:
    """`kind` is a built-in agent's name, or "command"."""
    if kind not in _ADAPTERS:
        raise Refusal(f"There is no agent of type {kind!r}. Use one of: {', '.join(_ADAPTERS)}.")
    return _ADAPTERS[kind]


def adapter_for(agent: Agent) -> Adapter:
    return adapter_of(agent.type or "command")
