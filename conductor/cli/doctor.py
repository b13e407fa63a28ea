"""`conductor doctor`: whether this machine can carry a run, and the cure where it cannot."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from conductor.refusal import Refusal
from conductor.value import Value
from conductor.words import plain

if TYPE_CHECKING:
    from conductor.plan.model import Agent, Plan

_OLDEST_SQLITE = (3, 35)
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "afpfs", "9p", "fuse.sshfs", "vboxsf", "webdav")
_LITTLE_SPACE = 10**9


class Finding(Value):
    name: str
    status: Literal["ok", "warning", "problem"]
    message: str


@click.command()
@click.argument("plan", required=False, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def doctor(plan: Path | None, as_json: bool) -> None:
    """Check git, SQLite, the file system, the fence and the agents.

    With a PLAN, checks the agents that it uses, as it sets them up. Calls no model. Exits 2 if it finds a problem; a
    warning does not count.

    Example: conductor doctor plan.yaml
    """
    from platformdirs.unix import Unix

    from conductor.plan.loading import load_plan, project_root

    root = project_root(Path.cwd())
    loaded = load_plan(plan, root) if plan else None
    findings = [
        _git(needed=loaded is None or loaded.settings.workspace == "worktree"),
        _sqlite(),
        _folder("project folder", root, "Start from another folder, or pass --db PATH."),
        _folder("state folder", Unix("conductor").user_state_path, "Point XDG_STATE_HOME at another folder."),
        _fence(loaded),
        *_agents(loaded, root),
    ]
    healthy = all(finding.status != "problem" for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": healthy, "checks": [asdict(finding) for finding in findings]}))
    else:
        width = max(len(finding.name) for finding in findings)
        for finding in findings:
            colour = {"ok": "green", "warning": "yellow", "problem": "red"}[finding.status]
            click.secho(f"{finding.status:9}", fg=colour, nl=False)
            click.echo(plain(f"{finding.name:{width}}  {finding.message}"))
    if not healthy:
        raise SystemExit(Refusal.status)


def _git(needed: bool) -> Finding:
    from conductor.workspace.git import require_git

    try:
        return Finding("git", "ok", require_git())
    except Refusal as refusal:
        return Finding("git", "problem" if needed else "warning", str(refusal))


def _sqlite() -> Finding:
    import sqlite3

    if sqlite3.sqlite_version_info >= _OLDEST_SQLITE:
        return Finding("SQLite", "ok", sqlite3.sqlite_version)
    cure = f"Install Conductor with a Python that has SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or newer."
    return Finding("SQLite", "problem", f"{sqlite3.sqlite_version} is too old. {cure}")


def _folder(name: str, folder: Path, cure: str) -> Finding:
    """Tries what a run needs of a folder, in the nearest one that exists, and leaves nothing behind."""
    import fcntl
    import shutil
    import sqlite3
    import tempfile
    from contextlib import suppress

    import psutil

    from conductor.store.trial import write_a_database

    place = next(each for each in (folder, *folder.parents) if os.path.exists(each)).resolve()
    try:
        with tempfile.TemporaryDirectory(dir=place, prefix=".conductor-") as trial, open(f"{trial}/lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            write_a_database(trial)
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        return Finding(name, "problem", f"Cannot write and lock files in {folder} ({reason}). {cure}")
    mounts = []
    with suppress(Exception):  # psutil raises RuntimeError and others on a macOS that is newer than itself
        mounts = [mount for mount in psutil.disk_partitions(all=True) if place.is_relative_to(mount.mountpoint)]
    kind = max(mounts, key=lambda mount: len(mount.mountpoint)).fstype if mounts else ""
    if kind.startswith(_NETWORK_FILE_SYSTEMS):
        return Finding(name, "warning", f"{folder} is on a network file system ({kind}), whose locks may fail. {cure}")
    free = shutil.disk_usage(place).free
    if free < _LITTLE_SPACE:
        return Finding(name, "warning", f"{folder} has only {free // 10**6} MB free. Free some space.")
    return Finding(name, "ok", f"{folder}, {free // 10**9} GB free")


def _fence(plan: "Plan | None") -> Finding:
    from conductor.sessions import confinement
    from musician import fence

    if why := fence.obstacle():
        if plan and not confinement.fenced(plan):
            return Finding("fence", "ok", f"{why}, but this plan confines nothing")
        return Finding(
            "fence", "problem" if plan else "warning", f"No session can be confined: {why}. {confinement.cure()}"
        )
    return Finding("fence", "ok", (plan and confinement.summary(plan)) or "sessions can be confined")


def _agents(plan: "Plan | None", root: Path) -> list[Finding]:
    from concurrent.futures import ThreadPoolExecutor

    from conductor.plan.layers import configured_settings
    from conductor.plan.model import BUILT_IN_AGENTS

    settings = plan.settings if plan else configured_settings(root)
    chains = [settings.agent, settings.advisor, settings.reviewer, settings.repetiteur, settings.copyist]
    chains.append(settings.critic)
    for task in plan.tasks if plan else ():
        chains += [task.agent, *(alternative.agent for alternative in task.alternatives)]
    used = list(dict.fromkeys(name for chain in chains for name in chain or ()))
    needed = used if plan else []
    names = needed or dict.fromkeys([*used, *(() if settings.agent else BUILT_IN_AGENTS)])
    with ThreadPoolExecutor() as pool:  # some take seconds to start
        return list(pool.map(lambda name: _agent(name, settings.agent_named(name), root, needed=name in needed), names))


def _agent(name: str, agent: "Agent", root: Path, needed: bool) -> Finding:
    from conductor.agents.acp.adapter import Acp
    from conductor.agents.registry import adapter_for

    if not agent.type:
        return Finding(name, "ok", "a command, which only a run can try")
    health = Acp(agent).greet(root) if agent.type == "acp" else adapter_for(agent).health(agent)
    if health.trouble:
        version = f"{health.version}: " if health.version else ""
        return Finding(name, "problem" if needed else "warning", version + health.trouble.message)
    if not health.version:
        return Finding(
            name, "warning", "it took too long to give its version. Try again when the machine is less busy."
        )
    login = "logged in" if health.logged_in else "its login shows only in a run"
    return Finding(name, "ok", f"{health.version}, {login}; paid for by {health.payer}")
