"""Which adapter drives which agent."""

from collections.abc import Callable

from conductor.agents.adapter import Adapter
from conductor.agents.claude import Claude
from conductor.agents.codex import Codex
from conductor.agents.command import Command
from conductor.agents.gemini import Gemini
from conductor.agents.opencode import Opencode
from conductor.plan.model import Agent
from conductor.refusal import Refusal

_ADAPTERS: dict[str, Callable[[Agent], Adapter]] = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": Opencode,
    "command": lambda _: Command(),
}


def adapter_for(agent: Agent) -> Adapter:
    kind = agent.type or "command"
    if kind not in _ADAPTERS:
        raise Refusal(f"There is no agent of type {kind!r}. Use one of: {', '.join(_ADAPTERS)}.")
    return _ADAPTERS[kind](agent)


def adapter_of(kind: str) -> Adapter:
    """`kind` is a built-in agent's name, or "command". The adapter knows nothing of an agent's own `env`."""
    return adapter_for(Agent(type=kind))
