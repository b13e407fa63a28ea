"""Taking a blocked task to the Repetiteur: who is asked, and what follows from the answer."""

from conductor.policy import agents, errands, messages, operator
from conductor.policy.actions import (
    Action,
    Revise,
)
from conductor.policy.events import (
    Consulted,
)
from conductor.policy.facts import RunFacts, TaskFacts


def order(task: TaskFacts, run: RunFacts) -> errands.Consult:
    """The plan's own alternatives come before any agent."""
    limit = run.settings.consultations
    if task.spec.alternatives:
        return errands.Consult(alternative=task.spec.alternatives[0])
    chain = agents.for_role("repetiteur", task.spec, run.settings)
    if not chain:
        return errands.Consult()
    if task.consultations >= limit:
        return errands.Consult(reason=f"all {limit} consultations for this task are spent")
    return errands.Consult(chain, last=task.consultations + 1 == limit)


def consulted(task: TaskFacts, event: Consulted, run: RunFacts) -> list[Action]:
    # Tasks that were added for one another share their consultations, and another may have spent the last meanwhile.
    is_spent = task.consultations >= run.settings.consultations
    if not event.revision or (is_spent and event.revision.origin == "repetiteur"):
        return operator.ask(task, messages.paragraphs(task.last_error, f"The Repetiteur: {event.words}"), run)
    if not event.reasons_to_wait:
        return [Revise(event.revision)]
    problem = messages.paragraphs(
        f"The Repetiteur proposes a revision that needs your approval: {event.revision.summary}",
        "\n".join(f"- {reason}" for reason in event.reasons_to_wait),
        messages.labelled("The revision", event.words),
        messages.labelled("The error", task.last_error),
    )
    return [Revise(event.revision, apply=False), *operator.ask(task, problem, run, subject="revision")]
