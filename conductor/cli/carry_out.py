"""Gets a request carried out: by the run's daemon or, with none up, by this process."""

import sqlite3
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from conductor.plan.loading import Options, load_plan
from conductor.plan.problems import Prose
from conductor.refusal import Refusal
from conductor.store import schema
from conductor.store.files import Owned, RunFiles
from conductor.store.upgrade import bring_up_to_date
from conductor.views.read.commands import Commands
from musician.states import CONDUCTOR

if TYPE_CHECKING:
    from conductor.plan.model import Plan

_POLL, _SLOW = 0.02, 10
_PATIENCE = 3 * 3600  # a revert waits for checks


def request(files: RunFiles, action: str, task_id: str | None = None, argument: str | None = None) -> str:
    """Returns what came of it, or raises Refusal."""
    bring_up_to_date(files)
    with closing(schema.open_database(files.db)) as db:
        if Commands.of(db, files).set_aside:
            raise Refusal(f"--fresh has set the run in {files.db} aside. It can be looked at, and not steered.")
        insert = "INSERT INTO requests (action, task_id, argument) VALUES (?, ?, ?)"
        number = db.execute(insert, (action, task_id, argument)).lastrowid
        began, warned = time.monotonic(), action in ("revert", "amend")
        while (result := db.execute("SELECT result FROM requests WHERE id = ?", (number,)).fetchall()[0][0]) is None:
            if time.monotonic() - began > _PATIENCE:
                raise Refusal(f"The daemon has not answered. Request {number} stays open; see `conductor status`.")
            if files.is_owned():
                if not warned and (warned := time.monotonic() - began > _SLOW):
                    [(pid,)] = db.execute("SELECT pid FROM orchestration_tasks WHERE task_id = ?", (CONDUCTOR,))
                    print(f"Waiting for the daemon. If it was suspended: kill -CONT {pid}", file=sys.stderr)
                time.sleep(_POLL)
                continue
            with suppress(Owned), files.lock():  # a daemon may have come up meanwhile
                interrupted = _stand_in(files)
                withdraw = "UPDATE requests SET result = 'refused: interrupted' WHERE id = ? AND result IS NULL"
                if interrupted and db.execute(withdraw, (number,)).rowcount:
                    raise KeyboardInterrupt
    if result.startswith("refused: "):
        raise Refusal(result.removeprefix("refused: "))
    return str(result)


def stop_sessions(files: RunFiles) -> None:
    """Ends those that a dead daemon left. The caller holds the lock."""
    with suppress(schema.Damaged, sqlite3.Error):
        if files.db.exists():
            with closing(schema.open_database(files.db, migrate=True)) as db:
                if not db.execute("SELECT 1 FROM sessions WHERE ended_at IS NULL").fetchall():
                    return
                db.execute("INSERT INTO requests (action) VALUES ('stop')")
            _stand_in(files)


def _stand_in(files: RunFiles) -> bool:
    """Carries out the open requests. Returns whether it was stopped."""
    from conductor.daemon import lifetime
    from conductor.log import log_to
    from conductor.policy.course import ENDINGS
    from conductor.store import plans, run

    with closing(schema.open_database(files.db)) as db:
        plan, command = plans.stored(db, with_tasks=True), run.get(db, "command", [])
    if not plan:
        raise Refusal(f"The run in {files.db} never began. Start it with `conductor start PLAN`.")
    log_to(files.log, debug=False)
    with suppress(Refusal):  # only the file knows where its ticks go, which a revert needs
        plan = replace(reread(plan, _options_in(command)), settings=plan.settings)
    ray = command[command.index("--ray") + 1] if "--ray" in command else None
    finish = lifetime.conduct(lifetime.Engagement(plan, files, lambda: reread(plan, _options_in(command)), ray=ray))
    if finish.status == ENDINGS["halt"]:
        raise Refusal(finish.why)
    return finish.status == ENDINGS["stop"]


def reread(plan: "Plan", options: Options) -> "Plan":
    try:
        again = load_plan(plan.path, plan.root, options)
    except Prose as prose:
        from conductor.copyist import copy_plan

        again = copy_plan(plan.path, plan.root, options, prose, may_ask=False)
    if again.settings.name != plan.settings.name:
        raise Refusal(f"The plan's name is now {again.settings.name}, which would make it another run. Put it back.")
    return again


def _options_in(command: list[str]) -> Options:
    flags = list(zip(command[3::2], command[4::2], strict=False))
    named = dict(flags)
    overrides = tuple(value for flag, value in flags if flag == "--set")
    return Options(overrides, named.get("--format"), named.get("--tag"), named.get("--group"))
