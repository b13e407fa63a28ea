"""When the forge is visited, how long the run stays up for it, and what a failed visit means.

This stands around `course.steer`. Where that would end the run, the branch is published first. A run that follows its
pull request then stays up, and comes to the same point again after each task that the forge gives it.
"""

from collections.abc import Sequence
from dataclasses import replace

from conductor.policy import course, operator
from conductor.policy.actions import Action, AddHold, Ask, Close, Finish, LiftHold, Start, Wake
from conductor.policy.admission import Admission
from conductor.policy.errands import Visit
from conductor.policy.events import Unreached
from conductor.policy.facts import Hold, Question, Response, RunFacts
from conductor.policy.failures import retry
from conductor.policy.forge.facts import RED, REFUSED, SCOPE, Dealings, dealings_of, hold_of, pull_of, remember
from conductor.policy.limits import LONGEST_HOLD

# Seconds.
LONGEST_SILENCE = 14 * 24 * 3600
_LONGEST_BACKOFF = 15 * 60
_LONGEST_LIMIT = 3600  # GitHub counts by the hour


def is_on(run: RunFacts) -> bool:
    return run.settings.pull_request != "none" and not run.shared and not dealings_of(run).waived


def begin(run: RunFacts, questions: Sequence[Question], after_crash: bool) -> list[Action]:
    """Has the forge visited at once after a start, since there may be a new token or a changed pull request."""
    if not run.memory.forge:
        return []
    before, hold = dealings_of(run), hold_of(run)
    fresh = replace(before, visit_at=0, setbacks=0, tried="", published="")
    if not after_crash:
        fresh = replace(fresh, waived=False, stirred_at=0)
    refusals = [Close(question.id) for question in questions if question.subject == REFUSED and not question.answer]
    return [*([LiftHold(hold)] if hold else []), *refusals, remember(fresh)]


def steer(run: RunFacts, overview: course.Overview, admission: Admission) -> list[Action]:
    own = [question for question in overview.questions if question.subject in (REFUSED, RED)]
    others = replace(overview, questions=[question for question in overview.questions if question not in own])
    actions = course.steer(run, others, admission)
    if run.stopping or not course.is_open(run):
        return actions
    if answered := next((question for question in own if question.answer), None):
        return [Close(answered.id), *_act_on(answered, run)]
    if not is_on(run):
        return [*(Close(question.id) for question in own), *actions]
    ending = next((action for action in actions if isinstance(action, Finish)), None)
    if overview.visiting or (ending and ending.status == course.ENDINGS["drain"]):
        return actions
    if refusal := next((question for question in own if question.subject == REFUSED), None):
        return _await_answer(refusal, ending, run) if ending else actions
    return _at_rest(ending, run, others) if ending else [*actions, *_visit(run, Visit())]


def _at_rest(ending: Finish, run: RunFacts, overview: course.Overview) -> list[Action]:
    dealings, settings = dealings_of(run), run.settings
    version = f"{overview.last_landing} {ending.why}"
    if overview.last_landing and version != dealings.published:
        return _visit(run, Visit(version=version, shortfall=ending.why if ending.status else ""))
    if settings.pull_request != "follow" or not (pull_of(run) or settings.issue):
        return [ending]
    if dealings.stirred_at and run.now - dealings.stirred_at > LONGEST_SILENCE:
        return [Finish(ending.status, f"{ending.why}, and nothing has happened on the forge for two weeks")]
    awaits_answer = overview.unsettled or bool(overview.questions)
    if dealings.outbox or ((pull_of(run) or awaits_answer) and not run.hold(*course.ENDINGS)):
        return _visit(run, Visit())
    key = f"ended-{run.memory.starts}"
    if key in dealings.posted or run.hold("drain"):
        return [ending]
    reason = ending.why.partition("\n")[0]
    words = f"The run has ended{'' if pull_of(run) else ', with nothing for a pull request'}: {reason}."
    return [remember(replace(dealings, outbox={key: words}, visit_at=0))]


def _visit(run: RunFacts, order: Visit) -> list[Action]:
    """Starts the visit if it is due.

    A branch that is ready to publish does not wait for the next poll, unless the last visit failed.
    """
    dealings, settings = dealings_of(run), run.settings
    follows = settings.pull_request == "follow" and (pull_of(run) or settings.issue)
    if not (order.version or follows):
        return []
    pause = dealings.visit_at - run.now
    is_new = order.version not in ("", dealings.tried) and not dealings.setbacks
    if is_new or pause <= 0 or pause > max(settings.poll, _LONGEST_LIMIT):  # the clock may have been set back
        return [Start(replace(order, pull=pull_of(run), posts=tuple(dealings.outbox.items())))]
    # A timer keeps the machine awake. A mere look can wait for the daemon's next pulse.
    return [Wake(pause)] if order.version or dealings.outbox else []


def _await_answer(question: Question, ending: Finish, run: RunFacts) -> list[Action]:
    if question.age < run.settings.operator_wait:
        return [Wake(run.settings.operator_wait - question.age)]
    hold = hold_of(run)
    why = f"{ending.why}, but question {question.id}, about the forge, had no answer"
    return [Finish(1, f"{why}\n{hold.detail}" if hold else why)]


def _act_on(question: Question, run: RunFacts) -> list[Action]:
    dealings, hold = replace(dealings_of(run), visit_at=0), hold_of(run)
    if question.answer == "abort":
        return operator.abort(run)
    if question.subject == REFUSED:
        lifted = [LiftHold(hold)] if hold else []
        return [*lifted, remember(replace(dealings, setbacks=0, waived=question.answer == "skip"))]
    if question.answer == "skip":
        return [remember(replace(dealings, excused=dealings.head))]
    return [remember(replace(dealings, repairs=0, repaired="", advice=question.note.strip()))]


def unreached(event: Unreached, run: RunFacts) -> list[Action]:
    """Holds the forge alone after a failed visit, so that tasks go on."""
    dealings, hold = dealings_of(run), hold_of(run)
    is_too_long = hold is not None and run.now - hold.since >= LONGEST_HOLD
    reason = "refused" if is_too_long else event.trouble
    problem = f"The forge has been out of reach for 24 hours. {event.problem}" if is_too_long else event.problem
    actions: list[Action] = [remember(_backed_off(dealings, event, run))]
    if hold and hold.reason == reason:
        return actions
    response = Response.ASK if reason == "refused" else Response.WAIT
    actions += [LiftHold(hold)] if hold else []
    actions.append(operator.failure_of_run("ForgeFailed", "recoverable", problem, response))
    actions.append(AddHold(Hold(SCOPE, reason, problem, hold.since if hold else run.now)))
    if reason == "refused":
        meanings = (
            "Once that is mended, answer retry. A new token in the environment needs `conductor start` again. "
            "Answer skip to go on without the forge."
        )
        actions.append(Ask(REFUSED, problem, ("retry", "skip"), meanings))
    return actions


def _backed_off(dealings: Dealings, event: Unreached, run: RunFacts) -> Dealings:
    backoff = min(retry.backoff(run.settings.backoff, dealings.setbacks, event.problem), _LONGEST_BACKOFF)
    pause = max(backoff, min(event.wait, _LONGEST_LIMIT))
    return replace(dealings, visit_at=run.now + pause, setbacks=dealings.setbacks + 1)
