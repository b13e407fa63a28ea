"""`pr`: pushes a branch of the run, and opens or updates its pull request."""

from contextlib import closing

from conductor.control.requests import opened_to_steer
from conductor.forge.connecting import connect
from conductor.forge.interface import Forge
from conductor.forge.publishing import proposal_of, publish
from conductor.forge.records import PullRequest
from conductor.forge.remote import Remote
from conductor.plan.model import Plan
from conductor.plan.secrets import secrets_of
from conductor.policy.shipping.shipped import Shipped
from conductor.refusal import Refusal
from conductor.store import plans, run
from conductor.store.files import RunFiles
from conductor.store.forge import note_pull_request, note_use
from conductor.views.read.commands import Commands
from conductor.views.read.report import gather
from conductor.workspace.repository import Repository


def open_pull(files: RunFiles, *, draft: bool, shipped: Shipped | None = None) -> PullRequest:
    """For the run's own branch, or else for the one that was shipped."""
    plan = _plan_of(files)
    repository = Repository(plan.root, plan.settings.name)
    branch = shipped["branch"] if shipped else repository.branch
    report = secrets_of(plan).masked(gather(files))
    proposal = proposal_of(report, plan.settings, branch, shipped=shipped, draft=draft)
    with closing(_connect(files, plan)) as forge:
        pull = publish(forge, repository, plan.settings.base, proposal)
    if not pull:
        raise Refusal(f"{branch} has nothing that its base lacks, so there is no pull request to open.")
    if pull.state != "open":
        raise Refusal(f"Pull request {pull.number} had all of {branch}, and was {pull.state}: {pull.url}")
    opened = PullRequest(number=pull.number, url=pull.url)
    if not shipped:
        with opened_to_steer(files) as db:
            note_pull_request(db, opened)
    return opened


def prepare_to_open(files: RunFiles) -> None:
    """For `ship --pr`, which should hear of a missing token before its checks, and build on the forge's base."""
    plan = _plan_of(files)
    with closing(_connect(files, plan)) as forge:
        forge.default_branch()
    Repository(plan.root, plan.settings.name).note_forge()


def refresh_base(files: RunFiles) -> None:
    with opened_to_steer(files) as db:
        known = Commands.of(db, files)
    if known.repository:
        Remote(known.repository).refresh_base(known.base_setting)


def _connect(files: RunFiles, plan: Plan) -> Forge:
    """From now on, no session of the run gets the token."""
    forge = connect(plan.root, plan.settings.forge)
    with opened_to_steer(files) as db:
        note_use(db)
    return forge


def _plan_of(files: RunFiles) -> Plan:
    with opened_to_steer(files) as db:
        plan, prepared = plans.stored(db), run.memory(db).prepared
    if not plan or not prepared:
        raise Refusal(f"The run in {files.db} has no branch yet. Start it with `conductor start PLAN`.")
    if plan.settings.workspace != "worktree":
        raise Refusal("This run works in the shared workspace, so it has no branch for a pull request.")
    return plan
