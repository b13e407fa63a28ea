import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from conductor.refusal import Refusal
from conductor.workspace import candidates
from conductor.workspace.change import Change, Conflict, Landing
from conductor.workspace.repository import Repository
from tests.workspace.scratch import Project, sh


def edit(line, text):
    return f"sed 's/^line {line}$/{text}/' a.txt > new && mv new a.txt"


def test_a_task_lands_as_one_commit_and_its_dependant_sees_it(project):
    base = project.repository.tip()
    landed = project.land("a", project.work("a", "echo 1 > one; git add one; git commit -qm 1; echo 2 > two"))
    assert sh(project.root, "git log --format='%P %an%n%B' main..conductor/run") == (
        f"{base} Ada\nDo it\n\nConductor-Task: a\nConductor-Run: run"
    )
    assert (project.repository.base(), project.repository.tree_of(landed.commit)) == (base, landed.tree)
    project.open("b")
    assert sh(project.path("b"), "cat one two") == "1\n2"


def test_the_users_checkout_is_the_same_afterwards(root):
    sh(root, "echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt; echo plan > plan.md")
    sh(root, "git worktree add -q --detach ../unmounted; rm -r ../unmounted")
    look = "cat .git/HEAD .git/config a.txt; cksum .git/index; git rev-parse main; ls -A . .git/worktrees"
    before = sh(root, look)
    project = Project.start(root, sources=["plan.md"], documents=["a.txt"])
    project.land("t", project.work("t", "echo new > b.txt"))
    project.workspaces.remove(project.path("t"))
    assert sh(root, look) == before
    assert sh(root, "git branch --format='%(refname:short)'").split() == ["conductor/run", "main"]


@pytest.mark.parametrize(
    "preparation",
    [
        "git init -q ../other",
        "git init -q --object-format=sha256 ../other",
        "git clone -q . ../other; git -C ../other checkout -q --detach",
        'git commit -qm second --allow-empty; git clone -q --depth 1 "file://$PWD" ../other',
        "git worktree add -q ../other",
        "git clone -q --bare . ../bare; git -C ../bare worktree add -q ../other",
        "mkdir sub; echo x > sub/x; git add -A; git commit -qm sub; git clone -q --sparse . ../other",
    ],
    ids=["empty", "sha256", "detached", "shallow", "linked", "bare", "sparse"],
)
def test_an_unusual_repository_works(root, preparation):
    sh(root, preparation)
    project = Project.start(root.parent / "other")
    first, second = project.work("a", "echo 1 > one"), project.work("b", "echo 2 > two")
    assert (first.paths, second.paths) == (("one",), ("two",))
    project.land("a", first, rewrite=lambda read: {"absent": None})
    project.land("b", second)
    assert (project.landed("one"), project.landed("two")) == ("1", "2")
    assert set(project.landings()) == {"a", "b"}
    assert (project.path("a") / "sub/x").exists() == ("sparse" in preparation)


def test_resolving_the_base_writes_no_ref_and_an_unknown_one_is_refused(root):
    sh(root, "git init -q ../empty; git tag -am tag v1")
    empty = root.parent / "empty"
    assert sh(empty, f"git ls-tree {Repository(empty, 'run').resolve_base('HEAD')}; git for-each-ref") == ""
    assert Repository(root, "run").resolve_base("v1") == sh(root, "git rev-parse HEAD")
    for base in ("nowhere", "--all"):
        with pytest.raises(Refusal, match=r"not a commit.*set `base`"):
            Repository(root, "run").resolve_base(base)


