"""Ray's driver, in a process of its own.

A driver takes over signals, prints to the terminal, and exits when it loses the cluster's head. None of that may
happen to the daemon. This process knows nothing that a new one could not find out, and ends with its input.
"""

import logging
import os
import sys
import threading
from collections.abc import Mapping
from multiprocessing.connection import Connection
from typing import Any

import ray
from ray.exceptions import (
    ActorUnavailableError,
    ActorUnschedulableError,
    OutOfMemoryError,
    RayActorError,
    RayError,
    RayTaskError,
)
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from conductor.cluster.letters import Fault, Gone, Unreachable
from conductor.cluster.node.lease import live_nodes
from conductor.cluster.node.session import NodeSession
from conductor.installation import DISTRIBUTION

_SURVEY_PATIENCE = 150  # seconds: an agent may take a minute over each of its two questions


class Gateway:
    def __init__(self) -> None:
        self._actor_class: Any = ray.remote(NodeSession)
        self._actors: dict[str, Any] = {}

    def place(self, name: str, amounts: Mapping[str, float], near: str, arguments: tuple[object, ...]) -> None:
        """Starts an actor. It waits for the node `near`, as long as that lives and has the resources at all."""
        others = dict(amounts)
        soft = any(amounts.values())  # Ray puts an actor that asks for nothing anywhere, unless it has no choice
        self._actors[name] = self._actor_class.options(
            name=name,
            get_if_exists=True,
            lifetime="detached",
            max_concurrency=8,
            num_cpus=others.pop("CPU"),
            num_gpus=others.pop("GPU", None),
            memory=others.pop("memory", None),
            resources=others,
            scheduling_strategy=NodeAffinitySchedulingStrategy(near, soft=soft) if near else "SPREAD",
        ).remote(*arguments)

    def call(self, name: str, method: str, arguments: tuple[object, ...]) -> object:
        return ray.get(getattr(self._actor(name), method).remote(*arguments))

    def dismiss(self, name: str) -> None:
        ray.kill(self._actor(name))
        self._actors.pop(name, None)

    def actors(self) -> list[str]:
        return list(ray.util.list_named_actors())

    def nodes(self) -> list[dict[str, float]]:
        return [node["Resources"] for node in live_nodes()]

    def survey(self, agents: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
        """What each node that takes sessions has installed."""
        nodes = [node for node in live_nodes() if node["Resources"].get("CPU")]
        look: Any = ray.remote(num_cpus=0)(_look_around)
        answers = [
            look.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)).remote(agents)
            for node in nodes
        ]
        ray.wait(answers, num_returns=len(answers), timeout=_SURVEY_PATIENCE)
        found = []
        for node, answer in zip(nodes, answers, strict=True):
            try:
                found.append({"name": node["NodeName"], "resources": node["Resources"], **ray.get(answer, timeout=1)})
            except RayError:
                continue  # it has died, and Ray has yet to notice
        return found

    def _actor(self, name: str) -> Any:
        if name not in self._actors:
            try:
                self._actors[name] = ray.get_actor(name)
            except ValueError:
                raise Gone("the cluster no longer knows it") from None
        return self._actors[name]


def _look_around(agents: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Is sent to a node as code. It uses no name of this module, so that it also runs where Conductor is missing."""
    import sys
    from importlib.metadata import version

    found: dict[str, Any] = {"python": sys.executable}
    try:
        found["version"] = version(DISTRIBUTION)
        from conductor.cluster.home.preflight import look_around

        return found | look_around(agents)
    except Exception as error:
        return found | {"broken": f"{type(error).__name__}: {error}"}


def _translated(error: Exception) -> Exception:
    if isinstance(error, Gone):
        return error
    if isinstance(error, RayTaskError):
        return Fault(str(error.cause) or repr(error.cause))
    if isinstance(error, OutOfMemoryError):  # also the answer to every later call
        return Gone("Ray ended it, because the node was running out of memory")
    if isinstance(error, RayActorError | ActorUnschedulableError) and not isinstance(error, ActorUnavailableError):
        return Gone(str(error).strip().rpartition("\n")[2])
    return Unreachable(str(error)) if isinstance(error, RayError | OSError) else Fault(f"Ray refuses: {error}")


def main() -> None:
    descriptor, address, namespace = sys.argv[1:]
    daemon, sending, connected = Connection(int(descriptor)), threading.Lock(), threading.Event()
    gateway: Gateway | Exception

    def answer(number: int, method: str, arguments: tuple[object, ...]) -> None:
        connected.wait()
        try:
            result = gateway if isinstance(gateway, Exception) else getattr(gateway, method)(*arguments)
        except Exception as error:
            result = _translated(error)
        with sending:
            daemon.send((number, result))

    def listen() -> None:
        try:
            while True:
                threading.Thread(target=answer, args=daemon.recv(), daemon=True).start()
        finally:
            os._exit(0)  # at once: a new daemon may be about to take over

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        ray.init(address, namespace=namespace, log_to_driver=False, logging_level=logging.ERROR)
        gateway = Gateway()
    except Exception as error:
        gateway = Unreachable(f"{error} {error.__cause__ or ''}".strip())
    connected.set()
    # With no cluster it stays only to say why, so that the next gateway can try again.
    listener.join(2 if isinstance(gateway, Exception) else None)


if __name__ == "__main__":
    main()
