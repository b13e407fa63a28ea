"""What is shipped, for histories that are written by hand: the real selection over real git, with no checks."""

import random

import pytest

from conductor.plan.added import Added
from conductor.plan.model import Plan, Settings
from conductor.policy.shipping.selection import Layout, arrange, select
from conductor.workspace import commits
from conductor.workspace.shipping.assembly import assemble
from conductor.workspace.shipping.branch import ShipBranch
from conductor.workspace.shipping.history import read_history
from conductor.workspace.shipping.pieces import Clash
from tests.workspace.scratch import LINES, sh


class Story:
    """The run's branch is checked out, and each method adds a commit."""

    def __init__(self, project):
        self.root, self.repository = project.root, project.repository
        sh(self.root, "git switch -q conductor/run")

    def land(self, task_id, files, by="", for_task="", note=""):
        self._write(files)
        (self.root / ".git/message").write_text(
            commits.message(self.repository, "Do", task_id, note=note, added=Added(by, for_task))
        )
        sh(self.root, "git add -A && git commit -q --allow-empty -F .git/message")

    def on_main(self, files):
        sh(self.root, "git switch -q main")
        self._write(files)
        sh(self.root, "git add -A && git commit -qm Theirs && git switch -q conductor/run")

    def sync(self, files):
        sh(self.root, "git merge -q --no-commit --no-ff main || true")
        self.land("sync-1", files, "sync")

    def _write(self, files):
        for name, text in files.items():
            (self.root / name).unlink() if text is None else (self.root / name).write_text(text)

    def ship(self, *without):
        plan = Plan(self.root / "plan.yaml", self.root, "native", Settings(name="run"), tasks=())
        history = read_history(self.repository, "main", sh(self.root, "git rev-parse main"))
        recipe = arrange(history, {}, select(history, {}, without), Layout())
        return assemble(plan, history, recipe, lambda _: "A draft")

    def read(self, draft, name):
        return sh(self.root, f"git show {draft.commit}:{name}") + "\n"

    def changed(self, draft):
        return sh(self.root, f"git diff --name-only {draft.commit}^!").split()


@pytest.fixture
def story(project):
    return Story(project)


def names(drafts):
    return [[entry.task_id for entry in draft.entries] for draft in drafts]


def lines(changes):
    return "".join(f"{changes.get(number, line)}\n" for number, line in enumerate(LINES.splitlines()))


@pytest.mark.parametrize("seed", range(2))
def test_each_task_gets_its_own_part_of_what_a_sync_resolved_in_one_file(story, seed):
    rng = random.Random(seed)
    places, ours = rng.sample(range(0, 20, 3), 3), {}
    for place in places:
        ours[place] = f"ours {place}"
        story.land(f"t{place}", {"a.txt": lines(ours)})
    theirs = {place: f"theirs {place}" for place in rng.sample(places, 2)}
    story.on_main({"a.txt": lines(theirs)})
    resolved = ours | {place: f"both {place}\nand more" for place in theirs}
    story.sync({"a.txt": lines(resolved)})

    for without in ([], [rng.choice(places)]):
        kept = [place for place in places if place not in without]
        drafts = story.ship(*(f"t{place}" for place in without))
        assert names(drafts) == [[f"t{place}"] for place in kept]
        for count, draft in enumerate(drafts, 1):
            assert story.read(draft, "a.txt") == lines(theirs | {place: resolved[place] for place in kept[:count]})


def test_a_list_that_everyone_added_to_keeps_only_the_lines_of_what_is_shipped(story):
    story.land("x", {"b.txt": "b\nx\n"})
    story.land("y", {"b.txt": "b\nx\ny\n"})
    story.on_main({"b.txt": "b\ntheirs\n"})
    story.sync({"b.txt": "b\nx\ny\ntheirs\n"})
    assert [story.read(draft, "b.txt") for draft in story.ship()] == ["b\nx\ntheirs\n", "b\nx\ny\ntheirs\n"]
    assert [story.read(draft, "b.txt") for draft in story.ship("y")] == ["b\nx\ntheirs\n"]


