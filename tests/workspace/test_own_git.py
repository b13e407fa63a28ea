"""What the repository in a workspace has from the user's."""

import stat

from conductor.workspace.private import workspaces
from conductor.workspace.private.workspaces import PrivateWorkspaces
from conductor.workspace.repository import Repository
from tests.workspace.scratch import Project, sh


def test_it_has_the_users_history_refs_remotes_and_identity(root, home):
    sh(root, "git tag -am tag v1; git clone -q . ../clone")
    clone = root.parent / "clone"
    (home / "work").write_text("[user]\nemail = ada@work.example\n")
    sh(clone, f"git config --global 'includeIf.gitdir:{clone}/.path' ~/work; echo mine > b.txt; git stash -q")
    sh(clone, r"""git config 'odd.a "b".key' "$(printf 'x\\\\ "y"\\n#z')"; echo private >> .git/info/exclude""")
    look = """git describe; git rev-parse main origin/HEAD; git remote get-url origin; git config user.email
              git config 'odd.a "b".key'; git check-ignore private; git status --short"""
    project = Project.start(clone)
    project.open("t")
    assert sh(project.path("t"), look) == sh(clone, look)
    assert sh(project.path("t"), "git config user.email; git stash list") == "ada@work.example"


def test_a_task_keeps_its_stash_across_a_new_tip_and_the_next_task_gets_none_of_it(project):
    project.work("a", "echo mine > b.txt; git stash -q; git config my.key a; git branch side", "slot")
    tip = project.land("other", project.work("other", "echo > other")).commit
    project.open("a", "slot", catch_up=True)
    assert sh(project.path("slot"), "git stash show --name-only; git rev-parse conductor/run").split() == ["b.txt", tip]
    project.open("b", "slot")
    assert sh(project.path("slot"), "git stash list; git config my.key || git branch --list side") == ""


def test_hooks_that_a_session_installs_stay_in_its_workspace(root, home):
    sh(root, "git config --global core.hooksPath ~/hooks")
    project = Project.start(root)
    project.open("t")
    assert sh(project.path("t"), "git rev-parse --git-path hooks") == str(project.path("t") / ".git/hooks")


def test_a_script_lands_executable_although_the_user_ignores_modes(root):
    sh(root, "git config core.fileMode false")
    project = Project.start(root)
    project.land("t", project.work("t", "echo > run.sh; chmod +x run.sh b.txt"))
    assert sh(root, "git ls-tree --format='%(objectmode)' conductor/run b.txt run.sh").split() == ["100755"] * 2


def test_only_the_user_can_read_the_workspaces(project):
    project.open("t")
    assert stat.S_IMODE(project.path("").stat().st_mode) == 0o700


def test_a_moved_project_goes_on(project):
    project.work("t", "echo 1 > one; git add one; git commit -qm one")
    moved = project.root.rename(project.root.with_name("moved"))
    repository = Repository(moved, "run")
    again = Project(moved, repository, PrivateWorkspaces(repository, project.path("")))
    again.land("t", again.work("t", "git log | grep first; echo 2 > two"))
    assert again.landed("one") == "1"


def test_a_branch_that_the_user_has_pruned_does_not_break_git_in_the_workspace(root):
    sh(root, "git branch gone $(git commit-tree -m gone 'HEAD^{tree}')")
    project = Project.start(root)
    project.open("t")
    sh(root, "git branch -D gone; git gc -q --prune=now")
    sh(project.path("t"), "echo mine > one; git add one; git commit -qm abandoned; git reset -q --hard HEAD^")
    project.save("t")
    assert "+mine" in project.history("t")
    project.work("t", "git log --all")


def test_a_partial_clone_can_fetch_old_files(root):
    sh(root, "git config uploadpack.allowFilter true; echo new > b.txt; git commit -qam second")
    sh(root, 'git clone -q --filter=blob:none "file://$PWD" ../partial')
    project = Project.start(root.parent / "partial")
    change = project.work("t", "git show HEAD^:b.txt > old; git add old; git commit -qm mine")
    assert "mine" in project.history("t")
    project.land("t", change)
    assert project.landed("old") == "b"


def test_git_crypt_files_are_plain_in_a_workspace_and_in_no_commit(root, needs):
    needs("git-crypt")
    sh(root, "git crypt init; echo '*.key filter=git-crypt' > .gitattributes; echo hidden > a.key")
    sh(root, "git add -A; git commit -qm crypt")
    project = Project.start(root)
    change = project.work("t", "grep hidden a.key; echo unseen > b.key; git add -A; git commit -qm b")
    assert "unseen" not in sh(root, f"git log -p -m -a {project.repository.saved('t')} | tr -cd a-z")
    project.workspaces.open_for_check(project.path("check"), project.land("t", change).commit)
    assert sh(project.path("check"), "cat b.key; git show HEAD:b.key | tr -cd A-Z | head -c 8") == "unseen\nGITCRYPT"


def test_gits_own_upkeep_gets_its_turn(project, monkeypatch):
    monkeypatch.setattr(workspaces, "_LANDINGS_BETWEEN_UPKEEP", 2)
    sh(project.root, "git config gc.auto 1; git config gc.autoDetach false")
    project.land("a", project.work("a", "for n in $(seq 1000); do echo $n > f$n; done"))
    assert "\npacks: 0" in sh(project.root, "git count-objects -v")
    project.land("b", project.work("b", "echo > one"))
    assert "\npacks: 0" not in sh(project.root, "git count-objects -v")
