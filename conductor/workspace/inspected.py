"""What an inspection saw in a change. `policy/landing/inspection.py` says what follows from it."""

from conductor.value import Value


class File(Value):
    """One that the change adds, edits, moves or deletes. An entry is git's "<mode> <object id>", or empty."""

    path: str
    old: str
    new: str
    moved_from: str = ""


class Heavy(Value):
    path: str
    size: int
    size_before: int = 0


class Leak(Value):
    """A secret that the change adds, and that its base does not hold. The value itself is never kept."""

    path: str
    line: int
    what: str
    is_known: bool  # the user's own value, and not just the form of one


class Undoing(Value):
    task_id: str
    paths: tuple[str, ...]
    share: float  # of the lines that the task landed


class LeftOut(Value):
    path: str  # a file, or the folder that holds all of them
    what: str


class Inspection(Value):
    files: tuple[File, ...] = ()  # without those that are left out
    left_out: tuple[LeftOut, ...] = ()
    heavy: tuple[Heavy, ...] = ()
    leaks: tuple[Leak, ...] = ()
    ignored: tuple[str, ...] = ()  # source files that git ignores
    undoings: tuple[Undoing, ...] = ()
    revivals: tuple[Undoing, ...] = ()  # of reverted tasks, whose work a merge of the base brings back
    tests_changed_in: tuple[str, ...] = ()  # files that hold much besides tests, or the way to run them
    absorbed: tuple[str, ...] = ()  # test files that are deleted, whose tests have moved into others

    @property
    def added(self) -> tuple[str, ...]:
        return tuple(file.path for file in self.files if file.moved_from or not file.old)

    @property
    def removed(self) -> tuple[str, ...]:
        return tuple(file.moved_from or file.path for file in self.files if file.moved_from or not file.new)
