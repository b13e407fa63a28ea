"""The Copyist turns prose into tasks. It runs before there is a database, and its answer is kept in a file."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import anyio

from conductor.agents import prompts
from conductor.agents.answers import Copy, WrongAnswer, parse_answer, schema_of
from conductor.agents.registry import adapter_for
from conductor.plan.copyist import plan_from_copy
from conductor.plan.model import Plan
from conductor.plan.options import Options
from conductor.plan.problems import PlanError, Prose
from conductor.policy import agents, retry
from conductor.policy.facts import Outcome, Session
from conductor.policy.retry import Setback
from conductor.refusal import Refusal
from conductor.sessions.confinement import bounds_of, require_fence
from conductor.sessions.host import Leash
from conductor.sessions.jobs import Job, lay_out, outcome_of
from conductor.sessions.local import LocalHost
from conductor.sessions.retrying import persist
from conductor.store.files import RunFiles
from conductor.store.relocation import settle
from conductor.workspace.files import throwaway_copy
from musician.states import CONDUCTOR


@dataclass
class StoredCopy:
    digest: str  # of the prose
    answer: dict[str, Any] = field(default_factory=dict)
    cost_usd: float = 0
    tokens: int = 0
    accepted: bool = False  # by the user

    @staticmethod
    def read(root: Path, name: str) -> "StoredCopy | None":
        files = RunFiles.named(root, name)
        if files.db.exists():
            settle(files)  # in a copied project, this is what brings the answer along
        try:
            return StoredCopy(**json.loads((files.folder / "copy.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, root: Path, name: str) -> None:
        files = RunFiles.named(root, name)
        settle(files)
        draft = files.folder / "copy.new"
        draft.write_text(json.dumps(asdict(self)))
        draft.rename(files.folder / "copy.json")


def digest_of(prose: str) -> str:
    return hashlib.sha256(prose.encode(errors="replace")).hexdigest()


def copy_plan(path: Path, root: Path, options: Options, prose: Prose, *, may_ask: bool = True) -> Plan:
    name, digest = prose.settings.name, digest_of(prose.text)
    copy = StoredCopy.read(root, name)
    if not copy or copy.digest != digest:
        if not may_ask:
            raise Refusal(
                f"{path.name} is prose, and has changed. Stop the run, and start it again to see its new tasks."
            )
        copy = StoredCopy(digest)
        anyio.run(_ask, Plan(path, root, "prose", prose.settings, ()), options, prose, copy)
        copy.write(root, name)
    return plan_from_copy(path, root, options, copy.answer)


async def _ask(plan: Plan, options: Options, prose: Prose, copy: StoredCopy) -> None:
    chain = list(agents.for_role("copyist", None, plan.settings))
    if not chain:
        raise Refusal(
            f"{prose}\nThe Copyist could turn it into tasks, but has no agent: install one, or set `copyist`."
        )
    if fenced := [name for name in chain if bounds_of(plan, name, plan.root, read_only=True).confined]:
        require_fence(fenced)
    prompt = prompts.copyist(prose.text)

    async def attempt() -> Setback | None:
        nonlocal prompt
        print(f"{plan.path.name} is prose, so {chain[0]} is turning it into tasks.", file=sys.stderr)
        outcome = await _run(plan, chain[0], prompt)
        copy.cost_usd += outcome.reading.usage.cost_usd or 0
        copy.tokens += outcome.reading.usage.tokens
        if setback := retry.of_helper(outcome):
            if setback.kind == "blameless":
                chain.pop(0)  # a person is waiting, so an agent in trouble is passed over and never waited for
            return setback if chain else Setback("hopeless", setback.why)
        try:
            copy.answer = parse_answer(Copy, outcome.reading).model_dump()
            plan_from_copy(plan.path, plan.root, options, copy.answer)
        except (WrongAnswer, PlanError) as error:
            prompt = prompts.again(prompts.copyist(prose.text), str(error))
            return Setback("bad_answer", str(error))
        return None

    if failed := await persist(attempt, plan.settings.relaunches, plan.settings.backoff):
        raise Refusal(
            f"The Copyist could not turn {plan.path.name} into tasks.\n{failed.why}\n"
            "Try again, or write it as a checklist."
        )


async def _run(plan: Plan, name: str, prompt: str) -> Outcome:
    agent, scratch = plan.settings.agent_named(name), Path(tempfile.mkdtemp(prefix="conductor-"))
    session = Session(f"copyist-{os.urandom(4).hex()}", CONDUCTOR, "copyist", name, agent.type or "command")
    workspace, leash = plan.root, Leash(plan.settings.grace)
    try:
        if not adapter_for(agent).reads_only:
            throwaway_copy(plan.root, workspace := scratch / "project")
        job = Job("copyist", workspace, agent=name, prompt=prompt, read_only=True, schema=schema_of(Copy))
        with closing(LocalHost(scratch)) as host:
            try:
                exit = await host.run(job, lay_out(job, session, scratch / session.id, plan, None), leash)
            except anyio.get_cancelled_exc_class():
                leash.end.set()
                with anyio.CancelScope(shield=True):
                    await host.adopt(scratch / session.id, leash)
                raise
        return outcome_of(session, exit, scratch / session.id, plan)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
