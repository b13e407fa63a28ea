"""What a task did, and what comes of putting it on the branch."""

from conductor.value import Value


class Change(Value):
    """The difference between the trees of `base` and `commit`."""

    base: str
    commit: str
    paths: tuple[str, ...] = ()  # both ends of a rename; none means no change
    markers: tuple[str, ...] = ()  # files to which it adds conflict markers
    dropped: tuple[str, ...] = ()  # files of a laid-out conflict that equal one side alone
    lost: bool = False  # the worktree was gone or broken, so this is what had been saved before
    obstacles: tuple[str, ...] = ()  # why `commit` is not all of the work, each with its cure; such work cannot land


class Candidate(Value):
    """A commit that may become the tip. It is `parent` itself when nothing changed."""

    commit: str
    parent: str
    tree: str


class Conflict(Value):
    paths: tuple[str, ...]
    detail: str


class Landing(Value):
    commit: str
    note: str
