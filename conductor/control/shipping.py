"""Asks for the branch to publish, and waits for it."""

import json
from collections.abc import Sequence

from conductor.control.requests import Warn, await_reply, opened_to_steer
from conductor.policy.shipping.shipped import Shipped
from conductor.refusal import Refusal, require_storable
from conductor.store import shipments
from conductor.store.files import RunFiles
from conductor.store.queries import steering


class NotShipped(Refusal):
    """A change does not apply, or a check fails."""

    status = 1


def ship(files: RunFiles, warn: Warn, without: Sequence[str], branch: str | None, base: str | None) -> Shipped:
    require_storable(branch, base, *without)
    options = json.dumps({"without": list(without), "branch": branch, "base": base})
    with opened_to_steer(files) as db:
        number = steering.submit(db, "ship", options=options)
        try:
            reply = await_reply(files, db, number, warn, is_slow=True)
        except KeyboardInterrupt:
            steering.settle(db, number, "interrupted", refused=True)  # or a daemon would go on with it
            raise
        if shipped := shipments.outcome_of(db, number):
            return shipped
        raise NotShipped(reply.words) if shipments.has_failed(db, number) else Refusal(reply.words)
