"""Where sessions run. Nothing else in the daemon touches a session's processes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import anyio

from conductor.agents.adapter import Health
from conductor.plan.model import Agent
from conductor.policy.facts import Failure
from conductor.sessions.jobs import Job
from musician.spec import Exit, Spec


@dataclass
class Leash:
    """The daemon's hold on one session."""

    grace: float
    end: anyio.Event = field(default_factory=anyio.Event)  # once set, the host ends the session
    on_spawn: Callable[[], None] = lambda: None  # from then on, the session must show a heartbeat


class Host(Protocol):
    """`run` and `adopt` return once all of the session's processes are gone and its logs are in its folder.

    If they are cancelled, the session lives on, to be adopted.
    """

    name: str
    sets_up: bool  # it runs `setup` itself, wherever a musician or a check is placed

    async def run(self, job: Job, spec: Spec, leash: Leash) -> Exit | Failure:
        """A failure means that the command never ran."""

    async def adopt(self, folder: Path, leash: Leash) -> Exit:
        """The folder is named after the session."""

    async def examine(self, agent: Agent) -> Health: ...

    def close(self) -> None: ...
