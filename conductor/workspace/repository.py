"""A run's branch and refs.

refs/heads/conductor/<name>         the branch, which only ever moves by compare-and-swap
refs/conductor/<name>/marker        says that the branch is Conductor's; its parent is where the branch was cut
refs/conductor/<name>/tasks/<id>    a task's work that has not landed
refs/conductor/<name>/forge         says that the run uses a forge
refs/conductor/<name>/added/<id>    a copy of a task that the operator added
refs/conductor/<name>/cuts/<n>      the branch was merged and cut again; its parents are the new start and the old tip
"""

import os
import re
import uuid
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from conductor.folders import matching
from conductor.refusal import Refusal
from conductor.words import counted
from conductor.workspace import locks, trees
from conductor.workspace.git import GitError, fields, git, git_bytes, is_valid_ref, list_refs, readable
from conductor.workspace.naming import ref_part

# Seconds. The user's own git takes this lock too, and for longer than a single ref's.
_PACKED_REFS_STALE_AFTER = 15.0


class Repository:
    def __init__(self, root: Path, name: str) -> None:
        self.root = root
        self.name = name

    @property
    def branch(self) -> str:
        return f"conductor/{self.name}"

    @property
    def branch_ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def marker_ref(self) -> str:
        return f"{self.namespace}/marker"

    def task_ref(self, task_id: str) -> str:
        return f"{self.namespace}/tasks/{ref_part(task_id)}"

    @property
    def namespace(self) -> str:
        return f"refs/conductor/{ref_part(self.name)}"

    @cached_property
    def common_dir(self) -> Path:
        """The git folder that the user's linked checkouts share."""
        return Path(git(self.root, "rev-parse", "--path-format=absolute", "--git-common-dir")).resolve()

    def resolve_base(self, base: str) -> str:
        if commit := self.resolve(f"{base}^{{commit}}"):
            return commit
        if base == "HEAD" or base == git(self.root, "symbolic-ref", "--short", "-q", "HEAD", ok=(0, 1)):
            return trees.commit_as_user(self.root, git(self.root, "mktree"), "Start from nothing\n")
        raise Refusal(
            f"The base {base!r} is not a commit in {self.root}. "
            "Fetch it, or set `base` to a branch, tag or commit that exists."
        )

    def ours(self) -> bool:
        if {self.branch_ref, self.marker_ref} <= self._refs(self.branch_ref, self.marker_ref).keys():
            return True
        if not is_valid_ref(self.branch_ref):
            raise Refusal(f"Git does not allow a branch named {self.branch!r}. Give the plan a plainer `name`.")
        refs = self._refs("refs/heads/conductor")
        for ref in refs:
            if f"{ref}/".startswith(f"{self.branch_ref}/") or self.branch_ref.startswith(f"{ref}/"):
                other = ref.removeprefix("refs/heads/")
                raise Refusal(
                    f"This run needs the branch {self.branch}, but the branch {other} is in the way and is not this "
                    f"run's. Rename it (git branch -m {other} NEW-NAME)"
                    + ("." if other == "conductor" else ", or give the plan another `name`.")
                )
        return False

    def create_branch(self, base: str, keeper: str = "", base_ref: str = "") -> None:
        """`keeper` is a note of where the run keeps its state. `base_ref` is the branch that `base` is on."""
        if self.ours():
            return
        commit = self.resolve_base(base)
        self._set_leftovers_aside()
        # The marker comes first, or a crash would leave a branch that looks foreign. Its id tells runs of a name apart.
        message = f"Conductor's run {uuid.uuid4()}, on [{base_ref}], starts here\n\n{keeper}"
        marker = trees.commit_tree(self.root, commit, message, commit)
        self.update_refs({self.marker_ref: marker})
        self.update_refs({self.branch_ref: commit}, expecting="")

    def _set_leftovers_aside(self) -> None:
        """Those of an earlier run whose branch and database are gone. A task of the same id would take up its work."""
        refs = self._refs(self.namespace)
        if leftovers := sorted(refs.keys() - {self.marker_ref}):
            self.rename(f"{self.name}-{refs.get(self.marker_ref, refs[leftovers[0]])[:10]}")

    def keeper(self) -> str | None:
        """None if no run of this name has begun."""
        marker = self.target(self.marker_ref)
        return git(self.root, "cat-file", "commit", marker).partition("starts here\n\n")[2].strip() if marker else None

    def base_ref(self) -> str | None:
        """Empty if `base` named no branch. None if the marker does not say, as that of 0.1.0 does not."""
        said = re.search(r", on \[(\S*)\], starts here\n", git(self.root, "cat-file", "commit", self.marker_ref))
        return said[1] if said else None

    def uses_forge(self) -> bool:
        return bool(self.target(f"{self.namespace}/forge"))

    def note_forge(self) -> None:
        """From then on, the run's base is the forge's."""
        if not self.uses_forge() and (marker := self.target(self.marker_ref)):
            self.update_refs({f"{self.namespace}/forge": marker})

    def cut_again(self, commit: str, old_tip: str) -> None:
        """For a branch that was merged and deleted. The note keeps its old commits, which a squash leaves nowhere."""
        note = trees.commit_tree(self.root, commit, "The branch is cut again", commit, old_tip)
        self.update_refs({f"{self.namespace}/cuts/{len(self._cuts()) + 1:06}": note})
        self.update_refs({self.branch_ref: commit}, expecting="")

    def spans(self) -> list[tuple[str, str]]:
        """Where the branch began and ended, each time that it was cut. Oldest first."""
        cuts = self._cuts()
        starts, ends = [self.base(), *(cut[0] for cut in cuts)], [*(cut[-1] for cut in cuts), self.tip()]
        return list(zip(starts, ends, strict=True))

    def _cuts(self) -> list[list[str]]:
        listing = git(self.root, "for-each-ref", "--format=%(parent)", f"{self.namespace}/cuts")
        return [parents.split() for parents in listing.splitlines()]

    def base(self) -> str:
        if commit := self.resolve(f"{self.marker_ref}^"):
            return commit
        raise Refusal(f"{self.marker_ref} is gone from {self.root}. Start again with --fresh.")

    def target(self, ref: str) -> str:
        """Empty if there is no such ref."""
        return self._refs(ref).get(ref, "")

    def tip(self) -> str:
        if commit := self.target(self.branch_ref):
            return commit
        cure = "`conductor start` cuts it again if it was merged, and otherwise says how to put it back."
        raise Refusal(f"The branch {self.branch} is gone from {self.root}. {cure}")

    def contains(self, commit: str, tip: str | None = None) -> bool:
        known = self.resolve(f"{commit}^{{commit}}")
        return bool(known) and git(self.root, "merge-base", known, tip or self.tip(), ok=(0, 1)) == known

    def forks(self, one: str, other: str) -> tuple[str, ...]:
        """The newest commits that both have, of which there is usually one. It takes ids, and no names."""
        return _forks(self.root, *sorted((one, other)))

    def fork(self, one: str, other: str) -> str:
        """Empty if they have no history in common."""
        return next(iter(self.forks(one, other)), "")

    def tree_of(self, commit: str) -> str:
        return git(self.root, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}")

    def subject_of(self, commit: str) -> str:
        return readable(git(self.root, "log", "-1", "--format=%s", commit, "--"))

    def checked_out_at(self, branch_ref: str = "") -> Path | None:
        """The checkout that has the run's branch, or this one, checked out, or is rebasing it."""
        return self._look_at_branch(branch_ref or self.branch_ref)[1]

    def tip_and_checkout(self) -> tuple[str, Path | None]:
        """`tip` and `checked_out_at` for the price of one."""
        tip, checkout = self._look_at_branch(self.branch_ref)
        return tip or self.tip(), checkout

    def _look_at_branch(self, branch_ref: str) -> tuple[str, Path | None]:
        shape = "--format=%(refname) %(objectname) %(worktreepath)"
        ref, _, rest = git(self.root, "for-each-ref", shape, branch_ref).partition(" ")
        tip, _, where = rest.partition(" ") if ref == branch_ref else ("", "", "")
        return tip, Path(where) if os.path.exists(where) else self._rebased_at(branch_ref)

    def _rebased_at(self, branch_ref: str) -> Path | None:
        """No command of git's prints the name of the branch that is being rebased."""
        patterns = ("rebase-*/head-name", "worktrees/*/rebase-*/head-name")
        notes = [note for pattern in patterns for note in matching(self.common_dir, pattern)]
        git_dirs = [note.parents[1] for note in notes if os.fsdecode(note.read_bytes()).strip() == branch_ref]
        listing = fields(git(self.root, "worktree", "list", "--porcelain", "-z")) if git_dirs else []
        for path in (Path(line.removeprefix("worktree ")) for line in listing if line.startswith("worktree ")):
            if path.exists() and Path(git(path, "rev-parse", "--absolute-git-dir")).resolve() in git_dirs:
                return path
        return None

    def advance(self, parent: str, commit: str) -> bool:
        """Moves the branch from `parent` to `commit`. False if it is at neither."""
        try:
            self.update_refs({self.branch_ref: commit}, expecting=parent)
        except GitError:
            tip = self.tip()
            if tip == parent:
                raise
            return tip == commit
        return True

    def saved(self, task_id: str) -> str | None:
        ref = self.task_ref(task_id)
        return ref if self.target(ref) else None

    def forget(self, task_id: str) -> None:
        self.update_refs({self.task_ref(task_id): ""})

    def rename(self, new_name: str) -> None:
        """Gives the branch and its refs to another name. This object keeps its own, now free for a new run."""
        renamed = Repository(self.root, new_name)
        if self.branch_ref in self._refs(self.branch_ref) and not self.ours():
            return
        if where := self.checked_out_at():
            raise Refusal(f"The branch {self.branch} is checked out in {where}. Switch to another branch there first.")
        refs = self._refs(self.namespace, self.branch_ref)
        tip = refs.pop(self.branch_ref, None)
        if not refs:
            return
        if renamed.ours() and self.resolve(renamed.marker_ref) != refs.get(self.marker_ref):
            raise Refusal(f"The branch {renamed.branch} belongs to another run. Choose another name.")
        refs = {ref: commit for ref, commit in refs.items() if ref.startswith(f"{self.namespace}/")}
        # In this order, a crash leaves every commit under a name, and no branch without its marker.
        self.update_refs({ref.replace(self.namespace, renamed.namespace, 1): to for ref, to in refs.items()})
        if tip:
            self.update_refs({renamed.branch_ref: tip})
            self.update_refs({self.branch_ref: ""}, expecting=tip)
        self.update_refs({ref: "" for ref in refs if ref != self.marker_ref})
        self.update_refs({self.marker_ref: ""})

    def summary(self) -> str:
        try:
            base, tip = self.base(), self.tip()
        except Refusal as refusal:
            return str(refusal)
        log = git(self.root, "log", "--first-parent", "--format=  %h %s", f"{base}..{tip}", "--").splitlines()
        commits = counted(len(log), "commit")
        lines = [f"Branch {self.branch} is at {tip[:12]}, {commits} after its base {base[:12]}.", *log[:10]]
        if saved := list(self._refs(f"{self.namespace}/tasks")):
            lines += [f"Unlanded work of {counted(len(saved), 'task')}:", *(f"  {ref}" for ref in saved[:10])]
        if where := self.checked_out_at():
            lines.append(f"The branch is checked out in {where}, so nothing can land.")
        return readable("\n".join(lines))

    def diff(self, base: str, commit: str, *, stat: bool = False, limit: int | None = 60_000) -> str:
        style = "--stat=120" if stat else "--patch"
        output = git_bytes(self.root, "diff-tree", "-r", "-M", style, "--end-of-options", base, commit, "--")
        text = output.decode(errors="replace")
        if limit is None or len(text) <= limit:
            return text
        notice = f"\n[Cut short. See all of it with: git diff {base[:12]} {commit[:12]}]\n"
        return text[: max(0, limit - len(notice))] + notice

    def update_refs(self, refs: Mapping[str, str], *, expecting: str | None = None) -> None:
        """Points refs at commits. An empty text, as a target or as what is expected, stands for no ref."""
        old = "" if expecting is None else f" {expecting}"
        orders = [f"update {ref} {to}{old}\n" if to else f"delete {ref}{old}\n" for ref, to in refs.items()]
        command = ("update-ref", "--no-deref", "-m", "conductor", "--stdin")
        try:
            git(self.root, *command, feed="".join(orders))
        except GitError as error:
            if "lock" not in str(error) or "but expected" in str(error):
                raise
            for name in (*refs, "reftable/tables.list"):
                locks.outwait(self.common_dir / f"{name}.lock")
            if not all(refs.values()):
                locks.outwait(self.common_dir / "packed-refs.lock", _PACKED_REFS_STALE_AFTER)
            git(self.root, *command, feed="".join(orders))

    def resolve(self, revision: str) -> str:
        """Empty if git knows no such revision."""
        return git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision, ok=(0, 1))

    def _refs(self, *prefixes: str) -> dict[str, str]:
        return list_refs(self.root, *prefixes)


@lru_cache(maxsize=16)
def _forks(root: Path, one: str, other: str) -> tuple[str, ...]:
    """Git walks the whole branch to find them, and one view asks several times."""
    return tuple(git(root, "merge-base", "--all", one, other, ok=(0, 1)).split())
