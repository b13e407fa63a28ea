"""A scratch project in which the real commands run, as a user would run them."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import textwrap
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import yaml

BIN = Path(sys.executable).parent
PATIENCE = 120
# Short waits, so that tests are quick. Nothing here changes a count.
QUICK = {"backoff": "20ms", "operator_wait": 0, "grace": "1s"}
GIT_CONFIG = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"


def wait_for(condition, what="a condition", patience=PATIENCE):
    """Returns the condition's first true value."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < patience, f"gave up waiting for {what}"
        time.sleep(min(0.02 + waited / 20, 0.25))  # asking 50 times a second takes a tenth of a core
    return value


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Project:
    """Commands get a built environment, with $OUT for a folder outside the project in which to leave signs."""

    def __init__(self, folder, name="project"):
        self.root, self.out, self.home, tools = (folder / part for part in (name, "out", "home", "bin"))
        for path in (self.root, self.out, self.home, tools):
            path.mkdir()
        for command in ("conductor", "musician", "repetiteur"):
            (tools / command).symlink_to(BIN / command)
        (tools / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (tools / "python").chmod(0o755)
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        self.db = self.root / ".conductor/plan/comms.db"
        self.env = {
            "PATH": f"{tools}:{_system_tools()}",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "OUT": str(self.out),
            "GIT_CONFIG_NOSYSTEM": "1",
            "TEST_PROJECT": uuid.uuid4().hex,  # every process started from here inherits it
        }
        self._started = []

    # Setting up

    def write(self, name, text, executable=False):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        if executable:
            path.chmod(0o755)
        return path

    def plan(self, *tasks, **settings):
        text = yaml.safe_dump({**QUICK, **settings, "tasks": list(tasks)}, sort_keys=False)
        (self.root / "plan.yaml").write_text(text)

    def init_git(self, files=None):
        self.git("init", "-q")
        for name, text in (files or {"README": "hello\n"}).items():
            self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-qm", "Begin")
        return self

    # Running

    def run(self, *command, cwd=None, stdin=None):
        return subprocess.run(
            command,
            cwd=cwd or self.root,
            env=self.env,
            input=stdin or "",
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
        )

    def git(self, *arguments):
        done = self.run("git", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def conductor(self, *arguments, expect=0, **options):
        done = self.run("conductor", *arguments, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == expect, f"exit {done.returncode}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
        return done

    def start(self, *flags, expect=0, plan="plan.yaml"):
        """Runs the plan to its end."""
        return self.conductor("start", plan, *flags, expect=expect)

    def spawn(self, *command):
        """In the background, with its output in the file `.log`."""
        log = self.out / f"spawned-{len(self._started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                command,
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        process.log = log
        self._started.append(process)
        return process

    def launch(self, *flags, plan="plan.yaml"):
        """Starts a daemon in the background, and waits until it is up."""
        daemon = self.spawn("conductor", "start", plan, *flags)
        up = "SELECT 1 FROM orchestration_tasks WHERE task_id = 'task-00' AND pid = ?"
        wait_for(lambda: daemon.poll() is not None or (self.db.exists() and self.sql(up, daemon.pid)), "the daemon")
        return daemon

    def finish(self, daemon, expect=0):
        status, said = daemon.wait(PATIENCE), daemon.log.read_text()
        assert "Traceback" not in said, said
        assert status == expect, f"exit {status}\n{said[-6000:]}"
        return said

    def kill(self, daemon):
        daemon.kill()
        daemon.wait()

    @contextmanager
    def frozen(self):
        """Holds all of the project's processes still, as a machine's sleep does."""
        held = self.processes()
        _send(held, signal.SIGSTOP)
        try:
            yield
        finally:
            _send(held, signal.SIGCONT)

    # Looking

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.db, timeout=PATIENCE, isolation_level=None)) as db:
            return db.execute(query, values).fetchall()

    def column(self, query, *values):
        return [row[0] for row in self.sql(query, *values)]

    def task(self, task_id, column="state"):
        table = "task_overview" if column in ("verified", "landing") else "orchestration_tasks"
        return self.column(f"SELECT {column} FROM {table} WHERE task_id = ?", task_id)[0]

    def wait_state(self, task_id, *states):
        wait_for(lambda: self.task(task_id) in states, f"{task_id} to be {' or '.join(states)}")

    def messages(self, task_id, message_type):
        query = "SELECT message FROM orchestration_messages WHERE task_id = ? AND message_type = ? ORDER BY id"
        return self.column(query, task_id, message_type)

    def sessions(self, task_id, role="musician", column="session_id"):
        """Those whose process ran."""
        query = f"SELECT {column} FROM sessions WHERE task_id = ? AND role = ? AND pid IS NOT NULL ORDER BY number"
        return self.column(query, task_id, role)

    def failures(self, task_id, column="name"):
        return self.column(f"SELECT {column} FROM failures WHERE task_id = ? ORDER BY id", task_id)

    def events(self, event):
        return self.column("SELECT detail FROM events WHERE event = ? ORDER BY id", event)

    def question(self, task_id):
        """Waits for one that is open. Returns its id, its text and its choices."""
        query = (
            "SELECT id, question, choices FROM interventions WHERE task_id = ? AND answer IS NULL AND closed_at IS NULL"
        )
        number, text, choices = wait_for(lambda: self.sql(query, task_id), f"a question about {task_id}")[0]
        return number, text, json.loads(choices)

    def lines(self, name):
        """Of a file in $OUT."""
        path = self.out / name
        return path.read_text().splitlines() if path.exists() else []

    def wait_lines(self, name, count=1):
        wait_for(lambda: len(self.lines(name)) >= count, f"{count} line(s) in {name}")
        return self.lines(name)

    def release(self, name="go"):
        """Lets a command that runs `until_released(name)` go on."""
        (self.out / name).touch()

    def landed(self, path, branch="conductor/plan"):
        return self.git("show", f"{branch}:{path}")

    def landings(self, branch="conductor/plan"):
        """The task of each commit, oldest first."""
        trailers = self.git("log", "--reverse", "--format=%(trailers:key=Conductor-Task,valueonly)", branch)
        return [line for line in trailers.splitlines() if line]

    def processes(self):
        """All that were started from this project and still live."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("TEST_PROJECT") == self.env["TEST_PROJECT"] and is_alive(process.pid):
                    found.append(process)
        return found

    def close(self):
        while survivors := self.processes():
            _send(survivors, signal.SIGKILL)
        for process in self._started:
            process.wait()


def until_released(name="go"):
    return f'until [ -e "$OUT/{name}" ]; do sleep 0.05; done'


def agent(script, **keys):
    """A `command` agent."""
    return {"command": textwrap.dedent(script), **keys}


def answers(**keys):
    """A command that prints a helper role's answer."""
    return f"cat <<'ANSWER'\n{json.dumps(keys)}\nANSWER\n"


def _send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _system_tools():
    """A folder of links to the system's programs, less any agent: tests never use one that they find."""
    folder = BIN.parent / "system-tools"
    if not folder.exists():
        draft = folder.with_name(f"{folder.name}-{os.getpid()}")
        draft.mkdir()
        for place in ("/usr/local/bin", "/opt/homebrew/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"):
            for program in Path(place).glob("*"):
                if program.name not in ("claude", "codex", "gemini", "opencode", "copilot", "qwen"):
                    with suppress(FileExistsError):
                        (draft / program.name).symlink_to(program)
        with suppress(OSError):  # another worker was first
            draft.rename(folder)
    return folder
