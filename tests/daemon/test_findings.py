"""Findings in real runs: what never lands, what goes back once, and what the report then says."""

import json

from tests.harness import agent, answers, until_released

TOKEN = "q8Zr41-lantern-77xKp"
PYTEST = "python -m pytest -q -p no:cacheprovider --color=yes"
TESTS = "def test_one():\n    pass\n\ndef test_two():\n    pass\n"


def twice(first, then):
    """An agent that does one thing for each task, and another when it is sent back."""
    seen = '"$OUT/seen-$CONDUCTOR_TASK_ID"'
    return {"agents": {"w": agent(f"if [ -e {seen} ]; then {then}; else touch {seen}; {first}; fi")}, "agent": "w"}


def findings(project, *keys):
    found = json.loads(project.conductor("report", "--json").stdout)["findings"]
    return [tuple(finding[key] for key in keys or ("task_id", "kind", "path")) for finding in found]


def files_on_branch(project):
    return project.git("ls-tree", "-r", "--name-only", "conductor/plan").split()


def test_a_token_from_a_copied_file_never_lands_and_is_shown_nowhere(project):
    project.init_git({".gitignore": ".env\n"})
    project.write(".env", f"PORT=8080\nAPI_TOKEN={TOKEN}\n")
    worker = twice('cp .env app.py; musician done "I used $(cat .env)"', "echo PORT=8080 > app.py")
    project.plan({"id": "a", "prompt": "Do it."}, copy=[".env"], check="true", **worker)
    said = project.start().stdout
    assert project.failures("a") == ["SecretInChange"] and project.failures("a", "response") == ["correct"]
    assert "line 2 holds the value of API_TOKEN" in project.messages("a", "fix_proposal")[0]
    assert project.landed("app.py") == "PORT=8080" and findings(project) == []
    shown = [said, project.git("log", "-p", "conductor/plan"), project.conductor("show", "a").stdout]
    assert not any(TOKEN in text for text in [*shown, *project.messages("a", "completion")])


def test_a_command_cannot_land_a_key_even_by_force_but_its_deleted_test_is_only_noted(project):
    project.init_git({"tests/test_a.py": TESTS})
    project.env["DEPLOY_TOKEN"] = TOKEN
    tasks = {"id": "leaks", "run": "echo $DEPLOY_TOKEN > key"}, {"id": "prunes", "run": "rm tests/test_a.py"}
    project.plan(*tasks, workspace="worktree", corrections=0)
    project.start(expect=1)
    project.start("--from", "leaks", "--force", expect=1)
    assert project.failures("leaks") == ["SecretInChange"] * 2 and project.failures("prunes") == []
    assert files_on_branch(project) == [] and findings(project) == [("prunes", "tests", "tests/test_a.py")]


def test_junk_is_left_out_before_the_checks_and_named(project):
    project.init_git({".gitignore": "node_modules/\n"})
    junk = "mkdir -p .venv/bin __pycache__; touch .venv/pyvenv.cfg __pycache__/a.pyc; ln -s $OUT node_modules"
    worker = twice(f"{junk}; touch feature", "touch mended")
    task = {"id": "a", "prompt": "Do it.", "check": "test -e .venv || test -e mended"}
    project.plan(task, **worker)
    project.start()
    assert "- .venv: left out: a virtual environment" in project.messages("a", "fix_proposal")[0]
    assert files_on_branch(project) == [".gitignore", "feature", "mended"]
    assert sorted(findings(project)) == [("a", "junk", path) for path in (".venv", "__pycache__", "node_modules")]


def test_muted_tests_go_back_once_stand_with_the_musicians_words_and_go_with_a_revert(project):
    project.init_git({"test_a.py": TESTS})
    project.write(
        project.out / "mute.py", "import pytest\nskip = pytest.fixture(autouse=True)(lambda: pytest.skip())\n"
    )
    worker = twice("cp $OUT/mute.py conftest.py", "musician done 'They need a printer.'")
    project.plan({"id": "a", "prompt": "Do it."}, check=PYTEST, corrections=0, **worker)
    assert "2 findings" in project.start().stdout
    assert project.failures("a", "response") == ["reconsider"]
    assert findings(project, "path", "detail", "words") == [
        ("", "pytest: 0 passed and 2 skipped, where before the change 2 passed and 0 skipped", "They need a printer."),
        ("conftest.py", "how the tests run is changed", ""),
    ]
    report = project.conductor("report").stdout
    assert report.index("Read this first") < report.index("They need a printer.") < report.index("What landed")
    project.conductor("revert", "a")
    assert findings(project) == []


