"""What `start` tries first, so that nobody learns in the morning that no pull request could be opened."""

from contextlib import closing

from conductor.forge.connecting import connect
from conductor.forge.errors import ForgeError
from conductor.forge.publishing import require_on_origin
from conductor.forge.remote import Remote
from conductor.plan.model import Plan
from conductor.refusal import Refusal
from conductor.workspace import base
from conductor.workspace.repository import Repository


def require(plan: Plan, *, fresh: bool) -> list[str]:
    """Returns what the user should know. An outage is no reason not to begin."""
    settings = plan.settings
    if settings.workspace != "worktree":
        if "pull_request" in plan.own_keys:
            raise Refusal(f"{plan.path.name}: `pull_request` needs a branch. Set `workspace: worktree`.")
        return ["`pull_request` does not apply to this plan, since the shared workspace has no branch"]
    repository = Repository(plan.root, settings.name)
    remote, has_begun = Remote(repository), repository.ours() and not fresh
    try:
        with closing(connect(plan.root, settings.forge)) as forge:
            default = forge.default_branch()
            if settings.pull_request == "follow":
                forge.may_write(forge.repo.partition("/")[0])  # raises if the token may not ask that
        if not has_begun:
            ref = base.branch_named(repository, settings.base)
            require_on_origin(remote, remote.name_of(base.BaseBranch(ref, "")) if ref else default)
    except ForgeError as error:
        if error.trouble == "refused":
            raise
        return [f"{error} The run goes on, and tries again."]
    try:
        if has_begun:
            remote.refresh_base(settings.base)
    except ForgeError as error:  # a base that was merged and deleted must not keep the run from going on
        return [f"the base could not be fetched: {error}"]
    return []
