"""A task pays only for its own faults."""

import json

from tests.harness import agent, until_released, wait_for

COUNT = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"'
WRITES = f'{COUNT}; echo work >> "$CONDUCTOR_TASK_ID.txt"'


def prompts(repo, script, tasks, **settings):
    tasks = [{"prompt": "Do it.", **({"id": task} if isinstance(task, str) else task)} for task in tasks]
    repo.plan(*tasks, agents={"worker": agent(script)}, agent="worker", **settings)


def findings(repo):
    found = json.loads(repo.conductor("report", "--json").stdout)["findings"]
    return [(finding["kind"], finding["task_id"]) for finding in found]


def test_a_check_that_fails_once_by_chance_costs_no_launch_and_is_a_finding(repo):
    once = 'if [ -e a.txt ] && mkdir "$OUT/failed"; then echo test_clock failed; exit 1; fi'
    prompts(repo, WRITES, "a", check=once)
    repo.start()
    assert (repo.lines("launches"), repo.failures("a"), repo.task("a", "verified")) == (["a"], [], 1)
    assert findings(repo) == [("flaky", "a")] and "test_clock failed" in repo.conductor("report").stdout


def test_a_check_that_times_out_is_not_run_again(repo):
    prompts(repo, WRITES, [{"id": "a", "check": "sleep 600", "timeout": "2s"}], corrections=0)
    repo.start(expect=1)
    assert len(repo.sessions("a", "check")) == 1


def test_checks_that_cannot_run_side_by_side_are_run_one_at_a_time(repo):
    # The first to take the port keeps it until two others have failed to.
    holds_port = """
        ls *.txt || exit 0
        if ! mkdir "$OUT/port"; then echo >> "$OUT/clashes"; exit 1; fi
        until [ "$(cat "$OUT/clashes" | wc -l)" -ge 2 ]; do sleep 0.02; done
        rmdir "$OUT/port"
    """
    (repo.out / "clashes").touch()
    prompts(repo, WRITES, "abcdefgh", check=holds_port)
    repo.start()
    assert sorted(repo.lines("launches")) == sorted(repo.landings()) == list("abcdefgh")
    assert findings(repo) == [] and "one at a time" in repo.conductor("report").stdout


def test_a_service_that_goes_down_is_a_hold_that_outlasts_a_kill_and_spends_nothing(repo):
    prompts(repo, f'touch "$OUT/down"; {WRITES}', "abc", check='test -e "$OUT/up" || test ! -e "$OUT/down"')
    daemon = repo.launch()
    wait_for(lambda: repo.column("SELECT 1 FROM holds WHERE reason = 'machine'"))
    assert "machine is at fault" in " ".join(repo.conductor("status").stdout.split())
    repo.kill(daemon)
    probes = len(repo.sql("SELECT 1 FROM checks"))
    daemon = repo.launch()
    wait_for(lambda: len(repo.sql("SELECT 1 FROM checks")) > probes + 1)
    repo.release("up")
    repo.finish(daemon)
    assert sorted(repo.lines("launches")) == sorted(repo.landings()) == list("abc")
    assert not repo.sql("SELECT 1 FROM failures") and findings(repo) == []


def test_a_check_that_names_a_missing_program_goes_to_the_operator_after_one_correction(repo):
    prompts(repo, WRITES, [{"id": "a", "check": "pytets -q"}])
    repo.start(expect=1)
    assert repo.lines("launches") == ["a", "a"] and "pytets -q" in repo.question("a")[1]


def test_a_task_that_deletes_the_checks_program_is_corrected_as_usual(project):
    project.git("init", "-q")
    project.write("check", "#!/bin/sh\n", executable=True)
    project.init_git()
    prompts(project, f"{COUNT}; rm -f check", "a", check="./check", corrections=2)
    project.start(expect=1)
    assert project.failures("a") == ["CheckFailed"] * 3


def test_tasks_that_all_append_to_one_file_are_each_sent_back_once_at_most(repo):
    script = f"""{COUNT}
        if grep -q '^<<<<<<<' README; then grep -v '^[<=>|]' README > resolved; mv resolved README
        else echo "$CONDUCTOR_TASK_ID" >> README; fi"""
    names = [f"t{number}" for number in range(8)]
    prompts(repo, script, names, jobs=2)
    repo.start()
    assert sorted(repo.landed("README").split()) == ["hello", *names]
    assert max(map(repo.lines("launches").count, names)) == 2


