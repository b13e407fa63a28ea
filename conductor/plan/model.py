"""The keys of a plan, with their types, defaults and meanings."""

import re
from collections.abc import Mapping
from dataclasses import field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from conductor.plan.values import (
    Amount,
    Chain,
    Command,
    Commands,
    Count,
    Duration,
    Filled,
    Globs,
    Id,
    Ids,
    InsidePath,
    InsidePaths,
    Name,
    Number,
    OneOrMore,
    PositiveCount,
    PositiveDuration,
    Regex,
    Share,
    Subject,
    Text,
    Texts,
    Variable,
)
from conductor.value import Value

BUILT_IN_AGENTS = ("claude", "codex", "gemini", "opencode", "copilot", "qwen")
ROLES = ("agent", "advisor", "reviewer", "repetiteur", "copyist", "critic")


def _resources(amounts: dict[str, float]) -> dict[str, float]:
    """Ray's own are spelt as Ray spells them, since it would take `gpu` for one that no node has."""
    known = {"cpu": "CPU", "gpu": "GPU", "memory": "memory"}
    for name, amount in amounts.items():
        if amount < 0.0001 or (amount > 1 and amount % 1):
            raise ValueError(f"asks for {amount:g} of {name}; Ray takes a fraction from 0.0001 to 1, or a whole number")
    return {known.get(name.lower(), name): amount for name, amount in amounts.items()}


def _confinement(value: object) -> object:
    """A flag arrives as text."""
    if isinstance(value, str):
        value = {"true": True, "false": False}.get(value.lower(), value)
    if not isinstance(value, bool) and value != "agents":
        raise ValueError("must be agents, true or false")
    return value


def _own_home(path: str) -> str:
    if path.startswith("$") or (path.startswith("~") and path.partition("/")[0] != "~"):
        raise ValueError(f"{path!r} is not expanded; begin it with ~/ or /, or give it relative to the project")
    return path


def _site(url: str) -> str:
    if not re.fullmatch(r"https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?(/[\w./~-]*)?", url):
        raise ValueError("must be an address such as https://git.example.com, with no name or password in it")
    return url


def _repo(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*/(?!\.\.?$)[\w.-]+", name):
        raise ValueError("must be owner/name")
    return name


Site = Annotated[Filled, AfterValidator(_site)]
Repo = Annotated[Filled, AfterValidator(_repo)]
Confinement = Annotated[bool | Literal["agents"], BeforeValidator(_confinement)]
OutsidePaths = Annotated[tuple[Annotated[Filled, AfterValidator(_own_home)], ...], OneOrMore]
Resources = Annotated[dict[Filled, Amount], AfterValidator(_resources)]


class Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, populate_by_name=True)


class Alternative(Keys):
    prompt: Filled | None = Field(default=None, description="A prompt in place of the task's own work.")
    run: Command | None = Field(default=None, description="A command in place of the task's own work.")
    agent: Chain = Field(default=(), description="An agent or chain in place of the task's own.")


class FixRule(Keys):
    match: Regex = Field(description="A regular expression, searched for in the error and its output.")
    fix: Text = Field(default="", description="What the musician is told.")
    run: Command | None = Field(default=None, description="A command to run in the workspace first.")
    type: Literal["transient", "recoverable", "critical"] | None = Field(
        default=None, description="Treats the error as `transient`, `recoverable` or `critical`."
    )


class Criterion(Keys):
    text: Filled = Field(description="Something that is true once the goal is met.")
    check: Commands = Field(default=(), description="Commands that judge it, in place of the critic.")


def _criterion(value: object) -> object:
    if not isinstance(value, dict | Criterion):
        return {"text": value}
    if isinstance(value, dict) and not value.keys() & Criterion.model_fields.keys():
        raise ValueError("takes sentences, or {text, check}; in YAML, put quotes around a sentence that holds ': '")
    return value


TypedCriterion = Annotated[Criterion, BeforeValidator(_criterion)]
Criteria = Annotated[tuple[TypedCriterion, ...], OneOrMore, AfterValidator(lambda each: tuple(dict.fromkeys(each)))]


