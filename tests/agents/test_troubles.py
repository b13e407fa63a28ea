"""Whole runs in which a stand-in for `claude` replays event logs that were recorded from the real program."""

import time
from pathlib import Path

from tests.harness import until_released, wait_for

RECORDINGS = Path(__file__).parent / "recordings/claude"
NO_COUNTS = {"retries": 0, "relaunches": 0, "corrections": 0}


def replaying(project, script, tasks="abc", **settings):
    """In the script, $n counts the launches, and `play NAME` prints a recording."""
    program = project.root.parent / "bin/claude"
    program.write_text(f"""#!/bin/sh
        case $1 in --version) echo 2.1.358; exit;; auth) exit;; esac
        play() {{ sed "s/\\"resetsAt\\":[0-9]*/\\"resetsAt\\":{int(time.time()) + 3600}/g" "{RECORDINGS}/$1.jsonl"; }}
        echo "$CONDUCTOR_TASK_ID $*" >> "$OUT/launches"; n=$(wc -l < "$OUT/launches"); cat > "$OUT/prompt"
        {script}""")
    program.chmod(0o755)
    project.plan(*({"id": task_id, "prompt": "Do it."} for task_id in tasks), **NO_COUNTS, **settings)


def test_when_every_session_finds_itself_logged_out_there_is_one_question_and_no_failed_task(project):
    script = 'test -e "$OUT/logged-in" && play done || play logged_out'
    replaying(project, script, operator_wait="5m", notify='cat >> "$OUT/notices"')
    daemon = project.launch()
    number, text, _ = project.question("task-00")
    assert "claude auth login" in text
    wait_for(lambda: not project.column("SELECT 1 FROM sessions WHERE ended_at IS NULL"))
    project.wait_lines("notices")
    project.kill(daemon)
    daemon = project.launch()
    assert (len(project.lines("launches")), len(project.lines("notices"))) == (3, 1)

    project.release("logged-in")
    project.conductor("answer", str(number), "retry")
    project.finish(daemon)
    assert project.column("SELECT id FROM interventions") == [number]


def test_three_provider_failures_open_the_breaker_and_one_session_probes_it(project):
    script = f"""if [ $n -le 3 ]; then {until_released("fail")}; play server_error
                 else {until_released()}; play done; fi"""
    replaying(project, script)
    daemon = project.launch()
    project.wait_lines("launches", 3)
    project.conductor("pause")  # so that none is tried again before all three have failed
    project.release("fail")
    wait_for(lambda: any("breaker is open" in hold for hold in project.events("hold")), "the breaker to open")
    project.conductor("resume")
    project.wait_lines("launches", 4)
    assert len(project.column("SELECT 1 FROM sessions WHERE ended_at IS NULL")) == 1
    project.release()
    project.finish(daemon)
    assert len(project.lines("launches")) == 6 and not project.column("SELECT 1 FROM holds")


def test_an_agent_rests_once_only_the_reserve_of_its_quota_is_left(project):
    agents = {"claude": {"reserve": "20%"}, "other": {"command": "true"}}
    replaying(project, "play quota", agents=agents, agent=["claude", "other"], jobs=1)
    project.start()
    assert project.column("SELECT agent FROM sessions ORDER BY number") == ["claude", "other", "other"]


def test_a_full_context_is_handed_to_a_fresh_conversation(project):
    replaying(project, "test $n = 1 && play context_full || play done", tasks="a")
    project.start()
    assert "--resume" not in project.lines("launches")[1]
    assert any("verify its last step" in line for line in project.lines("prompt"))


def test_an_agent_that_prints_two_events_and_blocks_is_ended_and_resumed_with_its_edits(repo):
    script = "if [ $n = 1 ]; then touch edit; play killed; sleep 600; else play done; fi"
    replaying(repo, script, tasks="a", stall_after="2s")
    repo.start("--set", "relaunches=1")
    assert "--resume" in repo.lines("launches")[1] and repo.landed("edit") == ""


def test_an_agent_that_prints_its_result_and_never_exits_is_reaped_and_not_retried(project):
    replaying(project, "play done; sleep 600", tasks="a")
    project.start()
    assert project.sessions("a", column="outcome") == ["lingered"]


def test_one_tasks_missing_workdir_is_not_taken_for_a_missing_program(project):
    replaying(project, "play done")
    tasks = [{"id": "astray", "prompt": "Do it.", "workdir": "nowhere"}, {"id": "sound", "prompt": "Do it."}]
    project.plan(*tasks, repetiteur="none", jobs=1, **NO_COUNTS)
    project.start(expect=1)
    assert (project.failures("astray"), project.task("sound")) == (["ConfigurationError"], "complete")
    assert not project.events("hold")
