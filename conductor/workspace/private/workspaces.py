"""Private workspaces for tasks and checks: opened, saved and reused.

A task's ref is the truth about its work. A workspace holds that work only while it is the one that the ref was last
saved from or put into. So carrying work onto a new tip is a new snapshot followed by filling the workspace from it,
and a crash in between changes nothing.
"""

import contextlib
import itertools
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from conductor.workspace import merging, project, snapshots, trees
from conductor.workspace.base import branch_named, foundation, require
from conductor.workspace.change import Change
from conductor.workspace.files import delete
from conductor.workspace.git import GitError, git, list_refs
from conductor.workspace.interface import Base, Opened
from conductor.workspace.private import carrying, conversion, history, own_git, saving, setup, tags, trial
from conductor.workspace.private.copies import Copies
from conductor.workspace.private.filling import Filler
from conductor.workspace.private.folder import Folder, records_of, set_aside
from conductor.workspace.private.lender import COPIED_REFS, Lender
from conductor.workspace.private.setup import Recipe
from conductor.workspace.private.strays import FolderStrays
from conductor.workspace.repository import Repository
from conductor.workspace.snapshots import Refs, Snapshot

# A landing leaves about six loose objects, and git packs them at 6,700. Fewer landings would only start it in vain.
_LANDINGS_BETWEEN_UPKEEP = 25


@contextlib.contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GitError(f"The workspace {path} cannot be used: {error}. Check its disk and permissions.") from error


