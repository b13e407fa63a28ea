"""What reaches the run's branch, and what is sent back."""

import hashlib
import shutil
from pathlib import Path

import pytest

from tests.harness import agent, answers, until_released, wait_for

COUNT = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"'
APPROVES = answers(verdict="approve")


def rejects(feedback):
    return answers(verdict="reject", feedback=feedback)


def prompts(repo, script, *tasks, **settings):
    """A plan of prompts, for one scripted agent."""
    tasks = [{"prompt": "Do it.", **({"id": task} if isinstance(task, str) else task)} for task in tasks]
    repo.plan(*tasks, **{"agents": {"worker": agent(script)}, "agent": "worker", **settings})


def commands(repo, *tasks, **settings):
    repo.plan(*tasks, workspace="worktree", **settings)


def kept(repo, task_id, path):
    return repo.git("show", f"refs/conductor/plan/tasks/{task_id}:{path}")


def test_a_dependant_sees_its_prerequisite_and_the_users_checkout_stays_as_it_was(repo):
    repo.write("README", "staged\n")
    repo.git("add", "README")
    repo.write("README", "unstaged\n")
    commands(
        repo,
        {"id": "a", "title": "Write a", "run": "echo 1 > a", "check": "sleep 0.3"},
        {"id": "b", "run": "cp a b", "needs": "a"},
        check="test -e README",
        commit_message="{id}: {title}",
    )

    def checkout():
        views = (("rev-parse", "HEAD"), ("symbolic-ref", "HEAD"), ("diff",), ("diff", "--cached"), ("status", "-s"))
        return [repo.git(*view) for view in views]

    before = checkout()
    said = repo.start()

    assert checkout() == before
    assert (repo.landings(), repo.landed("b"), repo.landed("README")) == (["a", "b"], "1", "hello")
    assert repo.git("log", "-1", "--format=%B", "conductor/plan~").splitlines() == [
        "a: Write a",
        "",
        "Conductor-Task: a",
        "Conductor-Run: plan",
        "Conductor-Work: " + hashlib.sha256(b"echo 1 > a").hexdigest()[:12],
    ]
    assert repo.column("SELECT verified FROM task_overview WHERE state = 'complete'") == [1, 1]
    assert "uncommitted: README" in said.stdout
    assert all(command in said.stdout for command in ("git diff", "git merge", "conductor pr"))
    assert not repo.git("for-each-ref", "refs/conductor/plan/tasks")


def test_of_two_changes_that_fail_together_one_lands_and_the_other_is_corrected(repo):
    script = f"""
        {COUNT}; until [ $(wc -l < "$OUT/launches") -ge 2 ]; do sleep 0.02; done
        if [ -n "$CONDUCTOR_FIX" ]; then mv $CONDUCTOR_TASK_ID.port $CONDUCTOR_TASK_ID.socket; ls *.port > saw
        else touch $CONDUCTOR_TASK_ID.port; fi"""
    prompts(repo, script, "a", "b", check="test $(ls | grep -c port) -le 1")
    repo.start()
    first, second = repo.landings()
    assert (repo.failures(first), repo.failures(second)) == ([], ["CheckFailed"])
    assert repo.landed("saw") == f"{first}.port"


def test_two_edits_of_one_place_both_survive_and_no_marker_lands(repo):
    script = f"""
        {COUNT}; until [ $(wc -l < "$OUT/launches") -ge 2 ]; do sleep 0.02; done
        case $(wc -l < "$OUT/launches") in
          2) echo $CONDUCTOR_TASK_ID >> README;;
          3) cp README "$OUT/laid-out";;
          4) git checkout HEAD -- README; touch other;;
          5) grep -v '^[<=>|]' "$OUT/laid-out" > README;;
        esac"""
    prompts(repo, script, "a", "b")
    repo.start()
    loser = repo.landings()[1]
    assert sorted(repo.landed("README").split()) == ["a", "b", "hello"]
    assert repo.failures(loser) == ["MergeConflict"] * 3
    assert "markers" in repo.failures(loser, "message")[1] and "one side" in repo.failures(loser, "message")[2]
    assert repo.task(loser, "corrections") == 0