class Agent(Keys):
    type: Filled | None = Field(
        default=None,
        description="`claude`, `codex`, `gemini`, `opencode`, `copilot`, `qwen`, or `acp` with a `command`.",
    )
    command: Command | None = Field(
        default=None, description="Any program, run by `sh -c`: in place of a `type`, or with `type: acp`."
    )
    claims: bool = Field(default=False, description="The command claims its row and writes its heartbeat itself.")
    model: Filled | None = Field(default=None, description="The model to ask for.")
    jobs: PositiveCount | None = Field(default=None, description="The most musicians of this agent at once.")
    reserve: Share = Field(default=0, description="The share of its quota to leave to you, such as `20%`.")
    provides: Texts = Field(default=(), description="Capabilities, for tasks that have `requires`.")
    args: Annotated[tuple[Text, ...], OneOrMore] = Field(default=(), description="More words for its command line.")
    env: dict[Variable, Text] = Field(default={}, description="More variables for its environment.")


class ForgeKeys(Keys):
    type: Literal["github", "gitea"] | None = Field(default=None, description="`github`, or `gitea`, also for Forgejo.")
    url: Site | None = Field(default=None, description="Its address in a browser, such as `https://git.example.com`.")
    repo: Repo | None = Field(default=None, description="The repository, as `owner/name`.")
    poll: PositiveDuration = Field(default=30, description="The wait between two looks at it; a day at most.")


class Task(Keys):
    id: Id = Field(description="One line of up to 200 characters. `task-00` and `fallback-*` are reserved.")
    title: Text = Field(default="", description="A short name. By default the prompt's first line, or the id.")
    prompt: Filled | None = Field(default=None, description="Work for an agent.")
    run: Command | None = Field(default=None, description="A command for `sh -c`, in place of a prompt.")
    external: bool = Field(default=False, description="Launches nothing: any process may claim the task by SQL.")
    needs: Ids = Field(default=(), description="The ids of tasks that must finish first.")
    phase: Number | None = Field(
        default=None, description="Starts after all earlier phases. A task with none neither waits nor holds one up."
    )
    priority: Number = Field(default=0, description="Lower starts first; then the longest chain, then file order.")
    check: Commands = Field(default=(), description="Commands that must exit 0 for this task to land.")
    files: Globs = Field(default=(), description="Globs that it will change. Tasks that overlap never run at once.")
    mentions: Globs = Field(default=(), description="Paths that keep tasks apart as `files` do, but unlock nothing.")
    optional: bool = Field(default=False, description="Skips the task where it would reach the operator.")
    once: bool = Field(default=False, description="Not safe to repeat: any failure goes straight to the operator.")
    alternatives: Annotated[tuple[Alternative, ...], OneOrMore] = Field(
        default=(), description="Other ways to do it, which the Repetiteur tries in order."
    )
    agent: Chain = Field(default=(), description="Its own agent or fallback chain.")
    requires: Texts = Field(default=(), description="Capabilities that its agent must list under `provides`.")
    expect_red: bool = Field(default=False, description="It adds failing tests: suspends the plan's check.")
    corrections: Count | None = Field(default=None, description="Overrides the plan's `corrections`.")
    retries: Count | None = Field(default=None, description="Overrides the plan's `retries`.")
    relaunches: Count | None = Field(default=None, description="Overrides the plan's `relaunches`.")
    stall_after: PositiveDuration | None = Field(default=None, description="Overrides the plan's `stall_after`.")
    timeout: PositiveDuration | None = Field(default=None, description="Overrides the plan's `timeout`.")
    workdir: InsidePath | None = Field(default=None, description="Overrides the plan's `workdir`.")
    resources: Resources = Field(default={}, description="Overrides amounts in the plan's `resources`.")

    @property
    def paths(self) -> tuple[str, ...]:
        """What it may touch. Tasks whose paths overlap never run at once."""
        return self.files + self.mentions


