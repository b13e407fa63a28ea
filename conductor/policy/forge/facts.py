"""What the policy knows of a run's dealings with its forge."""

from collections.abc import Mapping, Sequence
from dataclasses import field

from conductor.policy.actions import Remember
from conductor.policy.facts import Hold, RunFacts
from conductor.value import Value

SCOPE = "forge"  # of its holds
REFUSED, RED = "forge", "forge_ci"  # the subjects of its questions
ID_PREFIX = "pr-"  # of the tasks that it adds


class Dealings(Value):
    """Kept in the run's memory. The forge itself and the tasks' ids are what keep anything from happening twice."""

    visit_at: float = 0
    setbacks: int = 0  # visits in a row that failed
    waived: bool = False  # the operator said to go on without the forge
    # A version names the branch and the report as they were when the run came to rest.
    tried: str = ""
    published: str = ""
    over: int = 0  # a pull request that was merged or closed
    outbox: dict[str, str] = field(default_factory=dict)  # comments to post, by key
    posted: list[str] = field(default_factory=list)
    head: str = ""  # the pull request's
    stirred_at: float = 0  # when anything last happened there
    # CI
    repairs: int = 0  # in a row
    repaired: str = ""  # the head that the last one was for
    failing: list[str] = field(default_factory=list)  # the jobs that it was for
    excused: str = ""  # a head that the operator lets fail
    advice: str = ""  # the operator's, for the next repair


class AddedTask(Value):
    is_settled: bool
    is_complete: bool
    commit: str  # empty if it landed none


class OpenQuestion(Value):
    id: int
    task_id: str
    subject: str
    problem: str
    choices: tuple[str, ...]
    of_command: bool = False  # its task has `run`, so that other work for it would be a shell command


class Desk(Value):
    """The parts of the run that a visit bears on."""

    tasks: Mapping[str, AddedTask]  # those that the forge gave rise to
    questions: Sequence[OpenQuestion]
    at_rest: bool  # every task is settled


def dealings_of(run: RunFacts) -> Dealings:
    return Dealings(**run.memory.forge)


def remember(dealings: Dealings) -> Remember:
    return Remember({"forge": vars(dealings)})


def hold_of(run: RunFacts) -> Hold | None:
    return next((hold for hold in run.holds if hold.scope == SCOPE), None)


def pull_of(run: RunFacts) -> int | None:
    """The number of the run's pull request, unless that is over."""
    known = run.memory.pull_request
    return known["number"] if known and known["number"] != dealings_of(run).over else None
