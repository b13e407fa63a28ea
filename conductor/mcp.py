"""`Run` as an MCP server. Each tool is the command of its name, and answers with what that prints for `--json`.

Some agents never show a server's instructions to their model, so each tool's description stands alone.
"""

import functools
import inspect
from collections import deque
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from conductor.installation import DISTRIBUTION
from conductor.refusal import Refusal
from conductor.run import Run
from conductor.views.bounded import LIMIT, as_text, bounded, fits, shortened
from conductor.words import plain
from musician.states import FINISHED, State

# Seconds that a start waits for `setup` and the check to pass on the base. Too low keeps their failure from the
# caller, and too high meets the minute after which Codex gives up on a call.
_PATIENCE = 20
_LAST_LOGS = 1000  # entries; more would never fit

Record = Mapping[str, Any]
Name = Annotated[str | None, Field(description="The run's name. By default the live run, or the last one started.")]
Task = Annotated[str, Field(description="A task's id.")]
Overrides = Annotated[list[str] | None, Field(description='Settings to override, such as ["jobs=2"].')]
Start = Annotated[bool, Field(description="Also start the daemon if none is up. Without one, no work is done.")]


class Tools:
    def __init__(self, name: str | None, db: Path | None) -> None:
        self._name, self._db = name, db

    def _open(self, name: str | None) -> Run:
        return Run.open(name) if name else Run.open(self._name, self._db)

    def plan(self, plan: str, set: Overrides = None) -> Record:
        """Check a Conductor plan file, and list its tasks. It starts nothing. `plan` is the file's path.

        A plan is YAML with `goal`, `setup`, `check` and `tasks`, each with an `id`, a `prompt` and perhaps `needs`.
        """
        return Run.plan(plan, set or ())

    def runs(self) -> Record:
        """List this project's Conductor runs, and what each needs from the user."""
        return Run.runs()

    def status(self, run: Name = None) -> Record:
        """Say how far a Conductor run is: its state, open questions, holds and tasks."""
        opened = self._open(run)
        return _masked(opened, _unfinished_first(opened.status()))

    def show(self, task: Task, run: Name = None) -> Record:
        """Tell one task's story: its definition, failures, corrections and summary."""
        opened = self._open(run)
        return _masked(opened, opened.show(task))

    def logs(self, task: Task, run: Name = None) -> Record:
        """Give the end of what a task's agents and commands wrote."""
        opened = self._open(run)
        return _masked(opened, {"logs": list(deque(opened.logs(task), _LAST_LOGS))})

    def report(self, run: Name = None) -> Record:
        """Give a run's report. Tell the user of its `questions`, `findings` and `accept` first, then what `landed`."""
        return _unfinished_first(self._open(run).report())

    def diff(self, task: str | None = None, offset: Annotated[int, Field(ge=0)] = 0, run: Name = None) -> Record:
        """Give the patch of a run, or of one task. If `next_offset` is not null, pass it as `offset` for more."""
        opened = self._open(run)
        whole = _masked(opened, opened.diff(task))
        length = LIMIT
        while True:
            end = offset + length
            more = end if end < len(whole["diff"]) else None
            page = {"about": whole["about"], "diff": whole["diff"][offset:end], "next_offset": more}
            if fits(as_text(page)):
                return page
            length = length * 9 // 10

    def start(
        self,
        plan: str | None = None,
        set: Overrides = None,
        fresh: Annotated[bool, Field(description="Set the earlier run of this name aside, and begin anew.")] = False,
        yes: Annotated[bool, Field(description="Accept a changed goal or running task.")] = False,
        run: Name = None,
    ) -> Record:
        """Start the plan file at the path `plan` in the background, or with no `plan` go on with a run.

        It runs the plan's commands and spends money on agents, so start only what the user has agreed to.
        The event `detached` means that the run is under way, and `exit` that it has ended already.
        With `starting`, its `setup` and `check` are still being tried: ask `status` later how that went.
        """
        if plan is not None:
            return Run.begin(plan, set or (), fresh=fresh, yes=yes, db=self._db, patience=_PATIENCE)
        if set or fresh or yes:
            raise Refusal("`set`, `fresh` and `yes` need `plan`, the path of the plan's file.")
        return self._open(run).start(patience=_PATIENCE)

    def answer(
        self,
        id: Annotated[int | str, Field(description="A question's id as a number, or its task's id as text.")],
        choice: Annotated[str | None, Field(description="One of the question's `choices`.")] = None,
        note: Annotated[str | None, Field(description="Words for the agent. Alone, they mean `retry`.")] = None,
        start: Start = False,
        run: Name = None,
    ) -> Record:
        """Answer one of the open questions that `status` lists, as the user has decided."""
        return self._open(run).answer(id, choice, note, question=isinstance(id, int), start=start)

    def tell(self, text: str, task: str | None = None, all: bool = False, run: Name = None) -> Record:
        """Interrupt the agent that works on `task` with these words. Or, with `all`, leave a note for all tasks."""
        return self._open(run).tell(task, text, all=all)

    def revise(self, task: Task, text: str, start: Start = False, run: Name = None) -> Record:
        """Add a task that changes what a finished task has landed. `text` says what to change."""
        return self._open(run).revise(task, text, start=start)

    def add(
        self,
        text: str,
        id: str | None = None,
        needs: Annotated[list[str] | None, Field(description="Ids of tasks that must finish first.")] = None,
        check: Annotated[list[str] | None, Field(description="Shell commands that must pass for it to land.")] = None,
        start: Start = False,
        run: Name = None,
    ) -> Record:
        """Add a task to a run. `text` is its agent's prompt."""
        return self._open(run).add(text, id, needs or (), check or (), start=start)

    def sync(self, base: str | None = None, start: Start = False, run: Name = None) -> Record:
        """Add a task that merges the base branch's new commits into the run's branch."""
        return self._open(run).sync(base, start=start)

    def retry(self, task: Task, note: str | None = None, start: Start = False, run: Name = None) -> Record:
        """Run a stuck task again, with fresh counts. `note` is for its agent."""
        return self._open(run).retry(task, note, start=start)

    def skip(self, task: Task, run: Name = None) -> Record:
        """Have the run go on without a task."""
        return self._open(run).skip(task)

    def stop(self, drain: bool = False, run: Name = None) -> Record:
        """Stop a run and keep all of its work. With `drain`, the tasks that are under way finish first."""
        return self._open(run).stop(drain)


