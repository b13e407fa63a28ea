"""What is made sure of before a run is placed on a cluster. None of it needs Ray to be installed."""

import re
import shutil
import socket
from collections.abc import Iterator, Mapping
from contextlib import closing
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from conductor.agents.registry import adapter_for
from conductor.cluster.home.link import Link
from conductor.cluster.letters import Fault, Unreachable
from conductor.folders import is_work_tree
from conductor.installation import DISTRIBUTION, command_to_add
from conductor.plan.model import Agent, Plan, Settings, Task
from conductor.policy import agents
from conductor.policy.acceptance import critics_of
from conductor.refusal import Refusal
from conductor.sessions import confinement
from conductor.workspace.git import git, require_git
from musician import fence

PATIENCE = 180  # seconds, for every node to examine its agents
_CONNECT_PATIENCE = 20  # seconds. Ray itself tries for minutes


def check_cluster(address: str, plan: Plan) -> None:
    _refuse("This plan cannot run on a cluster", list(_unfit(plan)))
    if not find_spec("ray"):
        raise Refusal(f"--ray needs Ray, here and on each node: {command_to_add('ray>=2.61')}")
    _knock(address)
    wanted = {name: agent.model_dump() for name, agent in musicians_of(plan).items() if agent.type}
    with closing(Link(address, "conductor")) as link:
        try:
            link.ask("nodes").result(_CONNECT_PATIENCE)
            nodes = link.ask("survey", wanted).result(PATIENCE)
        except (Unreachable, Fault, TimeoutError) as error:
            raise Refusal(f"Cannot join the Ray cluster at {address}: {_diagnosis(address, str(error))}") from None
    if not nodes:
        raise Refusal(f"No node at {address} has a CPU for sessions. Add one there: ray start --address {address}")
    _refuse("The cluster is not ready", [problem for node in nodes for problem in problems_of(node, plan)])


def look_around(wanted: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Runs on a node."""
    asked = {name: Agent.model_validate(keys) for name, keys in wanted.items()}
    found: dict[str, Any] = {"agents": {name: adapter_for(agent).health(agent) for name, agent in asked.items()}}
    if why := fence.obstacle():
        found["fence"] = why
    try:
        require_git()
    except Refusal as refusal:
        found["git"] = str(refusal).partition(", or run without")[0]
    return found


def problems_of(node: Mapping[str, Any], plan: Plan) -> Iterator[str]:
    name, ours = f"node {node['name']}", version(DISTRIBUTION)
    cure = f"Install Conductor {ours} there, with its extra `ray`, for {node['python']}"
    if node.get("version", ours) != ours:
        yield f"{name} has Conductor {node['version']}. {cure}"
    elif "broken" in node:
        yield f"{name} lacks Conductor ({node['broken']}). {cure}"
    else:
        if "git" in node:
            yield f"{name}: {node['git']}"
        if "fence" in node and (names := confinement.fenced(plan)):
            yield f"{name} cannot confine {', '.join(names)}: {node['fence']}. {confinement.cure()}"
        troubles = {agent: each.trouble for agent, each in node["agents"].items() if each.trouble and not each.version}
        chains = {
            agents.for_task(task, plan.settings)
            for task in plan.tasks
            if task.prompt and covers(node["resources"], resources_of(task, plan.settings))
        }
        for first in sorted({chain[0] for chain in chains if chain and troubles.keys() >= set(chain)}):
            yield f"{name}: {troubles[first].message}"


def musicians_of(plan: Plan) -> dict[str, Agent]:
    settings = plan.settings
    chains = [settings.agent, *(agents.for_task(task, settings) for task in plan.tasks if task.prompt)]
    chains += [alternative.agent for task in plan.tasks for alternative in task.alternatives]
    return {name: settings.agent_named(name) for chain in set(chains) for name in chain}


def resources_of(task: Task | None, settings: Settings) -> dict[str, float]:
    return {"CPU": 1.0} | settings.resources | (task.resources if task else {})


def covers(has: Mapping[str, float], amounts: Mapping[str, float]) -> bool:
    return all(has.get(name, 0) >= amount for name, amount in amounts.items())


def describe(amounts: Mapping[str, float]) -> str:
    return ", ".join(f"{amount:.15g} {name}" for name, amount in amounts.items())


def _unfit(plan: Plan) -> Iterator[str]:
    settings = plan.settings
    if settings.workspace != "worktree":
        yield "nodes share no files, so it needs a git repository and `workspace: worktree`"
    elif is_work_tree(plan.root) and _uses_lfs(plan):
        yield "the project uses Git LFS, whose files do not travel in bundles; run it without --ray"
    cure = "report with the `musician` command, or run without --ray"
    for name, agent in musicians_of(plan).items():
        if agent.claims or "CONDUCTOR_DB" in (agent.command or ""):
            yield f"agent {name!r} uses raw SQL, but nodes cannot reach the database; {cure}"
    for task in plan.tasks:
        if task.external:
            yield f"task {task.id!r} is `external`, which needs raw SQL; give it a `run`, or run without --ray"
        elif any("CONDUCTOR_DB" in command for command in (task.run or "", *task.check)):
            yield f"task {task.id!r} uses raw SQL, but nodes cannot reach the database; {cure}"
    judges: list[agents.Role] = ["critic"] if critics_of(settings) else []
    for role in ("advisor", "reviewer", "repetiteur", *judges):
        chain = [settings.agent_named(name) for name in agents.for_role(role, None, settings)]
        if chain and all(map(_is_missing_here, chain)):
            yield f"the {role} runs on this machine, which lacks {chain[0].type}; install it, or set `{role}: none`"


def _is_missing_here(agent: Agent) -> bool:
    return not agent.command and not shutil.which(agent.type or "", path=agent.env.get("PATH"))


def _uses_lfs(plan: Plan) -> bool:
    files = ":(glob)**/.gitattributes"
    search = ("grep", "--cached", "-l", "-E", "^[^#]*filter=lfs", "--", files)
    return bool(git(plan.root, *search, env={"GIT_LITERAL_PATHSPECS": "0"}, ok=(0, 1)))


def _knock(address: str) -> None:
    if address == "auto":
        return
    if not (found := re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", address)) or int(found[2]) > 65535:
        raise Refusal(f"--ray takes the HOST:PORT that `ray start --head` printed, or `auto`; not {address!r}.")
    try:
        socket.create_connection((found[1], int(found[2])), timeout=5).close()
    except (OSError, UnicodeError) as error:
        raise Refusal(
            f"The Ray cluster at {address} is out of reach ({error}). Check the address, or start one: ray start --head"
        ) from None


def _diagnosis(address: str, said: str) -> str:
    if "version mismatch" in said.lower():
        return f"{said}\nInstall the same Ray and Python here as on the cluster."
    token = "Set RAY_AUTH_MODE=token, with the cluster's token in ~/.ray/auth_token."
    if re.search("token|authenticat", said, re.IGNORECASE):
        return f"{said}\n{token}"
    join = f"This machine must be a node of it: ray start --address {address} --num-cpus 0"
    return f"{said or f'no answer in {_CONNECT_PATIENCE} seconds'}\n{join}\nIf it asks for a token: {token}"


def _refuse(what: str, problems: list[str]) -> None:
    more = [f"and {len(problems) - 20} more"] if problems[20:] else []
    if problems:
        raise Refusal("\n  ".join([f"{what}:", *problems[:20], *more]))
