import pytest

from conductor.workspace.private.workspaces import PrivateWorkspaces
from tests.workspace.scratch import Project, sh

SETUP = "mkdir -p deps; echo lib > deps/lib; echo made > generated; echo touched > b.txt"


@pytest.fixture
def project(root):
    sh(root, "mkdir web; echo 1 > web/package-lock.json; git add -A; git commit -qm lock")
    return Project.start(root, setup=[SETUP], setup_inputs=["web/*.json", "requirements*"])


def set_up(project, slot):
    sh(project.path(slot), SETUP)
    project.workspaces.mark_set_up(project.path(slot))


@pytest.fixture
def prepared(project):
    project.open("a", "slot")
    set_up(project, "slot")
    return project


def test_setup_is_needed_until_it_has_succeeded(project):
    assert project.open("t").needs_setup
    sh(project.path("t"), "echo half > generated")
    assert project.open("t").needs_setup
    set_up(project, "t")
    assert not project.open("t").needs_setup
    assert project.save("t").paths == ()


def test_what_setup_made_does_not_land_and_survives_reuse_without_leftovers(prepared):
    assert prepared.work("a", "echo > one; echo > deps/extra; git add -A; git commit -qm all", "slot").paths == ("one",)
    assert prepared.work("a", "echo mine > generated", "slot").paths == ("generated", "one")
    assert prepared.open("b", "slot").needs_setup
    set_up(prepared, "slot")
    assert sh(prepared.path("slot"), "ls deps; cat generated b.txt").split() == ["lib", "made", "touched"]
    assert prepared.save("b", "slot").paths == ()


def test_a_check_keeps_what_setup_made_and_nothing_of_the_last_check(project):
    path, tip = project.path("check"), project.repository.tip()
    assert project.workspaces.open_for_check(path, tip).needs_setup
    set_up(project, "check")
    sh(path, "echo > deps/cache; rm generated")
    assert not project.workspaces.open_for_check(path, tip).needs_setup
    assert sh(path, "ls deps; cat generated").split() == ["lib", "made"]


@pytest.mark.parametrize(
    ("script", "again"),
    [
        ("echo 2 > web/package-lock.json", True),
        ("echo > requirements-dev.txt", True),
        ("rm -r deps", True),
        ("echo > c", False),
    ],
)
def test_setup_runs_again_only_when_one_of_its_inputs_changed_or_its_files_are_gone(prepared, script, again):
    prepared.land("a", prepared.work("a", script, "slot"))
    assert prepared.open("b", "slot").needs_setup == again


def test_setup_runs_again_when_its_commands_change(prepared):
    other = PrivateWorkspaces(prepared.repository, prepared.path(""), setup=["make"])
    assert other.open_for_task("a", prepared.path("slot"), catch_up=False).needs_setup


def test_work_that_was_there_before_setup_still_lands(prepared):
    prepared.work("a", "echo > one; echo mine > generated", "slot")
    assert prepared.open("a", "elsewhere").needs_setup
    set_up(prepared, "elsewhere")
    assert prepared.save("a", "elsewhere").paths == ("generated", "one")


def test_a_setup_that_found_a_musicians_files_in_place_runs_again_once_they_are_swept(prepared):
    prepared.work("a", "echo > one; rm generated; echo > deps/installed-by-hand", "slot")
    assert prepared.open("a", "slot").needs_setup
    set_up(prepared, "slot")
    prepared.land("a", prepared.save("a", "slot"))
    assert prepared.open("b", "slot").needs_setup
    set_up(prepared, "slot")
    assert not prepared.open("c", "slot").needs_setup
