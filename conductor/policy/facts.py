"""What the policy is shown: a task and the run, as they stand."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from enum import StrEnum
from typing import Any, Literal

from conductor.agents.adapter import Reading
from conductor.forge.records import PullRequest
from conductor.plan.added import NOT_ADDED, Added
from conductor.plan.model import Settings, Task
from conductor.plan.revision import Revision
from conductor.policy.landing.tallies import Tally
from conductor.value import Value
from musician.spec import Exit
from musician.states import State

# The scopes of holds, beside one for each agent.
RUN, LANDING = "run", "landing"

# The name of the failure with which work goes back once, for a finding.
SENT_BACK = "SentBack"

# The first four are the ladder's. The others are no fault of the task's work, or have a count of their own.
FailureType = Literal["transient", "crash", "recoverable", "critical", "review", "handoff", "context", "agent"]
Ending = Literal["stopped", "left", "stale", "claim_blocked"]

# Why a check is run: for the verdict on a tree, as an experiment of `blame.py`, for `prove`, or in the last proof.
Purpose = Literal["verdict", "recheck", "probe", "parent", "prove", "regression"]


class Response(StrEnum):
    """What follows a failure. A count is the number of a task's failures that had one response."""

    RETRY = "retry"
    RELAUNCH = "relaunch"
    CORRECT = "correct"
    RESOLVE = "resolve"  # a conflict goes back, and spends no correction
    RECONSIDER = "reconsider"  # a finding goes back, and spends no correction
    REWORK = "rework"  # a rejection goes back
    HAND_OFF = "hand_off"
    ADVISE = "advise"  # on a context warning
    WAIT = "wait"  # for an agent
    ESCALATE = "escalate"
    ASK = "ask"
    HALT = "halt"