@pytest.mark.parametrize(
    ("script", "error", "path"),
    [
        ("echo 'exit 0' > test.sh", "ProtectedPath", "test.sh"),
        ("echo 'check = []' > conductor.toml", "ProtectedPath", "conductor.toml"),
        ("touch feature cache.tmp", "CheckFailed", "feature"),
    ],
    ids=["rewrites a protected test", "rewrites the settings", "relies on an ignored leftover"],
)
def test_work_that_does_not_count_is_not_complete_and_can_still_be_found(project, script, error, path):
    project.init_git({"test.sh": "test ! -e feature || test -e cache.tmp\n", ".gitignore": "*.tmp\n"})
    prompts(project, script, "a", check="sh test.sh", protect="test.sh", corrections=1)
    project.start(expect=1)
    assert (project.failures("a"), project.landings()) == ([error, error], [])
    assert kept(project, "a", path) == (Path(project.task("a", "workspace")) / path).read_text().strip()


def test_a_task_may_change_a_protected_path_that_it_names_and_is_told_not_to_change_the_plan(repo):
    script = """echo new > README
        if [ -n "$CONDUCTOR_FIX" ]; then git checkout plan.yaml; else echo 'tasks: []' > plan.yaml; fi"""
    prompts(repo, script, {"id": "a", "files": "README"}, protect="README")
    repo.git("add", "plan.yaml")
    repo.git("commit", "-m", "Plan")
    repo.start()
    assert repo.git("diff", "--name-only", "main", "conductor/plan") == "README"
    assert repo.failures("a", "message") == ["the work changes the plan, in plan.yaml"]


def test_an_agent_that_only_asks_a_question_is_not_done_and_the_operator_gets_the_question(repo):
    prompts(repo, "echo 'Postgres or SQLite?'", "a", check="true", corrections=1)
    repo.start(expect=1)
    assert repo.failures("a") == ["NoChange", "NoChange"]
    assert "Postgres or SQLite?" in repo.question("a")[1]


def test_what_an_agent_writes_into_the_users_checkout_is_left_there_and_does_not_count(repo):
    prompts(repo, 'echo stray > "$CONDUCTOR_ROOT/README"', "a", corrections=0)
    repo.start(expect=1)
    assert (repo.failures("a"), (repo.root / "README").read_text()) == (["NoChange"], "stray\n")


def test_no_change_is_accepted_with_a_reason_or_a_check_of_its_own(repo):
    script = 'test $CONDUCTOR_TASK_ID = checked || musician done --no-change "It is there already."'
    prompts(repo, script, "explained", {"id": "checked", "check": "test -e README"})
    repo.start()
    assert repo.git("rev-parse", "main") == repo.git("rev-parse", "conductor/plan")


def test_a_musicians_commits_and_uncommitted_files_land_as_one_commit_with_no_hook(repo):
    repo.write(".git/hooks/reference-transaction", '#!/bin/sh\ngrep conductor/plan >> "$OUT/hooked"; true\n', True)
    prompts(repo, "touch one; git add one; git commit -qm One; touch two", "a")
    repo.start()
    assert repo.git("diff", "--name-only", "conductor/plan~", "conductor/plan").split() == ["one", "two"]
    assert repo.git("rev-list", "--count", "conductor/plan") == "2" and not repo.lines("hooked")


def test_a_failed_task_keeps_its_commits_and_untracked_files_when_saving_fails(repo):
    script = """touch one; git add one; git commit -qm One; touch two
                touch "$CONDUCTOR_ROOT/.git/refs/conductor/plan/tasks"; exit 1"""
    prompts(repo, script, "a", corrections=0)
    repo.start(expect=1)
    workspace = Path(repo.task("a", "workspace"))
    assert (workspace / "two").exists() and repo.git("-C", str(workspace), "log", "-1", "--format=%s") == "One"


def test_worktrees_come_prepared_and_are_reused(project):
    project.init_git({".gitignore": ".env\ndeps\n", "app/package.json": "{}\n"})
    project.write(".env", "KEY=1\n")
    commands(
        project,
        *({"id": name, "run": f"cat ../.env deps > {name}", "phase": number} for number, name in enumerate("abc")),
        setup='echo "$PWD" >> "$OUT/setups"; echo ready > deps',
        setup_inputs="app/package.json",
        check="test -e deps",
        copy=".env",
        workdir="app",
    )
    project.start()
    assert project.landed("app/c") == "KEY=1\nready"
    assert len(project.lines("setups")) == 3  # for one task's worktree, one check's, and the last proof's
    assert ".env" not in project.git("ls-tree", "-r", "--name-only", "conductor/plan")


