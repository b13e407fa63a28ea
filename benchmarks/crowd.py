"""What idle sessions cost, and whether many at once disturb each other."""

import fcntl
import time

import psutil

from benchmarks.timing import commands, scratch
from tests.harness import wait_for
from tests.records import records

MIB, IDLE_FOR = 2**20, 60


def all_working(project, count):
    query = "SELECT count(*) FROM orchestration_tasks WHERE state = 'working' AND task_id <> 'task-00'"
    wait_for(lambda: project.column(query) == [count])


def idle():
    with scratch() as project:
        project.plan(*commands(8, "sleep 600"), jobs=8)
        daemon = psutil.Process(project.launch().pid)
        all_working(project, 8)
        time.sleep(6)  # past the first backup
        everything = project.processes()

        def cpu():
            return sum(sum(process.cpu_times()[:2]) for process in everything)

        before = cpu()
        time.sleep(IDLE_FOR)
        sessions = [psutil.Process(pid) for pid in project.column("SELECT pid FROM sessions")]
        return {
            "eight idle sessions: all processes, % of a core": (cpu() - before) / IDLE_FOR * 100,
            "eight idle sessions: the daemon, MiB RSS": daemon.memory_info().rss / MIB,
            "eight idle sessions: the largest session, MiB PSS": max(s.memory_full_info().pss for s in sessions) / MIB,
        }


def crowded():
    with scratch() as project, (project.out / "gate").open("w") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        command = 'flock --shared "$OUT/gate" true; musician done'
        project.plan(*commands(256, command), jobs=256, stale_after="5s", grace="5s")
        began = time.perf_counter()
        daemon = project.launch()
        all_working(project, 256)
        took = time.perf_counter() - began
        time.sleep(20)
        fcntl.flock(gate, fcntl.LOCK_UN)
        assert daemon.wait() == 0
        said = "".join(log.read_text() for log in (daemon.log, *records(project).rglob("*.log")))
        return {
            "256 sessions: until all are working, s": took,
            "256 sessions: failures of any kind, with stale_after 5 s": len(project.sql("SELECT * FROM failures")),
            '256 sessions: "database is locked" in any log': said.count("database is locked"),
            "256 sessions: times that the daemon waited 5 s for the lock": said.count("keeps the database locked"),
        }


def measure():
    return idle() | crowded()
