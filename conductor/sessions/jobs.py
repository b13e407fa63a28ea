"""One way to run a command: musicians, helper roles, checks, `setup` and hooks all become a `Spec` here."""

import hashlib
import math
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import cache
from pathlib import Path
from typing import Any

from conductor.agents.adapter import Call, Reading, Usage
from conductor.agents.events import end_of
from conductor.agents.registry import adapter_for, adapter_of
from conductor.plan.model import Plan, Settings, Task
from conductor.policy.facts import Outcome, Session, timeout_of, workdir_of
from conductor.sessions.confinement import Bounds, bounds_of
from conductor.value import Value
from conductor.workspace.git import no_push_env
from musician.spec import ERRORS, OUTPUT, PROMPT, Exit, Spec, marker

AGENT_STALL = 15 * 60
FORGE_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITEA_TOKEN")
_OUTPUT_READ = 256_000

# Nobody is there to edit a message, page through a log or type a password.
UNATTENDED = {
    "GIT_EDITOR": "true",
    "GIT_SEQUENCE_EDITOR": "true",
    "GIT_PAGER": "cat",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
}
# These may open a window. The user's own commands keep them, since in CI they are scripts that hold a token.
_NO_ASKPASS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}


class Job(Value):
    role: str
    workspace: Path
    command: Sequence[str] = ()  # with an agent, what its command line is handed to
    agent: str | None = None
    task: Task | None = None  # whose limits and `workdir` apply
    prompt: str = ""
    guidance: str = ""
    converses: bool = False  # always so for an agent
    read_only: bool = False
    conversation: str | None = None
    schema: Mapping[str, Any] | None = None
    writable: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    timeout: float | None = None
    attachment: Path | None = None  # a file outside the workspace, which the prompt names by this path
    is_fresh: bool = False  # its workspace is new, so that a node must not reuse one either


def shell(command: str) -> tuple[str, ...]:
    return ("sh", "-c", command)


def lay_out(job: Job, session: Session, folder: Path, plan: Plan, db: Path | None, *, used_forge: bool = False) -> Spec:
    """Makes the session's folder, with its prompt and its fix. `used_forge` is for a plan that names none."""
    settings, task = plan.settings, job.task
    folder.mkdir(parents=True, exist_ok=True)
    (folder / PROMPT).write_text(job.prompt, encoding="utf-8", errors="replace")
    env = {
        "CONDUCTOR_DB": str(db or ""),
        "CONDUCTOR_TASK_ID": session.task_id,
        "CONDUCTOR_SESSION_ID": session.id,
        "CONDUCTOR_ROLE": job.role,
        "CONDUCTOR_PROMPT": str(folder / PROMPT),
        "CONDUCTOR_ROOT": str(plan.root),
        "CONDUCTOR_SLOT": str(session.slot),
        **({run_marker(db): "1"} if db else {}),
        **UNATTENDED,
        **job.env,
    }
    if job.guidance:
        (folder / "fix.md").write_text(job.guidance + "\n", encoding="utf-8", errors="replace")
        env["CONDUCTOR_FIX"] = str(folder / "fix.md")
    argv, adapter = list(job.command), None
    is_users_hook = job.role == "hook" and not job.agent
    bounds = Bounds() if is_users_hook else bounds_of(plan, job.agent, job.workspace, read_only=job.read_only)
    if job.agent:
        env |= _NO_ASKPASS
        agent = settings.agent_named(job.agent)
        adapter = adapter_for(agent)
        writable, variables = (*job.writable, *bounds.for_own_sandbox), (*env, "TMPDIR", marker(session.id))
        call = Call(folder, job.read_only, job.conversation, job.schema, writable, variables)
        invocation = adapter.invocation(agent, call)
        argv += invocation.argv
        env |= {**invocation.env, **agent.env}
        env |= no_push_env({**os.environ, **env})
    stall_after = task.stall_after if task and task.stall_after is not None else settings.stall_after
    return Spec(
        session.id,
        session.task_id,
        str(db) if db else None,
        str(folder),
        argv,
        str(job.workspace),
        workdir=_workdir(job, settings),
        env=env,
        claim=job.role == "musician" and not session.claims_itself,
        reports=job.role == "musician",
        converses=job.converses or adapter is not None,
        heartbeat_every=min(settings.stale_after / 4, 30),
        timeout=job.timeout or timeout_of(task, settings),
        stall_after=stall_after if stall_after is not None else AGENT_STALL if adapter else math.inf,
        grace=settings.grace,
        final_line=adapter.final_line if adapter else None,
        idle_line=adapter.idle_line if adapter else None,
        wrap=bounds.wrap,
        credentials=bounds.credentials,
        withheld=[*FORGE_TOKENS] if (settings.uses_forge or used_forge) and not is_users_hook else [],
        confined=bounds.confined,
        only_reads=job.read_only and adapter is not None and adapter.reads_only,  # any other has a throwaway copy
        state=[*bounds.state],
        writable=[*bounds.writable],
    )


@cache
def run_marker(db: Path) -> str:
    """By this, a run's processes can be found even once all of its files are gone."""
    return marker("run-" + hashlib.sha256(bytes(db)).hexdigest()[:16])


def _workdir(job: Job, settings: Settings) -> str:
    is_in_a_workspace = job.task or job.role in ("check", "setup", "critic")  # the run's own hooks are not
    return workdir_of(job.task, settings) if is_in_a_workspace else "."


def outcome_of(session: Session, exit: Exit, folder: Path, plan: Plan) -> Outcome:
    output = "\n".join(filter(None, (end_of(folder / name, _OUTPUT_READ) for name in (OUTPUT, ERRORS))))
    reading = Reading()
    if session.adapter and exit.how != "unclaimed":
        agent = plan.settings.agents.get(session.agent or "")
        # The plan may have changed its agents since the session began.
        known = agent and (agent.type or "command") == session.adapter
        adapter = adapter_for(agent) if agent and known else adapter_of(session.adapter)
        before = Usage(session.total_usd, session.total_tokens)
        reading = adapter.read(folder / OUTPUT, folder / ERRORS, before, time.time())
    return Outcome(session, exit, output, reading)
