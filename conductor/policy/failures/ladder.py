"""The response to a failure: retry, relaunch or correct; then the Repetiteur; then the operator.

A response is chosen once, from the task's earlier failures, and recorded with the failure. Each later step carries it
a little further, so a daemon may die at any point in between.
"""

from dataclasses import replace

from conductor.plan.model import FixRule, Settings
from conductor.policy import agents, errands, messages, operator
from conductor.policy.actions import (
    Action,
    End,
    FreshConversation,
    Mark,
    Move,
    Note,
    Record,
    RecordFix,
    Say,
    Start,
    Wake,
)
from conductor.policy.events import Advised
from conductor.policy.facts import Failure, Response, RunFacts, TaskFacts, count_of
from conductor.policy.failures import context_window, rules
from conductor.policy.failures.history import repeats
from conductor.policy.failures.retry import LONGEST_BACKOFF, backoff
from musician.states import CONDUCTOR, State

FREE_CONFLICTS = 3
FREE_HANDOFFS = 10
SAME_FAILURES = 3  # in a row, after which an agent starts afresh
_BEYOND_CORRECTION = {
    "NeedsOperator": Response.ASK,
    "NoCapableAgent": Response.ASK,
    "Interrupted": Response.ASK,
    "GaveUp": Response.ESCALATE,
    "ReviewerFailed": Response.ESCALATE,
}


def fail(task: TaskFacts, failure: Failure, run: RunFacts) -> list[Action]:
    """For a failure that Conductor saw. A musician that reports one has already written the state and the message."""
    return [
        Mark({"last_error": failure.summary}),
        Say("error", messages.account(failure), failure.session_id or CONDUCTOR),
        Move(State.ERROR, failure.summary, release=task.musician is None),
        *record(task, failure, run),
    ]


def record(task: TaskFacts, failure: Failure, run: RunFacts) -> list[Action]:
    failure, too_slow = rules.apply(run.settings.fixes, failure, task.failures)
    warnings = [
        Note("warning", f"the rule {rule.match!r} was too slow on this output, and was passed over; simplify it")
        for rule in too_slow
    ]
    response = _response(failure, task, run)
    failure = replace(failure, response=response, delay=_delay(failure, response, task, run))
    if response is Response.HALT:
        severity = "critical error" if failure.type == "critical" else "hard failure"
        return [
            *warnings,
            Record(failure),
            *operator.hold_for_halt(run, f"{severity} in {task.spec.id}: {failure.summary}"),
        ]
    return [*warnings, Record(failure)]


def _response(failure: Failure, task: TaskFacts, run: RunFacts) -> Response:
    if failure.type == "critical":
        return Response.HALT
    if failure.type == "context":
        return Response.ADVISE
    if task.spec.once or (task.on_trial and failure.type != "agent"):
        return Response.ASK
    if failure.type == "agent":
        return Response.WAIT
    if failure.is_about_findings:  # once for each kind, which the inspection sees to
        return Response.RECONSIDER
    if failure.name in _BEYOND_CORRECTION:
        return _BEYOND_CORRECTION[failure.name]
    if failure.name == "ClaimBlocked":
        return Response.ASK if any(f.name == failure.name for f in task.failures) else Response.HAND_OFF
    return _within_counts(failure, task, run.settings)


def _within_counts(failure: Failure, task: TaskFacts, settings: Settings) -> Response:
    """The mildest response that fits, and that the task has not used up."""

    def within(response: Response, limit: int) -> bool:
        return task.count(response) < limit

    if failure.type == "review":
        return Response.REWORK if within(Response.REWORK, settings.review_cycles) else Response.ESCALATE
    if failure.type == "handoff" and within(Response.HAND_OFF, FREE_HANDOFFS):
        return Response.HAND_OFF
    if failure.type == "transient" and within(Response.RETRY, count_of("retries", task.spec, settings)):
        return Response.RETRY
    crashed = failure.type in ("crash", "handoff")
    if crashed and within(Response.RELAUNCH, count_of("relaunches", task.spec, settings)):
        return Response.RELAUNCH
    is_collision = failure.name == "MergeConflict" and task.added.by != "sync"  # a sync is there to resolve one
    if settings.strict and (crashed or is_collision):
        return Response.HALT
    if failure.name == "MergeConflict" and not failure.reported and within(Response.RESOLVE, FREE_CONFLICTS):
        return Response.RESOLVE
    if within(Response.CORRECT, count_of("corrections", task.spec, settings)):
        return Response.CORRECT
    return Response.ESCALATE


def _delay(failure: Failure, response: Response, task: TaskFacts, run: RunFacts) -> float:
    if response not in (Response.RETRY, Response.RELAUNCH):
        return 0
    earlier = task.count(response) - (response is Response.RELAUNCH)  # the first relaunch is immediate
    wait = backoff(run.settings.backoff, earlier, f"{task.spec.id} {task.move_id}") if earlier >= 0 else 0
    return min(max(wait, failure.delay), LONGEST_BACKOFF)


