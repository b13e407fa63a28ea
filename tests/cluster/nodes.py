"""A real Ray cluster on this machine, which reaches nothing outside it."""

import json
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.harness import GIT_CONFIG, _system_tools, is_alive, wait_for

# Ray learns its own address by asking for a route to a public DNS server, unless it is told that it is on a machine
# where clusters are off. `ray start` must think otherwise, or it would not join one.
RAY_START = """
import sys
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ip = sys.argv[sys.argv.index("--node-ip-address") + 1]
ray_constants.ENABLE_RAY_CLUSTER = True
services.node_ip_address_from_perspective = lambda address=None: ip
main()
"""
# So that a dead node is noticed in seconds.
QUICK = {"health_check_period_ms": 1000, "health_check_timeout_ms": 3000, "health_check_initial_delay_ms": 1000}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Node:
    """Its sessions see its name as $NODE."""

    def __init__(self, cluster, name, flags, ip, wrapper, env):
        self.name, self.home, self.mark = name, cluster.folder / name, uuid.uuid4().hex
        self.home.mkdir(exist_ok=True)
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        # Without this file the head asks cloud metadata servers where it runs, even with usage statistics off.
        (self.home / "ray_bootstrap_config.yaml").write_text("{}\n")
        own = {"PATH": str(_system_tools()), "HOME": str(self.home), "NODE": name, "TEST_NODE": self.mark}
        self.log = cluster.folder / f"{name}.log"
        flags += ["--node-ip-address", ip, "--node-name", name, "--object-store-memory", "100000000"]
        flags += ["--min-worker-port", "0", "--max-worker-port", "0", "--dashboard-agent-listen-port", "0"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*wrapper, sys.executable, "-c", RAY_START, "start", "--block", "--disable-usage-stats", *flags],
                env={**cluster.env, "LANG": "C.UTF-8", "OUT": str(cluster.out), **own, **env},
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_up(self):
        wait_for(lambda: not self.is_up() or "runtime started" in self.log.read_text(), self.name)
        assert self.is_up(), self.log.read_text()
        return self

    def is_up(self):
        return self.process.poll() is None

    def processes(self):
        """All that were started from this node and still live."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("TEST_NODE") == self.mark and is_alive(process.pid):
                    found.append(process)
        return found

    def kill(self):
        """As a power cut would."""
        while survivors := self.processes():
            for number in (signal.SIGSTOP, signal.SIGKILL):
                for process in survivors:
                    with suppress(psutil.Error):
                        process.send_signal(number)
        self.process.wait()


class Cluster:
    def __init__(self, ip="127.0.0.1"):
        # Short, because Ray puts sockets in it.
        self.folder = Path(tempfile.mkdtemp(prefix="ray", dir="/tmp"))
        self.out = self.folder / "out"
        self.out.mkdir()
        self.ip, self.port = ip, free_port()
        self.address = f"{ip}:{self.port}"
        self.nodes = {}
        self.env = {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",  # or the head would report that its reports are off
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_TMPDIR": str(self.folder),
            "RAY_worker_niceness": "0",
            "RAY_memory_monitor_refresh_ms": "0",
            "PYTHONUNBUFFERED": "1",
            "SPT_NOENV": "1",  # or a worker's new title would overwrite the mark in its environment
        }

    def add(self, name, cpus, resources=None, ip=None, wrapper=(), env=None):
        """The first is the head."""
        flags = ["--num-cpus", str(cpus), "--num-gpus", "0", "--resources", json.dumps(resources or {})]
        if self.nodes:
            flags += ["--address", self.address]
        else:
            flags += ["--head", "--port", str(self.port), "--include-dashboard=false"]
            flags += ["--system-config", json.dumps(QUICK)]
        self.nodes[name] = Node(self, name, flags, ip or self.ip, wrapper, env or {})
        return self.nodes[name].wait_until_up()

    @contextmanager
    def admitting(self, project):
        """Lets a project use the cluster, and share $OUT with its nodes."""
        for sign in self.out.iterdir():
            sign.unlink()
        project.out = self.out
        project.env |= {**self.env, "OUT": str(self.out)}
        try:
            yield self
        finally:
            if project.db.exists():  # its sessions would outlive it
                project.run("conductor", "stop")

    def session_folders(self):
        return [path for node in self.nodes.values() if node.is_up() for path in node.home.rglob("run-*/sessions/*")]

    def close(self):
        for node in reversed(self.nodes.values()):
            node.kill()
        shutil.rmtree(self.folder)