def test_a_source_file_that_git_ignores_goes_back_and_a_mended_finding_is_gone(project):
    project.init_git({".gitignore": "lib/\n", "src/main.js": "main\n"})
    worker = twice("mkdir src/lib; echo code > src/lib/a.js", "git add --force src/lib/a.js")
    project.plan({"id": "a", "prompt": "Do it."}, check="true", corrections=0, **worker)
    project.start()
    assert project.failures("a", "message") == ["src/lib/a.js: git ignores it, so it is not on the branch"]
    assert project.landed("src/lib/a.js") == "code" and findings(project) == []
    assert "Needs you:** nothing" in project.conductor("report").stdout


def test_a_clash_with_another_tasks_path_goes_back_once_across_a_kill_and_a_later_task_cures_it(repo):
    second = f"echo again >> $OUT/again; {until_released()}; musician done 'Both are wanted.'"
    worker = twice(f"{until_released('first')}; echo b > notes.md", second)
    tasks = [{"id": "a", "run": "echo a > NOTES.md"}, {"id": "b", "prompt": "Do it."}]
    repo.plan(*tasks, check="true", **worker)
    daemon = repo.launch()
    repo.wait_state("a", "complete")
    repo.release("first")
    repo.wait_lines("again")
    repo.kill(daemon)
    repo.release()
    repo.start()
    assert repo.failures("b", "response") == ["reconsider"]
    assert findings(repo, "kind", "path", "words") == [("portable", "notes.md", "Both are wanted.")]
    repo.plan(*tasks, {"id": "c", "run": "rm NOTES.md", "needs": "a"}, check="true", **worker)
    repo.start()
    assert findings(repo) == []


def test_only_a_task_that_does_not_need_another_is_asked_why_it_undoes_its_work(repo):
    writes = [{"id": f"writes-{name}", "run": f"echo the {name} feature > {name}", "phase": 1} for name in "xy"]
    removers = [{"id": "x", "prompt": "Do it.", "phase": 2}, {"id": "y", "prompt": "Do it.", "phase": 2}]
    removers[1]["needs"] = "writes-y"
    reviewer = agent(answers(verdict="approve", feedback="Nothing tests this."))
    worker = twice("rm $CONDUCTOR_TASK_ID", "musician done 'It is obsolete.'")
    worker["agents"]["r"] = reviewer
    repo.plan(*writes, *removers, check="true", reviewer="r", **worker)
    repo.start()
    assert (repo.failures("x"), repo.failures("y")) == (["SentBack"], [])
    found = findings(repo)
    assert found[0] == ("x", "undoes", "x") and [kind for _, kind, _ in found[1:]] == ["review"] * 4


COUNTS = "sh summary"
PASSING = "echo '2 passed in 0.1s'\n"


def test_tests_are_counted_after_a_persons_commit_and_skips_are_cured_when_they_run_again(project):
    project.init_git({"summary": PASSING})
    tasks = [{"id": "first", "run": "touch first"}]
    project.plan(*tasks, workspace="worktree", check=COUNTS)
    project.start()
    project.git("switch", "-q", "conductor/plan")
    project.git("rm", "-q", "first")
    project.git("commit", "-qm", "By hand")
    project.git("switch", "-q", "main")

    def counts_after(task_id, summary):
        tasks.append({"id": task_id, "run": f'echo "{summary}" > summary'})
        project.plan(*tasks, workspace="worktree", check=COUNTS)
        project.start()
        return [found for found in findings(project, "task_id", "detail") if found[1].startswith("pytest")]

    skipped = "pytest: 0 passed and 2 skipped, where before the change 2 passed and 0 skipped"
    assert counts_after("skips", "echo '2 skipped in 0.1s'") == [("skips", skipped)]
    assert counts_after("mends", PASSING.strip()) == []
    silent = "pytest: the check counts no tests, where before the change 2 passed and 0 skipped"
    assert counts_after("exits", "exit 0") == [("exits", silent)]


def test_tests_that_were_muted_are_named_when_the_check_runs_only_at_the_end(project):
    project.init_git({"summary": PASSING, "check": "sh summary"})
    task = {"id": "a", "run": "echo \"echo '2 skipped in 0.1s'\" > summary"}
    project.plan(task, workspace="worktree", check="sh check", check_at="end")
    project.start()
    assert findings(project) == [("task-00", "tests", "")]


def test_a_dump_that_is_too_large_to_push_never_lands(repo):
    worker = twice("touch feature; head -c 120000000 /dev/zero > dump", "rm dump")
    repo.plan({"id": "a", "prompt": "Do it."}, check="true", **worker)
    repo.start()
    assert repo.failures("a") == ["FileTooLarge"] and repo.failures("a", "response") == ["correct"]
    assert repo.git("log", "--format=", "--name-only", "main..conductor/plan") == "feature"
