"""What a `run` task wrote is taken back before it runs again, and its tags reach the user."""

from tests.workspace.scratch import sh


def run(project, script, *, catch_up=False):
    project.workspaces.open_for_task("t", project.path("t"), catch_up=catch_up, for_command=True)
    sh(project.path("t"), script)
    return project.workspaces.save("t", project.path("t"), session_ended=True)


def test_output_is_taken_back_but_for_ignored_files_and_what_others_touched(project):
    run(project, "echo a | tee -a b.txt new mended cache.log; mkdir made; echo > made/f; rm a.txt; git tag v1")
    sh(project.path("t"), "echo fix | tee -a mended added")
    run(project, "git tag v1")
    assert sh(project.path("t"), "ls").split() == ["a.txt", "added", "b.txt", "cache.log", "mended"]
    assert sh(project.path("t"), "cat b.txt mended").split() == ["b", "a", "fix"]
    assert "+++ b/new" in project.history("t")
    assert run(project, "true").paths == ("added", "mended")


def test_an_edit_after_a_command_that_wrote_nothing_stays(project):
    run(project, "true")
    sh(project.path("t"), "echo fix > added")
    project.workspaces.save("t", project.path("t"), session_ended=True)
    assert run(project, "true").paths == ("added",)


def test_a_command_whose_output_conflicts_runs_again_on_the_new_tip(project):
    run(project, "echo T >> b.txt")
    sh(project.path("t"), "echo fix > added")
    project.land("a", project.work("a", "echo A >> b.txt"))
    assert project.open("t", catch_up=True).conflicts == ("b.txt",)
    change = run(project, 'test -z "$(git ls-files --unmerged)"; echo T >> b.txt', catch_up=True)
    assert (change.markers, change.dropped) == ((), ())
    project.land("t", change)
    assert (project.landed("b.txt"), project.landed("added")) == ("b\nA\nT", "fix")


def test_new_tags_are_published_and_the_users_own_never_move(project):
    old = sh(project.root, "git tag old; git rev-parse old")
    run(
        project, "echo > one; git add one; git commit -qm one; git tag -am note v1; git tag -f old; git pack-refs --all"
    )
    project.workspaces.finish("t", project.path("t"), publish_tags=True)
    project.workspaces.remove(project.path("t"))
    assert (
        sh(project.root, "git fsck --no-dangling; git rev-parse old; git ls-tree --name-only v1 one") == f"{old}\none"
    )