class PrivateWorkspaces:
    """`interface.Workspaces` says what its methods are for. `home` is the folder that holds the workspaces."""

    def __init__(
        self,
        repository: Repository,
        home: Path,
        *,
        copied: Sequence[str] = (),
        sources: Sequence[str] = (),
        documents: Sequence[str] = (),
        setup: Sequence[str] = (),
        setup_inputs: Sequence[str] = (),
    ) -> None:
        self.repository = repository
        self._home = home
        self._copies = Copies(repository.root, copied, sources, documents)
        self._filler = Filler(repository, self._copies)
        self._setup = Recipe(setup, setup_inputs)
        self._landings = itertools.count(1)

    @cached_property
    def lender(self) -> Lender:
        return Lender.at(self.repository.root)

    # Before the first task

    def try_base(self, base: str) -> Base:
        repository = self.repository
        commit = repository.resolve_base(base)
        tree = repository.tree_of(commit)
        trees.commit_as_user(repository.root, tree, "A trial of the key, if commits are signed")
        first = self._home / "task-1"  # the first task takes it over, so its files are not written in vain
        if not first.exists():
            try:
                self._try_workspace(first, commit)
            except GitError as error:
                raise trial.cannot_be_served(repository, error) from error
        given = {*self._copies.sources, *self._copies.documents}
        unseen = tuple(name for name in project.uncommitted_files(repository.root) if name not in given)
        return Base(commit, tree, unseen, trial.upstream_warnings(repository, base), branch_named(repository, base))

    def _try_workspace(self, path: Path, commit: str) -> None:
        with _refusing(path), contextlib.ExitStack() as on_failure:
            folder = Folder.create(path, self.lender)
            on_failure.callback(folder.delete)
            self._filler.for_check(folder, commit, {})
            trial.require_history(folder)
            folder.write_record()
            on_failure.pop_all()

    def foreign_imports(self, environ: Mapping[str, str]) -> str | None:
        return project.editable_install(self.repository.root, environ)

    def begin(self, base: Base, keeper: Path) -> None:
        self.repository.create_branch(base.commit, str(keeper), base.ref)

    # Opening

    def find(self, path: Path) -> Folder | None:
        conversion.convert(path, self.lender, self._copies)
        folder = Folder.find(path, self.lender)
        if folder and own_git.is_sound(folder.git_dir):
            own_git.borrow_objects(folder.git_dir, self.lender)  # the project may have been moved
        return folder

    def open_for_task(
        self, task_id: str, path: Path, *, catch_up: bool, for_command: bool = False, named: Sequence[str] = ()
    ) -> Opened:
        with _refusing(path):
            listing = self._list_refs()
            refs = snapshots.among(self.repository, task_id, listing)
            tip = refs.tip or self.repository.tip()
            onto = tip if catch_up else None
            folder = self.find(path)
            stays = folder is not None and (folder.record.task, folder.record.run) == (task_id, refs.run)
            if folder and folder.holds(task_id, refs):
                snapshot = self._reopen(task_id, folder, refs, listing, onto, for_command)
            else:
                folder = folder if folder and stays else self._vacate(folder, path, listing)
                saved = refs.snapshot
                snapshot = saved and carrying.renewed(self.repository, task_id, saved, onto, for_command)
                fill = self._filler.again_for_task if stays else self._filler.for_task
                fill(folder, snapshot.base if snapshot else tip, snapshot, listing)
            record = folder.record
            record.task, record.run = task_id, refs.run
            record.awaits_command = for_command or (stays and record.awaits_command)
            record.named = [posixpath.normpath(name) for name in named]
            conflicts = snapshot.unresolved if snapshot else ()
            return Opened(self._hand_over(folder, swept=not stays), conflicts, holds_work=snapshot is not None)

    def _reopen(
        self, task_id: str, folder: Folder, refs: Refs, listing: Mapping[str, str], tip: str | None, for_command: bool
    ) -> Snapshot | None:
        """For a task that is in its workspace already. That is left as it is unless it has to change."""
        found, given_base = refs.snapshot, folder.record.base
        if {given_base, found.base if found else given_base} == {tip}:
            tip = None
        needs_new_git = for_command or not history.is_usable(folder.git_dir, self.lender)
        if tip or needs_new_git:
            found = saving.save(self.repository, folder, self._copies, refs).snapshot
        if not needs_new_git:
            own_git.refresh(folder.git_dir, self.lender, folder.given_refs().values())
            if not tip or (found and found.obstacles):  # the musician has to find those as it left them
                return found

        snapshot = found and carrying.renewed(self.repository, task_id, found, tip, for_command)
        base = snapshot.base if snapshot else tip or given_base
        new_refs = listing if needs_new_git else None
        self._filler.for_task(folder, base, snapshot, new_refs, replacing=found.tree if found else given_base)
        return snapshot

    def begin_merge(self, task_id: str, setting: str, given: str) -> None:
        merging.begin(self.repository, task_id, require(self.repository, setting, given))

    def path_for_check(self, taken: Collection[str], *, fresh: bool = False) -> Path:
        kind = "fresh" if fresh else "check"
        paths = (self._home / f"{kind}-{number}" for number in itertools.count(1))
        return next(path for path in paths if str(path) not in taken)

    def open_for_check(self, path: Path, commit: str, *, is_base: bool = False) -> Opened:
        with _refusing(path):
            listing, found = self._list_refs(), self.find(path)
            folder = self._vacate(found, path, listing)
            self._filler.for_check(folder, commit, listing)
            return Opened(self._hand_over(folder, swept=True), is_new=folder is not found)

    def open_throwaway(self, path: Path, commit: str) -> Opened:
        return self.open_for_check(path, commit)

    def _hand_over(self, folder: Folder, *, swept: bool) -> bool:
        """Returns whether setup has to run."""
        needs_setup = setup.is_needed(folder, self._setup)
        if needs_setup:
            setup.note_before(folder, swept=swept)
        folder.write_record()
        return needs_setup

    def mark_set_up(self, path: Path, *, has_failed: bool = False) -> None:
        with _refusing(path):
            if folder := self.find(path):
                task_id = folder.record.task
                saved = snapshots.read(self.repository, task_id).snapshot if task_id else None
                setup.note_after(folder, None if has_failed else self._setup, saved.submodules if saved else ())
                folder.write_record()

    def git_folders(self, path: Path) -> tuple[Path, ...]:
        return (path / ".git",)

    # The work

    def save(self, task_id: str, path: Path, *, session_ended: bool = False) -> Change:
        change = self._save(task_id, path, session_ended)
        return merging.whole(self.repository, change) if change.merges else change

    def _save(self, task_id: str, path: Path, session_ended: bool) -> Change:
        with _refusing(path):
            refs = snapshots.read(self.repository, task_id)
            folder = self.find(path)
            if folder and folder.holds(task_id, refs):
                return saving.save(self.repository, folder, self._copies, refs, command_ended=session_ended).change
            if not refs.snapshot:
                tip = self.repository.tip()
                return Change(tip, tip, lost=True)
            # A daemon that died while it carried the work to a new tip had saved all of it first.
            half_carried = folder and not refs.snapshot.build and folder.record.task in (task_id, None)
            paths = trees.differences(self.repository.root, refs.snapshot.base, refs.snapshot.tree)
            return refs.snapshot.change(paths, self._copies.sources, lost=not half_carried)

    def strays_of(self, task_id: str, path: Path) -> FolderStrays | None:
        folder = Folder.find(path, self.lender)
        return FolderStrays(folder) if folder and folder.record.task == task_id else None

    def diff(self, change: Change, *, stat: bool = False, limit: int = 60_000) -> str:
        return self.repository.diff(change.start, change.commit, stat=stat, limit=limit) if change.paths else ""

    def diff_of_commit(self, commit: str) -> str:
        return self.repository.diff(f"{commit}^", commit, limit=30_000)

    def work_of_run(self, tip: str, base: str) -> Change:
        root, start = self.repository.root, foundation(self.repository, base)
        squashed = trees.commit_tree(root, tip, "The run's work", start)
        return Change(start, squashed, tuple(trees.differences(root, start, squashed)))

    def has_moved_from(self, tip: str) -> bool:
        return self.repository.tip() != tip

    def summary(self) -> str:
        return self.repository.summary()

    def settle_conflicts(self, task_id: str) -> None:
        snapshot = snapshots.read(self.repository, task_id).snapshot
        if snapshot and snapshot.dropped:
            snapshots.write(self.repository, task_id, snapshot.settled(snapshot.dropped), snapshot)

    # Letting go

    def finish(self, task_id: str, path: Path, *, publish_tags: bool = False) -> None:
        with _refusing(path):
            folder = self.find(path)
            if folder and folder.record.task == task_id:
                if publish_tags:
                    tags.publish(folder, self.repository)
                folder.record.task = None
                folder.write_record()
            self.repository.forget(task_id)
        if next(self._landings) % _LANDINGS_BETWEEN_UPKEEP == 0:
            with contextlib.suppress(GitError):  # the user's next commit tries again, and shows them why not
                git(self.repository.root, "gc", "--auto", "--quiet")

    def remove(self, path: Path) -> None:
        """Deletes a workspace, once a task's unlanded work in it has been saved."""
        with _refusing(path):
            folder = self.find(path)
            if folder and self._release(folder, self._list_refs()):
                folder.delete()
            else:
                set_aside(path, self.lender)

    def throw_away(self, path: Path) -> None:
        with _refusing(path):
            delete(records_of(path))
            delete(path)

    def put_away(self, path: Path) -> None:
        """As `remove`, but an unlanded task's workspace stays, since no ref has its ignored files."""
        folder = self.find(path)
        if folder and folder.record.task is not None:
            self.save(folder.record.task, path)
        else:
            self.remove(path)

    def _vacate(self, folder: Folder | None, path: Path, listing: Mapping[str, str]) -> Folder:
        return folder if folder and self._release(folder, listing) else Folder.create(path.absolute(), self.lender)

    def _release(self, folder: Folder, listing: Mapping[str, str]) -> bool:
        """Saves the work of the task that is there. False if the folder has some that no ref can keep."""
        task_id = folder.record.task
        if task_id is None:
            return True
        refs = snapshots.among(self.repository, task_id, listing)
        if folder.record.run != refs.run:
            return False
        if folder.holds(task_id, refs) and not saving.save(self.repository, folder, self._copies, refs).is_whole:
            return False
        folder.record.task = None
        folder.write_record()
        return True

    def _list_refs(self) -> dict[str, str]:
        return list_refs(self.repository.root, *COPIED_REFS, self.repository.namespace)
