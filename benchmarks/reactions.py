"""How soon an error is answered, and a killed command replaced."""

import os
import signal
import sqlite3
import statistics
import time
from contextlib import closing

from benchmarks.timing import commands, scratch
from tests.harness import BIN

ERRORS, KILLS = 50, 15
ANNOUNCES = "echo $$ >> $OUT/pids; exec sleep 600"


def ms_until(condition):
    began = time.perf_counter()
    while not condition():
        assert time.perf_counter() - began < 60
        time.sleep(0.0005)
    return (time.perf_counter() - began) * 1000


def error_to_fix():
    with scratch() as project:
        project.plan({"id": "a", "external": True}, corrections=ERRORS)
        project.launch()
        project.wait_state("a", "watching")
        with closing(sqlite3.connect(project.db, timeout=5, isolation_level=None)) as db:
            proposed = "SELECT 1 FROM orchestration_tasks WHERE state = 'fix_proposed'"
            for _ in range(ERRORS):
                db.execute("UPDATE orchestration_tasks SET state = 'working', session_id = 'me' WHERE task_id = 'a'")
                time.sleep(0.2)  # so that the error finds the daemon asleep
                db.executescript(
                    """INSERT INTO orchestration_messages (task_id, message, message_type) VALUES ('a', 'No', 'error');
                       UPDATE orchestration_tasks SET state = 'error', last_error = 'Wrong' WHERE task_id = 'a'"""
                )
                yield ms_until(lambda: db.execute(proposed).fetchall())


def kill_to_replacement(project, number):
    pid = int(project.wait_lines("pids", number)[-1])
    time.sleep(1.1)  # supervisord takes a quicker death for a failure to start
    os.kill(pid, signal.SIGKILL)
    return ms_until(lambda: len(project.lines("pids")) > number)


def conductor():
    for _ in range(KILLS):  # only a task's first relaunch is immediate
        with scratch() as project:
            project.plan(*commands(1, ANNOUNCES))
            project.launch()
            yield kill_to_replacement(project, 1)


def supervisord():
    with scratch() as project:
        project.write(
            "s.conf", f"[supervisord]\nnodaemon=true\n[program:a]\nautorestart=true\ncommand=sh -c '{ANNOUNCES}'"
        )
        project.spawn(BIN / "supervisord", "-c", "s.conf")
        for number in range(1, KILLS + 1):
            yield kill_to_replacement(project, number)


def measure():
    answers = list(error_to_fix())
    return {
        "an error to its fix: median, ms": statistics.median(answers),
        "an error to its fix: slowest, ms": max(answers),
        "a kill to its replacement: Conductor, ms": statistics.median(conductor()),
        "a kill to its replacement: supervisord, ms": statistics.median(supervisord()),
    }