def test_sixteen_worktrees_are_made_at_once(repo):
    run = f'{COUNT}; until [ $(wc -l < "$OUT/launches") = 16 ]; do sleep 0.1; done; touch $CONDUCTOR_TASK_ID'
    commands(repo, *({"id": f"t{n}", "run": run} for n in range(16)), jobs=16)
    repo.start()
    assert len(set(repo.landings())) == 16 and not repo.column("SELECT name FROM failures")


def test_a_deleted_worktree_is_rebuilt_from_the_work_that_was_saved(repo):
    prompts(repo, "test -e first && exit; touch first; exit 1", "a", corrections=0)
    repo.start(expect=1)
    shutil.rmtree(repo.task("a", "workspace"))
    repo.start()
    assert repo.landings() == ["a"] and len(repo.sessions("a")) == 2


def test_tasks_that_finish_together_are_checked_side_by_side_each_on_those_ahead(repo):
    check = 'ls *.done | wc -l >> "$OUT/checks"; until [ $(wc -l < "$OUT/checks") -ge 3 ]; do sleep 0.02; done'
    commands(repo, *({"id": name, "run": f"touch {name}.done", "check": check} for name in "abc"))
    repo.start()
    assert sorted(map(int, repo.lines("checks"))) == [1, 2, 3]


def test_a_failure_ahead_does_not_count_against_the_task_behind(repo):
    commands(
        repo,
        {"id": "bad", "run": "touch poison", "check": f'touch "$OUT/ahead"; {until_released("behind")}; false'},
        {"id": "good", "run": f"{until_released('ahead')}; touch good", "check": 'touch "$OUT/behind"; ! ls poison'},
        corrections=0,
    )
    repo.start(expect=1)
    assert (repo.landings(), repo.failures("good"), len(repo.sessions("good", "check"))) == (["good"], [], 2)


def test_landing_waits_while_the_branch_is_checked_out_and_builds_on_what_was_added(repo):
    commands(repo, {"id": "a", "run": f"{until_released()}; touch a"}, check='echo [am]* >> "$OUT/checked"')
    daemon = repo.launch()
    repo.wait_state("a", "working")
    repo.git("switch", "conductor/plan")
    repo.release()
    wait_for(lambda: repo.column("SELECT 1 FROM holds WHERE reason = 'checked_out'"))
    assert "checked out" in repo.conductor("status").stdout
    repo.write("mine", "")
    repo.git("add", "mine")
    repo.git("commit", "-m", "Mine")
    repo.git("switch", "main")
    repo.finish(daemon)
    assert repo.git("log", "--format=%s", "conductor/plan~").split() == ["Mine", "Begin"]
    assert repo.lines("checked")[-1] == "a mine"


def test_expect_red_suspends_the_plans_check_until_it_next_passes(repo):
    commands(
        repo,
        {"id": "test", "run": "touch test", "expect_red": True},
        {"id": "half", "run": "touch half", "needs": "test"},
        {"id": "code", "run": f"{until_released()}; touch code", "needs": "half"},
        {"id": "break", "run": "rm code", "needs": "code", "optional": True},
        check="test ! -e test || test -e code",
        corrections=0,
    )
    daemon = repo.launch()
    repo.wait_state("code", "working")
    assert (repo.task("test", "verified"), repo.task("half", "verified")) == (0, 0)
    repo.release()
    repo.finish(daemon)
    assert repo.landings() == ["test", "half", "code"] and repo.failures("break") == ["CheckFailed"]
    assert (repo.task("test", "verified"), repo.task("half", "verified")) == (1, 1)


@pytest.mark.parametrize(("check_at", "trees"), [("task", [1, 2, 3, 4, 4]), ("phase", [1, 3, 4]), ("end", [1, 4])])
def test_the_plans_check_runs_where_check_at_says_and_twice_on_a_tree_only_for_the_last_proof(repo, check_at, trees):
    tasks = [{"id": name, "run": f"touch {name}", "phase": phase} for name, phase in zip("abc", (1, 1, 2), strict=True)]
    commands(repo, *tasks, check='ls | grep -vc plan >> "$OUT/trees"', check_at=check_at)
    repo.start()
    repo.start()
    assert sorted(map(int, repo.lines("trees"))) == trees