def test_a_task_that_gives_up_on_its_conflict_holds_nobody_up(repo):
    script = f"""{COUNT}; until [ $(wc -l < "$OUT/launches") -ge 3 ]; do sleep 0.02; done
        case $CONDUCTOR_TASK_ID in
          a) echo a >> README;;
          b) test -z "$CONDUCTOR_FIX" || {{ touch "$OUT/resolving"; {until_released()}; exit 1; }}
             {until_released("landed")}; echo b >> README;;
          c) {until_released("resolving")}; echo c | cat - README > new; mv new README;;
        esac"""
    prompts(repo, script, "abc", corrections=0, post_accept='touch "$OUT/landed"')
    repo.write("README", "1\n2\n3\n4\n5\n")
    repo.git("commit", "-am", "Lengthen")
    daemon = repo.launch()
    repo.wait_state("c", "verifying")
    repo.release()
    repo.finish(daemon, 1)
    assert repo.landings() == ["a", "c"]
    assert (repo.failures("b"), repo.failures("c")) == (["MergeConflict", "CommandFailed"], [])


def test_the_last_proof_starts_from_nothing(project):
    project.init_git({".gitignore": "cache\n", "source": "1\n"})
    task = {"id": "a", "run": "rm source"}
    project.plan(task, workspace="worktree", setup="test ! -e source || cp source cache", check="test -e cache")
    assert "check fails" in project.start(expect=1).stderr
    assert project.landings() == ["a"]


def test_a_later_task_that_breaks_an_earlier_tasks_check_is_named_and_the_run_ends_well(repo):
    steps = {"a": "touch a", "b": "touch b", "c": "rm a", "d": "touch d", "e": "touch e"}
    tasks = [{"id": name, "run": run, "phase": phase} for phase, (name, run) in enumerate(steps.items())]
    counted = 'echo >> "$OUT/shared-check"'
    tasks[0]["check"], tasks[1]["check"], tasks[3]["check"] = "test -e a", [counted, "test -e b"], counted
    repo.plan(*tasks, workspace="worktree")
    repo.start()
    assert findings(repo) == [("regressed", "c")]
    assert len(repo.lines("shared-check")) == 3  # for each of two landings, and once on the tip

    repo.conductor("revert", "c")
    repo.conductor("skip", "c")
    repo.start()
    assert findings(repo) == []


def test_with_prove_work_that_the_checks_do_not_need_is_unproven(repo):
    repo.plan(
        {"id": "tested", "run": "mkdir tests; echo 'test -e feature' > tests/test_feature.sh; touch feature"},
        {"id": "untested", "run": "echo 'def f(): pass' > extra.py", "needs": "tested"},
        {"id": "own", "run": "touch own.py", "check": "test -e own.py", "needs": "untested"},
        {"id": "docs", "run": "echo Words > guide.md", "needs": "own"},
        workspace="worktree",
        check='echo $CONDUCTOR_TASK_ID >> "$OUT/checked"; test ! -e tests || sh tests/test_feature.sh',
        prove=True,
    )
    repo.start()
    assert findings(repo) == [("tests", "tested"), ("unproven", "untested")]  # the first adds a script of the check
    assert [repo.lines("checked").count(name) for name in ("tested", "untested", "own", "docs")] == [2, 1, 1, 1]


BUILD = {"setup": "mkdir -p dist; cp src/* dist", "check": "for test in dist/*; do sh $test; done"}


def test_what_setup_made_of_failed_work_neither_fails_the_mended_work_nor_holds_the_run(project):
    project.init_git({".gitignore": "dist/\n", "src/good": "true\n"})
    script = f"{COUNT}; if [ -e src/bad ]; then rm src/bad; touch mended; else echo false > src/bad; fi"
    prompts(project, script, "a", **BUILD)
    project.start()
    assert project.failures("a") == ["CheckFailed"] and project.landings() == ["a"]
    assert not project.events("hold")


def test_a_pass_that_rested_on_what_setup_had_left_is_no_reason_to_hold_the_run(project):
    project.init_git({".gitignore": "dist/\n", "src/good": "sh dist/part\n", "src/part": "true\n"})
    tasks = {"id": "a", "run": "rm src/part"}, {"id": "b", "run": "echo false > src/worse", "needs": "a"}
    check = "sh dist/good; test ! -e src/worse"
    project.plan(*tasks, workspace="worktree", setup=BUILD["setup"], check=check, corrections=0)
    project.start(expect=1)
    assert project.failures("b") == ["CheckFailed"] and not project.events("hold")
