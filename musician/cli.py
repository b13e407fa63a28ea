"""The `musician` command: the SQL protocol, for programs that would rather not speak it."""

import argparse
import os
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing

from musician.denials import CONFINED, DENIED, looks_denied
from musician.following import Following
from musician.protocol import NO_CHANGE, Part
from musician.states import AWAITING_ANSWER, REVIEWED, State

_LONGEST_WAIT = 24 * 3600
_REMIND_EVERY = 60  # seconds. Gemini CLI ends a command that has been silent for five minutes
_VARIABLES = {"db": "CONDUCTOR_DB", "task": "CONDUCTOR_TASK_ID", "session": "CONDUCTOR_SESSION_ID"}
_REMARKS = {
    "note": "leave a fact for all later tasks",
    "flag": "tell the operator of an assumption, a caveat or something left undone",
    "followup": "report a fault in this run's work that lies outside the task; it becomes a task",
}


def main() -> int:
    parser = _parser()
    args = parser.parse_args()
    for flag, variable in _VARIABLES.items():
        if not getattr(args, flag):
            parser.error(f"outside a session, give --{flag} or set {variable}")
    if args.action == "done" and args.no_change and not args.text.strip():
        parser.error('say why nothing had to change: musician done --no-change "REASON"')
    if args.action in _REMARKS and not args.text.strip():
        parser.error(f'the text is empty: musician {args.action} "TEXT"')
    try:
        with closing(Following(args.db)) as database:
            if args.db == _variable("CONDUCTOR_DB"):  # any other may be mistyped, which is said at once
                database.wait_for_file()
            problem = _act(lambda: Part(database.connection(), args.task, args.session), args)
    except sqlite3.Error as error:
        problem = f"{args.db}: {error}"
    if problem:
        print(f"musician: {problem}", file=sys.stderr)
    return 1 if problem else 0


def _variable(name: str) -> str | None:
    """In GitHub Actions, Gemini CLI hands on only the variables that have its prefix."""
    return os.environ.get(name) or os.environ.get(f"GEMINI_CLI_{name}")


def _act(current_part: Callable[[], Part], args: argparse.Namespace) -> str | None:
    """Returns what went wrong, if anything did."""
    part = current_part()
    if args.action == "claim":
        if part.claim() or part.state() is State.WORKING:
            return None
        return f"task {part.task_id} is not offered, or another session has it; `conductor status` shows which"
    if args.action == "heartbeat":
        return None if part.heartbeat() else _not_ours(part)
    text = os.fsencode(args.text).decode(errors="replace")
    if args.action in _REMARKS:
        return None if part.remark(args.action, text) else _not_ours(part)
    if args.action == "done" and args.no_change:
        text = f"{NO_CHANGE} {text}"
    if args.action == "error" and _variable(CONFINED) and looks_denied(text):
        text += f"\n\n{DENIED}."
    report = {"error": part.error, "review": part.review, "done": part.done, "handoff": part.handoff}[args.action]
    if not report(text):
        return _not_ours(part)
    return _take_answer(current_part) if args.action in ("error", "review") and not args.no_wait else None


def _take_answer(current_part: Callable[[], Part]) -> str | None:
    began, reminders = time.monotonic(), 0
    while (state := current_part().state()) in AWAITING_ANSWER:
        waited = time.monotonic() - began
        if waited // _REMIND_EVERY > reminders:
            reminders += 1
            print("musician: waiting for the answer", file=sys.stderr, flush=True)
        if waited > _LONGEST_WAIT:
            return "no answer came in a day; run `conductor start` again to go on"
        time.sleep(min(0.005 + waited / 10, 0.5))
    part = current_part()
    answer = part.newest_message()
    if (state is not State.FIX_PROPOSED and state not in REVIEWED) or not part.go_on():
        return _not_ours(part)
    print(answer)
    return None


def _not_ours(part: Part) -> str:
    return f"task {part.task_id} takes no report from session {part.session_id} now: stop working on it"


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    for flag, variable in _VARIABLES.items():
        common.add_argument(f"--{flag}", default=_variable(variable), help=f"default: ${variable}")
    parser = argparse.ArgumentParser(
        prog="musician",
        description="Report to Conductor from inside a task.",
        epilog='Example: musician error "DependencyError: libpq is missing"',
    )
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, purpose: str) -> argparse.ArgumentParser:
        return actions.add_parser(name, parents=[common], help=purpose, description=purpose)

    action("claim", "take a task that is offered")
    action("heartbeat", "say that the task is still being worked on")
    for name, purpose in [
        ("error", "report an error, and print the fix"),
        ("review", "ask for a review, and print it"),
    ]:
        asking = action(name, purpose)
        asking.add_argument("text")
        asking.add_argument("--no-wait", action="store_true", help="do not wait for the answer")
    done = action("done", "say that the task is finished; Conductor then checks it")
    done.add_argument("text", nargs="?", default="")
    done.add_argument("--no-change", action="store_true", help="nothing had to change, and the text says why")
    action("handoff", "leave the task to a new session, with notes for it").add_argument("text")
    for name, purpose in _REMARKS.items():
        action(name, purpose).add_argument("text")
    return parser
