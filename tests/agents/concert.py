"""A project in which `conductor start` drives the real programs."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.agents.programs import MODELS

_START = (Path(sys.executable).with_name("conductor"), "start", "plan.json")


class Concert:
    def __init__(self, root, env):
        self.root, self.env = root, env | {"PWD": str(root)}  # as a user's shell would set it
        root.mkdir()
        self.git("init")
        self.git("commit", "--allow-empty", "--message", "Begin")

    def plan(self, agents=None, **keys):
        agents = {kind: {"model": model} | (agents or {}).get(kind, {}) for kind, model in MODELS.items()}
        (self.root / "plan.json").write_text(json.dumps({"agents": agents, "operator_wait": 0, "backoff": 0.1} | keys))

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, expect=0):
        with self.daemon() as daemon:
            self.wait_for(lambda: daemon.poll() is not None)
        assert daemon.returncode == expect, self._said()

    @contextmanager
    def daemon(self):
        """Runs until the block ends, and is then killed."""
        with open(self.root.parent / "daemon.log", "a") as log:
            daemon = subprocess.Popen(
                _START, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            yield daemon
        finally:
            daemon.kill()
            daemon.wait()

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self._said()
            time.sleep(0.05)

    def column(self, query, *values):
        with closing(sqlite3.connect(self.root / ".conductor" / "plan" / "comms.db")) as database:
            return [row[0] for row in database.execute(query, values)]

    def launches(self, role="musician"):
        return self.column("SELECT agent FROM sessions WHERE role = ? ORDER BY rowid", role)

    def landed(self, path):
        return self.git("show", f"conductor/plan:{path}")

    def close(self):
        """Ends the sessions that a failed test left."""
        subprocess.run((_START[0], "stop"), cwd=self.root, env=self.env, capture_output=True, timeout=60)

    def _said(self):
        return (self.root.parent / "daemon.log").read_text()
