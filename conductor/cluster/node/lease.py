"""A node's place in the cluster. Its sessions hold their lease from that, not from the daemon, which they outlive."""

import threading
import time
from contextlib import suppress
from typing import Any

import ray


def live_nodes() -> list[dict[str, Any]]:
    return [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call, unused-ignore]


def this_node() -> dict[str, Any]:
    """Raises KeyError once the cluster has given it up."""
    return {node["NodeID"]: node for node in live_nodes()}[ray.get_runtime_context().get_node_id()]


def wait_for_lapse(seconds: float) -> None:
    """Returns once the cluster has not vouched for this node for that long."""
    confirmed_at = time.monotonic()

    def renew() -> None:  # in a thread, since a question to a head that is out of reach hangs
        nonlocal confirmed_at
        while True:
            asked_at = time.monotonic()
            with suppress(Exception):  # whatever Ray raises, the lease was not renewed
                this_node()
                confirmed_at = asked_at
            time.sleep(seconds / 6)

    threading.Thread(target=renew, daemon=True).start()
    while (left := confirmed_at + seconds - time.monotonic()) > 0:
        time.sleep(left)
