"""The Copyist turns prose into tasks, and plans the way to a goal. It runs before there is a database.

Its answer to prose is kept in a file, so that a run which is started again has the same tasks.
"""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import anyio

from conductor.agents import prompts
from conductor.agents.answers import Answer, Copy, Planned, WrongAnswer, parse_answer, schema_of
from conductor.agents.prompts import planning
from conductor.agents.registry import adapter_for
from conductor.plan.copyist import plan_from_copy
from conductor.plan.drafts import Draft, draft_from
from conductor.plan.files import default_name
from conductor.plan.layers import Layers
from conductor.plan.model import Plan
from conductor.plan.native import native_plan
from conductor.plan.options import Options
from conductor.plan.problems import PlanError, Problems, Prose
from conductor.plan.syntax import Document
from conductor.policy import agents
from conductor.policy.facts import Outcome, Session
from conductor.policy.failures import retry
from conductor.policy.failures.retry import Setback
from conductor.refusal import Refusal
from conductor.sessions.confinement import bounds_of, require_fence
from conductor.sessions.host import Leash
from conductor.sessions.jobs import Job, lay_out, outcome_of
from conductor.sessions.local import LocalHost
from conductor.sessions.retrying import persist
from conductor.store.files import RunFiles
from conductor.store.relocation import settle
from conductor.words import plain
from conductor.workspace.files import throwaway_copy
from conductor.workspace.project import suggest_commands
from musician.states import CONDUCTOR

T = TypeVar("T")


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
        copy = _copy(Plan(path, root, "prose", prose.settings, ()), options, prose)
        copy.write(root, name)
    return plan_from_copy(path, root, options, copy.answer)


def _copy(plan: Plan, options: Options, prose: Prose) -> StoredCopy:
    def understand(answer: dict[str, Any]) -> dict[str, Any]:
        plan_from_copy(plan.path, plan.root, options, answer)
        return answer

    copyist = Copyist(plan)
    if not copyist.chain:
        raise Refusal(
            f"{prose}\nThe Copyist could turn it into tasks, but has no agent: install one, or set `copyist`."
        )
    doing = f"is turning {plan.path.name}, which is prose, into tasks"
    answer = copyist.ask(planning.copyist(prose.text), Copy, understand, doing)
    if isinstance(answer, Setback):
        raise Refusal(
            f"The Copyist could not turn {plan.path.name} into tasks.\n{answer.why}\n"
            "Try again, or write it as a checklist."
        )
    return StoredCopy(digest_of(prose.text), answer, copyist.cost_usd, copyist.tokens)


class Copyist:
    """`plan` gives the project and the settings. It needs no tasks."""

    def __init__(self, plan: Plan) -> None:
        self.chain = list(agents.for_role("copyist", None, plan.settings))
        self.cost_usd, self.tokens = 0.0, 0
        self._plan = plan

    def ask(
        self, prompt: str, model: type[Answer], understand: Callable[[dict[str, Any]], T], doing: str
    ) -> T | Setback:
        """`understand` raises PlanError for an answer that the agent should mend. `doing` is shown to the user."""
        plan, chain, words, tries = self._plan, self.chain, prompt, count(1)
        if fenced := [name for name in chain if bounds_of(plan, name, plan.root, read_only=True).confined]:
            require_fence(fenced)

        async def attempt() -> T | Setback:
            nonlocal words
            number = next(tries)
            again = f" (try {number})" if number > 1 else ""
            print(plain(f"{chain[0]} {doing}{again}."), file=sys.stderr)
            outcome = await _run(plan, chain[0], words, model)
            self.cost_usd += outcome.reading.usage.cost_usd or 0
            self.tokens += outcome.reading.usage.tokens
            if setback := retry.of_helper(outcome):
                if setback.kind == "blameless":
                    chain.pop(0)  # a person is waiting, so an agent in trouble is passed over and never waited for
                return setback if chain else Setback("hopeless", setback.why)
            try:
                return understand(parse_answer(model, outcome.reading).model_dump())
            except (WrongAnswer, PlanError) as error:
                words = prompts.again(prompt, str(error))
                return Setback("bad_answer", str(error))

        async def until_answered() -> T | Setback:
            return await persist(attempt, plan.settings.relaunches, plan.settings.backoff)

        return anyio.run(until_answered)


class Planner:
    """Has the Copyist write the plan that `path` would hold. Nothing is saved, and no command of the plan is run.

    Only a plan that the user will read may be made `with_commands`. Any other has prompts and criteria alone.
    """

    def __init__(self, goal: str, path: Path, root: Path, options: Options, *, with_commands: bool) -> None:
        self._path, self._root, self._options, self._with_commands = path, root, options, with_commands
        problems = Problems()
        layers = Layers(Document(path.name, {}, problems), root, options.overrides, problems)
        settings = layers.settings(default_name(path, root), (), prose=True)
        problems.refuse()
        self.copyist = Copyist(Plan(path, root, "native", settings, ()))
        self._configured = [key for key in ("setup", "check", "prove") if layers.sets(key)]
        self._own_keys = {"goal": goal} | ({} if "prove" in self._configured else {"prove": True})
        self._prompt = planning.planner(goal, settings, vars(suggest_commands(root)) if with_commands else None)

    def draft(self) -> Draft:
        """Raises Refusal if the Copyist gives no valid plan."""
        return self._ask(self._prompt, "is studying the project, to plan the work")

    def redraft(self, earlier: Draft) -> Draft:
        """For a draft whose questions the user has answered."""
        keys = {key: value for key, value in earlier.keys.items() if key not in self._own_keys}
        prompt = planning.with_answers(self._prompt, keys | {"assumptions": earlier.assumptions}, earlier.choices)
        draft = self._ask(prompt, "is working your answers into the plan")
        asked = {choice.question for choice in earlier.choices}
        return replace(draft, choices=(*earlier.choices, *(new for new in draft.choices if new.question not in asked)))

    def _ask(self, prompt: str, doing: str) -> Draft:
        def understand(answer: dict[str, Any]) -> Draft:
            draft = draft_from(answer, self._own_keys, with_commands=self._with_commands, configured=self._configured)
            native_plan(self._path.with_suffix(".yaml"), draft.text, self._root, Options(self._options.overrides))
            return draft

        if not self.copyist.chain:
            raise Refusal("The Copyist has no agent: install one, or set `copyist`.")
        draft = self.copyist.ask(prompt, Planned, understand, doing)
        if isinstance(draft, Setback):
            raise Refusal(f"The Copyist could not plan the work.\n{draft.why}")
        return draft


async def _run(plan: Plan, name: str, prompt: str, model: type[Answer]) -> Outcome:
    agent, scratch = plan.settings.agent_named(name), Path(tempfile.mkdtemp(prefix="conductor-"))
    session = Session(f"copyist-{os.urandom(4).hex()}", CONDUCTOR, "copyist", name, agent.type or "command")
    workspace, leash = plan.root, Leash(plan.settings.grace)
    try:
        if not adapter_for(agent).reads_only:
            throwaway_copy(plan.root, workspace := scratch / "project")
        job = Job("copyist", workspace, agent=name, prompt=prompt, read_only=True, schema=schema_of(model))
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
