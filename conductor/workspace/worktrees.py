"""Worktrees for tasks and checks: filled, saved and reused.

A task's ref is the truth about its work. A worktree holds that work only while it is the one that the ref was last
saved from or put into. So carrying work onto a new tip is a new snapshot followed by filling the worktree from it,
and a crash in between changes nothing.
"""

import contextlib
import uuid
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from conductor.value import Value
from conductor.workspace import files, manifests, snapshots, submodules, trees
from conductor.workspace.change import Change
from conductor.workspace.checkout import Checkout, discard
from conductor.workspace.copies import Copies, stamp
from conductor.workspace.git import GitError, git
from conductor.workspace.repository import Repository
from conductor.workspace.snapshots import Refs, Snapshot

_REPLAYING = "A rebase or cherry-pick is unfinished in the workspace. Finish it or abort it: `git status` says how."
_IN_SUBMODULE = (
    "The submodule {} has edits or unpublished commits, which cannot land on the project's branch. "
    "Undo them, and make the change outside the submodule."
)


class Opened(Value):
    needs_setup: bool
    conflicts: tuple[str, ...] = ()  # laid out in the files, and not resolved when the work was last saved


@contextlib.contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GitError(f"The worktree {path} cannot be used: {error}. Check its disk and permissions.") from error


