import pytest

from tests.harness import agent


def test_a_check_sees_what_setup_makes_of_the_tasks_own_files(project):
    project.init_git({"schema": "1\n", "uses": "1\n", ".gitignore": "gen\n"})
    task = {"id": "a", "run": "echo 2 > schema"}
    project.plan(task, workspace="worktree", setup="cp schema gen", check="cmp gen uses", corrections=0)
    project.start(expect=1)
    assert project.failures("a") == ["CheckFailed"]


@pytest.mark.parametrize(
    ("task", "lands"),
    [
        ({"run": "touch other"}, False),
        ({"run": "touch other; echo pinned > deps.lock"}, True),
        ({"run": "touch other", "files": ["other", "deps.lock"]}, True),
        ({"run": "touch other", "files": "*"}, False),
    ],
)
def test_what_setup_made_lands_only_if_the_task_wrote_to_it_or_names_it(repo, task, lands):
    repo.plan({"id": "a", **task}, workspace="worktree", setup="echo pinned > deps.lock")
    repo.start()
    assert ("deps.lock" in repo.git("ls-tree", "--name-only", "conductor/plan").split()) == lands


def test_setup_inputs_keep_setup_from_running_again_for_other_files(repo):
    tasks = [{"id": "a", "run": "touch a"}, {"id": "b", "run": "touch deps", "needs": "a"}]
    tasks.append({"id": "c", "run": "touch c", "needs": "b"})
    repo.plan(*tasks, workspace="worktree", jobs=1, setup='echo $CONDUCTOR_TASK_ID >> "$OUT/ran"', setup_inputs="deps")
    repo.start()
    assert [task for task in repo.lines("ran") if task in ("a", "b", "c")] == ["a", "c"]


def test_a_task_that_breaks_setup_is_corrected_and_what_the_failed_setup_made_does_not_land(repo):
    script = 'if [ -e "$OUT/once" ]; then rm broken; else touch "$OUT/once" broken feature; fi'
    setup = "if [ -e broken ]; then touch half; false; fi"
    repo.plan({"id": "a", "prompt": "Do it."}, agents={"w": agent(script)}, agent="w", setup=setup, check="true")
    repo.start()
    assert repo.failures("a") == ["SetupFailed"]
    assert repo.git("ls-tree", "--name-only", "conductor/plan").split() == ["README", "feature"]
