"""The daemon's visits to the forge. Nothing of a forge is loaded for a run that makes none."""

from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from anyio import to_thread

from conductor.forge.errors import ForgeError
from conductor.plan.model import Plan, Settings
from conductor.plan.secrets import secrets_of
from conductor.policy.errands import Visit
from conductor.policy.events import Unreached, Visited
from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.workspace.repository import Repository

if TYPE_CHECKING:
    from conductor.forge.publishing import Proposal
    from conductor.forge.visiting import Visitor


class ForgeVisits:
    """Keeps its connection between visits, since that remembers which replies it has seen."""

    def __init__(self, files: RunFiles, repository: Repository) -> None:
        self._files, self._repository = files, repository
        self._connection = ExitStack()
        self._visitor: tuple[Settings, Visitor] | None = None

    async def visit(self, plan: Plan, order: Visit) -> Visited | Unreached:
        """A visit is abandoned when the run stops, so that a stop never waits for a slow forge."""
        secrets = secrets_of(plan)
        event = await to_thread.run_sync(self._visit, plan, secrets.masked(order), abandon_on_cancel=True)
        return secrets.masked(event)

    def _visit(self, plan: Plan, order: Visit) -> Visited | Unreached:
        try:
            news, published = self._visitor_for(plan).visit(order, lambda: self._proposal(plan, order))
            return Visited(news, order.version, published)
        except ForgeError as error:
            event = Unreached(error.trouble, str(error), error.wait)
        except (Refusal, OSError) as error:
            event = Unreached("refused", str(error))
        except (KeyError, TypeError, ValueError) as error:  # no odd reply may end the night's work
            event = Unreached("refused", f"The forge's reply could not be read ({error!r}). Check `forge.type`.")
        if event.trouble == "refused":
            self._visitor = None  # `gh` may have a new token by the next visit
        return event

    def _visitor_for(self, plan: Plan) -> "Visitor":
        from conductor.forge.connecting import connect
        from conductor.forge.visiting import Visitor

        if not self._visitor or self._visitor[0] != plan.settings:
            self._visitor = None
            self._connection.close()
            forge = self._connection.enter_context(closing(connect(plan.root, plan.settings.forge)))
            self._repository.note_forge()
            self._visitor = plan.settings, Visitor(forge, self._repository, plan.settings)
        return self._visitor[1]

    def _proposal(self, plan: Plan, order: Visit) -> "Proposal":
        """The report shows the run as ended, although the daemon stays up to publish it."""
        from conductor.forge.publishing import proposal_of
        from conductor.views.read.report import gather

        report = secrets_of(plan).masked(gather(self._files))
        report["state"], report["why"] = ("unfinished" if order.shortfall else "finished"), order.shortfall
        return proposal_of(report, plan.settings, self._repository.branch)
