"""The run's base: the branch that `base` named at the first start, and how far it has moved since."""

import re

from conductor.refusal import Refusal
from conductor.value import Value
from conductor.words import counted, some
from conductor.workspace import trees
from conductor.workspace.commits import own_commits
from conductor.workspace.git import git
from conductor.workspace.repository import Repository

_BRANCHES = ("refs/heads/", "refs/remotes/")
_PATHS_ASKED_ABOUT, _COMMITS_TRIED = 500, 200  # in the search for a squashed branch
_CHECKOUT = re.compile(r"(?m)^HEAD@\{(\d+)\} checkout: moving from (\S+) to ")


class BaseBranch(Value):
    ref: str  # in full, or as it was given with --base
    commit: str

    @property
    def name(self) -> str:
        return next((self.ref.removeprefix(kind) for kind in _BRANCHES if self.ref.startswith(kind)), self.ref)


def branch_named(repository: Repository, name: str) -> str:
    """Its full name. Empty for a tag, a commit or a detached HEAD."""
    if name == "HEAD":  # which may be on a branch that has no commit yet
        return git(repository.root, "symbolic-ref", "-q", "HEAD", ok=(0, 1))
    options = ("--symbolic-full-name", "--verify", "-q", "--end-of-options")
    ref = git(repository.root, "rev-parse", *options, name, ok=(0, 1, 128))
    return ref if ref.startswith(_BRANCHES) else ""


def find(repository: Repository, setting: str) -> BaseBranch | None:
    """`setting` is the plan's `base`. None if that named no branch, or the branch is gone.

    For a run that uses a forge it is that branch's upstream, as last fetched.
    """
    recorded = repository.base_ref()
    ref = _first_releases_base(repository, setting) if recorded is None else recorded
    commit = ref and repository.target(ref)
    if not commit:
        return None
    own = BaseBranch(ref, commit)
    return (upstream_of(repository, own) if repository.uses_forge() else None) or own


def require(repository: Repository, setting: str, given: str | None) -> BaseBranch:
    """`given` is the word after --base, which comes first."""
    if not given:
        if found := find(repository, setting):
            return found
        raise Refusal("This run's `base` named no branch, or that branch is gone. Name one with --base BRANCH.")
    options = ("--verify", "-q", "--end-of-options")
    if commit := git(repository.root, "rev-parse", *options, f"{given}^{{commit}}", ok=(0, 1, 128)):
        return BaseBranch(branch_named(repository, given) or (commit if given == "HEAD" else given), commit)
    raise Refusal(f"--base: {given!r} is not a commit in {repository.root}. Fetch it, or name another branch.")


def upstream_of(repository: Repository, base: BaseBranch) -> BaseBranch | None:
    """As it was last fetched: no connection is opened."""
    ref = git(repository.root, "for-each-ref", "--format=%(upstream)", base.ref)
    commit = ref and repository.target(ref)
    return BaseBranch(ref, commit) if commit else None


def _first_releases_base(repository: Repository, setting: str) -> str:
    """The base of a run that 0.1.0 began, which did not record it.

    HEAD's log tells which branch was checked out then.
    """
    if setting != "HEAD":
        return branch_named(repository, setting)
    root = repository.root
    cut_at = int(git(root, "log", "-1", "--format=%ct", repository.marker_ref, "--"))
    log = git(root, "log", "--walk-reflogs", "--date=unix", "--format=%gd %gs", "HEAD", "--", ok=(0, 128))
    left_since = [branch for when, branch in _CHECKOUT.findall(log) if int(when) > cut_at]
    ref = branch_named(repository, left_since[-1] if left_since else "HEAD")
    commit = ref and ref != repository.branch_ref and repository.target(ref)
    return ref if commit and repository.contains(repository.base(), commit) else ""


def commits_between(repository: Repository, old: str, new: str) -> int:
    """Those that `new` has and `old` lacks. Both are ids."""
    return int(git(repository.root, "rev-list", "--count", new, "--not", *repository.forks(old, new), "--"))


def foundation(repository: Repository, setting: str) -> str:
    """The newest of the base's commits that the branch stands on. What differs from it is the run's own work."""
    tip, base = repository.tip(), find(repository, setting)
    own = own_commits(repository)
    # A sync may also have merged what someone pushed on top of the run's work, and that is no commit of the base.
    merged = [each.merged for each in own if each.merged and not repository.contains(own[0].id, each.merged)]
    candidates = [repository.spans()[-1][0], *merged]
    if base:
        candidates.append(repository.fork(base.commit, tip))
    # Once the branch is merged, the base has its tip too.
    below = [commit for commit in candidates[1:] if commit not in ("", tip)]
    first, *others = dict.fromkeys([candidates[0], *below[-2:]])
    return min(first, *others, key=lambda commit: commits_between(repository, commit, tip)) if others else first


def news(repository: Repository, base: BaseBranch, sync: str) -> list[str]:
    """What the operator should hear of the base. `sync` says how it gets merged."""
    tip, said = repository.tip(), []
    if behind := commits_between(repository, tip, base.commit):
        said.append(f"{base.name} has moved on by {counted(behind, 'commit')}{_prospect(repository, tip, base, sync)}")
    upstream = upstream_of(repository, base)
    if upstream and (late := commits_between(repository, base.commit, upstream.commit)):
        said.append(f"{base.name} is {counted(late, 'commit')} behind {upstream.name}, as last fetched; pull it first")
    return said


def _prospect(repository: Repository, tip: str, base: BaseBranch, sync: str) -> str:
    fork = repository.fork(tip, base.commit)
    if not fork:
        return f", and has no history in common with {repository.branch}"
    if fork == tip:
        return f", and has all of {repository.branch}. To bring that up to date: {sync}"
    if conflicts := trees.merge(repository.root, fork, base.commit, tip).sides:
        return f", and {repository.branch} no longer merges: {some(sorted(conflicts), 3)}. To resolve that: {sync}"
    return f". {repository.branch} still merges; to check the two together: {sync}"


def has_work_of(repository: Repository, commit: str, other: str) -> bool:
    """Whether `other` has all that led up to `commit`: merged, squashed or rebased, and perhaps changed since."""
    if not repository.resolve(f"{commit}^{{commit}}"):
        return False
    fork = repository.fork(commit, other)
    if fork in ("", commit, other):
        return fork == commit
    paths = list(trees.differences(repository.root, fork, commit))
    paths = paths if len(paths) <= _PATHS_ASKED_ABOUT else []
    later = git(repository.root, "rev-list", "--first-parent", "--reverse", f"{fork}..{other}", "--", *paths)
    for candidate in later.split()[:_COMMITS_TRIED]:
        merged = trees.merge(repository.root, fork, commit, candidate)
        if not merged.detail and merged.tree == repository.tree_of(candidate):
            return True
    return False