def test_a_last_check_that_fails_gets_a_repair_task(repo):
    script = "case $CONDUCTOR_TASK_ID in a) touch bug;; *) grep -q 'found a bug' && rm bug;; esac"
    prompts(repo, script, "a", check="! ls bug || { echo found a $(ls bug); false; }", check_at="end")
    repo.start()
    assert repo.landings() == ["a", "repair-1"] and repo.task("a", "verified")


@pytest.mark.parametrize("repairs", [0, 3])
def test_after_three_repairs_or_with_no_agent_a_red_branch_ends_the_run(repo, repairs):
    settings = {"check": "! ls bug", "check_at": "end"}
    if repairs:
        prompts(repo, "touch bug $CONDUCTOR_TASK_ID", "a", **settings)
    else:
        commands(repo, {"id": "a", "run": "touch bug"}, **settings)
    assert "check fails" in repo.start(expect=1).stderr
    assert len(repo.landings()) == 1 + repairs and not repo.task("a", "verified")


def test_the_reviewer_sees_the_diff_and_its_rejection_spends_no_correction(repo):
    reviewer = f"if grep -q '^+better'; then {APPROVES}else {rejects('Do better.')}fi"
    worker = "if grep -q 'Do better'; then echo better; else echo poor; fi > work"
    prompts(repo, "", "a", agents={"worker": agent(worker), "critic": agent(reviewer)}, reviewer="critic")
    repo.start()
    assert repo.landed("work") == "better" and repo.task("a", "corrections") == 0
    assert "Do better." in repo.messages("a", "rejection")[0]


def test_a_review_in_mid_task_is_answered_while_the_musician_waits(repo):
    reviewer = f"if grep -q 'Is this right'; then {rejects('Go left.')}else {APPROVES}fi"
    worker = 'musician review "Is this right?" > heard; musician done Finished'
    prompts(repo, "", "a", agents={"worker": agent(worker), "critic": agent(reviewer)}, reviewer="critic")
    repo.start()
    assert "Go left." in repo.landed("heard") and len(repo.sessions("a")) == 1 and repo.events("review_failed")


@pytest.mark.parametrize(
    ("reviewer", "launches"),
    [(rejects("No."), 3), ("echo approve", 1), (APPROVES + "exit 1", 1)],
    ids=["always rejects", "gives no verdict", "fails"],
)
def test_work_that_the_reviewer_never_approves_goes_to_the_repetiteur(repo, reviewer, launches):
    agents = {"worker": agent("echo x >> work"), "critic": agent(reviewer)}
    prompts(repo, "", "a", agents=agents, reviewer="critic", review_cycles=2)
    repo.start(expect=1)
    assert (repo.landings(), len(repo.sessions("a")), len(repo.sessions("a", "repetiteur"))) == ([], launches, 1)


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({"setup": "echo no $((1 + 1))nd try; false"}, "`copy`"),
        ({"check": "echo no $((1 + 1))nd try; false"}, "expect_red"),
    ],
)
def test_a_base_that_fails_is_refused_before_anything_is_spent(repo, settings, cure):
    prompts(repo, f"{COUNT}; touch a", "a", **settings)
    said = repo.start(expect=2).stderr
    assert "no 2nd try" in said and cure in said
    assert not repo.lines("launches") and "conductor" not in repo.git("branch")
    prompts(repo, "touch a", "a")
    assert "unverified" in repo.start().stdout


@pytest.mark.parametrize(
    "situation",
    [
        "git init -q",
        "git init -q; git commit -q --allow-empty -m One; git checkout -q --detach",
        'git init -q; git commit -q --allow-empty -m One; rm "$HOME/.gitconfig"',
        "git init -q; git commit -q --allow-empty -m One; touch .git/index.lock; mkdir 'sub folder'",
        "git init -q ../first; cd ../first; git commit -q --allow-empty -m One; git worktree add -q ../project",
        """git init -q ../far; for n in 1 2; do git -C ../far commit -q --allow-empty -m $n; done
           git clone -q --depth 1 "file://$PWD/../far" .""",
    ],
    ids=["empty", "detached", "no identity", "subfolder and stale lock", "linked worktree", "shallow"],
)
def test_an_unusual_repository_gets_its_branch(project, situation):
    assert project.run("sh", "-ec", situation).returncode == 0
    prompts(project, "touch a", "a", check="true")
    folder = next(project.root.glob("sub*"), project.root)
    project.conductor("start", str(project.root / "plan.yaml"), cwd=folder)
    assert project.landings() == ["a"]


