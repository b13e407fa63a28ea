"""Run by scripts/partition, in a network namespace of its own: the daemon and the head here, two nodes elsewhere."""

import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.cluster.nodes import Cluster
from tests.harness import Project, until_released, wait_for

TASKS = "abcd"
PATIENCE = 180
SCRIPT = f"""
    test ! -e "$PROJECT" || exit 1
    echo "began on $NODE" >> $CONDUCTOR_TASK_ID
    {until_released("$CONDUCTOR_TASK_ID")}
    echo "ended on $NODE" >> $CONDUCTOR_TASK_ID
    musician done "from $NODE"
"""
BEGAN = time.monotonic()


def say(words):
    print(f"{time.monotonic() - BEGAN:5.0f} s  {words}", flush=True)


def run(*command):
    subprocess.run(command, check=True)


class Machine:
    """A network namespace on the bridge, in which the cluster's folder, and so the project, is a new and empty one."""

    def __init__(self, cluster, name, ip, project):
        self.cluster, self.name = cluster, name
        # It ends with its input, so also if this process is killed.
        self._holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-c", "echo; read _"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._holder.stdout.readline()
        pid = str(self._holder.pid)
        inside = ["nsenter", "--target", pid, "--net", "--mount"]
        run("ip", "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", pid)
        run("ip", "link", "set", name, "master", "bridge0", "up")
        run(*inside, "sh", "-ec", f"ip link set lo up; ip address add {ip}/24 dev eth0; ip link set eth0 up")
        run(*inside, "mount", "-t", "tmpfs", "tmpfs", cluster.folder)
        run(*inside, "mkdir", cluster.out, cluster.folder / name)
        self.node = cluster.add(name, 2, ip=ip, wrapper=inside, env={"PROJECT": str(project.root)})

    def link(self, state):
        run("ip", "link", "set", self.name, state)

    def release(self, *tasks):
        for task in tasks:
            Path(f"/proc/{self._holder.pid}/root{self.cluster.out}/{task}").touch()

    def at_work(self):
        """The task of each session that has a live command here, as the kernel knows it."""
        found = {}
        for process in self.node.processes():
            with suppress(psutil.Error):
                if (env := process.environ()).get("CONDUCTOR_ROLE") == "musician":
                    found[env["CONDUCTOR_SESSION_ID"]] = env["CONDUCTOR_TASK_ID"]
        return found

    def close(self):
        self._holder.communicate()


@contextmanager
def never_twice_at_once(*machines):
    doubled, over = set(), threading.Event()

    def watch():
        while not over.wait(0.1):
            sessions = defaultdict(set)
            for machine in machines:
                for session, task in machine.at_work().items():
                    sessions[task].add(session)
            doubled.update(task for task, live in sessions.items() if len(live) > 1)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
    assert not doubled, f"two sessions at once for {doubled}"


def play(project, near, far):
    def work_is_home():
        refs = project.git("for-each-ref", "--format=%(refname)", "refs/conductor").split()
        return {name for ref in refs for name in project.git("ls-tree", "--name-only", ref).split()} >= set(TASKS)

    project.plan(
        *({"id": task, "run": SCRIPT, "check": f"grep ended {task}"} for task in TASKS),
        workspace="worktree",
        stale_after="60s",
    )
    daemon = project.launch("--ray", far.cluster.address)
    wait_for(work_is_home, "work to come home", PATIENCE)
    finishing, running = stranded = sorted(far.at_work().values())
    say(f"{' and '.join(stranded)} run on far, the others on near; the work of all has come home")

    far.link("down")
    time.sleep(3)
    far.link("up")
    beats = project.task(running, "beats")
    wait_for(lambda: project.task(running, "beats") >= beats + 2, "heartbeats", PATIENCE)
    assert not project.sql("SELECT * FROM failures")
    say("a cut of 3 s ended nothing")

    far.link("down")
    far.release(finishing)
    say(f"cut again; behind the cut, {finishing} says that it is done and {running} goes on")
    wait_for(lambda: not far.at_work(), "far to give up", PATIENCE)
    say(f"far has ended {running} by itself")
    near.release(*set(TASKS) - set(stranded))
    wait_for(lambda: sorted(near.at_work().values()) == stranded, "the relaunches", PATIENCE)
    say("both were relaunched on near")

    far.link("up")
    wait_for(lambda: not far.node.processes(), "far to learn that it is out", PATIENCE)
    assert [project.task(task) for task in stranded] == ["working", "working"]
    say("healed; far's Ray has shut down, and changed nothing")

    near.release(*stranded)
    project.finish(daemon)
    assert sorted(project.landings()) == list(TASKS)
    for task in TASKS:
        lost = task in stranded
        assert project.landed(task) == "began on far\n" * lost + "began on near\nended on near"
        assert project.messages(task, "completion") == ["from near"]
        assert project.failures(task, "response") == ["relaunch"] * lost


def main():
    if any(link.isup for link in psutil.net_if_stats().values()):
        sys.exit("This changes the network that it finds. Run scripts/partition, which gives it one of its own.")
    run("sh", "-ec", "ip link set lo up; ip link add bridge0 type bridge; ip link set bridge0 up")
    run("ip", "address", "add", "10.0.0.1/24", "dev", "bridge0")
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(Cluster("10.0.0.1")))
        cluster.add("head", 0)
        (cluster.folder / "home").mkdir()
        project = stack.enter_context(closing(Project(cluster.folder / "home"))).init_git()
        project.env |= cluster.env
        near = stack.enter_context(closing(Machine(cluster, "near", "10.0.0.2", project)))
        far = stack.enter_context(closing(Machine(cluster, "far", "10.0.0.3", project)))
        with never_twice_at_once(near, far):
            play(project, near, far)
        say(f"each of the {len(TASKS)} tasks landed once, and none ever had two sessions at work")


if __name__ == "__main__":
    main()