class Worktrees:
    def __init__(
        self,
        repository: Repository,
        *,
        copied: Sequence[str] = (),
        sources: Sequence[str] = (),
        documents: Sequence[str] = (),
        setup: Sequence[str] = (),
    ) -> None:
        self.repository = repository
        self._copies = Copies(repository.root, copied, sources, documents)
        self._setup = setup

    def open_for_task(self, task_id: str, path: Path, *, catch_up: bool) -> Opened:
        """Makes the path hold the task's work. No session may be running there."""
        with _refusing(path):
            refs = snapshots.read(self.repository, task_id)
            tip = refs.tip or self.repository.tip()
            snapshot = refs.snapshot
            checkout = Checkout.find(self.repository, path)
            held = checkout if checkout and _holds(checkout, task_id, refs) else None
            behind = held and catch_up and {held.record.base, snapshot.base if snapshot else tip} != {tip}
            if held and behind:
                snapshot = self._save(task_id, held, refs)[0]

            before = snapshot
            if snapshot and catch_up and snapshot.base != tip and not (held and snapshot.obstacles):
                snapshot = self._carry(task_id, snapshot, tip)
            moves = snapshot is not before if snapshot else behind

            if held and not moves:
                checkout = held
                checkout.unlock()
            else:
                checkout = held or self._vacate(checkout, path, tip)
                # A task that only moves to a new tip keeps its ignored files.
                stale = self._paths(before) if held else None
                self._fill(checkout, snapshot.base if snapshot else tip, snapshot, only_remove=stale)
                checkout.record.task, checkout.record.run = task_id, refs.run
            needs_setup = self._prepare_setup(checkout, swept=not held)
            checkout.write_record()
            return Opened(needs_setup, snapshot.unresolved if snapshot else ())

    def open_for_check(self, path: Path, commit: str) -> Opened:
        """Makes the path hold that commit's tree, the copies, what setup made, and nothing else."""
        with _refusing(path):
            checkout = self._vacate(Checkout.find(self.repository, path), path, commit)
            self._fill(checkout, commit, None, exact=True)
            needs_setup = self._prepare_setup(checkout, swept=True)
            checkout.write_record()
            return Opened(needs_setup)

    def mark_set_up(self, path: Path) -> None:
        """Takes all that has changed since the worktree was opened for setup's doing."""
        with _refusing(path):
            checkout = Checkout.find(self.repository, path)
            if not checkout or not (before := checkout.record.tree_before_setup):
                return
            record = checkout.record
            after, modules = checkout.store_files(record.base)
            work = trees.differences(path, record.base, before)
            for name, (old, new) in trees.differences(path, before, after).items():
                if name in record.made_entries and record.made_entries[name][1] == old:
                    record.made_entries[name][1] = new
                elif name not in work:
                    record.made_entries[name] = [old, new]
            present = files.listing(path)
            record.made = sorted(present - set(record.files_before_setup))
            saved = snapshots.read(self.repository, record.task).snapshot if record.task else None
            record.made_in_submodules = {
                name: submodules.store_files(path / name, checkout.git_dir)
                for name, commit in modules.items()
                if not (saved and name in saved.submodules) and submodules.holds_work(path / name, commit)
            }
            record.recipe = self._recipe(checkout)
            record.tree_before_setup, record.files_before_setup = None, []
            checkout.write_record()

    def save(self, task_id: str, path: Path) -> Change:
        """Snapshots the worktree under the task's ref. A musician may still be at work in it."""
        with _refusing(path):
            refs = snapshots.read(self.repository, task_id)
            checkout = Checkout.find(self.repository, path)
            if checkout and _holds(checkout, task_id, refs):
                return self._save(task_id, checkout, refs)[1]
            if refs.snapshot:
                # A daemon that died while it carried the work to a new tip had saved all of it first.
                half_carried = checkout and not refs.snapshot.build and checkout.record.task in (task_id, None)
                return refs.snapshot.change(self._paths(refs.snapshot), lost=not half_carried)
            tip = self.repository.tip()
            return Change(tip, tip, lost=True)

    def remove(self, path: Path) -> None:
        """Deletes a worktree, once a task's unlanded work in it has been saved."""
        with _refusing(path):
            if checkout := Checkout.find(self.repository, path):
                self._release(checkout)
            discard(self.repository, path)

    def _vacate(self, checkout: Checkout | None, path: Path, commit: str) -> Checkout:
        if not checkout:
            return Checkout.create(self.repository, path.absolute(), commit)
        self._release(checkout)
        return checkout

    def _release(self, checkout: Checkout) -> None:
        if (task_id := checkout.record.task) is None:
            return
        refs = snapshots.read(self.repository, task_id)
        if _holds(checkout, task_id, refs):
            self._save(task_id, checkout, refs)
        checkout.record.task = None
        checkout.write_record()

    def _paths(self, snapshot: Snapshot | None) -> list[str]:
        return list(trees.differences(self.repository.root, snapshot.base, snapshot.tree)) if snapshot else []

    def _carry(self, task_id: str, snapshot: Snapshot, tip: str) -> Snapshot:
        root = self.repository.root
        merged = trees.merge(root, snapshot.base, snapshot.commit, tip)
        sides = snapshot.sides | merged.sides
        dropped = snapshots.one_sided(root, merged.tree, sides)
        markers = sorted({*snapshot.markers, *merged.sides} - {*dropped})
        draft = replace(snapshot, tree=merged.tree, base=tip, build="", sides=sides, markers=markers, dropped=dropped)
        return snapshots.write(self.repository, task_id, draft, snapshot)

    def _fill(
        self,
        checkout: Checkout,
        base: str,
        snapshot: Snapshot | None,
        *,
        exact: bool = False,
        only_remove: Collection[str] | None = None,
    ) -> None:
        """Lays out, in this order, the base, the saved work, what setup made and the copies."""
        path, record = checkout.path, checkout.record
        record.task, record.tree_before_setup, record.files_before_setup = None, None, []
        checkout.write_record()

        entries = committed = checkout.reset(base)
        if snapshot:
            entries = checkout.lay_out(snapshot.tree)
        worked_on = {name for name, _ in entries.items() ^ committed.items()} if snapshot else set()
        inner = submodules.check_out(path, self.repository.root, entries)

        closed = {".git", *(name for name in inner if name.endswith("/.git"))}
        present = files.listing(path, closed)
        unwanted = files.strangers(path, present, [*entries, *inner, *record.made, ".git"])
        if only_remove is not None:
            unwanted &= {*only_remove, *record.copies}
        elif record.set_up_on_leftovers:
            record.recipe = None
        for name in sorted(unwanted):
            files.delete(path / name)

        self._restore_made(checkout, entries, present)
        for name, tree in (record.made_in_submodules | (snapshot.submodules if snapshot else {})).items():
            submodules.restore_files(path / name, checkout.git_dir, tree)
        record.copies = self._copies.copy_into(path, entries.keys() | inner, spare=entries if exact else worked_on)
        record.base, record.build = checkout.head()[0], uuid.uuid4().hex
        record.snapshot = snapshot.commit if snapshot else None

    def _restore_made(self, checkout: Checkout, entries: dict[str, str], present: set[str]) -> None:
        """Undoes edits to what setup made, as far as git can see them. If more is missing, setup must run again."""
        path, record = checkout.path, checkout.record
        # Where the project has since changed a file itself, its version counts.
        for name in [name for name, (old, _) in record.made_entries.items() if entries.get(name, trees.ABSENT) != old]:
            del record.made_entries[name]
            record.recipe = None
        wanted = {name: new for name, (_, new) in record.made_entries.items() if new}
        for name in record.made_entries.keys() - wanted.keys():
            files.delete(path / name)
        if wanted:
            with trees.scratch_index(checkout.git_dir) as index:
                trees.set_entries(path, wanted, index, like=record.base)
                git(path, "checkout-index", "--all", "--force", env=index)
        if set(record.made) - present - files.with_folders(wanted):
            record.recipe = None
        record.made = [name for name in record.made if name not in entries]

    def _recipe(self, checkout: Checkout) -> str:
        entries, _, others = checkout.index("--others", "--exclude-standard")
        return manifests.recipe(checkout.path, {*entries, *others} - {*checkout.record.made}, self._setup)

    def _prepare_setup(self, checkout: Checkout, *, swept: bool) -> bool:
        """Whether setup has to run. If so, notes how things stand, to tell afterwards what it made."""
        record = checkout.record
        if not self._setup or record.recipe == self._recipe(checkout):
            return False
        record.recipe = None
        if not record.tree_before_setup:
            record.set_up_on_leftovers = not swept
            record.tree_before_setup = checkout.store_files(record.base)[0]
            record.files_before_setup = sorted(files.listing(checkout.path) - {*record.made})
        return True

    def _save(self, task_id: str, checkout: Checkout, refs: Refs) -> tuple[Snapshot | None, Change]:
        """The snapshot is None if the task has nothing to keep."""
        path, record, previous = checkout.path, checkout.record, refs.snapshot
        head, branch = checkout.head()
        if head and branch == self.repository.branch_ref:
            # Nothing lands while the branch is checked out. The files and the index stay as they are.
            git(path, "update-ref", "--no-deref", "HEAD", head)
        base = record.base
        if head and head != base and refs.tip:
            # After a pull or a checkout, what differs from the old base is no longer this task's doing.
            base = git(path, "merge-base", head, refs.tip, base, ok=(0, 1)) or base

        untouched = [name for name, copied in record.copies.items() if stamp(path / name) == copied]
        everything, modules = checkout.store_files(record.base, untouched)
        changed = trees.differences(path, base, everything)
        edited = self._edited_submodules(checkout, modules, changed)
        unlanded = {name for name in changed if name in record.copies or name in self._copies.sources}
        made = {name for name, (_, new) in record.made_entries.items() if name in changed and changed[name][1] == new}
        withheld = {name: changed.pop(name)[0] for name in changed.keys() & {*unlanded, *made, *edited}}
        tree = trees.edited(path, everything, withheld)

        commits = ({head} | checkout.visited()) - {"", base, record.base}
        spare_trees = set(edited.values())
        if any(stamp(path / name) != record.copies.get(name) for name in unlanded):
            spare_trees.add(everything)
        sides = previous.sides if previous else {}
        draft = Snapshot(
            commit=previous.commit if previous else "",
            tree=tree,
            base=base,
            build=record.build,
            markers=snapshots.marked(path, changed, sides),
            dropped=snapshots.one_sided(path, tree, sides),
            obstacles=[*map(_IN_SUBMODULE.format, edited), *([_REPLAYING] if checkout.is_replaying() else [])],
            sides=sides,
            submodules=edited,
            extras=sorted(commits | spare_trees),
        )
        snapshot = previous
        if draft != previous and (previous or changed or draft.extras or draft.obstacles):
            keeps = [*commits, *(trees.commit_tree(path, spare, "Files that cannot land") for spare in spare_trees)]
            snapshot = snapshots.write(self.repository, task_id, draft, previous, sorted(keeps))
        record.snapshot = snapshot.commit if snapshot else None
        # Whatever is here now counts as work, even if setup failed halfway and succeeds later.
        record.tree_before_setup, record.files_before_setup = None, []
        checkout.write_record()
        return snapshot, snapshot.change(changed) if snapshot else Change(base, base)

    def _edited_submodules(
        self, checkout: Checkout, modules: dict[str, str], changed: dict[str, tuple[str, str]]
    ) -> dict[str, str]:
        stored = {
            name: submodules.store_files(checkout.path / name, checkout.git_dir)
            for name, commit in modules.items()
            if submodules.holds_work(checkout.path / name, changed[name][0][7:] if name in changed else commit)
        }
        return {name: tree for name, tree in stored.items() if tree != checkout.record.made_in_submodules.get(name)}


def _holds(checkout: Checkout, task_id: str, refs: Refs) -> bool:
    """False also once the task's work was forgotten, or has gone on elsewhere."""
    record = checkout.record
    if record.task != task_id or record.run != refs.run:
        return False
    if not refs.snapshot:
        return record.snapshot is None
    return refs.snapshot.commit == record.snapshot or refs.snapshot.build == record.build
