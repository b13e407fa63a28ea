"""`conductor web`: serves the views, and takes their forms."""

import base64
import hashlib
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from conductor.refusal import Refusal
from conductor.run import Run
from conductor.store.discovery import runs_in
from conductor.store.queries import browsing, history
from conductor.views.html.drawing import asset, compile_templates, draw
from conductor.views.read.windows import logs_of
from conductor.views.web import diff_views, run_views, task_views
from conductor.views.web.actions import ACTIONS, Form
from conductor.views.web.highlighting import load_lexers
from conductor.views.web.recall import branch_of
from conductor.views.web.steering import Steering
from conductor.views.web.visit import Address, Visit

HOST = "127.0.0.1"
VIEWS: dict[str, Callable[[Visit], str]] = {
    "/": run_views.overview,
    "/findings": run_views.findings,
    "/tasks": run_views.tasks,
    "/changes": diff_views.of_run,
    "/graph": run_views.graph,
    "/timeline": run_views.timeline,
    "/ship": run_views.ship,
    "/steer": run_views.steer,
    "/runs": run_views.runs,
    "/task": task_views.summary,
    "/task/diff": diff_views.of_task,
    "/task/log": task_views.log,
}
_LARGEST_FORM = 1_000_000  # bytes
_REDRAW = 10  # seconds after which a view is drawn again though the database is as it was, since git may have news
_TITLES = {400: "This address makes no sense", 404: "There is no such page", 405: "There is no such page"}


def serve(run: Run, port: int, announce: Callable[[str], None]) -> None:
    with run.moment() as now:  # refuses a database that the page could not show
        branch_of(now)  # reads every commit, so that a view has only the new ones to read
    compile_templates()
    load_lexers()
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
        if (
            host in hosts
            and request.headers.get("origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(request.query_params.get("token", "").encode(), token.encode())
        ):
            await app(scope, receive, send)
        else:
            refusal = _message("This link does not work", "Open the link that `conductor web` printed.", 403, None)
            await refusal(scope, receive, send)

    return guard


def _application(served: Run) -> Starlette:
    steering = Steering()

    def show(view: Callable[[Visit], str], request: Request) -> Response:
        run = _run_of(request, served)
        with run.moment() as now:
            visit = Visit(run, now, Address(request.url.path, request.query_params), steering)
            version = _version(visit)
            if request.headers.get("if-none-match") == version:
                return Response(status_code=304)
            return _html(view(visit), 200, ETag=version)

    async def act(request: Request) -> Response:
        action, query = request.path_params["action"], request.query_params
        if action not in ACTIONS:
            raise HTTPException(404, f"There is no such action. There are: {', '.join(ACTIONS)}.")
        if int(request.headers.get("content-length", 0)) > _LARGEST_FORM:
            raise HTTPException(413, "A form takes 1 MB at most. Put a longer text in a file, and name that.")
        form = Form(query.get("target", ""), QueryParams(await request.body()))
        run = await run_in_threadpool(_run_of, request, served)
        words, status = await run_in_threadpool(steering.carry_out, run, action, query.get("seen", ""), form)
        return _message("Done" if status == 200 else "Not done", words, status, _home(request))

    def failed(request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            return _message("The run cannot be shown", str(error), 409, _home(request))
        words = f"Nothing is at {request.url.path}." if error.detail == "Not Found" else error.detail
        return _message(_TITLES.get(error.status_code, "Not done"), words, error.status_code, _home(request))

    routes = [Route(path, partial(show, view)) for path, view in VIEWS.items()]
    routes.append(Route("/do/{action}", act, methods=["POST"]))
    return Starlette(routes=routes, exception_handlers={Refusal: failed, HTTPException: failed})


def _run_of(request: Request, served: Run) -> Run:
    """An address may name another run of the same project."""
    if not (name := request.query_params.get("run")):
        return served
    with served.moment() as now:
        root = now.commands.root
    if not root or not (files := runs_in(root).get(name)):
        raise HTTPException(404, f"This project has no run {name!r}.")
    return Run(files)


def _version(visit: Visit) -> str:
    """Changes whenever a view may have. Sessions and their logs make no events."""
    db, run = visit.now.db, visit.overview
    signs: list[object] = [{**run, "daemon": None}, time.time() // _REDRAW]  # a heartbeat changes no view
    signs += [history.newest_event(db), history.session_count(db), visit.question_count, browsing.is_shipping(db)]
    if visit.address.path == "/task/log":
        sessions = history.sessions_of(db, visit.address.query.get("id", ""))
        live = (session for session in sessions if not session["ended_at"])
        signs += [log.size for session in live for log in logs_of(visit.run.files, session).values()]
    return f'"{hashlib.sha256(repr(signs).encode()).hexdigest()[:16]}"'


def _home(request: Request) -> str:
    address = Address(request.url.path, request.query_params)
    return address.to("/") if request.method == "POST" else address.to("/", run=None)


def _message(title: str, words: str, status: int, home: str | None) -> Response:
    return _html(draw("message.html", title=title, words=words, home=home), status)


def _html(document: str, status: int, **headers: str) -> Response:
    return Response(document.encode(errors="replace"), status, {**_headers(), **headers}, "text/html")


@cache
def _headers() -> dict[str, str]:
    """Under this policy a browser runs the page's own style and script, and nothing else."""

    def digest(name: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(asset(name).encode()).digest()).decode()}'"

    sources = f"style-src {digest('page.css')}; script-src {digest('page.js')}; connect-src 'self'; img-src data:"
    limits = "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    return {
        "Content-Security-Policy": f"default-src 'none'; {sources}; {limits}",
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",  # with none, a browser sends forms with the Origin "null"
        "X-Content-Type-Options": "nosniff",
    }
