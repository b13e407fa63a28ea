"""What the page's forms do. Each is a call of `Run`."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from starlette.datastructures import QueryParams

from conductor.refusal import Refusal
from conductor.run import Run
from conductor.words import counted

# What an action depends on. While that is as the user saw it, the action is still what they meant.
Subject = Literal["question", "task", "daemon", "plan", "branch"]


class Form(NamedTuple):
    target: str
    fields: QueryParams

    def __call__(self, name: str) -> str:
        """Browsers send a line's end as CRLF."""
        return self.fields.get(name, "").replace("\r\n", "\n").strip()

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self(name).split("\n") if line.strip()]


class Action(NamedTuple):
    subject: Subject
    perform: Callable[[Run, Form], str]


def _answer(run: Run, form: Form) -> str:
    return run.answer(form.target, form("choice"), form("note") or None, question=True)["result"]


def _steer(run: Run, form: Form) -> str:
    """A task has one box for the operator's words, and a button for each thing to do with them."""
    task, note = form.target, _with_place(form)
    match form("choice"):
        case "tell":
            return run.tell(task, note)["result"]
        case "retry":
            return run.retry(task, note or None)["result"]
        case "skip":
            return run.skip(task, note or None)["result"]
        case "revert":
            return run.revert(task, note or None)["result"]
        case "revise":
            return run.revise(task, note)["result"]
    raise Refusal("Choose one of: tell, retry, skip, revert, revise.")


def _add(run: Run, form: Form) -> str:
    checks = [form("check")] if form("check") else []
    return run.add(_with_place(form), form("name") or None, form.lines("needs"), checks)["result"]


def _with_place(form: Form) -> str:
    """A note on a line of a diff is followed by that line."""
    return f"{form('note')}\n\n{form('place')}".strip() if form("note") else ""


def _start(run: Run, form: Form) -> str:
    """With a task for its target, this is `start --from`."""
    last_line = run.start(redo=form.target or None, force=form("choice") == "force")
    return "the daemon is started" if last_line["event"] == "detached" else "the daemon was started, and has ended"


def _clean(run: Run, _: Form) -> str:
    cleaned = run.clean(yes=True)
    return f"deleted: {'; '.join(cleaned['to_delete'])}" if cleaned["deleted"] else "there was nothing to delete"


def _ship(run: Run, form: Form) -> str:
    without, branch, base = form.fields.getlist("without"), form("branch") or None, form("base") or None
    shipped = run.ship(without, branch, base, pr=bool(form("pr")))
    built = f"Built {shipped['branch']}, with {counted(len(shipped['commits']), 'commit')}."
    pull = shipped.get("pull_request")
    return f"{built}\nPull request {pull['number']}: {pull['url']}" if pull else built


def _pr(run: Run, form: Form) -> str:
    pull = run.pr(draft=bool(form("draft")))
    return f"pull request {pull['number']} is up to date"


ACTIONS = {
    "answer": Action("question", _answer),
    "steer": Action("task", _steer),
    "redo": Action("task", _start),
    "add": Action("plan", _add),
    "tell-all": Action("plan", lambda run, form: run.tell(form("note"), all=True)["result"]),
    "amend": Action("plan", lambda run, form: run.amend(bool(form("yes")))["result"]),
    "sync": Action("branch", lambda run, form: run.sync(form("base") or None)["result"]),
    "ship": Action("branch", _ship),
    "pr": Action("branch", _pr),
    "start": Action("daemon", _start),
    "pause": Action("daemon", lambda run, _: run.pause()["result"]),
    "resume": Action("daemon", lambda run, _: run.resume()["result"]),
    "drain": Action("daemon", lambda run, _: run.stop(drain=True)["result"]),
    "stop": Action("daemon", lambda run, _: run.stop()["result"]),
    "clean": Action("daemon", _clean),
}
