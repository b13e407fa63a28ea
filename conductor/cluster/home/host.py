"""Places musicians, checks and whatever applies a fix on a Ray cluster. Every other session stays at home."""

import asyncio
import hashlib
import itertools
import re
import socket
import sqlite3
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import anyio
from anyio import to_thread

from conductor.agents.adapter import Health
from conductor.cluster.home import preflight
from conductor.cluster.home.actor import Actor, insist
from conductor.cluster.home.link import Link
from conductor.cluster.home.relay import Placement, Relay
from conductor.cluster.home.rows import HomeRows
from conductor.cluster.home.work import HomeWork
from conductor.cluster.letters import BUNDLE, COPIES, Fault, Gone, Greeting, Layout, Order, SetupFailure
from conductor.plan.model import Agent, Plan
from conductor.policy.facts import Failure
from conductor.refusal import Refusal
from conductor.sessions.confinement import bounds_of
from conductor.sessions.host import Host, Leash
from conductor.sessions.jobs import Job
from conductor.sessions.scripts import failed_line, strict_shell, without_marks
from conductor.store import plans, relayed
from conductor.store.files import RunFiles
from conductor.store.relayed import Seat
from conductor.workspace.repository import Repository
from musician.spec import OUTPUT, Exit, Record, Spec

# Seconds that a node goes on without hearing from the cluster: a quarter of `stale_after`, within these. Lower ends
# sessions over a hiccup; higher delays the relaunch after a node is lost.
_LEASE = (5, 30)
_BRIEFLY = 5  # seconds, for a call that the run can do without
_NOTICE_AFTER = 2  # seconds in which a session is usually placed
_GIT_SETTING = re.compile(r"GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)")


