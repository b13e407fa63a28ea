"""What to believe of a task once the database has been restored or rebuilt. The branch outranks a backup."""

from conductor.policy.events import Event, Failed, Rewritten, Settled
from conductor.policy.facts import Failure, Standing
from conductor.workspace.change import Landing
from musician.states import FINISHED, State


def news_of(task: Standing, landing: Landing | None, traced: bool) -> Event | None:
    """`landing` is its newest commit. `traced` says that a session of it has left a folder behind."""
    complete = task.state is State.COMPLETE
    if landing and landing.note != "reverted":
        known = complete and task.landing == landing.commit
        return None if known else Settled("complete", "found on the branch", landing.commit, landing.note)
    if landing and complete:
        return Rewritten("its commit was reverted")
    about_to_run = task.state in (State.PENDING, State.WATCHING, State.FIX_PROPOSED) and not task.musician
    if traced and task.spec.once and about_to_run:
        return Failed(Failure("Interrupted", "recoverable", "it has run, but the record of how that went was lost"))
    return None


def looks_new(task: Standing) -> bool:
    return task.state not in FINISHED and not task.musician and not task.started