def test_a_resolution_that_holds_the_work_of_two_tasks_is_never_shipped_for_one(story):
    story.land("x", {"b.txt": "x\n", "x": ""})
    story.land("y", {"b.txt": "x y\n", "y": ""})
    story.on_main({"b.txt": "theirs\n"})
    story.sync({"b.txt": "x y theirs\n"})
    assert [story.read(draft, "b.txt") for draft in story.ship()] == ["x y theirs\n"] * 2
    clash = story.ship("y")
    assert isinstance(clash, Clash) and (clash.entry.task_id, clash.paths) == ("sync-1", ("b.txt",))


def test_a_file_that_the_base_deleted_and_a_mend_go_as_the_sync_had_them(story):
    story.land("x", {"b.txt": "x\n", "x": "calls old\n"})
    story.land("y", {"y": "calls old\n"})
    story.on_main({"b.txt": None})
    story.sync({"b.txt": None, "x": "calls new\n", "y": "calls new\n"})
    first, second = story.ship()
    assert (story.changed(first), story.changed(second)) == (["x"], ["y"])
    assert story.read(first, "x") == story.read(second, "y") == "calls new\n"
    assert [story.changed(draft) for draft in story.ship("x")] == [["y"]]


def test_a_change_is_folded_only_where_all_of_it_applies(story):
    story.land("x", {"x": "1\n"})
    story.land("y", {"y": "1\n"})
    story.land("x-2", {"x": "2\n"}, "followup", "x")
    story.land("repair-1", {"x": "3\n"}, "repair")
    story.land("x-3", {"y": None}, "revise", "x")
    assert names(story.ship()) == [["x", "x-2", "repair-1"], ["y"], ["x-3"]]
    assert [story.changed(draft) for draft in story.ship("x")] == [["y"]]


def test_a_revert_takes_the_revisions_along_unless_the_base_has_the_work(story):
    story.land("x", {"x": "1\n"})
    story.land("x-2", {"x": "2\n"}, "revise", "x")
    story.land("y", {"y": "1\n"})
    story.land("x", {"x": None}, note="reverted")
    story.land("x", {"again": ""})
    assert [story.changed(draft) for draft in story.ship()] == [["y"], ["again"]]

    sh(story.root, "git branch -f main conductor/run~3")
    assert [story.changed(draft) for draft in story.ship()] == [["y"], ["x"], ["again"]]


def test_work_that_the_base_has_as_a_squash_makes_no_commit(story):
    story.land("x", {"x": "1\n"})
    story.land("y", {"x": "2\n"})
    story.land("z", {"z": ""})
    story.on_main({"x": "2\n"})
    assert names(story.ship()) == [["z"]]


def test_after_a_shipment_is_merged_only_what_came_later_is_shipped(story):
    story.land("x", {"x": "1\n"})
    story.land("y", {"y": "1\n"})
    story.on_main({"x": "1\n", "y": "1\n"})
    story.on_main({"later": ""})
    story.land("x-2", {"x": "2\n"}, "revise", "x")
    story.land("y", {"y": None}, note="reverted")
    assert [(draft.entry.task_id, story.changed(draft)) for draft in story.ship()] == [("x-2", ["x"]), ("y", ["y"])]


def test_a_repair_is_dropped_only_where_it_does_not_apply_without_the_work_that_is_left_out(story):
    story.land("x", {"a.txt": lines({0: "x"}), "x": "1\n"})
    story.land("y", {"y": ""})
    story.land("repair-1", {"a.txt": lines({0: "x", 15: "mended"}), "x": "2\n"}, "repair")
    [draft] = story.ship("x")
    assert (story.changed(draft), story.read(draft, "a.txt")) == (["a.txt", "y"], lines({15: "mended"}))


