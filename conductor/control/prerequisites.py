"""What `conductor start` makes sure of before it creates anything."""

import shlex
import shutil
import sqlite3
from contextlib import suppress
from importlib.util import find_spec

from conductor.daemon import branch
from conductor.daemon.notify import is_url
from conductor.folders import is_work_tree
from conductor.installation import command_to_add
from conductor.plan.bash.trial import NO_BASH
from conductor.plan.model import Plan
from conductor.plan.options import Options
from conductor.refusal import Refusal
from conductor.sessions import confinement
from conductor.store import backup, plans, schema, sessions
from conductor.store.files import RunFiles
from conductor.store.flags import Flags, secret_keys
from conductor.store.queries.reading import reading
from conductor.store.upgrade import OlderDaemon
from conductor.workspace.git import require_git
from conductor.workspace.repository import Repository


def require_all(plan: Plan, files: RunFiles, redo: str | None, fresh: bool, ray: str | None) -> None:
    _require_programs(plan, ray)
    confinement.require(plan, files)
    if plan.settings.workspace == "worktree":
        _require_repository(plan, files, fresh)
    if ray:
        from conductor.cluster.home.preflight import check_cluster

        check_cluster(ray, plan)
    _require_database(plan, files, redo, fresh, ray)


def _require_programs(plan: Plan, ray: str | None) -> None:
    settings = plan.settings
    without_agent = (task for task in plan.tasks if task.prompt and not (task.agent or task.external))
    if not settings.agent and (lone := next(without_agent, None)):
        raise Refusal(
            f"{plan.path.name}: task {lone.id!r} has a prompt, but no agent is named, and none of claude, codex, "
            "gemini, opencode, copilot and qwen is on the PATH. Install one, or name your own under `agents`."
        )
    if any(map(is_url, settings.notify)) and not find_spec("apprise"):
        raise Refusal(f"`notify` has a URL, which needs Apprise: {command_to_add('apprise')}")
    has_scripts = settings.setup or settings.check or any(task.check for task in plan.tasks)
    if has_scripts and not (ray or settings.wrap or shutil.which("bash")):
        raise Refusal(f"{plan.path.name}: {NO_BASH}")


def _require_repository(plan: Plan, files: RunFiles, fresh: bool) -> None:
    settings = plan.settings
    if not is_work_tree(plan.root):
        raise Refusal(f"`workspace: worktree` needs a git repository. Run `git init` in {plan.root}, or use `shared`.")
    require_git()
    repository = Repository(plan.root, settings.name)
    branch.require_own(plan, files)
    if not repository.ours() or fresh:
        repository.resolve_base(settings.base)


def _require_database(plan: Plan, files: RunFiles, redo: str | None, fresh: bool, ray: str | None) -> None:
    if not files.db.exists() and redo and all(task.id != redo for task in plan.tasks):
        raise Refusal(f"--from: {plan.path.name} has no task {redo!r}. `conductor plan` lists the ids.")
    if files.db.exists() and not files.folder.exists() and backup.damage(files.db) == "damaged":
        raise Refusal(f"{files.db} is no run's database, so it is left alone. Give --db another path.")
    if files.db.exists() and not fresh:
        # The daemon recovers a damaged database, and finds the lock taken where an older one is up.
        with suppress(schema.Damaged, sqlite3.Error, OlderDaemon), reading(files) as connection:
            earlier, last = plans.stored(connection), Flags.stored(connection)
            if last and last.ray and not ray and sessions.live(connection):
                raise Refusal(f"This run has sessions on a cluster. Go on with: {shlex.join(last.command)}")
            if earlier and earlier.path != plan.path and earlier.path.exists():
                raise Refusal(
                    f"The run in {files.db} belongs to {earlier.path}. "
                    "Give this plan another `name`, or set that run aside with --fresh."
                )


def require_secret_overrides(files: RunFiles, options: Options) -> None:
    """Without its `env` an agent may call another provider, and without `notify` a question reaches nobody."""
    if not files.db.exists():
        return
    with suppress(schema.Damaged, sqlite3.Error, OlderDaemon), reading(files) as connection:
        last = Flags.stored(connection)
        if last and (missing := [key for key in last.withheld if key not in secret_keys(options.overrides)]):
            again = " ".join(f"--set {shlex.quote(key)}=..." for key in missing)
            raise Refusal(
                f"This run's last start set {', '.join(missing)}, which may be secret and was not stored. "
                f"Give it again: {shlex.join(last.command)} {again}\n"
                "Or add --yes once, to go on with what your settings and the plan say."
            )
