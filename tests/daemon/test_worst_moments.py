"""The daemon is killed just after a side effect, or is steered in a flood."""

import os
import shutil

import psutil

from tests.harness import agent, until_released, wait_for
from tests.records import records

COUNT = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"'


def test_a_session_that_a_killed_daemon_was_spawning_leaves_the_task_to_its_successor(project):
    project.plan(
        {"id": "first", "external": True}, {"id": "a", "run": f"{COUNT}; {until_released()}", "needs": "first"}
    )
    daemon = project.launch()
    project.wait_state("first", "watching")
    (spawner,) = wait_for(psutil.Process(daemon.pid).children)
    spawner.suspend()
    project.sql("INSERT INTO requests (action, task_id) VALUES ('skip', 'first')")
    (late,) = wait_for(lambda: project.column("SELECT session_id FROM sessions"))
    folder = records(project) / "sessions" / late
    wait_for(folder.exists)
    beats = project.task("task-00", "beats")
    wait_for(lambda: project.task("task-00", "beats") > beats + 1)  # by then it has asked the spawner
    project.kill(daemon)

    daemon = project.launch()
    project.wait_lines("launches")
    spawner.resume()
    record = folder / "record.json"
    wait_for(lambda: record.exists() and "unclaimed" in record.read_text())
    project.release()
    project.finish(daemon)
    assert project.lines("launches") == ["a"] and not project.failures("a")


def test_a_task_lands_once_when_the_daemon_is_killed_as_the_branch_moves(repo):
    git = shutil.which("git")
    wrapper = repo.root.parent / "bin/git"
    wrapper.write_text(f"""#!/bin/sh
        "{git}" "$@" || exit
        case $* in *update-ref*) ! "{git}" cat-file -e conductor/plan:a 2>/dev/null || kill -9 $PPID;; esac""")
    wrapper.chmod(0o755)
    repo.plan({"id": "a", "run": f"{COUNT}; echo x >> a"}, workspace="worktree", check='echo x >> "$OUT/checks"')
    repo.start(expect=-9)
    wrapper.unlink()
    assert (repo.task("a"), repo.landings()) == ("verifying", ["a"])

    repo.start()
    assert (repo.landings(), repo.lines("launches"), repo.task("a", "verified")) == (["a"], ["a"], 1)
    assert repo.task("a", "landing") == repo.git("rev-parse", "conductor/plan")
    assert len(repo.lines("checks")) == 3  # on the base, on the work, and for the last proof


def test_a_silent_musician_is_sent_back_once_though_a_colleague_and_a_kill_undo_its_landing(project):
    project.init_git({".gitignore": "lib/\n", "src/main.js": "main\n"})
    project.git("switch", "-c", "theirs")
    project.git("add", project.write("colleague", ""))
    project.git("commit", "-m", "Add a file")
    project.git("switch", "-")
    git = shutil.which("git")
    wrapper = project.root.parent / "bin/git"
    wrapper.write_text(f"""#!/bin/sh
        case $* in *update-ref*)
            [ ! -e "$OUT/checks" ] || "{git}" -C "{project.root}" branch --force conductor/plan theirs;;
        esac
        exec "{git}" "$@"
    """)
    wrapper.chmod(0o755)
    check = f'echo x >> "$OUT/checks"; if [ -e colleague ]; then {until_released()}; fi'
    worker = agent("mkdir -p src/lib; echo code > src/lib/a.js; touch feature")
    project.plan({"id": "a", "prompt": "Do it.", "check": check}, agents={"w": worker}, agent="w")
    daemon = project.launch()
    project.wait_lines("checks", 2)
    project.kill(daemon)
    wrapper.unlink()

    project.release()
    project.start()
    assert project.failures("a", "response") == ["reconsider"]
    assert project.sql("SELECT kind, words FROM findings WHERE state = 'stands'") == [("ignored", "(nothing)")]


def test_status_and_stop_work_while_sessions_flood_and_the_logs_are_cut_down(project):
    flood = f"head -c 101000000 /dev/zero; {COUNT}; while echo more; do sleep 0.1; done"
    project.plan(*({"id": name, "run": flood} for name in "abc"), grace="1m")
    daemon = project.launch()
    project.wait_lines("launches", 3)
    assert len(project.conductor("status").stdout) < 2000
    project.conductor("stop")
    project.finish(daemon, 130)
    assert all(os.path.getsize(log) < 10_000_000 for log in project.column("SELECT log_path FROM sessions"))
