"""What holds for sessions wherever they run. On each host, one run has a task for every test, which waits for it."""

import os
import shlex
import signal
import sys
from contextlib import ExitStack, closing

import pytest

from tests.harness import Project, agent, is_alive, until_released, wait_for

FIRST_TIME = 'test -z "$CONDUCTOR_FIX"'
TASKS = {
    "logs": f"echo early; {until_released('more')}; head -c 9000000 /dev/zero | tr '\\0' x; echo; echo late",
    "fails": f"""if {FIRST_TIME}; then echo draft | tee old > old.ignored; echo the cause; exit 3; fi
        test ! -e old && cat old.ignored mended.ignored "$CONDUCTOR_FIX" > fixed""",
    "asks": """musician error "DependencyError: no libpq" > answer && cp libpq.ignored libpq &&
        musician note Noted && musician flag Flagged && musician followup Off &&
        musician review Look && musician done 'All set' """,
    "breaks": f"if {FIRST_TIME}; then rm -rf ./.git* ./.env ./*; else echo whole > whole; fi",
    "told": f'if {FIRST_TIME}; then echo $$ > "$OUT/told.pid"; exec sleep 600; fi; cp "$CONDUCTOR_FIX" told',
    "crashes": f"""if {FIRST_TIME}; then
        echo kept | tee kept.ignored > kept; echo $$ > "$OUT/crashes.pid"; exec sleep 600
    fi; cp kept.ignored also-kept; ps -o stat= -p $(cat "$OUT/crashes.pid") | grep -v Z > overlap || true""",
    "leaves": f"""{shlex.quote(sys.executable)} -c "
import os, signal, time
if os.fork(): os._exit(0)
os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(os.getpid(), file=open(os.environ['OUT'] + '/leaves.pid', 'a'), flush=True); time.sleep(600)"
    until [ -s "$OUT/leaves.pid" ]; do sleep 0.02; done""",
}
AGENT = f"""
    {until_released("agent")}
    cat > prompt; cat .env made.ignored > given; echo "$CONDUCTOR_ROLE $CONDUCTOR_TASK_ID $COLOUR" > variables
    git push . HEAD:refs/heads/pushed 2> push
    git rm -q README; printf '\\0\\377' > binary; chmod +x binary; ln -s binary link; git add -A; git commit -qm Mine
    echo '{{"summary": "Played.", "cost_usd": 0.25}}'
"""


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("local", marks=pytest.mark.xdist_group("conformance")),
        pytest.param("ray", marks=[pytest.mark.ray, pytest.mark.xdist_group("ray")]),
    ],
)
def run(request, tmp_path_factory):
    with ExitStack() as stack:
        project = stack.enter_context(closing(Project(tmp_path_factory.mktemp(request.param))))
        project.init_git({"README": "hello\n", ".gitignore": ".env\n*.ignored\n"}).write(".env", "secret\n")
        flags = []
        if request.param == "ray":
            cluster = stack.enter_context(request.getfixturevalue("two_nodes")(project))
            flags = ["--ray", cluster.address]
        project.plan(
            *({"id": name, "run": f"{until_released(name)}; {script}"} for name, script in TASKS.items()),
            {"id": "slow", "run": "sleep 600", "timeout": "1s", "corrections": 0, "optional": True},
            {"id": "agent", "prompt": "Play the part.", "check": "test -x binary && test -e made.ignored"},
            {"id": "unprepared", "run": "true", "corrections": 0, "optional": True},
            agent="mine",
            agents={"mine": agent(AGENT, env={"COLOUR": "green"})},
            setup="test $CONDUCTOR_TASK_ID != unprepared || { echo no compiler; exit 9; }; echo made > made.ignored",
            fixes=[
                {"match": "the cause", "run": "echo mended | tee mended.ignored > mended"},
                {"match": "no libpq", "run": "echo installed > libpq.ignored"},
            ],
            copy=[".env"],
            stale_after="60s",
            jobs=16,
            followups=0,
            resources={"CPU": 0.2},
        )
        project.launch(*flags)
        yield project


def complete(run, task_id):
    run.release(task_id)
    run.wait_state(task_id, "complete")


