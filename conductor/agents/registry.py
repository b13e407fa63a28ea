"""Which adapter drives which agent: the class that is named after its type, in the module of that name."""

import importlib

from conductor.agents.adapter import Adapter
from conductor.agents.command import Command
from conductor.plan.model import BUILT_IN_AGENTS, Agent
from conductor.refusal import Refusal


def adapter_for(agent: Agent) -> Adapter:
    if agent.type is None or agent.type == "command":
        return Command()
    if agent.type == "acp":
        from conductor.agents.acp.adapter import Acp

        return Acp(agent)
    if agent.type not in BUILT_IN_AGENTS:
        raise Refusal(f"There is no agent of type {agent.type!r}. Use one of: {', '.join(BUILT_IN_AGENTS)}.")
    adapter: Adapter = getattr(importlib.import_module(f"conductor.agents.{agent.type}"), agent.type.title())(agent)
    return adapter


def adapter_of(kind: str) -> Adapter:
    """`kind` is a built-in agent's name, "acp" or "command". The adapter knows nothing of an agent's own `env`."""
    return adapter_for(Agent(type=kind))