def test_a_branch_of_that_name_which_is_not_ours_is_left_alone(repo):
    repo.git("branch", "conductor/plan")
    prompts(repo, "touch a", "a")
    assert "git branch -m" in repo.start(expect=2).stderr
    assert not (repo.root / ".conductor").exists()


def test_fresh_keeps_the_old_branch_and_its_unlanded_work(repo):
    commands(repo, {"id": "a", "run": "touch a"}, {"id": "b", "run": "echo half > b; false"}, corrections=0)
    repo.start(expect=1)
    repo.start("--fresh", expect=1)
    (old,) = repo.git("branch", "--list", "conductor/plan-*", "--format=%(refname:short)").split()
    assert repo.landings(old) == repo.landings() == ["a"]
    assert repo.git("show", f"refs/{old}/tasks/b:b") == "half"


def test_what_a_tasks_check_writes_cannot_make_the_plans_check_pass(repo):
    task = {"id": "a", "run": "echo bad > README", "check": "echo good > README"}
    commands(repo, task, check="! grep bad README", corrections=0)
    repo.start(expect=1)
    assert (repo.failures("a"), repo.landings()) == (["CheckFailed"], [])


def test_a_check_that_is_amended_while_it_runs_is_the_one_that_counts(repo):
    task = {"id": "a", "run": "touch a"}
    commands(repo, task, check=f"test ! -e a || {{ {COUNT}; {until_released()}; }}", corrections=0)
    daemon = repo.launch()
    repo.wait_lines("launches")
    commands(repo, task, check="test ! -e a", corrections=0)
    repo.conductor("amend")
    repo.release()
    repo.finish(daemon, 1)
    assert (repo.failures("a"), repo.landings()) == (["CheckFailed"], [])


def test_a_start_notices_what_was_done_to_the_branch(repo):
    tasks = [{"id": "a", "run": "touch a"}, {"id": "b", "run": "touch b", "needs": "a"}]
    commands(repo, *tasks)
    repo.start()
    repo.git("branch", "-f", "conductor/plan", "conductor/plan~")
    assert "no longer has the commit of b" in repo.start().stdout
    repo.start("--from", "b")

    tip = repo.git("rev-parse", "conductor/plan")
    repo.git("branch", "-D", "conductor/plan")
    commands(repo, *tasks, {"id": "c", "run": "cat a b > c"})
    assert "Put it back" in repo.start(expect=2).stderr
    repo.git("merge", tip)
    repo.start()
    assert repo.landings() == ["a", "b", "c"]


def test_two_databases_cannot_share_one_branch(repo):
    commands(repo, {"id": "a", "run": "touch a"})
    repo.start("--db", "../elsewhere.db")
    assert "--db" in repo.start(expect=2).stderr
    assert not repo.db.exists()


def test_a_start_from_a_git_hook_does_not_point_musicians_at_the_users_checkout(repo):
    commands(repo, {"id": "a", "run": "touch a; git add a; git commit -qm Mine"})
    repo.env |= {"GIT_DIR": str(repo.root / ".git"), "GIT_INDEX_FILE": str(repo.root / ".git/index")}
    repo.start()
    assert (repo.git("log", "--format=%s"), repo.git("ls-files"), repo.landings()) == ("Begin", "README", ["a"])


def test_a_key_that_cannot_sign_is_found_before_anything_is_spent(repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    commands(repo, {"id": "a", "run": "touch a"})
    assert "turn signing off" in repo.start(expect=2).stderr
    assert not repo.sessions("a")


def test_a_refused_base_names_the_uncommitted_files_that_may_be_the_cause(repo):
    repo.write("forgotten.sh", "true")
    commands(repo, {"id": "a", "run": "touch a"}, check="sh *.sh")
    assert "uncommitted: forgotten.sh" in repo.start(expect=2).stderr
