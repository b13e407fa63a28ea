import pytest

from conductor.workspace.change import Conflict
from tests.workspace.scratch import sh

RESOLVE = "grep -v '^[<=>]' b.txt > new; mv new b.txt"


@pytest.fixture
def conflicted(project):
    project.work("b", "echo B >> b.txt")
    project.land("a", project.work("a", "echo A >> b.txt"))
    project.open("b", catch_up=True)
    return project


@pytest.mark.parametrize("slot", ["b", "elsewhere"])
def test_a_conflict_is_laid_out_and_both_sides_land_once_it_is_resolved(project, slot):
    project.work("b", "echo B >> b.txt")
    project.land("a", project.work("a", "echo A >> b.txt"))
    assert project.open("b", slot, catch_up=True).conflicts == ("b.txt",)
    assert project.open("b", slot, catch_up=True).conflicts == ("b.txt",)
    assert project.save("b", slot).markers == ("b.txt",)
    assert project.work("b", "grep -v '^[<>]' b.txt > new; mv new b.txt", slot).markers == ("b.txt",)
    change = project.work("b", "grep -v = b.txt > new; mv new b.txt", slot)
    assert (change.markers, change.dropped) == ((), ())
    assert project.open("b", slot).conflicts == ()
    project.land("b", change)
    assert project.landed("b.txt") == "b\nA\nB"


@pytest.mark.parametrize(
    ("landed", "mine", "resolution"),
    [
        ("echo A > b.txt", "echo B > b.txt", "echo A > b.txt"),
        ("echo A > b.txt", "echo B > b.txt", "echo B > b.txt"),
        ("printf 'A\\0' > b.txt", "printf 'B\\0' > b.txt", "true"),
        ("rm b.txt", "echo B > b.txt", "true"),
        ("echo A > b.txt", "rm b.txt", "true"),
        ("echo A > b.txt", "rm b.txt", "rm b.txt"),
    ],
)
def test_a_dropped_side_is_named(project, landed, mine, resolution):
    project.work("b", mine)
    project.land("a", project.work("a", landed))
    assert project.open("b", catch_up=True).conflicts == ("b.txt",)
    assert project.work("b", resolution).dropped == ("b.txt",)


def test_git_shows_the_conflict_and_knows_its_sides(conflicted):
    assert sh(conflicted.path("b"), "git status --short") == "UU b.txt"
    assert sh(conflicted.path("b"), "git show :1:b.txt :2:b.txt :3:b.txt").split() == ["b", "b", "A", "b", "B"]
    assert conflicted.work("b", "git checkout --conflict=diff3 b.txt; git add b.txt").markers == ("b.txt",)


def test_markers_are_known_in_a_copy_of_the_file(conflicted):
    assert conflicted.work("b", f"cp b.txt b.bak; {RESOLVE}").markers == ("b.bak",)


def test_a_resolved_conflict_does_not_return_when_the_file_later_equals_one_side(conflicted):
    conflicted.work("b", RESOLVE)
    change = conflicted.work("b", "git checkout HEAD b.txt; echo B > moved")
    assert (change.paths, change.dropped) == (("moved",), ())


def test_a_dropped_side_that_was_accepted_does_not_return(conflicted):
    assert conflicted.work("b", "git checkout --theirs b.txt").dropped == ("b.txt",)
    conflicted.workspaces.settle_conflicts("b")
    assert conflicted.open("b").conflicts == ()
    assert conflicted.work("b", "echo > more").dropped == ()


def test_quoted_markers_are_text_even_in_a_file_that_had_a_conflict(project):
    quote = "printf '<<<<<<< ours\\n=======\\n>>>>>>> theirs\\n'"
    first = project.work("a", f"{quote} > guide; seq 9 >> guide")
    assert first.markers == ()
    project.land("a", first)
    project.work("b", "echo B >> guide")
    project.land("c", project.work("c", "echo C >> guide"))
    project.open("b", catch_up=True)
    assert project.save("b").markers == ("guide",)
    assert project.work("b", f"git show :2:guide > guide; echo B >> guide; {quote} > other").markers == ()


def test_a_merge_driver_that_keeps_one_side_is_not_used(project):
    sh(project.root, "git config merge.ours.driver true; echo '* merge=ours' > .gitattributes")
    scripts = {"a": "echo A | tee -a a.txt b.txt", "b": "sed 1d a.txt > new; mv new a.txt", "c": "echo C >> b.txt"}
    changes = {task: project.work(task, script) for task, script in scripts.items()}
    project.land("a", changes["a"])
    project.land("b", changes["b"])
    assert project.landed("a.txt").split("\n") == [*(f"line {number}" for number in range(1, 20)), "A"]
    assert isinstance(project.stack("c", changes["c"]), Conflict)
    assert project.open("c", catch_up=True).conflicts == project.save("c").markers == ("b.txt",)
