"""What is found out about a repository before a run spends anything on it."""

from conductor.refusal import Refusal
from conductor.words import counted
from conductor.workspace.git import GitError, git
from conductor.workspace.private.folder import Folder
from conductor.workspace.repository import Repository


def cannot_be_served(repository: Repository, error: GitError) -> Refusal:
    return Refusal(
        f"The repository in {repository.root} cannot be given workspaces. {error}\n"
        "If a filter such as git-lfs failed, install it or fetch what it needs. "
        "Or let the tasks work in your checkout: --set workspace=shared"
    )


def require_history(folder: Folder) -> None:
    """Raises GitError unless git in a new workspace can read the objects that it borrows."""
    try:
        git(folder.path, "cat-file", "-e", "HEAD^{tree}", env={"GIT_DIR": str(folder.git_dir)})
    except GitError as error:
        raise GitError(f"A workspace cannot borrow its objects. {error}") from error


def upstream_warnings(repository: Repository, base: str) -> tuple[str, ...]:
    """Only what is already fetched counts: no connection is opened."""
    upstream = git(repository.root, "rev-parse", "--abbrev-ref", "--verify", "-q", f"{base}@{{u}}", ok=(0, 1, 128))
    if not upstream:
        return ()
    behind = int(git(repository.root, "rev-list", "--count", f"{base}..{base}@{{u}}", "--"))
    name = git(repository.root, "rev-parse", "--abbrev-ref", base)
    cure = f"to begin there instead, add --fresh --set base={upstream}"
    return (f"{name} is {counted(behind, 'commit')} behind {upstream}; {cure}",) if behind else ()