def carry_out(task: TaskFacts, failure: Failure, run: RunFacts) -> list[Action]:
    if task.age < failure.delay:
        return [Wake(failure.delay - task.age)]
    match failure.response:
        case Response.ADVISE:
            return context_window.answer(task, failure)
        case Response.RETRY:
            return _propose(task, "resumption", messages.resumption(failure), "retry")
        case Response.RELAUNCH | Response.HAND_OFF:
            text = messages.paragraphs(messages.handoff(failure), context_window.caution_for_successor(task, failure))
            afresh = [FreshConversation(task.agent)] if failure.type == "handoff" or failure.name == "Handoff" else []
            return [*afresh, *_propose(task, "handoff", text, "relaunch")]
        case Response.REWORK:
            text = messages.paragraphs("The reviewer sent the work back.", failure.evidence)
            if task.state is State.NEEDS_REVIEW and task.owner:
                return [Say("rejection", text), Move(State.REVIEW_FAILED, failure.summary)]
            return _propose(task, "rejection", text, "sent back by the reviewer")
        case Response.CORRECT if order := _search_for_fix(task, failure, run):
            return [Start(order)]
        case Response.CORRECT | Response.RESOLVE | Response.RECONSIDER:
            return correct(task, failure, Advised(), run)
        case Response.WAIT:
            return [Move(State.PENDING, failure.summary, release=True)]
        case Response.ESCALATE:
            return escalate(task, failure.summary)
        case Response.ASK:
            return end_musician(task) if task.musician else operator.ask_about(task, failure, run)
        case _:
            return end_musician(task)


def rule_for(failure: Failure, run: RunFacts) -> FixRule | None:
    fixes = run.settings.fixes
    # An edit of the plan may have removed the rule since it matched.
    return fixes[failure.rule] if failure.rule is not None and failure.rule < len(fixes) else None


def advisors(task: TaskFacts, failure: Failure, run: RunFacts) -> tuple[str, ...]:
    """The advisors to ask. None for a first failure, which an agent can usually mend from the evidence alone."""
    first = all(earlier.type in ("agent", "context") or earlier.is_about_findings for earlier in task.failures[:-1])
    if rule_for(failure, run) or (first and not failure.reported):
        return ()
    return agents.for_role("advisor", task.spec, run.settings)


def menders(task: TaskFacts, failure: Failure, run: RunFacts) -> tuple[str, ...]:
    """The agents that may apply a fix for a `run` task, since a command cannot act on advice.

    The plan must name them.
    """
    if not task.spec.run or rule_for(failure, run) or not (run.names_agent or task.spec.agent):
        return ()
    return agents.built_in(task.spec.agent or run.settings.agent, run.settings)


def _search_for_fix(task: TaskFacts, failure: Failure, run: RunFacts) -> errands.Correct | None:
    """None if there is nobody to ask and nothing to run, so that the evidence is the fix."""
    order = errands.Correct(rule_for(failure, run), advisors(task, failure, run), menders(task, failure, run))
    return order if (order.rule and order.rule.run) or order.advisors or order.menders else None


def correct(task: TaskFacts, failure: Failure, advice: Advised, run: RunFacts) -> list[Action]:
    if advice.escalate:
        reason = f"the advisor says that the fix lies outside the task: {advice.root_cause} {advice.fix}".strip()
        return [RecordFix(reason, Response.ESCALATE)]
    if failure.response is Response.CORRECT and (rule := rule_for(failure, run)):
        advice = replace(advice, fix=rule.fix or "The plan's own remedy was run. Try again.")
    limit = count_of("corrections", task.spec, run.settings)
    text = messages.fix_proposal(task, failure, advice, limit)
    actions = [
        RecordFix(messages.cure(failure, advice)),
        Mark({"corrections": task.count(Response.CORRECT)}),
        *_propose(task, "fix_proposal", text, text.partition("\n")[0]),
    ]
    if task.spec.prompt and repeats(task.failures) % SAME_FAILURES == 0:
        successor = agents.next_in_chain(task.agent, task.spec, run.settings)
        actions.append(FreshConversation(successor))
        # A `command` agent has no conversation to forget, so it is ended only if another agent takes over.
        if task.musician and (task.musician.built_in or successor != task.agent):
            actions += end_musician(task)
    return actions


def escalate(task: TaskFacts, why: str) -> list[Action]:
    return end_musician(task) if task.musician else [Move(State.ESCALATED, why, release=True)]


def end_musician(task: TaskFacts) -> list[Action]:
    return [End("stopped")] if task.musician and not task.musician.ending else []


def _propose(task: TaskFacts, message_type: str, text: str, why: str) -> list[Action]:
    return [Say(message_type, text), Move(State.FIX_PROPOSED, why, release=task.state is State.EXITED)]
