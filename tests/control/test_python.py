"""`conductor.Run`, called from programs as people write them."""

import json
import re
import textwrap

from tests.harness import agent, until_released, wait_for
from tests.reference import DOCS

STUCK = {"id": "a", "run": 'test -e "$OUT/go"', "corrections": 0}


def python(project, script):
    done = project.run("python", "-c", "from conductor import Refusal, Run\n" + textwrap.dedent(script))
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def test_the_example_in_the_manual_answers_starts_follows_and_reports(project):
    project.plan(STUCK)
    project.start(expect=1)
    project.release()
    (example,) = re.findall(r"(?ms)^```python\n(.*?)^```", (DOCS / "python.md").read_text())
    said = python(project, example).splitlines()
    assert said[0].startswith("question 1, about a, is answered: retry") and said[-1] == "landed: a"
    assert project.messages("a", "fix_proposal") == ["The operator says: The database is up again"]


def test_each_method_returns_what_its_command_prints(repo):
    tasks = [{"id": "b", "run": "echo hello | tee b"}, STUCK]
    repo.plan(*tasks, workspace="worktree", check="true")
    repo.start(expect=1)
    printed = {
        call: [json.loads(line) for line in repo.conductor(*words.split(), "--json").stdout.splitlines()]
        for call, words in {
            "[run.status()]": "status",
            "[run.show('a')]": "show a",
            "[run.report()]": "report",
            "run.errors()": "errors",
            "list(run.logs('b'))": "logs b",
            "[run.clean()]": "clean",
        }.items()
    }
    assert all(printed.values())
    checks = "".join(f"assert {call} == {lines!r}, {call}\n" for call, lines in printed.items())
    python(repo, "run = Run.open('plan')\n" + checks)


def test_what_a_command_refuses_is_a_refusal(project):
    project.plan({"id": "a", "run": "true"})
    project.start()
    script = """
        run = Run.open(db=".conductor/plan/comms.db")
        for call in (
            lambda: Run.open("other"), lambda: run.show("b"), lambda: run.logs("b"), lambda: run.retry("a"),
            lambda: run.tell("a", "\\ud800"), lambda: run.answer(7, "skip"), lambda: run.report("no/such.html"),
        ):
            try:
                call()
            except Refusal as refusal:
                print(refusal.status, refusal)
    """
    causes = ["no run named", "no task 'b'", "no task 'b'", "--from", "not UTF-8", "None is open", "No such file"]
    for line, cause in zip(python(project, script).splitlines(), causes, strict=True):
        assert line.startswith("2 ") and cause in line


def test_looking_loads_no_front_end_and_no_heavy_library(project):
    project.plan(STUCK)
    project.start(expect=1)
    script = "import sys; run = Run.open(); run.status(), run.show('a'), run.errors(); print(*sys.modules)"
    heavy = {"click", "starlette", "pydantic", "anyio", "conductor.cli", "conductor.views.terminal"}
    assert not heavy & set(python(project, script).split())


def test_it_stands_in_from_an_event_loop_and_from_threads_and_leaves_the_program_as_it_was(repo):
    check = 'echo "${GIT_DIR-none}" > "$OUT/git-dir"'
    repo.plan({"id": "a", "run": "touch a"}, {"id": "b", "run": "touch b"}, workspace="worktree", check=check)
    repo.start()
    script = """
        import asyncio, gc, logging, os, signal

        def settings():
            handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
            collector = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
            return handlers, collector, dict(os.environ), os.getcwd(), logging.root.handlers[:]

        async def main():
            os.environ["GIT_DIR"] = os.path.abspath(".git")
            run, before = Run.open(), settings()
            print(run.revert("a")["result"])
            for steered in await asyncio.gather(asyncio.to_thread(run.revert, "b"), asyncio.to_thread(run.pause)):
                print(steered["result"])
            assert settings() == before

        asyncio.run(main())
    """
    said = [line[:13] for line in python(repo, script).splitlines()]
    assert said == ["a is reverted", "b is reverted", "paused: runni"]
    assert repo.git("ls-tree", "--name-only", "conductor/plan") == "README" and repo.lines("git-dir") == ["none"]


def test_an_interrupted_stand_in_withdraws_its_request_and_ends_its_check(repo):
    slow = f'[ -e a ] || [ ! -e "$OUT/slow" ] || {{ echo 1 > "$OUT/checking"; {until_released()}; }}'
    repo.plan(
        {"id": "a", "run": "touch a"}, {"id": "b", "run": "touch b", "needs": "a"}, workspace="worktree", check=slow
    )
    repo.start()
    repo.release("slow")
    revert = repo.spawn("conductor", "revert", "a")
    repo.wait_lines("checking")
    revert.terminate()
    repo.finish(revert, 130)
    wait_for(lambda: not repo.processes())
    assert repo.column("SELECT result FROM requests WHERE action = 'revert'") == ["refused: interrupted"]
    assert repo.landings() == ["a", "b"]


def test_start_uses_the_last_flags_from_any_folder_and_refuses_a_second_daemon(project):
    project.plan({"id": "a", "prompt": "Do it.", "corrections": 0}, agents={"x": agent("false")}, agent="x")
    command = f'test -e "$OUT/mended" && echo mine >> "$OUT/ran" && {until_released()}'
    project.start("--set", f"agents.x.command={command}", "--set", "repetiteur=none", expect=1)
    project.release("mended")
    script = f"""
        import os
        os.chdir("/")
        run = Run.open(db={str(project.db)!r})
        assert run.start()["pid"] == run.status()["daemon"]["pid"]
        try:
            run.start()
        except Refusal as refusal:
            print(refusal.status)
    """
    assert python(project, script) == "4\n"
    assert project.wait_lines("ran") == ["mine"]


def test_each_stand_in_writes_to_its_own_runs_log(project):
    project.plan(STUCK)
    for name in ("one", "two"):
        project.start("--set", f"name={name}", expect=1)
    python(project, "Run.open('one').skip('a'); Run.open('two').pause()")
    one, two = (python(project, f"print(Run.open({name!r}).files.log.read_text())") for name in ("one", "two"))
    assert ("its work is kept" in one, "paused" in one) == (True, False)
    assert ("its work is kept" in two, "paused" in two) == (False, True)