def test_a_log_can_be_followed_and_is_whole_at_the_end(run):
    run.release("logs")
    wait_for(lambda: run.sessions("logs"))
    follower = run.spawn("conductor", "logs", "logs", "-f")
    wait_for(lambda: "early" in follower.log.read_text())
    run.release("more")
    run.wait_state("logs", "complete")
    with open(run.sessions("logs", column="log_path")[0]) as log:
        assert log.read() == f"early\n{'x' * 9_000_000}\nlate\n"


def test_a_failure_is_corrected_by_a_rule_in_the_same_workspace(run):
    complete(run, "fails")
    assert run.failures("fails") == ["CommandFailed"]
    assert run.landed("fixed").startswith("draft\nmended\n") and "the cause" in run.landed("fixed")
    assert run.landed("mended") == "mended"
    assert run.sessions("fails", column="exit_status") == [3, 0]


def test_the_musician_command_gets_its_answers_and_each_report_counts_once(run):
    complete(run, "asks")
    assert run.landed("answer") == run.messages("asks", "fix_proposal")[0].strip()
    assert run.landed("libpq") == "installed"
    assert run.sessions("asks", "hook", "host") == run.sessions("asks", column="host")
    assert run.messages("asks", "error") == ["DependencyError: no libpq"]
    assert run.messages("asks", "review_request") == ["Look"]
    assert run.messages("asks", "completion") == ["All set"]
    assert run.column("SELECT text FROM notes") == ["Noted"]
    flags = run.column("SELECT detail FROM findings WHERE task_id = 'asks' AND kind = 'flag' ORDER BY id")
    assert [flag.split()[0] for flag in flags] == ["Flagged", "Off"]
    assert (len(run.sessions("asks")), run.task("asks", "corrections")) == (1, 1)


def test_a_live_session_shows_a_heartbeat(run):
    wait_for(lambda: any(run.sessions("told", column="beats")))
    assert run.task("told", "last_heartbeat") > run.sessions("told", column="started_at")[0]


def test_tell_ends_the_session_and_the_next_one_gets_the_words(run):
    run.release("told")
    (pid,) = run.wait_lines("told.pid")
    run.conductor("tell", "told", "Use tabs.")
    complete(run, "told")
    assert "Use tabs." in run.landed("told")
    assert not is_alive(pid) and not run.failures("told")
    assert "deleted" not in run.conductor("logs", "told").stdout  # it wrote nothing


def test_when_its_musician_is_killed_the_command_is_ended_and_the_next_one_finds_its_ignored_files(run):
    run.release("crashes")
    run.wait_lines("crashes.pid")
    os.kill(int(run.run("ps", "-o", "ppid=", "-p", run.lines("crashes.pid")[0]).stdout), signal.SIGKILL)
    complete(run, "crashes")
    assert run.failures("crashes", "response") == ["relaunch"]
    assert [run.landed(name) for name in ("also-kept", "overlap")] == ["kept", ""]
    assert not run.git("ls-tree", "conductor/plan", "kept"), "what the first try wrote is taken back"


def test_what_a_session_started_ends_with_it(run):
    complete(run, "leaves")
    assert not is_alive(run.lines("leaves.pid")[0])


def test_a_session_is_ended_at_its_timeout(run):
    run.wait_state("slow", "skipped")
    assert run.failures("slow") == ["Timeout"]


def test_a_setup_that_fails_is_named_with_its_output(run):
    run.wait_state("unprepared", "skipped")
    assert run.failures("unprepared") == ["SetupFailed"]
    assert "no compiler" in run.failures("unprepared", "evidence")[0]


def test_a_broken_worktree_is_a_crash_and_is_rebuilt(run):
    complete(run, "breaks")
    assert (run.landed("whole"), run.failures("breaks", "response")) == ("whole", ["relaunch"])


def test_an_agent_gets_its_prompt_and_a_prepared_workspace_and_all_that_it_did_lands(run):
    complete(run, "agent")
    assert "Play the part." in run.landed("prompt")
    assert (run.landed("given"), run.landed("variables")) == ("secret\nmade", "musician agent green")
    assert "pushing is turned off" in run.landed("push")
    modes = dict(line.split()[::-3] for line in run.git("ls-tree", "conductor/plan").splitlines())
    assert (modes["binary"], modes["link"]) == ("100755", "120000")
    assert not modes.keys() & {"README", ".env", "made.ignored"}
    assert (run.task("agent", "verified"), run.sessions("agent", column="cost_usd")) == (1, [0.25])
