"""Liveness, containment and adoption, with real processes."""

import os
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from musician import processes
from tests.harness import agent, is_alive, until_released, wait_for
from tests.records import records

# Notes its pid, and whether any earlier session of the task was still alive when it began.
ALONE = """for old in $(cat "$OUT/pids" 2>/dev/null); do
    case $(ps -o stat= -p $old) in ''|Z*) ;; *) echo $old >> "$OUT/overlap";; esac
done; echo $$ >> "$OUT/pids"
"""
STUBBORN = """python -c "
import os, signal, time
if os.fork(): os._exit(0)
os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(os.getpid(), file=open(os.environ['OUT'] + '/stubborn', 'a'), flush=True); time.sleep(600)"
until [ -s "$OUT/stubborn" ]; do sleep 0.02; done
"""


@pytest.fixture(params=["linux", "portable"])
def either(project, request):
    """The project, with each of the two ways of finding processes."""
    if request.param == "portable":
        project.env["CONDUCTOR_PORTABLE"] = "1"
    return project


def beats(project, task_id):
    return max(project.sessions(task_id, column="beats"), default=0)


@pytest.mark.parametrize("fault", ["kill the command", "kill its musician", "stop its musician", "hang"])
def test_each_way_of_dying_leads_to_one_replacement_never_beside_the_old_one(either, fault):
    limits = {"stop its musician": {"stale_after": "2s"}, "hang": {"stall_after": "2s"}}.get(fault, {})
    at_first = 'test -n "$CONDUCTOR_FIX" ||'
    either.plan({"id": "a", "run": f"{at_first} touch kept; {ALONE}{at_first} exec sleep 600; test -e kept"}, **limits)
    daemon = either.launch()
    command = int(either.wait_lines("pids")[0])
    if fault == "kill the command":
        os.kill(command, signal.SIGKILL)
    elif fault != "hang":
        os.kill(either.sessions("a", column="pid")[0], signal.SIGKILL if "kill" in fault else signal.SIGSTOP)
    either.finish(daemon)
    assert (len(either.lines("pids")), either.lines("overlap")) == (2, [])
    assert either.failures("a", "response") == ["relaunch"]
    assert "half done" in either.messages("a", "handoff")[0]
    assert not either.processes()


def test_a_grandchild_that_detaches_and_ignores_sigterm_does_not_outlive_its_session(either):
    either.plan(
        {
            "id": "a",
            "run": STUBBORN,
            "check": 'case $(ps -o stat= -p $(cat "$OUT/stubborn")) in ""|Z*) ;; *) false;; esac',
        }
    )
    either.start()
    assert not either.failures("a") and not either.processes()


def test_nor_does_it_outlive_a_session_whose_own_process_was_killed_while_no_daemon_was_up(either):
    either.plan({"id": "a", "run": f'test -n "$CONDUCTOR_FIX" && exit; {STUBBORN} sleep 600'})
    daemon = either.launch()
    stubborn = either.wait_lines("stubborn")[0]
    either.kill(daemon)
    os.kill(either.sessions("a", column="pid")[0], signal.SIGKILL)
    either.start()
    assert not is_alive(stubborn) and not either.processes()


def test_a_descendant_that_also_cleared_its_environment_is_found(project):
    project.plan(
        {
            "id": "a",
            "run": """setsid env -i sh -c "echo \\$\\$ > $OUT/pid; exec sleep 90" &
                      until [ -s "$OUT/pid" ]; do :; done""",
        }
    )
    project.start()
    assert not is_alive(project.lines("pid")[0])


def test_an_unrelated_process_with_a_recorded_pid_is_untouched(either):
    either.plan({"id": "a", "run": 'test -n "$CONDUCTOR_FIX" && exit; echo $$ > "$OUT/pid"; exec sleep 600'})
    daemon = either.launch()
    command, musician = int(either.wait_lines("pid")[0]), either.sessions("a", column="pid")[0]
    either.kill(daemon)
    for pid in (musician, command):
        os.kill(pid, signal.SIGKILL)
    stranger = either.spawn("sleep", "600")
    record = next(records(either).glob("sessions/*/record.json"))
    record.write_text(record.read_text().replace(f"[{musician},", f"[{stranger.pid},"))
    either.sql("UPDATE sessions SET pid = ?", stranger.pid)
    either.start()
    assert stranger.poll() is None


