"""Scratch projects and stopwatches."""

import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks import turns
from tests.harness import Project


@contextmanager
def scratch():
    """A project for one measurement, which runs the copy of Conductor whose turn it is."""
    turns.hand_over()
    with tempfile.TemporaryDirectory(prefix="conductor-bench-") as folder:
        project = Project(Path(folder))
        if copy := turns.current_copy():
            for command in ("conductor", "musician", "repetiteur"):
                link = Path(folder, "bin", command)
                link.unlink()
                link.symlink_to(copy / command)
        try:
            yield project
        finally:
            project.close()


def seconds(project, *command):
    """From before the command starts until it has exited, which it must do with status 0."""
    began = time.perf_counter()
    process = project.spawn(*command)
    status = process.wait()
    took = time.perf_counter() - began
    assert status == 0, process.log.read_text()[-4000:]
    return took


def run_seconds(tasks, prepare=lambda project: None, **settings):
    """A whole new run, start-up included."""
    with scratch() as project:
        prepare(project)
        project.plan(*tasks, **settings)
        took = seconds(project, "conductor", "start", "plan.yaml")
        assert project.column("SELECT count(*) FROM orchestration_tasks WHERE state = 'complete'") == [len(tasks)]
        return took


def commands(count, command):
    return [{"id": f"t{number}", "run": command} for number in range(count)]


def median(measure, times=3):
    return statistics.median(measure() for _ in range(times))
