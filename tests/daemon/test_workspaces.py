"""Nothing that was written in a workspace is lost or doubled, and a conflict that was settled stays so."""

import os
from pathlib import Path

import pytest

from tests.harness import agent, until_released
from tests.releases import recording

COUNT = 'echo $CONDUCTOR_TASK_ID >> "$OUT/launches"'
LAUNCH = '$(wc -l < "$OUT/launches")'
TOGETHER = f"{COUNT}; until [ {LAUNCH} -ge 2 ]; do sleep 0.02; done"


def prompts(repo, script, *ids, **settings):
    tasks = [{"id": task_id, "prompt": "Do it."} for task_id in ids]
    repo.plan(*tasks, agents={"worker": agent(script)}, agent="worker", **settings)


def test_a_conflict_shows_in_git_status_and_once_resolved_never_returns(repo):
    script = f"""
        {TOGETHER}
        case {LAUNCH} in
          2) echo $CONDUCTOR_TASK_ID >> README;;
          3) git status --short README > "$OUT/status"; grep -v '^[<=>]' README > new; mv new README;;
          4) cp "$CONDUCTOR_PROMPT" "$OUT/prompt"; git checkout HEAD README; echo $CONDUCTOR_TASK_ID > moved;;
        esac"""
    prompts(repo, script, "a", "b", check="test $(wc -l < README) -le 2")
    repo.start()
    first, second = repo.landings()
    assert (repo.lines("status"), repo.failures(second)) == (["UU README"], ["MergeConflict", "CheckFailed"])
    assert (repo.landed("README"), repo.landed("moved")) == (f"hello\n{first}", second)
    assert "conflicts that you must resolve" not in "".join(repo.lines("prompt"))


def test_a_side_that_was_dropped_on_purpose_is_asked_about_once(repo):
    script = f"""
        {TOGETHER}
        case {LAUNCH} in
          2) echo $CONDUCTOR_TASK_ID >> README;;
          3) git checkout --theirs README; touch bad;;
          4) musician done 'The other line is obsolete.';;
          5) cp "$CONDUCTOR_PROMPT" "$OUT/prompt"; rm bad;;
        esac"""
    prompts(repo, script, "a", "b", check="test ! -e bad")
    repo.start()
    second = repo.landings()[1]
    assert repo.failures(second) == ["MergeConflict", "MergeConflict", "CheckFailed"]
    assert repo.landed("README") == f"hello\n{second}"
    standing = repo.sql("SELECT task_id, kind, words FROM findings WHERE state = 'stands'")
    assert standing == [(second, "undoes", "The other line is obsolete.")]
    assert "conflicts that you must resolve" not in "".join(repo.lines("prompt"))


def test_a_guide_that_quotes_conflict_markers_lands(repo):
    prompts(repo, r"printf '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n' > guide.md", "a")
    repo.start()
    assert (repo.failures("a"), repo.landed("guide.md").split()[-2:]) == ([], [">>>>>>>", "topic"])


def test_a_command_that_runs_again_does_not_write_twice_and_its_tag_reaches_the_user(project):
    project.init_git({".gitignore": "*.tmp\n"})
    command = "echo a >> log; echo a >> count.tmp; git tag v1 && test $(wc -l < count.tmp) = 2 || exit 75"
    project.plan({"id": "a", "run": command}, workspace="worktree")
    project.start()
    assert (project.landed("log"), len(project.sessions("a")), project.git("tag")) == ("a", 2, "v1")


def test_what_a_fix_or_the_operator_wrote_stays_when_a_command_runs_again(repo):
    command = "echo a >> log; test -e fixed || { echo unfixed; exit 1; }; test -e allowed"
    rule = {"match": "unfixed", "run": "touch fixed"}
    repo.plan({"id": "a", "run": command}, workspace="worktree", fixes=[rule], corrections=1)
    repo.start(expect=1)
    assert "+a" in repo.git("log", "-p", "-m", "refs/conductor/plan/tasks/a", "--", "log").split()
    Path(repo.task("a", "workspace"), "allowed").touch()
    repo.conductor("answer", "a", "retry")
    repo.start()
    assert repo.git("diff", "--name-only", "main", "conductor/plan").split() == ["allowed", "fixed", "log"]
    assert repo.landed("log") == "a"


