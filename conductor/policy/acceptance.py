"""Whether the goal is met. After the last proof each criterion is judged, and what is unmet is repaired or asked about.

Every decision here follows from the stored rulings and the run's memory, so a new daemon comes to the same one.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from conductor.plan.model import Criterion, Settings
from conductor.policy import agents, errands, messages, operator, repairs
from conductor.policy.actions import (
    Action,
    Ask,
    Close,
    Finish,
    Note,
    RecordFinding,
    RecordRuling,
    Remember,
    Start,
    Tell,
    WithdrawFindings,
)
from conductor.policy.errands import Judge
from conductor.policy.events import Abandoned, Judged
from conductor.policy.facts import CheckResult, Question, RunFacts
from conductor.policy.findings import Finding
from conductor.policy.rulings import Ruling, Verdict, digest, history_of, terms_of
from conductor.value import Value
from conductor.words import clip, some

SUBJECT = "accept"  # of the question
_EVIDENCE = 4000  # characters


class GoalFacts(Value):
    """The run, once every task is finished."""

    tree: str = ""
    rulings: Sequence[Ruling] = ()  # on any tree, oldest first
    task_ids: Collection[str] = ()
    skipped: Sequence[str] = ()  # by the operator
    wishes: Sequence[str] = ()  # the prompts of the tasks that the operator added


class _Case(Value):
    """One criterion, with its ruling so far."""

    number: int
    criterion: Criterion
    ruling: Ruling | None  # on the present tree
    last_fault: str  # the evidence that it was unmet, if no ruling has called it met since

    @property
    def verdict(self) -> Verdict | None:
        return self.ruling.verdict if self.ruling else None

    @property
    def evidence(self) -> str:
        return self.ruling.evidence if self.ruling else ""

    @property
    def account(self) -> str:
        return f"{self.criterion.text}\n{self.evidence}".strip()


def _cases(goal: GoalFacts, run: RunFacts) -> Iterator[_Case]:
    for number, criterion in enumerate(run.settings.accept, 1):
        history = history_of(criterion, goal.rulings, run.settings)
        in_force = (each for each in history if each.tree == goal.tree and each.start in (None, run.memory.starts))
        decided = next((each for each in history if each.verdict != "unknown"), None)
        last_fault = (decided.evidence or "No evidence was given.") if decided and decided.verdict == "unmet" else ""
        yield _Case(number, criterion, next(in_force, None), last_fault)


def critics_of(settings: Settings) -> tuple[str, ...]:
    """The agents that the run may call on as its critic. None, if commands judge everything."""
    return agents.for_role("critic", None, settings) if any(not each.check for each in settings.accept) else ()


# Getting the rulings


def next_order(goal: GoalFacts, run: RunFacts) -> Judge | None:
    """Commands go first, one at a time. The critic then judges all the rest in one session."""
    settings, commit = run.settings, run.memory.gated_commit
    wanting = [case for case in _cases(goal, run) if not case.ruling]
    if by_command := [case for case in wanting if case.criterion.check]:
        case = by_command[0]
        check = errands.Check(case.criterion.check, None, commit, goal.tree, terms_of(case.criterion, settings))
        tries = tuple(replace(check, occasion=f"accept-{number}") for number in range(1 + settings.rechecks))
        return Judge(commit, goal.tree, {case.number: check.terms}, tries=tries)
    if not wanting:
        return None
    terms = {case.number: terms_of(case.criterion, settings) for case in wanting}
    faults = {case.number: case.last_fault for case in wanting if case.last_fault}
    return Judge(commit, goal.tree, terms, critics=critics_of(settings), earlier_faults=faults)


def is_final(result: CheckResult) -> bool:
    """Whether a criterion's command needs no other try."""
    return not result.failure or result.timed_out


def from_command(order: Judge, result: CheckResult, run: RunFacts) -> tuple[Ruling, ...]:
    [terms] = order.terms.values()
    if not result.failure:
        return (Ruling(terms, order.tree, "met", f"`{'; '.join(result.commands)}` exits 0."),)
    verdict: Verdict = "unknown" if result.failure.name == "SetupFailed" else "unmet"
    evidence = clip(messages.account(result.failure), _EVIDENCE)
    return (Ruling(terms, order.tree, verdict, evidence, run.memory.starts),)


def from_critic(
    order: Judge, opinions: Mapping[int, tuple[Verdict, str]], problem: str, run: RunFacts
) -> tuple[Ruling, ...]:
    """`opinions` has a verdict and its evidence by number. `problem` says why any is missing."""
    lack = (
        f"The critic gave no verdict. {problem}" if order.critics else "There is no critic. Set `critic` in the plan."
    )

    def ruling(number: int, terms: str) -> Ruling:
        verdict, evidence = opinions.get(number, ("unknown", lack))
        start = None if number in opinions else run.memory.starts
        return Ruling(terms, order.tree, verdict, clip(evidence.strip(), _EVIDENCE), start)

    return tuple(itertools.starmap(ruling, order.terms.items()))