def test_after_the_daemon_is_killed_no_task_runs_twice(either):
    tasks = [{"id": name, "run": f'echo {name} >> "$OUT/ran"; {until_released(name)}'} for name in "abcd"]
    either.plan(*tasks, {"id": "e", "run": 'echo e >> "$OUT/ran"', "needs": list("abcd")})
    daemon = either.launch()
    either.wait_lines("ran", 4)
    either.kill(daemon)
    either.release("a")
    either.release("b")
    wait_for(lambda: not any(is_alive(either.sessions(name, column="pid")[0]) for name in "ab"))
    daemon = either.launch()
    either.wait_state("b", "complete")
    either.release("c")
    either.release("d")
    either.finish(daemon)
    assert sorted(either.lines("ran")) == list("abcde")


def test_a_running_check_is_adopted_too(project):
    project.plan({"id": "a", "run": "true", "check": f'echo x >> "$OUT/checks"; {until_released()}'})
    daemon = project.launch()
    project.wait_lines("checks")
    project.kill(daemon)
    daemon = project.launch()
    project.release()
    project.finish(daemon)
    assert project.lines("checks") == ["x"]


def test_when_everything_is_killed_halfway_finished_tasks_are_not_redone(project):
    first = {"id": "a", "run": 'echo a >> "$OUT/ran"'}
    project.plan(first, {"id": "b", "run": f'echo b >> "$OUT/ran"; {until_released()}', "needs": "a"})
    project.launch()
    project.wait_lines("ran", 2)
    with project.frozen():  # so that none of them sees another die
        project.close()
    project.release()
    project.start()
    assert project.lines("ran") == ["a", "b", "b"]


def test_a_reboot_spends_no_count(project):
    project.plan(
        {"id": "a", "run": 'echo x >> "$OUT/ran"; test -n "$CONDUCTOR_FIX" || exec sleep 600'},
        relaunches=0,
        corrections=0,
    )
    daemon = project.launch()
    project.wait_lines("ran")
    project.kill(daemon)
    os.kill(project.sessions("a", column="pid")[0], signal.SIGKILL)
    project.close()
    record = next(records(project).glob("sessions/*/record.json"))
    record.write_text(record.read_text().replace(project.sessions("a", column="boot")[0], "an earlier boot"))
    project.start()
    assert not project.failures("a")


def test_a_command_that_never_writes_a_heartbeat_lives(project):
    project.plan({"id": "a", "run": until_released()}, stale_after="1s")
    daemon = project.launch()
    wait_for(lambda: beats(project, "a") >= 12)  # four to the limit
    project.release()
    project.finish(daemon)
    assert not project.failures("a")


@pytest.mark.parametrize("work", ["date > file; sleep 0.2", ":"], ids=["writing files", "computing"])
def test_a_silent_command_that_keeps_working_lives(project, work):
    project.plan({"id": "a", "run": f'until [ -e "$OUT/go" ]; do {work}; done'}, stall_after="1500ms", stale_after="2s")
    daemon = project.launch()
    wait_for(lambda: beats(project, "a") >= 9 or project.failures("a"))  # three to the limit
    project.release()
    project.finish(daemon)
    assert not project.failures("a")


def test_a_musician_that_says_done_and_never_exits_is_reaped_and_verified(project):
    project.plan({"id": "a", "run": "musician done; sleep 600", "check": "true"})
    project.start()
    assert (len(project.sessions("a")), project.task("a", "verified"), project.processes()) == (1, 1, [])


def test_a_wrapper_whose_agent_was_killed_is_a_crash_at_once(project):
    wrapper = agent("""test -n "$CONDUCTOR_FIX" && exit; sh -c 'kill -9 $$'; exit $?""")
    project.plan({"id": "a", "prompt": "Work."}, agents={"w": wrapper}, agent="w")
    project.start()
    assert project.failures("a", "type") == ["crash"]


def test_nothing_is_killed_after_everything_was_frozen_past_every_limit(project):
    run = 'echo x > "$OUT/ran"; until [ -e "$OUT/go" ]; do echo .; sleep 0.1; done'
    project.plan({"id": "a", "run": run}, stale_after="2s", stall_after="2s")
    daemon = project.launch()
    project.wait_lines("ran")
    with project.frozen():
        project.run("sleep", "5")  # the length of the freeze is the fault itself
    seen = beats(project, "a")
    wait_for(lambda: beats(project, "a") >= seen + 3 or project.failures("a"))
    project.release()
    project.finish(daemon)
    assert not project.failures("a")


