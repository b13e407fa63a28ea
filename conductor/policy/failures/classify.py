"""Names a failure, from how a session ended or from what a musician reported."""

import signal

from conductor.agents.adapter import Trouble
from conductor.policy.facts import Failure, FailureType, Outcome, TaskFacts
from conductor.policy.failures.evidence import excerpt
from conductor.words import clip
from musician.denials import DENIED, looks_denied
from musician.states import State

TRANSIENT = {"ConnectionTimeout", "RateLimitExceeded", "ServiceUnavailable", "TemporaryFailure", "ResourceLocked"}
CRITICAL = {
    "OutOfMemoryError",
    "DataCorruptionError",
    "SecurityBreachDetected",
    "CoreComponentFailure",
    "InfiniteLoopDetected",
    "SystemResourceExhaustion",
}
CONTEXT_WARNING = "context_exhaustion_warning"
_TEMPORARY_FAILURE, _NOT_FOUND = 75, 127
# How a shell reports a child that one of these ended.
_FATAL = {128 + number for number in (signal.SIGABRT, signal.SIGKILL, signal.SIGSEGV, signal.SIGTERM)}
_EVIDENCE = 8000


def named(error: str, evidence: str = "", session_id: str | None = None, *, reported: bool = False) -> Failure:
    """An error's name is its text up to the first colon."""
    name, _, message = (part.strip() for part in error.partition(":"))
    kind: FailureType = "recoverable"
    if name in TRANSIENT:
        kind = "transient"
    elif name in CRITICAL:
        kind = "critical"
    elif name == CONTEXT_WARNING:
        kind = "context"
    name, message = clip(name, 200) or "UnknownError", clip(message, 1000)
    return Failure(name, kind, message, clip(evidence, _EVIDENCE), session_id, reported, output=evidence)


def reported(task: TaskFacts) -> Failure:
    details = task.report or ""
    error = task.last_error or details.partition("\n")[0]
    return named(error, "" if details.strip() == error.strip() else details, task.owner, reported=True)


def was_interrupted(outcome: Outcome) -> bool:
    """Whether a stop, a reboot or a full disk ended the session. None of these counts as a failure."""
    exit, ending = outcome.exit, outcome.session.ending
    if exit.how == "exited" and exit.status == 0 and not exit.disk_full:
        return False
    if exit.disk_full:
        return of_outcome(outcome) is not None
    return ending != "stale" and (ending == "stopped" or exit.how in ("stopped", "rebooted"))


def trouble_of(outcome: Outcome) -> Trouble | None:
    session = outcome.session
    if outcome.exit.no_workdir:
        return None
    if session.built_in and outcome.exit.status == _NOT_FOUND and not outcome.reading.conversation:
        return Trouble("not_installed", f"{session.adapter} could not be started. Install it, or put it on the PATH.")
    trouble = outcome.reading.trouble
    was_ended_from_outside = outcome.exit.how not in ("exited", "lingered", "stalled", "timeout")
    return None if trouble and trouble.kind == "breakdown" and was_ended_from_outside else trouble


def of_outcome(outcome: Outcome, command: str | None = None) -> Failure | None:
    """None if the session did its work. An agent's events outrank its exit status."""
    exit, reading, session = outcome.exit, outcome.reading, outcome.session
    subject = f"`{clip(command.strip(), 300)}`" if command else session.agent or "the command"
    if exit.no_workdir and session.built_in:
        return _failure(outcome, "ConfigurationError", "recoverable", "its `workdir` is not a folder of the workspace")
    if trouble := trouble_of(outcome):
        return Failure("".join(map(str.title, trouble.kind.split("_"))), "agent", trouble.message, "", session.id)
    if reading.context_full:
        return _failure(outcome, "ContextFull", "handoff", "the conversation outgrew the model's context")
    if reading.conversation_lost:
        return _failure(outcome, "ConversationLost", "handoff", f"{subject} no longer knows the conversation")
    if reading.request_refused:
        return _failure(
            outcome, "RequestRefused", "handoff", f"the provider refused the conversation: {reading.request_refused}"
        )
    if reading.error:
        error = named(reading.error, reading.words, session.id, reported=not session.built_in)
        return Failure(**{**vars(error), "delay": reading.retry_after or 0})
    if reading.finished and (not reading.may_go_on or (exit.how, exit.status) == ("exited", 0)):
        return None
    return _of_exit(outcome, subject)


def _of_exit(outcome: Outcome, subject: str) -> Failure | None:
    exit, reading, session = outcome.exit, outcome.reading, outcome.session
    if cause := _cause_of_crash(outcome):
        return _failure(outcome, "SessionCrashed", "crash", f"{subject} {cause}")
    if exit.how == "timeout":
        return _failure(outcome, "Timeout", "recoverable", f"{subject} was still running after {exit.seconds:.0f} s")
    if exit.how == "flooded":
        return _failure(outcome, "CommandFailed", "recoverable", f"{subject} wrote over 1 GB of output")
    if exit.status == _TEMPORARY_FAILURE:
        return _failure(outcome, "TemporaryFailure", "transient", f"{subject} exited with status {exit.status}")
    if exit.status or reading.finished is False:
        return _failure(outcome, "CommandFailed", "recoverable", f"{subject} exited with status {exit.status or 0}")
    if session.built_in:
        return _failure(outcome, "SessionCrashed", "crash", f"{subject} left in the middle of its turn")
    return None


def _failure(outcome: Outcome, name: str, kind: FailureType, message: str) -> Failure:
    exit, reading, session = outcome.exit, outcome.reading, outcome.session
    told = reading.words if session.built_in and reading.words else outcome.output
    if exit.confined and looks_denied(told):
        message = f"{message}. {DENIED}"
    return Failure(name, kind, message, excerpt(told), session.id, output=outcome.output)


def _cause_of_crash(outcome: Outcome) -> str | None:
    exit = outcome.exit
    if outcome.session.ending == "stale" and exit.how != "exited":
        return "was ended: its heartbeat had gone stale"
    if exit.how == "stalled":
        return "was ended: it showed no output, changed no file and used next to no CPU"
    if exit.how == "signalled" or (exit.how == "exited" and exit.status in _FATAL):
        return f"was ended by signal {exit.status - 128}" if exit.status else "was ended by a signal"
    if exit.how in ("vanished", "stopped", "rebooted", "unclaimed"):
        return "lost the process that supervised it"
    return None


def of_leaving(task: TaskFacts) -> Failure:
    """The failure of a musician that set `exited`, or left before it had acted on a review."""
    last = task.failures[-1] if task.failures else None
    error = reported(task)
    after_error = task.previous is State.ERROR or (last is not None and last.reported and last.session_id == task.owner)
    straight_after = task.previous in (State.ERROR, State.FIX_PROPOSED) and after_error
    notes = clip(task.report or "", _EVIDENCE)
    if straight_after and (error.type == "critical" or error.name == "NeedsOperator"):
        return error
    if straight_after and error.type != "context" and task.retry_count >= 5:
        return Failure(
            "GaveUp", "recoverable", f"the musician left after five errors; {error.summary}", notes, task.owner
        )
    free = after_error or task.state is not State.EXITED
    return Failure("Handoff", "handoff" if free else "crash", "the musician left without finishing", notes, task.owner)


def is_worth_retrying(failure: Failure, outcome: Outcome) -> bool:
    """For a helper role: not if it is set up wrongly, nor if its crashes have already spent `relaunches`."""
    set_up_wrongly = outcome.exit.status in (_NOT_FOUND, _NOT_FOUND - 1) or failure.name == "ConfigurationError"
    return not set_up_wrongly and failure.type != "crash"
