"""Takes the requests to ship through their steps, one request at a time."""

from conductor.daemon.turn.stepper import Stepper
from conductor.policy.actions import Reply, Start
from conductor.policy.errands import Ship
from conductor.policy.events import Request, ShipEvent
from conductor.policy.shipping import progress
from conductor.policy.shipping.shipment import Shipment, new_shipment
from conductor.refusal import Refusal
from musician.states import CONDUCTOR


class Shipping:
    """Lasts as long as the daemon."""

    def __init__(self) -> None:
        self.asked: Request | None = None  # the oldest that is open
        self._shipment: Shipment | None = None
        self._announced: Ship | None = None

    def serve(self, stepper: Stepper) -> bool:
        """Starts the errand that is needed. Returns whether something else was decided instead."""
        if self._shipment and self._shipment.request != self.asked:  # it was withdrawn
            self._shipment = None
            stepper.writer.call_off(CONDUCTOR, Ship.__name__)
        if not self.asked or stepper.run.stopping:
            return False
        try:
            self._shipment = self._shipment or new_shipment(self.asked, stepper.run)
        except Refusal as refusal:
            stepper.apply(None, [Reply(self.asked, str(refusal), refused=True)])
            return True
        work = progress.next_work(self._shipment, stepper.run)
        if not isinstance(work, Ship):
            self._take(stepper, work)
            return True
        if progress.must_wait(work, stepper.writer.queue):
            stepper.writer.call_off(CONDUCTOR, Ship.__name__)
        else:
            news = [] if work == self._announced else progress.announcement(work, self._shipment)
            self._announced = work
            stepper.apply(None, [*news, Start(work)])
        return False

    def tell(self, stepper: Stepper, work: Ship, event: ShipEvent) -> None:
        if self._shipment:
            self._take(stepper, progress.react(self._shipment, work, event, stepper.run))

    def _take(self, stepper: Stepper, step: progress.Step) -> None:
        self._shipment, actions = step
        stepper.apply(None, actions)
