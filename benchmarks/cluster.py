"""Sessions on a Ray cluster of two nodes, both on this machine, beside local ones."""

import statistics
import sys
import time
from contextlib import closing, contextmanager

from benchmarks.timing import commands, scratch
from musician.protocol import connect
from tests.cluster.nodes import Cluster
from tests.harness import wait_for

CROWD, IDLE_FOR, PATIENCE, MIB = 64, 60, 900, 2**20
# A shell that polls would cost more than all that is measured.
WAIT = 'cat "$OUT/gate"; echo done > $CONDUCTOR_TASK_ID'
CLAIMED = "SELECT count(*) FROM sessions WHERE pid IS NOT NULL AND ended_at IS NULL"
SPANS = """SELECT (julianday(events.timestamp) - julianday(started_at)) * 86400,
                  (julianday(ended_at) - julianday(started_at)) * 86400
             FROM sessions JOIN events USING (task_id) WHERE event = 'working'"""


@contextmanager
def commit_counter(project):
    """SQLite counts commits in the header of its WAL index, for as long as any connection keeps that index."""
    with open(f"{project.db}-shm", "rb", buffering=0) as index, closing(connect(project.db)) as db:
        db.execute("SELECT count(*) FROM sessions").fetchall()

        def commits():
            index.seek(8)
            return int.from_bytes(index.read(4), sys.byteorder)

        yield commits


def launches(project, where, *flags):
    project.plan(*commands(10, "echo done > $CONDUCTOR_TASK_ID"), workspace="worktree", jobs=1)
    daemon = project.launch(*flags)
    with commit_counter(project) as commits:
        assert daemon.wait() == 0, daemon.log.read_text()
        written = commits()
    claimed, closed = zip(*project.sql(SPANS), strict=True)
    return {
        f"{where}: from a session's row to its claim, ms": 1000 * statistics.median(claimed),
        f"{where}: a whole session that writes one file, ms": 1000 * statistics.median(closed),
        f"{where}: commits for a task of one session": written / len(claimed),
    }


def crowd(project, cluster):
    project.plan(*commands(CROWD, WAIT), workspace="worktree", jobs=CROWD, resources={"CPU": 4 / CROWD})
    project.run("mkfifo", project.out / "gate")
    began = time.perf_counter()
    daemon = project.launch("--ray", cluster.address)
    wait_for(lambda: time.sleep(0.2) or project.column(CLAIMED) == [CROWD], "all to work", PATIENCE)
    starting = time.perf_counter() - began
    time.sleep(15)  # past the first save of each
    home, nodes = project.processes(), [each for node in cluster.nodes.values() for each in node.processes()]
    with commit_counter(project) as commits:
        before = commits(), cpu(home)
        time.sleep(IDLE_FOR)
        written, used = commits() - before[0], cpu(home) - before[1]
    memory = sum(process.memory_full_info().pss for process in nodes if process.is_running())
    began = time.perf_counter()
    (project.out / "gate").write_text("")
    assert daemon.wait() == 0, daemon.log.read_text()
    assert len(set(project.landings())) == len(project.landings()) == CROWD
    return {
        f"{CROWD} on Ray: until all are working, s": starting,
        f"{CROWD} on Ray: from their end until all have landed, s": time.perf_counter() - began,
        f"{CROWD} on Ray: failures of any kind": len(project.sql("SELECT * FROM failures")),
        f"{CROWD} on Ray, idle: the daemon and its driver, % of a core": used / IDLE_FOR * 100,
        f"{CROWD} on Ray, idle: the nodes, MiB PSS a session": memory / CROWD / MIB,
        f"{CROWD} on Ray, idle: commits a minute, the daemon's own too": written * 60 / IDLE_FOR,
        "one database: commits a second, each synced to disk": commit_rate(project),
    }


def cpu(processes):
    return sum(sum(process.cpu_times()[:4]) for process in processes if process.is_running())


def commit_rate(project, count=2000):
    with closing(connect(project.db)) as db:
        db.execute("PRAGMA synchronous = FULL")
        began = time.perf_counter()
        for _ in range(count):
            db.execute("UPDATE sessions SET beats = beats + 1 WHERE number = 1")
        return count / (time.perf_counter() - began)


def measure() -> dict[str, float]:
    with scratch() as project:
        figures = launches(project.init_git(), "local")
    with closing(Cluster()) as cluster:
        for name in ("head", "second"):
            cluster.add(name, 2)
        with scratch() as project, cluster.admitting(project.init_git()):
            figures |= launches(project, "Ray", "--ray", cluster.address)
        with scratch() as project, cluster.admitting(project.init_git()):
            return figures | crowd(project, cluster)