def test_a_user_without_an_identity_gets_conductors(project, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    project.land("t", project.work("t", "echo 1 > one"))
    assert sh(project.root, "git log -1 --format='%an %ce' conductor/run") == "Conductor conductor@localhost"


def test_a_landing_is_signed_if_the_user_signs(project, home, needs):
    needs("ssh-keygen")
    sh(home, "ssh-keygen -q -t ed25519 -N '' -f key; echo ada@example.com $(cat key.pub) > signers")
    sh(project.root, "git config gpg.format ssh; git config commit.gpgsign yes; git config user.signingkey ~/lost")
    change = project.work("t", "echo 1 > one")
    with pytest.raises(Refusal, match="turn signing off"):
        project.land("t", change)
    sh(project.root, "git config user.signingkey ~/key; git config gpg.ssh.allowedSignersFile ~/signers")
    project.land("t", change)
    assert sh(project.root, "git log -1 --format=%G? conductor/run") == "G"


@pytest.mark.parametrize("branch", ["conductor/run", "conductor", "conductor/run/more"])
def test_a_foreign_branch_in_the_way_is_refused(root, branch):
    sh(root, f"git branch {branch}")
    with pytest.raises(Refusal, match=f"git branch -m {branch} "):
        Repository(root, "run").create_branch("HEAD")
    assert sh(root, "git for-each-ref refs/conductor") == ""


def test_a_branch_is_known_as_ours_without_any_database(project):
    tip = project.land("t", project.work("t", "echo 1 > one")).commit
    sh(project.root, "git pack-refs --all")
    again = Repository(project.root, "run")
    assert again.ours()
    again.create_branch("HEAD")
    assert again.tip() == tip
    assert not Repository(project.root, "ru").ours()
    with pytest.raises(Refusal, match="plainer `name`"):
        Repository(project.root, "a b").ours()


def test_a_deleted_branch_is_reported_and_work_is_still_saved(project):
    project.open("t")
    sh(project.root, "git branch -D conductor/run")
    sh(project.path("t"), "echo 1 > one")
    assert project.save("t").paths == ("one",)
    with pytest.raises(Refusal, match=r"is gone.*put it back"):
        project.repository.tip()


def test_any_line_can_be_a_task_id(project):
    ids = ["A", "a", "../x.lock", " spaced ", '"quoted"', "@{-1}: $(x) *", "é" * 200, "-rf", "tab\there\u2028"]
    changes = {task: project.work(task, f"echo > f{number}", "slot") for number, task in enumerate(ids)}
    assert len({project.repository.saved(task).lower() for task in ids}) == len(ids)
    commits = {task: project.land(task, change).commit for task, change in changes.items()}
    assert {task: landing.commit for task, landing in project.landings().items()} == commits


def test_a_title_cannot_pose_as_a_trailer(project):
    repository = project.repository
    title = "Title\n\nConductor-Task: other\nConductor-Note: forced"
    candidate = project.stack("t", project.work("t", "echo > one"), subject=title)
    repository.advance(candidate.parent, candidate.commit)
    assert project.landings() == {"t": Landing("t", candidate.commit, "")}


def test_nothing_changed_makes_no_commit(project):
    first, same = project.work("a", "echo 1 > one"), project.work("b", "echo 1 > one")
    tip = project.land("a", first).commit
    assert project.land("b", same).commit == tip
    assert project.land("c", Change(base=first.base, commit=first.base)).commit == tip


def test_changes_stack_on_candidates_that_have_not_landed(project):
    repository = project.repository
    first = project.stack("a", project.work("a", edit(1, "A")))
    second = project.stack("b", project.work("b", edit(15, "B")), first.commit)
    assert not repository.contains(first.commit)
    assert not repository.contains("1" * 40)
    assert not repository.advance(second.parent, second.commit)
    assert repository.advance(first.parent, first.commit)
    assert repository.advance(first.parent, first.commit), "a repeat after a crash is no failure"
    assert repository.advance(second.parent, second.commit)
    assert repository.contains(first.commit)
    assert {"A", "B"} <= set(project.landed("a.txt").split())


def test_of_racing_landings_one_wins(project):
    repository, change = project.repository, project.work("t", "echo > one")
    rivals = [project.stack(str(number), change) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        won = list(pool.map(lambda rival: repository.advance(rival.parent, rival.commit), rivals))
    assert won.count(True) == 1
    assert repository.tip() == rivals[won.index(True)].commit


def test_two_edits_of_one_place_are_an_explicit_conflict(project):
    first, second = project.work("a", edit(5, "A")), project.work("b", edit(5, "B"))
    tree = project.land("a", first).tree
    assert project.stack("b", second) == Conflict(("a.txt",), "CONFLICT (content): Merge conflict in a.txt", tree)


def test_commits_taken_off_the_branch_do_not_come_back(project):
    project.land("a", project.work("a", "echo > unwanted"))
    change = project.work("b", "echo > two")
    sh(project.root, "git branch -f conductor/run main")
    project.land("b", change)
    assert sh(project.root, "git diff --name-only main conductor/run") == "two"


def test_stale_lock_files_do_not_block_a_landing(project):
    change = project.work("t", "echo 1 > one")
    in_files = (project.repository.branch_ref, project.repository.task_ref("t"), "packed-refs")
    for name in ["reftable/tables.list"] if (project.root / ".git/reftable").exists() else in_files:
        (project.root / f".git/{name}.lock").touch()
        os.utime(project.root / f".git/{name}.lock", (0, 0))
    project.land("t", change)
    assert (project.landed("one"), project.repository.saved("t")) == ("1", None)


def test_rewrite_reads_replaces_and_deletes_files_of_the_merged_tree(project):
    def rewrite(read):
        assert read("absent") is read("sub") is None
        return {"sub/run": read("sub/run") + b"ticked\n", "b.txt": None, "done/b.txt": read("b.txt")}

    project.land("t", project.work("t", "mkdir sub; echo x > sub/run; chmod +x sub/run"), rewrite=rewrite)
    assert project.landed("sub/run") == "x\nticked"
    assert sh(project.root, "git ls-tree -r --format='%(objectmode) %(path)' conductor/run").split("\n")[2:] == [
        "100644 done/b.txt",
        "100755 sub/run",
    ]


def test_a_reversal_undoes_one_landing_and_is_the_tasks_newest(project):
    first = project.land("a", project.work("a", f"{edit(1, 'A')}; echo > one; echo tick > b.txt"), note="forced")
    assert project.landings()["a"].note == "forced"
    project.land("b", project.work("b", f"{edit(15, 'B')}; echo tock >> b.txt"))
    assert candidates.reversal(project.repository, [first.commit]).paths == ("a.txt", "b.txt", "one")
    undone = project.land("a", candidates.reversal(project.repository, [first.commit], keep=["b.txt"]), note="reverted")
    assert project.landings()["a"] == Landing("a", undone.commit, "reverted")
    assert sh(project.root, "git diff -U0 main conductor/run | grep '^+[^+]'").split() == ["+B", "+tick", "+tock"]


def test_it_is_known_where_the_branch_is_checked_out(project):
    project.land("t", project.work("t", "echo 1 > one"))
    assert project.repository.checked_out_at() is None
    sh(project.root, "git checkout -q conductor/run")
    assert project.repository.checked_out_at() == project.root
    assert "nothing can land" in project.repository.summary()
    sh(project.root, "git rebase --exec false main || true")
    assert project.repository.checked_out_at() == project.root
    with pytest.raises(Refusal, match="Switch to another branch"):
        project.repository.rename("old")


def test_renaming_keeps_everything_and_frees_the_name(project):
    tip = project.land("a", project.work("a", "echo 1 > one")).commit
    project.work("b", "echo 2 > two")
    project.repository.rename("run.old")
    project.repository.rename("run.old")
    old = Repository(project.root, "run.old")
    assert (old.ours(), old.tip()) == (True, tip)
    assert sh(project.root, f"git show {old.saved('b')}:two") == "2"
    assert (project.repository.ours(), project.repository.saved("b")) == (False, None)
    project.repository.create_branch("HEAD")
    project.open("b")
    assert sh(project.path("b"), "ls").split() == ["a.txt", "b.txt"]


def test_the_summary_and_a_bounded_diff_describe_the_run(project):
    project.land("a", project.work("a", "seq 1000 > one"))
    project.work("b", "echo 2 > two")
    repository = project.repository
    assert "1 commit after" in repository.summary()
    assert repository.saved("b") in repository.summary()
    assert "1000 insertions" in repository.diff(repository.base(), repository.tip(), stat=True)
    short = repository.diff(repository.base(), repository.tip(), limit=300)
    assert len(short) == 300
    assert "Cut short" in short