class Settings(Keys):
    """Every key of a plan but its tasks."""

    name: Name = Field(default="", description="Names the run and its branch. By default from the file's name.")
    goal: Text = Field(default="", description="What the whole plan is for. It is in every prompt.")
    accept: Criteria = Field(default=(), description="The [criteria](goals.md) by which the goal is judged at the end.")
    for_a_person: Texts = Field(default=(), description="Steps that go to no agent. The report lists them.")
    mandatory: Texts = Field(default=(), description="Rules in every prompt, which no fix or revision may set aside.")
    jobs: PositiveCount = Field(default=4, description="Live musicians at once; as many checks again.")
    corrections: Count = Field(default=5, description="Fix proposals for one task before the Repetiteur.")
    retries: Count = Field(default=3, description="Transient failures of one task that are simply tried again.")
    backoff: Duration = Field(default=2, description="The wait before the first retry. It doubles each time.")
    relaunches: Count = Field(default=2, description="Crashes of one task that are simply launched again.")
    review_cycles: Count = Field(default=5, description="Rejections by the reviewer before the Repetiteur.")
    consultations: Count = Field(default=3, description="Revisions by an agent, for a task and all added for it.")
    followups: Count = Field(default=3, description="Tasks that a run adds for faults that its agents report.")
    stale_after: PositiveDuration = Field(default=9 * 60, description="How long a session may miss its heartbeat.")
    stall_after: PositiveDuration | None = Field(
        default=None, description="How long a session may show no sign of work: `15m` for agents, else `never`."
    )
    timeout: PositiveDuration = Field(
        default=2 * 3600, description="For one session; for an external task to be claimed, and then to finish."
    )
    grace: Duration = Field(default=5, description="The wait between asking a process to end and killing it.")
    operator_wait: Duration = Field(default=5 * 60, description="The wait for an answer. `0` does not wait.")
    workspace: Literal["worktree", "shared"] | None = Field(
        default=None, description="`worktree` for a plan with a prompt in a git repository, else `shared`."
    )
    workdir: InsidePath = Field(default=".", description="Where commands run, inside the workspace.")
    resources: Resources = Field(
        default={}, description="What a session asks of a [Ray cluster](cluster.md). One `CPU` by default."
    )
    base: Filled = Field(default="HEAD", description="The commit that the run's branch is cut from.")
    setup: Commands = Field(default=(), description="Commands that prepare a workspace.")
    setup_inputs: Globs = Field(
        default=(), description="Globs. In a used workspace, `setup` runs again only when these files differ."
    )
    # Typed as `copy`, a name that pydantic keeps for itself.
    copied: InsidePaths = Field(
        default=(), validation_alias="copy", description="Ignored files to copy into each worktree, such as `.env`."
    )
    check: Commands = Field(default=(), description="Commands that must exit 0 for any task to land.")
    check_at: Literal["task", "phase", "end"] = Field(
        default="task", description="When the plan's check runs: after each `task`, each `phase`, or at the `end`."
    )
    rechecks: Count = Field(default=1, description="Times that a failed check is run again, alone, before it counts.")
    prove: bool = Field(default=False, description="Also runs the checks without each task's work, to see them fail.")
    expect_red: bool = Field(default=False, description="The base fails the check: suspends it until it passes.")
    protect: Globs = Field(default=(), description="Globs that a task may change only if its `files` names them.")
    confine: Confinement = Field(
        default="agents",
        description="What is [confined](security.md): built-in `agents`, all (`true`), or nothing (`false`).",
    )
    writable: OutsidePaths = Field(default=(), description="More paths that a confined session may write.")
    pass_env: Texts = Field(default=(), description="Credentials' variables that sessions keep under `confine: true`.")
    wrap: Filled | None = Field(
        default=None, description="A command put in front of each session's. With it, `confine` defaults to `false`."
    )
    commit_message: Subject = Field(default="{title}", description="A landing's subject. Takes `{id}` and `{title}`.")
    agent: Chain = Field(default=(), description="An agent or fallback chain. By default the first on the PATH.")
    agents: dict[Filled, Agent] = Field(default={}, description="Agents of your own, by name.")
    # None means the built-in agents of the chain; `none` is read as no agent at all.
    advisor: Chain | None = Field(
        default=None, description="Investigates failures. By default the chain's built-in agents; or `none`."
    )
    repetiteur: Chain | None = Field(
        default=None, description="Re-plans a blocked task. By default the chain's built-in agents; or `none`."
    )
    copyist: Chain | None = Field(
        default=None, description="Plans from prose or a goal. By default the chain's built-in agents; or `none`."
    )
    critic: Chain | None = Field(
        default=None, description="Judges the criteria. By default the chain's built-in agents; or `none`."
    )
    reviewer: Chain = Field(default=(), description="Approves or rejects each task before it lands.")
    fallback_after: Duration = Field(
        default=5 * 60, description="A usage limit longer than this moves tasks to the chain's next agent."
    )
    budget_usd: Amount | None = Field(default=None, description="Nothing new starts once this many dollars are spent.")
    budget_tokens: PositiveCount | None = Field(default=None, description="The same, in tokens.")
    fixes: Annotated[tuple[FixRule, ...], OneOrMore] = Field(default=(), description="Rules for errors that you know.")
    error_budget: PositiveCount = Field(default=100, description="Corrections an hour before the operator is asked.")
    strict: bool = Field(default=False, description="Halts where it would ask. On by default with a `task_pool`.")
    task_pool: Command | None = Field(default=None, description="A command that prints more tasks when a slot is idle.")
    post_accept: Command | None = Field(default=None, description="A command to run after each landing.")
    keep_awake: bool = Field(default=True, description="Holds off the machine's idle sleep while there is work.")
    notify: Commands = Field(default=(), description="Commands or Apprise URLs for questions, halts and the run's end.")
    pull_request: Literal["none", "open", "follow"] = Field(
        default="none", description="`open` a [pull request](forges.md) when the run ends, or also `follow` it."
    )
    forge: ForgeKeys | None = Field(default=None, description="Where pull requests go. By default what `origin` says.")
    issue: PositiveCount | None = Field(default=None, description="The issue that the pull request closes.")
    issue_label: Filled | None = Field(
        default=None, description="With `follow`, the run stops once its issue has lost this label."
    )

    @property
    def uses_forge(self) -> bool:
        return bool(self.forge or self.issue) or self.pull_request != "none"

    @property
    def poll(self) -> float:
        return min((self.forge or ForgeKeys()).poll, 24 * 3600)

    def agent_named(self, name: str) -> Agent:
        """An entry of `agents`, or a built-in agent as it comes. Only `type: acp` goes with a `command`."""
        return self.agents.get(name) or Agent(type=name)


class Plan(Value):
    """A plan as it was read, with every layer of settings applied."""

    path: Path
    root: Path
    format: str
    settings: Settings
    tasks: tuple[Task, ...]
    names_agent: bool = False  # `agent` comes from the plan or a flag, not from a config file or the PATH
    own_keys: Mapping[str, Any] = field(default_factory=dict)  # the settings that come from the plan or a flag
    done: frozenset[str] = frozenset()  # ticked in the file
    notes: tuple[str, ...] = ()  # what a reader assumed or left out
    sources: tuple[str, ...] = ()  # the files that the plan was read from, relative to the root
    documents: tuple[str, ...] = ()  # the files beside them that musicians should see
    left_out: tuple[tuple[Task, str], ...] = ()  # in the file but not to be run, each with the reason
    tag: str | None = None  # the Task Master tag that was read
    statuses: tuple[str, ...] = ()  # a Backlog.md project's words for an open task and a finished one
    for_a_person: tuple[str, ...] = ()  # open steps in the file that go to no agent
    origins: Mapping[str, tuple[tuple[str, str], ...]] = field(default_factory=dict)  # (file, id there) to tick
    # The ids that a task's words give in other Unicode forms, by which an older run may know it.
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