@pytest.mark.parametrize("seed", range(2))
def test_whatever_happened_the_tip_has_the_files_that_merging_the_runs_branch_would_give(story, seed):
    rng, landed = random.Random(seed), []

    def edit(word, places):
        name = rng.choice(["a.txt", "a.txt", "c.txt"])
        now = (story.root / name).read_text().splitlines() if (story.root / name).exists() else LINES.splitlines()
        now[rng.choice(places)] = word
        return {name: "\n".join([*now, ""])} | ({word: word} if rng.random() < 0.5 else {})

    for number in range(8):
        kind = rng.choice(["", "", "revise", "followup", "repair", "revert", "sync"]) if landed else ""
        name = f"t{number}"
        if kind == "sync":
            story.on_main({"b.txt": name})
            story.sync(edit(name, range(20)) if rng.random() < 0.5 else {})
        elif kind == "revert":
            files = edit(name, range(20))
            story.land(name, files)
            sh(story.root, "git revert --no-commit HEAD")
            story.land(name, {}, note="reverted")
        else:
            story.land(name, edit(name, range(6)), kind, rng.choice(landed) if kind in ("revise", "followup") else "")
            landed.append(name)
    story.on_main({"newest": ""})
    assert story.ship()[-1].tree == sh(story.root, "git merge-tree --write-tree main conductor/run")


@pytest.mark.parametrize("last", ["sync", "revert"])
def test_a_merged_shipment_is_known_again_though_it_ended_with_a_sync_or_a_revert(story, last):
    story.land("gone", {"gone": ""})
    story.land("x", {"b.txt": "x\n", "x": "1\n"})
    story.land("gone", {"gone": None}, note="reverted")
    if last == "sync":
        story.on_main({"b.txt": "theirs\n"})
        story.sync({"b.txt": "both\n"})
    sh(story.root, f"git branch -f main {story.ship()[-1].commit}")
    story.land("x-2", {"x": "2\n"}, "revise", "x")
    assert names(story.ship()) == [["x-2"]]


def test_what_someone_built_on_the_runs_branch_is_kept_though_a_sync_brought_it_in(story):
    story.land("x", {"x": ""})
    sh(story.root, "git switch -qc theirs && touch theirs && git add -A && git commit -qm Theirs && git switch -q -")
    story.land("y", {"y": ""})
    sh(story.root, "git merge -q --no-commit theirs")
    story.land("sync-1", {}, "sync")
    assert [story.changed(draft) for draft in story.ship()] == [["x"], ["y"], ["theirs"]]


def merge_shipment(story, *without):
    """As a forge squashes a pull request."""
    drafts = story.ship(*without)
    ShipBranch(story.repository, "ship/run").make(sh(story.root, "git rev-parse main"), drafts, lambda _: "Shipped")
    sh(story.root, "git switch -q main && git merge -q --squash ship/run && git commit -qm Squash && git switch -q -")


def shipped(story):
    return [(draft.entry.task_id, story.changed(draft)) for draft in story.ship()]


@pytest.mark.parametrize("without", [[], ["x"]])
@pytest.mark.parametrize(
    ("task_id", "files", "keys"),
    [
        ("z", {"z": None, "spare": None}, {"note": "reverted"}),
        ("z-2", {"z": "2\n"}, {"by": "revise", "for_task": "z"}),
        ("z-2", {"spare": None}, {"by": "revise", "for_task": "z"}),
    ],
)
def test_a_revert_or_a_revision_of_work_that_was_merged_is_shipped(story, without, task_id, files, keys):
    story.land("x", {"x": "1\n"})
    story.land("y", {"y": "1\n"})
    story.land("z", {"z": "1\n", "spare": "unused\n"})
    merge_shipment(story, *without)
    story.on_main({"y": "changed since\n"})
    story.land(task_id, files, **keys)
    assert shipped(story) == [*((name, [name]) for name in without), (task_id, sorted(files))]


@pytest.mark.parametrize("without", [[], ["x"]])
@pytest.mark.parametrize("revised", [True, False])
def test_what_a_sync_resolved_against_the_bases_copy_of_the_work_is_shipped(story, without, revised):
    story.land("x", {"x": "1\n"})
    story.land("y", {"y": "1\n"})
    merge_shipment(story, *without)
    story.on_main({"y": "theirs\n"})
    if revised:
        story.land("y-2", {"y": "2\n"}, "revise", "y")
    story.sync({"y": "both\n"})
    assert story.ship()[-1].tree == sh(story.root, "git rev-parse conductor/run^{tree}")
