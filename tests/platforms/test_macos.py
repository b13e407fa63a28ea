"""Runs on Linux, against the imitation in macos.py."""

import os
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from conductor.store import schema
from musician import processes
from musician.protocol import connect
from tests.harness import is_alive, until_released, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="imitates macOS on Linux")
DETACH = """setsid nohup sh -c 'echo $$ > "$OUT/stray"; exec sleep 600' > /dev/null 2>&1 &"""
DETACHED = 'until [ -s "$OUT/stray" ]; do sleep 0.02; done'


def test_a_run_lands_from_a_path_with_no_space_and_can_be_read_afterwards(mac):
    mac.plan({"id": "a", "run": "pwd > where", "check": "test -s $(pwd)/where"}, workspace="worktree")
    mac.start()
    assert mac.landed("where").startswith(f"{mac.home}/.local/state/conductor/")
    assert not mac.failures("a")
    for file in schema.companions(mac.db)[:2]:
        file.unlink(missing_ok=True)
    assert '"finished"' in mac.conductor("status", "--json").stdout


def test_a_run_whose_worktrees_are_under_application_support_goes_on_there(mac):
    earlier = mac.home / f"Library/Application Support/conductor/plan-{zlib.crc32(bytes(mac.db)):08x}"
    earlier.mkdir(parents=True)
    mac.plan({"id": "a", "run": "pwd > where"}, workspace="worktree")
    mac.start()
    assert Path(mac.landed("where")).is_relative_to(earlier)


def test_a_detached_system_program_is_found_by_its_folder_and_a_bystander_there_is_spared(mac):
    run = f'pwd > "$OUT/where"; {until_released()}; {DETACH} {DETACHED}'
    mac.plan({"id": "a", "run": f"touch made; {run}"}, workspace="worktree")
    daemon = mac.launch()
    with subprocess.Popen(["sleep", "600"], cwd=mac.wait_lines("where")[0], start_new_session=True) as bystander:
        try:
            mac.release()
            mac.finish(daemon)
            assert not is_alive(mac.lines("stray")[0])
            assert bystander.poll() is None
        finally:
            bystander.kill()


def test_in_the_shared_workspace_it_is_found_by_its_ancestry_and_the_users_own_is_spared(mac):
    mac.plan({"id": "a", "run": f"{DETACH} {until_released()}"}, stale_after="2s")
    daemon = mac.launch()
    stray = mac.wait_lines("stray")[0]
    users = mac.run("sh", "-c", "setsid sleep 600 > /dev/null 2>&1 & echo $!").stdout
    seen = mac.sessions("a", column="beats")[0]
    wait_for(lambda: mac.sessions("a", column="beats")[0] >= seen + 2)
    mac.release()
    mac.finish(daemon)
    assert (is_alive(stray), is_alive(users)) == (False, True)


def test_a_busy_loop_of_short_commands_lives_and_a_loop_that_only_waits_has_stalled(mac):
    busy = """until [ -e "$OUT/go" ]; do awk 'BEGIN { for (i = 0; i < 500000; i++) sum += i }'; done"""
    idle = "while :; do sleep 1; done"
    tasks = {"id": "busy", "run": busy}, {"id": "idle", "run": idle, "optional": True}
    mac.plan(*tasks, stall_after="3s", relaunches=1, corrections=0, jobs=2)
    daemon = mac.launch()
    wait_for(lambda: len(mac.failures("idle")) == 2 or mac.failures("busy"))
    mac.release()
    mac.finish(daemon)
    assert (mac.failures("busy"), mac.sessions("idle", column="outcome")) == ([], ["stalled", "stalled"])


def test_a_reused_pid_is_told_apart_though_psutil_hashes_by_pid_alone(monkeypatch):
    monkeypatch.setattr(processes, "PORTABLE", True)
    monkeypatch.setattr(psutil.Process, "__hash__", lambda process: hash(process.pid))
    identity = processes.identify(os.getpid())
    assert processes.is_alive(identity)
    monkeypatch.setattr(psutil._psplatform.Process, "create_time", lambda *_, **__: 12345.0)
    assert not processes.is_alive(identity)


def test_an_identity_that_0_1_0_recorded_is_recognised(monkeypatch):
    monkeypatch.setattr(processes, "PORTABLE", True)
    monkeypatch.setattr(processes, "boot", lambda: "this boot")
    monkeypatch.setattr(psutil._psplatform.Process, "create_time", lambda *_, **__: 1234.5)
    assert processes.is_alive(processes.Identity(1, 1264982563854683.0, "this boot"))


def test_commits_reach_the_drive_itself(tmp_path):
    schema.create(tmp_path / "db")
    with closing(connect(tmp_path / "db")) as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_a_reader_cannot_write_even_where_it_had_to_open_for_writing(tmp_path, python_of_a_mac):
    schema.create(tmp_path / "db")
    code = "from musician.protocol import connect; connect('db', mode='ro').execute('DELETE FROM run')"
    done = subprocess.run([python_of_a_mac, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "attempt to write a readonly database" in done.stderr
