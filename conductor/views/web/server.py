"""`conductor web`: one page, and the JSON that it asks for."""

import base64
import hashlib
import json
import secrets
import socket
import sqlite3
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from importlib.resources import files as resources
from itertools import pairwise

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.views.read.changes import diff_of
from conductor.views.read.commands import Commands
from conductor.views.read.database import Row, reading, rows
from conductor.views.read.overview import overview
from conductor.views.read.story import story
from conductor.views.read.transcript import transcript
from conductor.views.terminal import screens
from conductor.views.text import plain, sentence

# Given a steering command, its flags and its arguments, it returns what came of it, or raises Refusal.
Steer = Callable[[str, list[str], list[str]], str]

HOST = "127.0.0.1"
_ARGUMENTS = {
    "answer": ("question", "choice"),
    "tell": ("task", "note"),
    **dict.fromkeys(("retry", "skip", "revert"), ("task",)),
    **dict.fromkeys(("pause", "resume", "stop", "drain"), ()),
}
_LOG_BYTES, _LOG_LINES, _SPANS = 200_000, 2000, 3000  # the newest of each that the page is given
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


def serve(files: RunFiles, port: int, steer: Steer, announce: Callable[[str], None]) -> None:
    with reading(files):  # refuses a database that the page could not show
        pass
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise Refusal(
            f"Cannot listen on {HOST}:{port}: {error.strerror}. With --port 0 a free one is picked."
        ) from error
    with listener, suppress(KeyboardInterrupt):
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = _guarded(_application(files, steer), port, token)
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
        announce(f"http://{HOST}:{port}/?token={token}")
        uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, port: int, token: str) -> ASGIApp:
    """The page can run commands, so neither another user nor another site may reach it."""
    hosts = {f"{HOST}:{port}", f"localhost:{port}"}

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        host = request.headers.get("host")
        # Not a cookie, which a browser would also send to every other port of this machine.
        given = request.headers.get("authorization", "").removeprefix("Bearer ") or request.query_params.get(
            "token", ""
        )
        if (
            host in hosts
            and request.headers.get("origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(given.encode(), token.encode())
        ):
            await app(scope, receive, send)
        else:
            await PlainTextResponse("Open the link that `conductor web` printed.", 403)(scope, receive, send)

    return guard


def _application(files: RunFiles, steer: Steer) -> Starlette:
    def run(request: Request) -> Response:
        with reading(files) as db:
            return _json(_run(db, files, request.query_params.get("seen")))

    def task(request: Request) -> Response:
        task_id, part = request.query_params.get("id", ""), request.query_params.get("part")
        with reading(files) as db:
            commands = Commands.of(db, files)
            told = story(db, commands, task_id)
            if part == "diff":
                told |= diff_of(db, commands, task_id)
        if part == "log":
            lines = deque(transcript(files, task_id, tail=_LOG_BYTES), _LOG_LINES)
            told["log"] = [{"kind": said.kind, "text": plain(said.text)[:4000]} for said in lines]
        return _json(told)

    async def act(request: Request) -> Response:
        try:
            asked = await request.json()
            action, note = asked["action"], str(asked.get("note") or "")
            arguments = [str(asked[key]) for key in _ARGUMENTS[action]]
        except (ValueError, KeyError, TypeError):
            return _json({"error": f"Send a JSON object whose action is one of: {', '.join(_ARGUMENTS)}."}, 400)
        flags = ["--note", note] if note and action in ("answer", "retry", "revert") else []
        if action == "drain":
            action, flags = "stop", ["--drain"]
        return _json({"result": await run_in_threadpool(steer, action, flags, arguments)})

    def refused(_: Request, error: Exception) -> Response:
        return _json({"error": str(error)}, 409)

    page, policy = _page()
    routes = [
        Route("/", lambda _: HTMLResponse(page, headers={**_HEADERS, "Content-Security-Policy": policy})),
        Route("/api/run", run),
        Route("/api/task", task),
        Route("/api/steer", act, methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers={Refusal: refused, sqlite3.Error: refused})


def _json(thing: object, status: int = 200) -> Response:
    return Response(json.dumps(thing, default=str), status, _HEADERS, "application/json")


def _page() -> tuple[str, str]:
    """The page with its style and script in it, and a policy under which a browser runs those and nothing else."""

    def read(*names: str) -> str:
        return "".join((resources(__package__) / "page" / name).read_text("utf-8") for name in names)

    def digest(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    style, script = read("theme.css", "page.css"), read("dom.js", "charts.js", "task.js", "run.js")
    page = read("index.html").replace("/* style */", style).replace("/* script */", script)
    sources = f"style-src {digest(style)}; script-src {digest(script)}; connect-src 'self'; img-src data:"
    return page, f"default-src 'none'; {sources}; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"


def _run(db: sqlite3.Connection, files: RunFiles, seen: str | None) -> Row:
    """What grows with the plan is sent only when something has happened since the version that was `seen`."""
    newest = rows(db, "SELECT (SELECT max(id) FROM events), (SELECT max(number) FROM sessions)")
    live = rows(db, "SELECT number, pid, waiting FROM sessions WHERE ended_at IS NULL")  # these change with no event
    version = hashlib.sha256(repr((newest, live)).encode()).hexdigest()[:16]
    run = overview(db, files, Commands.of(db, files), most=0 if version == seen else None)
    shown = {**vars(run), "version": version, "now": time.time(), "why": sentence(run.why)}
    if version == seen:
        del shown["tasks"]
        return shown
    needs: dict[str, list[str]] = defaultdict(list)
    for task_id, needed in db.execute("SELECT task_id, needed FROM needs"):
        needs[task_id].append(needed)
    columns = _columns(needs, dict(db.execute("SELECT task_id, phase FROM task_overview")))
    for task in run.tasks:
        _, word, colour = screens.look_of(task)
        task |= {"needs": needs[task["id"]], "column": columns.get(task["id"], 0), "word": word, "colour": colour}
    spans = rows(
        db,
        """SELECT task_id, role, started_at, ended_at, outcome, exit_status FROM sessions
            WHERE pid IS NOT NULL AND task_id <> 'task-00' ORDER BY number DESC LIMIT ?""",
        _SPANS,
    )
    return {**shown, "spans": spans[::-1]}


def _columns(needs: dict[str, list[str]], phases: dict[str, float | None]) -> dict[str | float, int]:
    """Each task stands to the right of all that it waits for. A phase is a node that takes no room."""
    earlier = {later: phase for phase, later in pairwise(sorted({p for p in phases.values() if p is not None}))}
    before: dict[str | float, list[str | float]] = defaultdict(list)
    for task_id, phase in phases.items():
        before[task_id] += [*needs[task_id], *([earlier[phase]] if phase in earlier else [])]
        if phase is not None:
            before[phase].append(task_id)
    columns: dict[str | float, int] = {}
    with suppress(CycleError):  # through removed tasks
        for node in TopologicalSorter(before).static_order():
            columns[node] = max((columns[other] for other in before.get(node, ())), default=-1) + isinstance(node, str)
    return columns