def test_time_when_the_database_was_locked_counts_against_nobody(project):
    project.plan({"id": "a", "run": until_released()}, stale_after="2s")
    daemon = project.launch()
    project.wait_state("a", "working")
    with closing(sqlite3.connect(project.db, timeout=60, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        wait_for(lambda: "keeps the database locked" in (records(project) / "daemon.log").read_text())
    project.release()
    project.finish(daemon)
    assert not project.failures("a")


def test_a_flood_of_output_is_ended_and_does_not_stay_on_disk(project):
    project.plan({"id": "a", "run": "yes $(printf %01000d 0)"}, corrections=0)
    project.start(expect=1)
    assert "over 1 GB" in project.task("a", "last_error")
    assert os.path.getsize(project.sessions("a", column="log_path")[0]) < 10_000_000


def test_a_session_gets_its_variables_and_no_terminal(project):
    both = f"{{ {until_released('a')}; {until_released('b')}; }}"
    run = f'env > "$OUT/$CONDUCTOR_TASK_ID"; test ! -t 0 && musician heartbeat && {both}'
    project.write("sub/file", "")
    project.plan({"id": "a", "run": run}, {"id": "b", "run": run, "workdir": "sub"})
    project.env["CONDUCTOR_FIX"] = "from an outer run"
    project.start()
    a, b = (dict(line.partition("=")[::2] for line in project.lines(name)) for name in "ab")
    assert (a["CONDUCTOR_DB"], a["CONDUCTOR_ROOT"], a["CONDUCTOR_ROLE"]) == (
        str(project.db),
        str(project.root),
        "musician",
    )
    assert a["CONDUCTOR_SESSION_ID"] == project.sessions("a")[0] and "CONDUCTOR_FIX" not in a
    assert a["CONDUCTOR_SLOT"] != b["CONDUCTOR_SLOT"] and b["PWD"] == str(project.root / "sub")


def test_a_prompt_holds_the_goal_the_rules_the_checks_and_what_earlier_tasks_reported(project):
    worker = agent("""cat > "$OUT/$CONDUCTOR_TASK_ID"; cmp "$OUT/$CONDUCTOR_TASK_ID" "$CONDUCTOR_PROMPT" || exit 1
                      echo '{"summary": "The table is named users."}'""")
    tasks = (
        {"id": "a", "prompt": "First."},
        {"id": "b", "prompt": "$(touch owned)", "needs": "a", "check": "test 1 = 1"},
    )
    project.plan(*tasks, goal="Sign in.", mandatory=["Keep the API."], agents={"w": worker}, agent="w")
    project.start()
    prompt = "\n".join(project.lines("b"))
    for part in ("Sign in.", "Keep the API.", "$(touch owned)", "test 1 = 1", "named users", "musician error"):
        assert part in prompt
    assert not (project.root / "owned").exists()


def test_the_run_goes_on_when_the_process_that_starts_sessions_is_killed(project):
    project.plan({"id": "a", "run": until_released()}, {"id": "b", "run": "true", "needs": "a"})
    daemon = project.launch()
    project.wait_state("a", "working")
    (server,) = psutil.Process(daemon.pid).children()
    server.kill()
    project.release()
    project.finish(daemon)
    assert not project.failures("a") and not project.failures("b")


def test_a_session_whose_heartbeats_cannot_get_through_is_not_stale(project):
    project.plan({"id": "a", "run": until_released()}, stale_after="2s")
    daemon = project.launch()
    project.wait_state("a", "working")
    project.sql("CREATE TRIGGER crowd BEFORE UPDATE OF beats ON sessions BEGIN SELECT RAISE(ABORT, 'busy'); END")
    pulses = project.task("task-00", "beats")
    wait_for(lambda: project.task("task-00", "beats") > pulses + 25)  # ten to a stale_after
    project.release()
    project.finish(daemon)
    assert not project.failures("a")


def test_on_the_portable_path_a_process_keeps_its_identity_when_the_clock_is_set(monkeypatch):
    monkeypatch.setattr(processes, "PORTABLE", True)
    identity, booted = processes.identify(os.getpid()), psutil.boot_time()
    monkeypatch.setattr(psutil._psplatform, "boot_time", lambda: booted + 2)
    assert processes.is_alive(identity)
