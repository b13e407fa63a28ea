"""`conductor start`."""

import gc
import os
import signal
import sqlite3
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conductor.cli.options import db_option, plan_options, read_plan
from conductor.control.caller import require_operator
from conductor.plan.options import Options
from conductor.project import current_project
from conductor.refusal import Refusal
from conductor.store.discovery import find_run
from conductor.store.files import RunFiles
from conductor.store.flags import Flags, secret_keys, without_secrets
from conductor.store.queries.reading import reading

if TYPE_CHECKING:
    from conductor.plan.model import Plan


@click.command()
@click.argument("path", metavar="[PLAN]", type=click.Path(path_type=Path), required=False)
@click.option("--issue", type=click.IntRange(min=1), metavar="N", help="Run this issue, and open a pull request.")
@plan_options
@click.option("--run", "name", metavar="NAME", help="With no PLAN: the run to go on with.")
@db_option
@click.option("--json", "as_json", is_flag=True, help="Print progress as JSON Lines.")
@click.option("--detach", is_flag=True, help="Return once the daemon is up.")
@click.option("--fresh", is_flag=True, help="Set the earlier run aside, and begin anew.")
@click.option("--from", "redo", metavar="TASK", help="Give a task fresh counts; if it was complete, run it again.")
@click.option("--force", is_flag=True, help="With --from: land that task despite its checks.")
@click.option("--yes", is_flag=True, help="Accept a changed goal or running task, and the Copyist's tasks.")
@click.option("--ray", metavar="ADDRESS", help="Place musicians and checks on this Ray cluster.")
@click.option("--debug", is_flag=True, help="Also print the daemon's own log.")
def start(
    path: Path | None,
    issue: int | None,
    options: Options,
    name: str | None,
    db: Path | None,
    as_json: bool,
    detach: bool,
    fresh: bool,
    redo: str | None,
    force: bool,
    yes: bool,
    ray: str | None,
    debug: bool,
) -> None:
    """Run a plan, or go on with it.

    With no PLAN, it goes on with the project's run, with the plan and the flags of its last start.

    Example: conductor start plan.yaml --set jobs=2
    """
    if sum(given is not None for given in (path, issue, name)) > 1:
        raise click.UsageError("Give only one of PLAN, --issue N and --run NAME.")
    if force and not redo:
        raise click.UsageError("--force needs --from TASK, which names the task to land.")
    if fresh and redo:
        raise click.UsageError("--from goes on with a run, and --fresh begins a new one. Give only one.")
    from conductor.control.rereading import read_to_resume, reread

    of_issue = None
    if issue:
        from conductor.forge.issues import plan_of

        of_issue = plan_of(issue, current_project(), options, fresh=fresh)
        path = of_issue.path
    if not path:
        db = find_run(current_project(), name, db).db
        last = _last_flags(RunFiles(db))
        path, options, ray = Path(last.plan), last.options.overlaid(options), ray or last.ray
    plan = read_plan(path, options) if fresh else read_to_resume(path, current_project(), options, db)
    files = RunFiles(db.resolve()) if db else RunFiles.named(plan.root, plan.settings.name)
    require_operator(files)
    from conductor.control import prerequisites

    prerequisites.require_all(plan, files, redo, fresh, ray)
    if not (fresh or yes):
        prerequisites.require_secret_overrides(files, options)
    of_forge = [*(of_issue.notices if of_issue else ()), *_require_forge(plan, fresh)]
    copyist_cost = of_issue.cost if of_issue else _accept_copy(plan, yes)

    from conductor.control.stand_in import stop_sessions
    from conductor.daemon import lifetime, salvage
    from conductor.daemon.turn.mail import Effects, Opening
    from conductor.log import logging_to
    from conductor.sessions import confinement
    from conductor.store.relocation import settle
    from conductor.views.terminal.progress import Progress

    gc.freeze()  # modules and the plan are here to stay; from now on, garbage must not pile up
    gc.set_threshold(5000)
    notices = [*filter(None, [confinement.summary(plan)]), *of_forge]
    settle(files)
    if fresh:
        with files.lock():
            stop_sessions(files)
            if old := salvage.set_aside(plan, files):
                notices.append(f"the earlier run is now named {old}")
        settle(files)
    report_ready = _detach() if detach else None
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with (
        files.lock(),
        logging_to(files.log, debug=debug),
        Progress(files, as_json=as_json, live=not (detach or debug)) as progress,
    ):

        def on_turn(effects: Effects) -> None:
            nonlocal report_ready
            progress.show(effects.entries)
            if report_ready and effects.prepared and not effects.finish:
                progress.detach(os.getpid(), report_ready)
                report_ready = None

        placed = None if files == RunFiles.named(plan.root, plan.settings.name) else str(files.db)
        overrides, keeps_json = without_secrets(options.overrides), as_json and not detach
        flags = Flags(
            str(plan.path),
            overrides,
            options.format,
            options.tag,
            options.group,
            ray,
            placed,
            keeps_json,
            secret_keys(options.overrides),
        )
        opening = Opening(flags, yes, redo, force, notices, copyist_cost=copyist_cost)
        finish = lifetime.conduct(
            lifetime.Engagement(plan, files, lambda: reread(plan, options), opening, on_turn, ray)
        )
        progress.end(finish.status, finish.why)
    sys.exit(finish.status)


def _last_flags(files: RunFiles) -> Flags:
    from conductor.views.read.commands import Commands

    # A database that is lost, damaged or from an older version is put right only by a start that names its plan.
    with suppress(Refusal, sqlite3.Error), reading(files) as connection:
        flags, commands = Flags.stored(connection), Commands.of(connection, files)
        if flags and commands.start and not commands.way_there:
            return flags
    raise Refusal(f"To start the run in {files.db}, go to its project and name its plan: conductor start PLAN")


def _require_forge(plan: "Plan", fresh: bool) -> list[str]:
    if plan.settings.pull_request == "none":
        return []
    from conductor.forge import readiness

    return readiness.require(plan, fresh=fresh)


def _accept_copy(plan: "Plan", yes: bool) -> tuple[float, int]:
    """The Copyist's tasks run only once the user has seen them. Returns what they cost."""
    if plan.format != "prose":
        return 0, 0
    from conductor.copyist import StoredCopy
    from conductor.words import plain

    copy = StoredCopy.read(plan.root, plan.settings.name)
    assert copy
    if not copy.accepted:
        for task in plan.tasks:
            after = f" (after {', '.join(task.needs)})" if task.needs else ""
            click.echo(plain(f"{task.id}{after}\n  " + (task.prompt or "").strip().replace("\n", "\n  ")), err=True)
        if not yes and not (sys.stdin.isatty() and click.confirm("Run these tasks?", err=True)):
            raise Refusal(
                "Nothing was started. Add --yes to run these, or edit them first: conductor plan PLAN --write FILE"
            )
        copy.accepted = True
        copy.write(plan.root, plan.settings.name)
    return copy.cost_usd, copy.tokens


def _detach() -> Callable[[], None]:
    """Goes on in a new process, which calls what this returns once it is up. Until then the user sees what it says."""
    reader, writer = os.pipe()
    sys.stdout.flush()
    if child := os.fork():
        os.close(writer)
        signal.signal(signal.SIGINT, lambda *_: os.kill(child, signal.SIGTERM))
        is_up = os.read(reader, 1)
        sys.exit(0 if is_up else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os.close(reader)
    os.setsid()

    def report_ready() -> None:
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nothing, descriptor)
        with suppress(OSError):
            os.write(writer, b"1")
        os.close(writer)

    return report_ready