def judged(event: Judged) -> list[Action]:
    """Records the rulings. If someone has committed to the branch meanwhile, the last proof must run again."""
    return [*map(RecordRuling, event.rulings), *([Remember({"gated": False})] if event.tip_moved else [])]


# What follows from them


def conclude(goal: GoalFacts, questions: Sequence[Question], run: RunFacts) -> list[Action]:
    """For a run that has passed the last proof, and has nothing at work. `questions` are those about the goal."""
    if order := next_order(goal, run):
        news = [Note("notice", f"the critic judges {_criteria(len(order.terms))}")] if order.critics else []
        return [*news, Start(order)]
    cases = list(_cases(goal, run))
    outcome = digest([case.ruling for case in cases]) if cases else ""
    if outcome != run.memory.weighed:
        outdated = [Close(question.id) for question in questions if not question.answer]
        return [Remember({"weighed": outcome}), *outdated, *_publish(cases)]
    if unmet := [case for case in cases if case.verdict == "unmet"]:
        return _deal_with(unmet, goal, next(iter(questions), None), run)
    if questions:
        return [Close(question.id) for question in questions]
    if unmended := [case for case in cases if case.last_fault and case.ruling and case.ruling.is_for_want_of_a_judge]:
        return [Finish(1, f"what was unmet could not be judged again: {_accounts(unmended)}")]
    if unknown := sum(case.verdict == "unknown" for case in cases):
        return [Finish(0, f"every task is finished, but {_criteria(unknown)} could not be judged")]
    return [Finish(0, "every task is finished, and the goal is met" if cases else "every task is finished")]


def review_questions(questions: Sequence[Question], unsettled: bool, run: RunFacts) -> list[Action]:
    """Acts on an abort at once. Withdraws the question if there is new work, since that may meet the goal."""
    for question in questions:
        if question.answer == "abort":
            return [Close(question.id), *operator.abort(run)]
    return [Close(question.id) for question in questions if unsettled and not question.answer]


def _publish(cases: Sequence[_Case]) -> Iterator[Action]:
    yield WithdrawFindings("accept")
    for case in cases:
        if case.verdict != "met":
            words = "Not met" if case.verdict == "unmet" else "Not judged"
            yield RecordFinding(Finding("accept", detail=f"{words}: {case.account}"))
            yield Note("warning", f"{words.lower()}: {case.criterion.text}")
    if cases:
        yield Note("notice", f"criteria met: {sum(case.verdict == 'met' for case in cases)} of {len(cases)}")


def _deal_with(unmet: Sequence[_Case], goal: GoalFacts, question: Question | None, run: RunFacts) -> list[Action]:
    memory, settings = run.memory, run.settings
    problem = f"the goal is not met: {_accounts(unmet)}"
    if not settings.agent:
        return [Finish(1, problem)]
    if question and question.answer:
        afresh = Remember({"repairs": 1, "overlooked": list(goal.skipped)})
        return [Close(question.id), afresh, *_repair(unmet, goal, question.note, run)]
    if question:
        return [Finish(1, problem)] if question.age >= settings.operator_wait else []
    if skipped := [task_id for task_id in goal.skipped if task_id not in memory.overlooked]:
        reason = f"You skipped {some(skipped)}, and a repair might do that work after all."
    elif memory.repairs >= repairs.LIMIT:
        reason = f"The run's {repairs.LIMIT} repairs are spent."
    else:
        return [Remember({"repairs": memory.repairs + 1}), *_repair(unmet, goal, "", run)]
    if settings.strict:
        return operator.halt(run, f"hard failure: {problem}")
    meanings = (
        f"Answer retry for up to {repairs.LIMIT} more repairs; your note goes to the first. "
        "If a criterion is wrong, change `accept` in the plan, and run conductor amend or start again."
    )
    return [
        Ask(SUBJECT, messages.paragraphs(f"The {problem.removeprefix('the ')}", reason), ("retry", "abort"), meanings)
    ]


def _repair(unmet: Sequence[_Case], goal: GoalFacts, note: str, run: RunFacts) -> list[Action]:
    faults = [(case.criterion.text, case.evidence) for case in unmet]
    repair = repairs.for_criteria(faults, goal.wishes, note, goal.task_ids)
    repairing = run.memory.repairing | {repair.id: [digest(case.criterion) for case in unmet]}
    return [Remember({"repairing": repairing}), repairs.adding(repair, "the goal is not met")]


def after_edit(run: RunFacts) -> list[Action]:
    """Removes each unfinished repair whose criterion the operator has changed or taken out."""
    present = set(map(digest, run.settings.accept))
    outdated = [task_id for task_id, criteria in run.memory.repairing.items() if not present.issuperset(criteria)]
    return [Tell(task_id, Abandoned("a criterion that it was to meet has changed")) for task_id in outdated]


def _accounts(cases: Sequence[_Case]) -> str:
    return messages.paragraphs(*(clip(case.account, 1000) for case in cases[:10]))


def _criteria(number: int) -> str:
    return "1 criterion" if number == 1 else f"{number:,} criteria"