def serve(name: str | None, db: Path | None) -> None:
    """On standard input and output, until the input closes."""
    server = MCPServer("conductor", version=version(DISTRIBUTION), log_level="WARNING")
    tools = Tools(name, db)
    looking = (tools.plan, tools.runs, tools.status, tools.show, tools.logs, tools.report, tools.diff)
    steering = (tools.start, tools.answer, tools.tell, tools.revise, tools.add, tools.sync, tools.retry, tools.skip)
    for method in (*looking, *steering, tools.stop):
        hints = ToolAnnotations(read_only_hint=method in looking)
        # As text alone: a structured copy beside it would halve what a reply can say.
        server.add_tool(
            _replying(method), description=inspect.getdoc(method), annotations=hints, structured_output=False
        )
    server.run()


def _replying(method: Callable[..., Record]) -> Callable[..., str]:
    @functools.wraps(method)
    def tool(**arguments: Any) -> str:
        try:
            return bounded(method(**arguments))
        except Refusal as refusal:  # the text of any other exception is kept from the caller
            raise ToolError(shortened(plain(str(refusal)), LIMIT // 5)) from refusal

    return tool


def _masked(run: Run, record: Record) -> Record:
    """A reply goes to a model's provider, as a prompt does. This comes first, since a cut could split a secret."""
    with run.moment() as now:
        return now.secrets.masked(record)


def _unfinished_first(record: Record) -> Record:
    """So that the tasks which need a look are the last to be left out."""
    tasks = sorted(record["tasks"], key=lambda task: (task["state"] in FINISHED, task["state"] == State.PENDING))
    return {**record, "tasks": tasks}
