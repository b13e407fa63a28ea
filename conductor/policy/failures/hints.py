"""The commands that go on from a failure."""

import shlex
from collections.abc import Sequence
from typing import Literal, TypedDict

Kind = Literal["contract_validation", "security_violation", "runtime_error", "unknown"]

_CONTRACT = {"CheckFailed", "NoChange", "Rejected", "ReviewerFailed"}
_RUNTIME = {
    "CommandFailed",
    "Timeout",
    "SessionCrashed",
    "SetupFailed",
    "WorkspaceLost",
    "MergeConflict",
    "Interrupted",
}
_RUNTIME |= {"ValidationError", "FileNotFoundError", "ConfigurationError", "DependencyError", "InsufficientPermissions"}


class Hint(TypedDict):
    label: str
    command: str
    type: Literal["resume", "force", "workspace", "debug"]


def kind_of(name: str, failure_type: str) -> Kind:
    if name in _CONTRACT:
        return "contract_validation"
    if name == "ProtectedPath":
        return "security_violation"
    return "runtime_error" if name in _RUNTIME or failure_type in ("transient", "crash", "critical") else "unknown"


def recovery_hints(start: Sequence[str], task_id: str | None, kind: Kind, workspace: str | None) -> list[Hint]:
    """`start` is the run's own command. With no task, the failure is the whole run's."""
    resume = shlex.join([*start, *(["--from", task_id] if task_id else [])])
    hints = [Hint(label="Try again", command=resume, type="resume")]
    if task_id and kind == "contract_validation":
        hints.append(Hint(label="Land it despite its checks", command=f"{resume} --force", type="force"))
    if workspace:
        hints.append(Hint(label="Look at its work", command=shlex.join(["cd", workspace]), type="workspace"))
    if kind in ("runtime_error", "unknown"):
        hints.append(Hint(label="Try again, and show every step", command=f"{resume} --debug", type="debug"))
    return hints
