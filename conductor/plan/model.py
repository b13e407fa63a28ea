"""The keys of a plan, with their types and defaults."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer

BUILT_IN_AGENTS = ("claude", "codex", "gemini", "opencode")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "": 1}


def _seconds(value: object) -> object:
    if value == "never":
        return math.inf
    if isinstance(value, str) and (match := re.fullmatch(r"([\d.]+)(ms|s|m|h|)", value)):
        return float(match[1]) * _UNITS[match[2]]
    return value


Duration = Annotated[
    float, BeforeValidator(_seconds), PlainSerializer(lambda value: "never" if math.isinf(value) else value)
]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Alternative(Keys):
    prompt: str | None = None
    run: str | None = None
    agent: Texts = ()


class FixRule(Keys):
    match: str
    fix: str = ""
    run: str | None = None
    type: Literal["transient", "recoverable", "critical"] | None = None


class Agent(Keys):
    type: str | None = None
    command: str | None = None
    claims: bool = False
    model: str | None = None
    jobs: int | None = None
    reserve: float = 0  # a share from 0 to 1, typed as 20%
    provides: Texts = ()
    args: Texts = ()
    env: dict[str, str] = {}


class Task(Keys):
    id: str
    title: str = ""
    prompt: str | None = None
    run: str | None = None
    external: bool = False
    needs: Texts = ()
    phase: float | None = None  # a task with no phase neither waits for one nor holds one up
    priority: float = 0
    check: Texts = ()
    files: Texts = ()
    optional: bool = False
    once: bool = False
    alternatives: tuple[Alternative, ...] = ()
    agent: Texts = ()
    requires: Texts = ()
    expect_red: bool = False
    # None leaves these to the plan.
    corrections: int | None = None
    retries: int | None = None
    relaunches: int | None = None
    stall_after: Duration | None = None
    timeout: Duration | None = None
    workdir: str | None = None


class Settings(Keys):
    """Every key of a plan but its tasks."""

    name: str = ""
    goal: str = ""
    mandatory: Texts = ()
    jobs: int = 4
    corrections: int = 5
    retries: int = 3
    backoff: Duration = 2
    relaunches: int = 2
    review_cycles: int = 5
    consultations: int = 3
    stale_after: Duration = 9 * 60
    stall_after: Duration | None = None  # 15m for agents, else never
    timeout: Duration = 2 * 3600
    grace: Duration = 5
    operator_wait: Duration = 5 * 60
    workspace: Literal["worktree", "shared"] | None = None
    workdir: str = "."
    base: str = "HEAD"
    setup: Texts = ()
    copied: Texts = ()  # typed as `copy`, a name that pydantic keeps for itself
    check: Texts = ()
    check_at: Literal["task", "phase", "end"] = "task"
    expect_red: bool = False
    protect: Texts = ()
    commit_message: str = "{title}"
    agent: Texts = ()
    agents: dict[str, Agent] = {}
    # None means the built-in agents of the chain; `none` is read as no agent at all.
    advisor: Texts | None = None
    repetiteur: Texts | None = None
    copyist: Texts | None = None
    reviewer: Texts = ()
    fallback_after: Duration = 5 * 60
    budget_usd: float | None = None
    budget_tokens: int | None = None
    fixes: tuple[FixRule, ...] = ()
    error_budget: int = 100
    strict: bool = False
    task_pool: str | None = None
    post_accept: str | None = None
    notify: Texts = ()

    def agent_named(self, name: str) -> Agent:
        """An entry of `agents`, or a built-in agent as it comes. Exactly one of `type` and `command` is set."""
        return self.agents.get(name) or Agent(type=name)


@dataclass(frozen=True)
class Plan:
    """A plan as it was read, with every layer of settings applied."""

    path: Path
    root: Path
    format: str
    settings: Settings
    tasks: tuple[Task, ...]
    names_agent: bool = False  # `agent` comes from the plan or a flag, not from a config file or the PATH
    done: frozenset[str] = frozenset()  # ticked in the file
    notes: tuple[str, ...] = ()  # what a reader assumed or left out
    sources: tuple[str, ...] = ()  # the files that the plan was read from, relative to the root
    documents: tuple[str, ...] = ()  # the files beside them that musicians should see