class Failure(Value):
    name: str
    type: FailureType
    message: str
    evidence: str = ""
    session_id: str | None = None
    reported: bool = False  # by the musician itself
    output: str = ""  # more than the evidence holds, for rules to match; it is not stored
    # The ladder fills in the rest.
    response: Response | None = None
    delay: float = 0
    rule: int | None = None
    matched: str = ""
    fix: str = ""
    move_id: int = 0
    cause: Literal["", "collision", "markers", "one_side"] = ""  # which kind of MergeConflict it is

    @property
    def is_about_findings(self) -> bool:
        """Whether the inspection sent the work back.

        It spends no count, so a musician's own report of that name is not believed.
        """
        return self.name == SENT_BACK and not self.reported

    @property
    def summary(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name


class Session(Value):
    id: str
    task_id: str
    role: str
    agent: str | None = None
    adapter: str | None = None
    claims_itself: bool = False
    ending: Ending | None = None
    move_id: int = 0
    slot: int = 0
    workspace: str = ""
    total_usd: float | None = None  # what its conversation had spent before it
    total_tokens: int = 0

    @property
    def built_in(self) -> bool:
        return self.adapter not in (None, "command")


class Outcome(Value):
    """How a session went."""

    session: Session
    exit: Exit
    output: str = ""  # the end of what it printed
    reading: Reading = field(default_factory=Reading)


class CheckResult(Value):
    owner: str | None  # the task whose own check it is; None for the plan's
    commands: tuple[str, ...]
    terms: str  # a digest of all that decides the result, apart from the tree
    commit: str
    tree: str
    failure: Failure | None = None
    seconds: float | None = None  # None if it did not have to run
    session_id: str | None = None
    fresh: bool = False  # its workspace held nothing from earlier
    alone: bool = False  # no other check ran beside it
    purpose: Purpose = "verdict"
    status: int | None = None  # that it exited with
    timed_out: bool = False
    tallies: tuple[Tally, ...] = ()  # of the tests that it ran


class OwnCheck(Value):
    """The check of a task that has landed."""

    task: Task
    tree: str  # that it passed on
    commands: tuple[str, ...] = ()  # those of them that the last proof has not run for another task


class Question(Value):
    id: int
    subject: str
    answer: str | None = None
    note: str = ""
    age: float = 0


class Hold(Value):
    scope: str
    reason: str
    detail: str
    since: float
    until: float | None = None
    strikes: int = 0


class TaskFacts(Value):
    """One task. Its times are in seconds for which the daemon was awake."""

    spec: Task
    state: State
    move_id: int = 0  # changes with every move
    added: Added = NOT_ADDED
    revisions: Mapping[str, State] = field(default_factory=dict)  # the tasks that revise it; read once it has landed
    previous: State | None = None
    why: str = ""  # the reason for Conductor's last move
    owner: str | None = None
    musician: Session | None = None  # Conductor's own, until all of its processes are gone
    agent: str | None = None
    last_error: str = ""
    retry_count: int = 0
    report: str | None = None  # the musician's message about the present state
    failures: tuple[Failure, ...] = ()  # since counts last started afresh
    question: Question | None = None
    proposal: Revision | None = None  # one that waits for approval
    skip_reason: str | None = None
    started: bool = False
    on_trial: bool = False
    rerun: bool = False  # it has landed before, with this very prompt
    forced: bool = False
    unheard: bool = False  # no musician has been given the words of a `tell` yet
    recorded: str | None = None  # the commit that the branch may be moving to; empty if there is nothing to commit
    landed: str = ""  # its newest commit that is not reverted
    accept_due: bool = False
    accepts_next: bool = False  # no earlier landing still waits for `post_accept`
    consultations: int = 0  # spent; only read while it is with the Repetiteur
    age: float = 0  # in this state
    silence: float = 0  # since its heartbeat was seen to change
    owner_died: bool = False  # the process whose pid the owner gave is gone

    @property
    def failure(self) -> Failure | None:
        """The failure that put the task in its present state, if one did."""
        return self.failures[-1] if self.failures and self.failures[-1].move_id == self.move_id else None

    @property
    def is_landing(self) -> bool:
        """Its commit, or its revert, is recorded. The branch may have moved already, so nothing may interrupt it."""
        return self.recorded is not None

    def count(self, response: Response) -> int:
        return sum(failure.response is response for failure in self.failures)


class Memory(Value):
    """What the run remembers across restarts."""

    prepared: bool = False  # setup and the plan's check have passed on the base
    examined: bool = False  # the agents, since this daemon started
    examined_at: float = 0
    seen: dict[str, str] = field(default_factory=dict)  # of each agent at its last examination, to tell a change by
    payers: dict[str, str] = field(default_factory=dict)  # what pays for each agent
    returns: dict[str, int] = field(default_factory=dict)  # how often each was put back to work since it last ran
    phase: float | None = None  # the one that is open
    red: bool = False  # the plan's check is expected to fail
    gated: bool = False  # the plan's check has run on the tip, and no task has started since
    green: dict[str, str] | None = None  # the commit, tree and terms of the plan's check's newest pass on the branch
    tallied: dict[str, Any] | None = None  # the tree, terms and tallies of its newest result that stands
    failures_running: int = 0  # how often in a row the plan's check has failed, counted up to 2
    probes: int = 0  # how many probes began, prolonged or ended an outage
    probe_at: float = 0
    clashes: dict[str, str] = field(default_factory=dict)  # checks that passed only alone: each session's task
    serial_checks: bool = False
    right_of_way: dict[str, list[str]] = field(default_factory=dict)  # each holder's paths, the earliest first
    # For each task that was rewritten while it was landing, the fields of that event.
    rewritten: dict[str, dict[str, Any]] = field(default_factory=dict)
    check_seconds: float | None = None  # what the plan's check usually takes
    gated_commit: str = ""  # the branch's tip when the gate last ran
    gated_tree: str = ""
    repairs: int = 0
    # Each repair of the goal, with the digests of its criteria.
    repairing: dict[str, list[str]] = field(default_factory=dict)
    weighed: str = ""  # a digest of the rulings that the `accept` findings were last made from
    overlooked: Sequence[str] = ()  # skipped tasks, in spite of which the operator has asked for repairs
    starts: int = 0  # how often the operator has started the run; restarts after a crash do not count
    rounds: int = 0  # of the run's own errands, so that none takes an earlier one's result for its own
    pool_round: int = 0
    pool_pause: float = 0
    pool_after: float = 0
    cost_usd: float = 0
    tokens: int = 0
    extended: dict[str, float] = field(default_factory=dict)  # budgets that the operator raised
    warned: dict[str, float] = field(default_factory=dict)  # limits, each as it was when the warning was given
    pull_request: PullRequest | None = None  # of the run's branch
    forge: dict[str, Any] = field(default_factory=dict)  # the fields of its `Dealings`
    corrections_since: float = 0  # earlier ones no longer count against the error budget


class RunFacts(Value):
    settings: Settings
    now: float = 0  # seconds since the epoch
    holds: tuple[Hold, ...] = ()
    memory: Memory = field(default_factory=Memory)
    names_agent: bool = False
    attending: bool = True  # False for a command that only carries out a request

    def hold(self, *reasons: str) -> Hold | None:
        """The hold on the whole run that has the first of these reasons."""
        own = {hold.reason: hold for hold in self.holds if hold.scope == RUN}
        return next((own[reason] for reason in reasons if reason in own), None)

    @property
    def stopping(self) -> Hold | None:
        return self.hold("halt", "refusal", "stop", "given_up", "over")

    @property
    def shared(self) -> bool:
        return self.settings.workspace == "shared"


def count_of(key: Literal["corrections", "retries", "relaunches"], task: Task, settings: Settings) -> int:
    own: int | None = getattr(task, key)
    return own if own is not None else int(getattr(settings, key))


def timeout_of(task: Task | None, settings: Settings) -> float:
    return task.timeout if task and task.timeout is not None else settings.timeout


def workdir_of(task: Task | None, settings: Settings) -> str:
    return task.workdir if task and task.workdir is not None else settings.workdir
