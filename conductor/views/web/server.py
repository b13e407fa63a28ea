"""`conductor web`: one page, and the JSON that it asks for."""

import base64
import hashlib
import json
import secrets
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files as resources
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from conductor.refusal import Refusal
from conductor.run import Run, Steered
from conductor.store.queries import history, present
from conductor.views.read.diffs import diff_of
from conductor.views.read.graph import columns_of
from conductor.views.read.moment import Moment
from conductor.views.read.overview import overview
from conductor.views.read.transcript import transcript
from conductor.views.terminal import screens
from conductor.views.text import sentence
from conductor.words import plain

HOST = "127.0.0.1"
# Each action's method, and the keys of the request that are its arguments.
_ACTIONS: dict[str, tuple[Callable[..., Steered], tuple[str, ...]]] = {
    "answer": (partial(Run.answer, question=True), ("question", "choice", "note")),
    "tell": (Run.tell, ("task", "note")),
    "retry": (Run.retry, ("task", "note")),
    "skip": (Run.skip, ("task",)),
    "revert": (Run.revert, ("task", "note")),
    "pause": (Run.pause, ()),
    "resume": (Run.resume, ()),
    "stop": (Run.stop, ()),
    "drain": (partial(Run.stop, drain=True), ()),
}
_LOG_BYTES, _LOG_LINES, _SPANS = 200_000, 2000, 3000  # the newest of each that the page is given
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


def serve(run: Run, port: int, announce: Callable[[str], None]) -> None:
    with run.moment():  # refuses a database that the page could not show
        pass
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise Refusal(
            f"Cannot listen on {HOST}:{port}: {error.strerror}. With --port 0 a free one is picked."
        ) from error
    with listener, suppress(KeyboardInterrupt):
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = _guarded(_application(run), port, token)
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


def _application(run: Run) -> Starlette:
    def whole(request: Request) -> Response:
        with run.moment() as now:
            return _json(_run(now, request.query_params.get("seen")))

    def task(request: Request) -> Response:
        task_id, part = request.query_params.get("id", ""), request.query_params.get("part")
        told = dict(run.show(task_id))
        if part == "diff":
            with run.moment() as now:
                try:
                    told |= diff_of(now, task_id, limit=60_000)
                except Refusal as refusal:
                    told |= {"about": str(refusal), "diff": ""}
        if part == "log":
            lines = deque(transcript(run.files, task_id, tail=_LOG_BYTES), _LOG_LINES)
            told["log"] = [{"kind": said["kind"], "text": plain(said["text"])[:4000]} for said in lines]
        return _json(told)

    async def act(request: Request) -> Response:
        try:
            asked = {**await request.json()}
            asked["note"] = asked.get("note") or ""
            method, keys = _ACTIONS[asked["action"]]
            arguments = [str(asked[key]) for key in keys]
        except (ValueError, KeyError, TypeError):
            return _json({"error": f"Send a JSON object whose action is one of: {', '.join(_ACTIONS)}."}, 400)
        return _json(await run_in_threadpool(method, run, *arguments))

    def refused(_: Request, error: Exception) -> Response:
        return _json({"error": str(error)}, 409)

    page, policy = _page()
    routes = [
        Route("/", lambda _: HTMLResponse(page, headers={**_HEADERS, "Content-Security-Policy": policy})),
        Route("/api/run", whole),
        Route("/api/task", task),
        Route("/api/steer", act, methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers={Refusal: refused})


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


def _run(now: Moment, seen: str | None) -> dict[str, Any]:
    """What grows with the plan is sent only when something has happened since the version that was `seen`."""
    db = now.db
    signs = (history.newest_event(db), history.session_count(db), present.live_sessions(db))  # sessions have no events
    version = hashlib.sha256(repr(signs).encode()).hexdigest()[:16]
    run = overview(now, most=0 if version == seen else None)
    shown = {**run, "version": version, "now": time.time(), "why": sentence(run["why"])}
    if version == seen:
        del shown["tasks"]
        return shown
    needs = present.needs(db)
    columns = columns_of(needs, present.phases(db))
    tasks = []
    for task in run["tasks"]:
        _, word, colour = screens.look_of(task)
        place = {"needs": needs[task["id"]], "column": columns.get(task["id"], 0)}
        tasks.append({**task, **place, "word": word, "colour": colour})
    return {**shown, "tasks": tasks, "spans": history.newest_sessions(db, _SPANS)}
