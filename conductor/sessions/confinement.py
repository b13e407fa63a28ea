"""Which sessions are confined, and what a run needs of the machine for that."""

import os
from collections.abc import Iterator
from pathlib import Path

from platformdirs.unix import Unix

from conductor.agents.footprints import Footprint, footprint_of
from conductor.plan.model import Plan
from conductor.policy.acceptance import critics_of
from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.value import Value
from conductor.words import some
from conductor.workspace.installs import shared_install
from musician import fence, places
from musician.places import Place

_HELPER_ROLES = ("advisor", "reviewer", "repetiteur")
_COMMANDS = "commands (`run`, `check`, `setup`)"


class Bounds(Value):
    """What one session is held to."""

    wrap: str | None = None
    credentials: list[str] | None = None  # patterns for those that it keeps; None for all
    confined: bool = False
    own_sandbox: bool = False
    state: tuple[Place, ...] = ()
    writable: tuple[str, ...] = ()  # a leading ~ is left to the machine where the session runs

    @property
    def for_own_sandbox(self) -> list[Path]:
        """The folders that an agent's own sandbox must open, so that it allows what the fence would."""
        if not self.own_sandbox:
            return []
        return [Path(path) for path in (*places.caches(os.environ), *places.made(self.writable, os.environ))]


def bounds_of(plan: Plan, agent: str | None, workspace: Path, *, read_only: bool = False) -> Bounds:
    """For an agent's session or, with no agent, for a `run` task, a check or `setup`."""
    settings = plan.settings
    keys = settings.agent_named(agent) if agent else None
    footprint = footprint_of(keys, workspace, read_only=read_only) if keys else Footprint()
    is_covered = settings.confine is True or (settings.confine == "agents" and keys is not None and bool(keys.type))
    return Bounds(
        settings.wrap,
        credentials=[*footprint.credentials, *settings.pass_env] if settings.confine is True else None,
        confined=is_covered and not footprint.own_sandbox,
        own_sandbox=footprint.own_sandbox,
        state=footprint.state,
        writable=tuple(path if path.startswith("~") else str(plan.root / path) for path in settings.writable),
    )


def fenced(plan: Plan) -> list[str]:
    """The agents, and the commands, that this run would put inside the fence."""
    return [name for name, bounds in _all_bounds(plan).items() if bounds.confined]


def require(plan: Plan, files: RunFiles) -> None:
    """Before anything is created, and before an edit of the plan is taken in."""
    settings = plan.settings
    if settings.workspace == "worktree" and not settings.wrap:
        problem = shared_install(settings.setup, os.environ, plan.root / settings.workdir)
        if problem:
            raise Refusal(problem)
    if not (names := fenced(plan)):
        return
    require_fence(names)
    if neighbours := files.neighbours():
        raise Refusal(
            f"A confined session can write in the database's folder, and {files.db.parent} also holds "
            f"{some(neighbours)}. Give --db a path in a folder of its own. If the run has begun, first move "
            f"{files.db.name}* there."
        )


def require_fence(names: list[str]) -> None:
    if why := fence.obstacle():
        raise Refusal(f"This run would confine {', '.join(names)}, but {why}. {cure()}")


def cure() -> str:
    config = Unix("conductor").user_config_path / "config.toml"
    return f"If this machine is a sandbox already, as a container is, put `confine = false` in {config}."


def summary(plan: Plan) -> str | None:
    """One line for `start`. A plan of commands that confines nothing has none."""
    groups: dict[str, list[str]] = {"confined": [], "in its own sandbox": [], "not confined": []}
    for name, bounds in _all_bounds(plan).items():
        otherwise = "in its own sandbox" if bounds.own_sandbox else "not confined"
        groups["confined" if bounds.confined else otherwise].append(name)
    parts = [f"{words}: {', '.join(names)}" for words, names in groups.items() if names]
    if plan.settings.wrap:
        parts.append("all run inside `wrap`")
    return None if parts == [f"not confined: {_COMMANDS}"] else "; ".join(parts)


def _all_bounds(plan: Plan) -> dict[str, Bounds]:
    found: dict[str, Bounds] = {}
    for name, read_only in _agents(plan):
        if name not in found:
            found[name] = bounds_of(plan, name, plan.root, read_only=read_only)
    return found | {_COMMANDS: bounds_of(plan, None, plan.root)}


def _agents(plan: Plan) -> Iterator[tuple[str, bool]]:
    """Each agent that the run may call on, and whether only to read. Musicians come first."""
    settings = plan.settings
    chains = [settings.agent, critics_of(settings), *(task.agent for task in plan.tasks)]
    chains += [alternative.agent for task in plan.tasks for alternative in task.alternatives]
    yield from ((name, False) for name in dict.fromkeys(name for chain in chains for name in chain))
    yield from ((name, True) for role in _HELPER_ROLES for name in getattr(settings, role) or ())
