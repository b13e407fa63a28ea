"""From a path and some flags to a plan that is ready to run."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from conductor.folders import is_work_tree
from conductor.plan.options import Options

if TYPE_CHECKING:
    from conductor.plan.model import Plan


_NO_FLAGS = Options()


def project_root(cwd: Path) -> Path:
    """The top of the git work tree around a folder, or else that folder."""
    folder = cwd.resolve()
    return next(filter(is_work_tree, (folder, *folder.parents)), folder)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A large plan is millions of live objects, which the collector would otherwise walk again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_garbage_collection()
def load_plan(path: Path, root: Path, options: Options = _NO_FLAGS) -> "Plan":
    """Raises PlanError with every problem at once, or Prose for a text that only the Copyist can read."""
    # Imported here, so that a command pays only for what it reads.
    from conductor.plan.files import read_text
    from conductor.plan.native import is_native, native_plan

    path, root = Path(os.path.realpath(path)), root.resolve()
    text = "" if os.path.isdir(path) and options.format != "native" else read_text(path)
    if options.format == "native" or (options.format is None and is_native(path, text)):
        return native_plan(path, text, root, options)

    from conductor.plan.importing import imported_plan

    return imported_plan(path, text, root, options)
