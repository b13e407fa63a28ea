"""The project that a command is typed in."""

import os
from pathlib import Path

from conductor.plan.loading import project_root
from conductor.store.files import PROJECT_POINTER


def current_project() -> Path:
    """Inside one of a run's worktrees, that is still the project which the run belongs to."""
    root = project_root(Path.cwd())
    pointer = root.parent / PROJECT_POINTER
    if root.parent.parent.name == "conductor" and pointer.is_file():
        return Path(os.fsdecode(pointer.read_bytes()))
    return root
