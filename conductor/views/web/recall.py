"""Keeps what git has said of a run until a branch moves. Asking again would cost more with each commit."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from conductor.refusal import Refusal
from conductor.store.queries import browsing
from conductor.views.read.branch import branch_facts
from conductor.views.read.diffs import diff_of
from conductor.views.read.moment import Moment
from conductor.views.read.status import base_status, way_to_sync
from conductor.workspace.git import git

T = TypeVar("T")


def _until_a_branch_moves(read: Callable[[Moment], T]) -> Callable[[Moment], T]:
    kept: dict[Path, tuple[object, T]] = {}

    def recall(now: Moment) -> T:
        signs = _signs(now)
        if not signs or now.files.db not in kept or kept[now.files.db][0] != signs:
            kept[now.files.db] = (signs, read(now))
        return kept[now.files.db][1]

    return recall


def _signs(now: Moment) -> object:
    """Changes whenever git's answers may have.

    It counts landings too, since the database confirms one just after the branch moves.
    """
    commands = now.commands
    if not commands.root or not commands.branch:
        return None
    try:
        refs = git(commands.root, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
    except Refusal:
        return None
    return refs, commands, browsing.landing_count(now.db), way_to_sync(now.db, commands)


branch_of = _until_a_branch_moves(branch_facts)
status_of_base = _until_a_branch_moves(base_status)
diff_of_run = _until_a_branch_moves(lambda now: diff_of(now, None))