def test_an_edit_to_an_uncommitted_document_beside_the_plan_lands_and_a_tick_does_not(repo):
    plan = "specs/001-lending/tasks.md"
    repo.write(plan, "## Phase 1: Setup\n\n- [ ] T001 Amend the contract\n- [ ] T002 Follow the contract\n")
    repo.write("specs/001-lending/spec.md", "Lending.\n")
    repo.write("specs/001-lending/contracts/api.md", "GET /loans\n")
    script = """cd specs/001-lending; sed 's/\\[ \\]/[x]/' tasks.md > new; mv new tasks.md
        if grep -q POST contracts/api.md; then cp contracts/api.md ../../followed
        else echo POST >> contracts/api.md; fi"""
    repo.write("worker.sh", script)
    repo.start("--set", f"agents.worker.command=sh {repo.root}/worker.sh", "--set", "agent=worker", plan=plan)
    [branch] = repo.git("branch", "--list", "--format=%(refname)", "conductor/*").split()
    assert repo.git("diff", "--name-only", "main", branch).split() == ["followed", "specs/001-lending/contracts/api.md"]
    assert repo.landed("followed", branch) == "GET /loans\nPOST"


def test_fresh_keeps_an_unlanded_tasks_ignored_data_until_clean(project):
    project.init_git({".gitignore": "*.dump\n"})
    project.plan({"id": "a", "run": "echo hours > data.dump; echo > draft; false"}, workspace="worktree", corrections=0)
    project.start(expect=1)
    data = Path(project.task("a", "workspace"), "data.dump")
    project.plan({"id": "a", "run": "test ! -e data.dump; touch done"}, workspace="worktree")
    project.start("--fresh")
    assert data.read_text() == "hours\n"
    assert str(data.parent) in project.conductor("clean", "--yes").stdout
    assert not data.parent.exists()
    assert "draft" in project.git("log", "--name-only", "-m", "--glob=refs/conductor/plan-*/tasks/*")


def test_fresh_is_refused_while_a_linked_checkout_runs_the_same_name(repo):
    linked = repo.root.with_name("linked")
    repo.plan({"id": "a", "run": f"{COUNT}; test {LAUNCH} = 1 || {until_released()}; touch a"}, workspace="worktree")
    repo.git("add", "plan.yaml")
    repo.git("commit", "-m", "Plan")
    repo.git("worktree", "add", "--detach", str(linked))
    repo.conductor("start", "plan.yaml", cwd=linked)
    repo.git("branch", "-D", "conductor/plan")
    daemon = repo.launch()
    repo.wait_lines("launches", 2)

    for flags in (["--fresh"], []):
        assert str(repo.db) in repo.conductor("start", "plan.yaml", *flags, cwd=linked, expect=2).stderr

    repo.release()
    repo.finish(daemon)
    assert (repo.landings(), repo.git("branch", "--list", "conductor/*")) == (["a"], "conductor/plan")


@pytest.mark.parametrize(
    "merge", ["git merge --squash conductor/plan; git commit -m All", "git cherry-pick ..conductor/plan"]
)
def test_a_branch_that_was_squashed_or_rebased_and_deleted_is_cut_again(repo, merge):
    tasks = [{"id": "a", "run": "echo 1 > a"}, {"id": "b", "run": "echo 2 > b", "needs": "a"}]
    repo.plan(*tasks, workspace="worktree")
    repo.start()
    later = "echo later > b; git commit -am Later; git branch -D conductor/plan"
    assert repo.run("sh", "-ec", f"git commit --allow-empty -m Meanwhile; {merge}; {later}").returncode == 0
    repo.plan(*tasks, {"id": "c", "run": "cat a b > c"}, workspace="worktree")
    assert "cut again" in repo.start().stdout
    assert (repo.landed("c"), repo.git("rev-parse", "conductor/plan^")) == ("1\nlater", repo.git("rev-parse", "main"))
    assert "no longer has" not in repo.start().stdout


def test_a_branch_that_was_deleted_unmerged_is_put_back_by_the_command_that_start_prints(repo):
    repo.plan({"id": "a", "run": "echo 1 > a"}, workspace="worktree")
    repo.start()
    repo.git("branch", "-D", "conductor/plan")
    command = repo.start(expect=2).stderr.partition("Put it back: git ")[2].splitlines()[0]
    repo.git(*command.split())
    repo.start()
    assert repo.landings() == ["a"]


def test_start_says_that_the_base_is_behind_its_upstream(repo):
    newer = repo.git("commit-tree", "-p", "HEAD", "-m", "Newer", "HEAD^{tree}")
    repo.git("remote", "add", "origin", "/nowhere")
    repo.git("update-ref", "refs/remotes/origin/main", newer)
    repo.git("branch", "--set-upstream-to=origin/main")
    repo.plan({"id": "a", "run": "touch a"}, workspace="worktree")
    assert "main is 1 commit behind origin/main" in repo.start().stdout


