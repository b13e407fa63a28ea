"""What the inspection of a change costs, and how often it objects to the commits of real projects.

For the second: python -m benchmarks.inspection REPOSITORY...
"""

import random
import resource
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from conductor.daemon.errands.inspection import inspect
from conductor.plan.model import Settings, Task
from conductor.plan.secrets import known_secrets
from conductor.policy.facts import SENT_BACK, TaskFacts
from conductor.policy.landing import inspection, paths
from conductor.workspace import trees, undoing
from conductor.workspace.change import Change
from conductor.workspace.git import git
from conductor.workspace.interface import Strays
from conductor.workspace.private.workspaces import PrivateWorkspaces
from conductor.workspace.repository import Repository
from musician.states import State

COMMITS = 200
MEMORY_LIMIT = 100 * inspection.MEGABYTE
TASK = TaskFacts(Task(id="a", prompt="Do it"), State.VERIFYING)
SOURCE = "".join(f"def function_{number}(argument):\n    return argument + {number}\n\n" for number in range(80))


def assess(root: Path, strays: Strays | None, change: Change, landed: dict[str, str]) -> inspection.Assessment:
    change, seen = inspect(root, strays, change, TASK.spec, known_secrets(root, ()), landed)
    clashes = paths.clashes(seen.added, trees.entries_of(root, change.commit))
    return inspection.assess(seen, (), TASK, Settings()).adding(inspection.of_clashes(clashes, TASK))


def cpu_seconds() -> float:
    """Of this process and of git."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def commit_all(root: Path) -> None:
    git(root, "add", "-A")
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@localhost", "commit", "-qm", "Work")


def cost_of(count: int) -> float:
    """Half of the files are edited and half are new. Each has 4 kB."""
    with tempfile.TemporaryDirectory() as scratch:
        root, workspace = Path(scratch, "project"), Path(scratch, "workspaces/task-1")

        def write(folder: Path, numbers: range, heading: str) -> None:
            for number in numbers:
                path = folder / f"src/part_{number // 50}/module_{number}.py"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(f"# {heading} {number}\n{SOURCE}")

        write(root, range(count // 2), "Old")
        git(root, "init", "-q")
        commit_all(root)
        repository = Repository(root, "bench")
        repository.create_branch("HEAD")
        workspaces = PrivateWorkspaces(repository, workspace.parent)
        workspaces.open_for_task("a", workspace, catch_up=True)
        write(workspace, range(count), "New")
        change = workspaces.save("a", workspace)
        assert len(change.paths) == count
        costs = []
        for _ in range(3):
            trees.entries_of.cache_clear()
            before = cpu_seconds()
            assert not assess(root, workspaces.strays_of("a", workspace), change, {}).concerns
            costs.append(cpu_seconds() - before)
        return sorted(costs)[1]


def peak_for(root: Path) -> float:
    """The most MiB that this process ever held, after an inspection of the newest commit.

    Git maps the file that it reads, so its own peak says little. It fails if it allocates more than the limit.
    """
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    commit, parent = git(root, "rev-list", "-2", "HEAD").split()
    assess(root, None, Change(parent, commit, tuple(trees.differences(root, parent, commit))), {})
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def memory_for(megabytes: int) -> float:
    """The change adds one binary file that hardly compresses, and deletes another, so that git looks for a move."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        git(root, "init", "-q")
        (root / "old.py").write_text(SOURCE)
        commit_all(root)
        (root / "old.py").unlink()
        with (root / "dump").open("wb") as dump:
            dump.writelines(random.randbytes(inspection.MEGABYTE) for _ in range(megabytes))
        commit_all(root)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            return fresh_process.submit(peak_for, root).result()


def measure() -> dict[str, float]:
    one, some, many = cost_of(2), cost_of(1000), cost_of(10_000)
    return {
        "2 files (ms of CPU)": 1000 * one,
        "1,000 files (s of CPU)": some,
        "10,000 files (s of CPU)": many,
        "10,000 against 1,000": many / some,
        "a file of 4 MB: peak memory (MiB)": memory_for(4),
        "a file of 400 MB: peak memory (MiB)": memory_for(400),
    }


def replay(root: Path) -> None:
    """Each commit is a task that needs none of those before it, and names no file."""
    commits = git(root, "rev-list", "--first-parent", "--reverse", f"-{COMMITS + 1}", "HEAD").split()
    outcomes: Counter[str] = Counter()
    for position, commit in enumerate(commits[1:], 1):
        parent = commits[position - 1]
        landed = {each: each[:10] for each in commits[1:position][-undoing.RECENT :]}
        found = assess(root, None, Change(parent, commit, tuple(trees.differences(root, parent, commit))), landed)
        if objection := inspection.objection(found, TASK):
            failure = objection.failure
            outcomes["sent back" if failure.name == SENT_BACK else "refused"] += 1
            print(f"  {git(root, 'log', '-1', '--format=%h %<(60,trunc)%s', commit)} {failure.message}")
        outcomes["with junk"] += any(concern.finding.kind == "junk" for concern in found.concerns)
        outcomes["with a note"] += bool(found.concerns) and not objection
    print(f"{root} at {commits[-1][:10]}, {len(commits) - 1} commits: {dict(outcomes)}", flush=True)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        replay(Path(argument).resolve())
