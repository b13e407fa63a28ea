"""What passes between home and a node. Any letter may arrive twice, so each says how things stand, not what changed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from conductor.sessions.confinement import Bounds
from conductor.store.relayed import Report, Row
from conductor.value import Value
from conductor.workspace.snapshots import Snapshot
from musician.spec import ERRORS, OUTPUT, Exit, Spec

# Bytes of a bundle or a log in one call. Ray holds a whole argument in memory on both sides.
CHUNK = 4 * 2**20
BUNDLE, COPIES = "work.bundle", "copies.tar"


class Unreachable(Exception):
    """The call may or may not have been carried out, and may be made again."""


class Gone(Exception):
    """Ray says that the actor is dead, which is for good."""


class Fault(Exception):
    """The call was made, and failed."""


class Greeting(Value):
    node_id: str
    node: str
    pid: int
    commits: Sequence[str]  # that the node already has


class Layout(Value):
    """What a node's worktree is to hold. The objects come in `BUNDLE`, and the uncommitted files in `COPIES`."""

    name: str  # of the run
    for_task: bool  # what changes there is the task's work, and goes home
    head: str  # of the user's checkout, for CONDUCTOR_ROOT
    tip: str
    base: str  # for a check, the commit to check
    snapshot: Snapshot | None
    copied: Sequence[str]
    sources: Sequence[str]
    documents: Sequence[str]
    setup: Sequence[str]
    setup_inputs: Sequence[str]
    named: Sequence[str]  # the task's `files`
    is_fresh: bool  # nothing may be left there from earlier
    git_files: Mapping[str, bytes]


class Order(Value):
    spec: Spec  # its paths are still those of home
    writable: Sequence[str]
    prompt: str
    fix: str
    layout: Layout | None  # None for a guest in the worktree of a musician that waits for a fix
    setup_argv: Sequence[str]
    setup_workdir: str
    setup_timeout: float
    setup_bounds: Bounds
    is_agent: bool
    mends_setup: bool  # it runs even if `setup` fails, since its own work may be the cause
    lease: float
    python: str  # home's, which an ACP agent's command line names


class SetupFailure(Value):
    exit: Exit
    output: str


class Inquiry(Value):
    row: Row | None
    received: str  # the newest snapshot that home has
    log_sizes: Mapping[str, int]
    wait: float  # seconds, for something to happen


def log_sizes(folder: Path) -> dict[str, int]:
    return {name: (folder / name).stat().st_size if (folder / name).exists() else 0 for name in (OUTPUT, ERRORS)}


class Work(Value):
    snapshot: Snapshot
    replaying: bool  # a rebase or the like is unfinished
    size: int  # of its bundle


class News(Value):
    pid: int
    beats: int
    reports: Sequence[Report]
    work: Work | None  # no older than the reports
    logs: Mapping[str, tuple[int, bytes]]  # each with the place where it begins
    exit: Exit | None  # only with the last of everything else