def test_a_repository_whose_filter_is_missing_is_refused_before_any_launch(project):
    project.init_git({".gitattributes": "*.bin filter=vault\n", "data.bin": "pointer\n"})
    for key, value in (("smudge", "git-vault smudge"), ("clean", "cat"), ("required", "true")):
        project.git("config", f"filter.vault.{key}", value)
    prompts(project, COUNT, "a")
    done = project.start(expect=2)
    assert all(words in done.stdout + done.stderr for words in ("cannot be given workspaces", "git-vault", "=shared"))
    assert (project.lines("launches"), project.git("branch", "--list", "conductor/*")) == ([], "")


def test_without_roots_rights_locked_folders_are_cleared_and_unreadable_work_is_sent_back(project, needs):
    project.init_git({"src/kept": "1\n", ".gitignore": "cache/\n"})
    script = """
        case $CONDUCTOR_TASK_ID${CONDUCTOR_FIX:+-again} in
          a) mkdir -p cache/x closed; touch cache/x/f closed/f secret; chmod 0 closed secret cache/x
             echo 2 > src/kept; chmod a-w src cache;;
          a-again) cp "$CONDUCTOR_FIX" "$OUT/fix"; chmod 700 closed; chmod 600 secret;;
          b) test ! -e cache && touch src/new;;
        esac"""
    tasks = [{"id": "a", "prompt": "Do it."}, {"id": "b", "prompt": "Do it.", "needs": "a"}]
    project.plan(*tasks, agents={"worker": agent(script)}, agent="worker")
    as_user = []
    if os.geteuid() == 0:
        needs("setpriv")
        as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    done = project.run(*as_user, "conductor", "start", "plan.yaml")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (project.failures("a"), project.failures("b")) == (["ValidationError"], [])
    assert "may not read closed, secret" in "".join(project.lines("fix"))
    changed = project.git("diff", "--name-only", "main", "conductor/plan").split()
    assert changed == ["closed/f", "secret", "src/kept", "src/new"]


def test_the_linked_worktrees_of_an_old_run_become_repositories_with_all_that_was_in_them(project):
    recording.restore(project, Path(__file__).parents[1] / "releases/0.1.0/paused")
    workspaces = [Path(line.split()[0]) for line in project.git("worktree", "list").splitlines()[1:]]
    look = "git rev-parse HEAD; git status --short --ignored; git diff HEAD"
    before = [project.run("sh", "-c", look, cwd=path).stdout for path in workspaces]

    project.launch()

    assert len(workspaces) > 1 and len(project.git("worktree", "list").splitlines()) == 1
    assert all((path / ".git/objects").is_dir() for path in workspaces)
    assert [project.run("sh", "-c", look, cwd=path).stdout for path in workspaces] == before


@pytest.mark.parametrize("way", ["--fresh", "forgotten"])
def test_a_new_run_takes_up_nothing_of_one_whose_branch_was_merged_and_deleted(repo, way):
    repo.plan({"id": "a", "run": "touch a"}, {"id": "b", "prompt": "Old."}, **one_try_of("touch rejected; false"))
    repo.start(expect=1)
    cut_again = "git merge conductor/plan; git branch -d conductor/plan; conductor start plan.yaml || true"
    assert repo.run("sh", "-ec", f"{cut_again}; git branch -d conductor/plan").returncode == 0
    assert repo.git("for-each-ref", "refs/conductor/plan/cuts")
    if way == "forgotten":
        repo.run("rm", "-r", ".conductor", ".git/conductor-runs")
    repo.plan({"id": "b", "prompt": "New."}, **one_try_of("touch good"))
    repo.start(*([way] if way == "--fresh" else []))
    assert repo.git("diff", "--name-only", "main", "conductor/plan") == "good"
    assert repo.git("for-each-ref", "--format=%(refname)", "refs/conductor/plan") == "refs/conductor/plan/marker"
    kept = repo.git("for-each-ref", "--format=%(refname)", "refs/conductor/plan-*/tasks/b")
    assert "rejected" in repo.git("ls-tree", "--name-only", kept)


def one_try_of(script):
    return {"agent": "w", "agents": {"w": agent(script)}, "corrections": 0, "relaunches": 0, "repetiteur": "none"}