class ClusterHost:
    sets_up = True

    def __init__(self, address: str, plan: Plan, files: RunFiles, local: Host) -> None:
        self.name = local.name
        self._address, self._plan, self._local = address, plan, local
        self._repository = Repository(plan.root, plan.settings.name)
        # Names the run's actors and its folder on each node.
        self._run = "run-" + hashlib.sha256(socket.gethostname().encode() + bytes(files.db)).hexdigest()[:16]
        self._link, self._rows = Link(address, f"conductor-{self._run}"), HomeRows(files.db)
        self._attended: set[str] = set()

    async def run(self, job: Job, spec: Spec, leash: Leash) -> Exit | Failure:
        applies_fix = job.role == "hook" and job.task is not None
        if job.role not in ("musician", "check") and not applies_fix:
            return await self._local.run(job, spec, leash)
        actor, folder = Actor(self._link, spec.session_id), Path(spec.folder)
        with self._attending(actor):
            await self._follow_amendments()
            # An agent's conversation and a task's ignored files are on the node that it last ran on.
            seat = Seat() if job.role == "check" else await self._rows.do(relayed.last_seat, spec.task_id)
            if seat.is_taken and not seat.node_id:  # by a musician from before --ray was given
                return await self._local.run(job, spec, leash)
            placed = await self._place_unless_ended(actor, job, spec, seat, leash)
            if isinstance(placed, Placement):
                return await self._see_through(actor, folder, placed, leash)
            await self._rows.do(relayed.note_waiting, spec.session_id, None)
            await self._dismiss(actor)
            if isinstance(placed, Exit) or job.role == "musician":
                return placed
            # The others have only their log and their exit to speak with.
            (folder / OUTPUT).write_text(f"{placed.evidence}\nconductor: {placed.message}\n", errors="replace")
            return Exit("vanished") if placed.type == "crash" else Exit("exited", 1)

    async def adopt(self, folder: Path, leash: Leash) -> Exit:
        if not (placement := Placement.read(folder)):
            return await self._local.adopt(folder, leash)
        actor = Actor(self._link, folder.name)
        with self._attending(actor):
            return await self._see_through(actor, folder, placement, leash)

    async def examine(self, agent: Agent) -> Health:
        """An agent that works as a musician is examined on the nodes, where it will run."""
        if agent not in preflight.musicians_of(self._plan).values():
            return await self._local.examine(agent)
        nodes = []
        with anyio.move_on_after(preflight.PATIENCE), suppress(Fault):
            nodes = await insist(self._link, "survey", {"agent": agent.model_dump()})
        healths: dict[str, Health] = {node["name"]: node["agents"]["agent"] for node in nodes if "agents" in node}
        for name, health in healths.items():
            if trouble := health.trouble:
                return replace(health, trouble=replace(trouble, message=f"On node {name}, {trouble.message}"))
        return next(iter(healths.values()), Health(None))

    def close(self) -> None:
        self._link.close()
        self._rows.close()

    async def _follow_amendments(self) -> None:
        if stored := await self._rows.do(plans.stored):
            agents = stored.settings.agents | self._plan.settings.agents  # their `env` is never stored
            self._plan = replace(self._plan, settings=stored.settings.model_copy(update={"agents": agents}))

    @contextmanager
    def _attending(self, actor: Actor) -> Iterator[None]:
        self._attended.add(actor.name)
        try:
            yield
        finally:
            self._attended.remove(actor.name)
            if not self._attended:
                self._rows.release()

    async def _place_unless_ended(
        self, actor: Actor, job: Job, spec: Spec, seat: Seat, leash: Leash
    ) -> Placement | Exit | Failure:
        async def end_when_asked() -> None:
            await leash.end.wait()
            group.cancel_scope.cancel()

        ready: tuple[Greeting, Order] | Failure | None = None
        async with anyio.create_task_group() as group:
            group.start_soon(end_when_asked)
            try:
                ready = await self._place(actor, job, spec, seat)
            except (Gone, Fault, Refusal, OSError) as error:
                ready = Failure("WorkspaceLost", "crash", f"the session could not be started on a node: {error}")
            group.cancel_scope.cancel()
        if isinstance(ready, Failure):
            return replace(ready, session_id=spec.session_id)
        if ready:
            return await self._enter(spec, *ready)
        if actor.has_answered:  # `setup` may be running
            with anyio.move_on_after(spec.grace + _BRIEFLY), suppress(Gone, Fault):
                await actor.call("stop")
        return Exit("stopped")

    async def _place(self, actor: Actor, job: Job, spec: Spec, seat: Seat) -> tuple[Greeting, Order] | Failure:
        # A guest uses what its musician holds, or the two might wait for each other.
        amounts = {"CPU": 0.0} if seat.is_taken else preflight.resources_of(job.task, self._plan.settings)
        greeting: Greeting | None = None
        with anyio.move_on_after(max(spec.timeout, self._plan.settings.timeout)):
            greeting = await self._find_node(actor, spec, seat, amounts)
        if not greeting:
            wanted = preflight.describe(amounts)
            cure = f"See `ray status --address {self._address}`; add a node, or lower `resources`"
            return Failure("NeedsOperator", "recoverable", f"no node with {wanted} came free in time. {cure}")
        await self._rows.do(relayed.note_waiting, spec.session_id, f"setting up on node {greeting.node}")
        order = self._order(job, spec, None if seat.is_taken else await self._send_work(actor, job, spec, greeting))
        failure: SetupFailure | None = await actor.call("prepare", order)
        if not failure:
            return greeting, order
        how = f"exited with status {failure.exit.status}" if failure.exit.how == "exited" else "did not finish"
        message = f"`setup` {how} on node {greeting.node}: {failed_line(self._plan.settings.setup, failure.output)}"
        output = without_marks(failure.output)
        return Failure("SetupFailed", "recoverable", message, output, output=output)

    async def _send_work(self, actor: Actor, job: Job, spec: Spec, greeting: Greeting) -> Layout:
        folder, work = Path(spec.folder), HomeWork(self._plan, self._repository, spec.task_id, job.workspace)
        layout = await to_thread.run_sync(work.pack, folder, greeting.commits, job)
        await actor.upload(folder / BUNDLE)
        await actor.upload(folder / COPIES)
        return layout

    async def _find_node(self, actor: Actor, spec: Spec, seat: Seat, amounts: Mapping[str, float]) -> Greeting:
        arguments = (self._run, Path(spec.workspace).name, spec.session_id, spec.grace, seat.is_taken)
        explaining = asyncio.ensure_future(self._explain_wait(spec.session_id, amounts))
        try:
            await self._dismiss_strays()
            await insist(self._link, "place", actor.name, amounts, seat.node_id, arguments)
            greeting: Greeting = await actor.call("greet")
            return greeting
        finally:
            explaining.cancel()

    async def _explain_wait(self, session_id: str, amounts: Mapping[str, float]) -> None:
        said, wanted = None, preflight.describe(amounts)
        for looks in itertools.count(1):
            await anyio.sleep(_NOTICE_AFTER * min(looks, 5))
            reason = "the cluster is out of reach"
            with anyio.move_on_after(_BRIEFLY), suppress(Fault):
                possible = any(preflight.covers(node, amounts) for node in await insist(self._link, "nodes"))
                reason = f"no node has {wanted}{' free' if possible else ''}"
            if reason != said:
                with suppress(sqlite3.Error):  # the daemon finds that out for itself
                    await self._rows.do(relayed.note_waiting, session_id, said := reason)

    def _order(self, job: Job, spec: Spec, layout: Layout | None) -> Order:
        settings = self._plan.settings
        # Those that turn `git push` off are numbered after the daemon's own. The node adds them after its own.
        env = {name: value for name, value in spec.env.items() if not _GIT_SETTING.fullmatch(name)}
        env |= settings.agent_named(job.agent).env if job.agent else {}
        return Order(
            replace(spec, env=env),
            [str(path) for path in job.writable],
            job.prompt,
            job.guidance,
            layout,
            setup_argv=strict_shell(settings.setup),
            setup_workdir=settings.workdir,
            setup_timeout=settings.timeout,
            setup_bounds=bounds_of(self._plan, None, job.workspace),
            is_agent=bool(job.agent),
            mends_setup=job.role == "hook" or bool(job.agent and (job.guidance or (layout and layout.snapshot))),
            lease=min(max(settings.stale_after / 4, _LEASE[0]), _LEASE[1]),
            python=sys.executable,
        )

    async def _enter(self, spec: Spec, greeting: Greeting, order: Order) -> Placement | Exit:
        """Writes the session's files before its row, so that every row which a later daemon adopts has them."""
        folder, layout = Path(spec.folder), order.layout
        identity = relayed.identity_on(greeting.node_id, greeting.pid)
        received = "" if not layout else layout.snapshot.commit if layout.snapshot else layout.base
        placement = Placement(greeting.node, spec.workspace, spec.reports, order.lease, spec.grace, received)
        placement.write(folder)
        (folder / OUTPUT).touch(0o600)  # only what is written comes home, and no log would read as a deleted one
        Record(spec.task_id, identity).write(spec.folder)
        if await self._rows.do(relayed.enter, spec, identity, greeting.node):
            return placement
        Record(spec.task_id, identity, Exit("unclaimed")).write(spec.folder)
        return Exit("unclaimed")

    async def _see_through(self, actor: Actor, folder: Path, placement: Placement, leash: Leash) -> Exit:
        leash.on_spawn()
        record = Record.read(folder)
        exit = record.exit if record else Exit("rebooted")  # only a power cut loses a record
        if record and not exit:
            work = HomeWork(self._plan, self._repository, record.task_id, Path(placement.workspace))
            exit = await Relay(actor, self._rows, work, folder, placement, leash).run()
            replace(record, exit=exit).write(str(folder))
        await self._dismiss(actor)
        with suppress(sqlite3.Error):
            await self._rows.do(relayed.forget, actor.name)
        assert exit
        return exit

    async def _dismiss(self, actor: Actor) -> None:
        """Ends the actor. If this fails, or comes before the actor exists, `_dismiss_strays` ends it later."""
        with anyio.move_on_after(_BRIEFLY), suppress(Gone, Fault):
            await insist(self._link, "dismiss", actor.name)

    async def _dismiss_strays(self) -> None:
        """Actors that hold resources and a worktree for no session, as when a daemon died before their claim."""
        for name in set(await insist(self._link, "actors")) - self._attended:
            with suppress(Gone):
                await insist(self._link, "dismiss", name)
