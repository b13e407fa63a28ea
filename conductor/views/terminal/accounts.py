"""What has happened, as lines for a terminal: events, a task's story, its log, the errors, and a run's last words."""

from collections.abc import Sequence
from contextlib import suppress

from conductor.policy.failures.hints import Hint
from conductor.refusal import Refusal
from conductor.store.queries import present
from conductor.store.queries.history import EventRow
from conductor.views.read.errors import Error
from conductor.views.read.looks import look_of
from conductor.views.read.moment import Moment
from conductor.views.read.overview import Overview
from conductor.views.read.story import Story, word_for
from conductor.views.read.transcript import Said
from conductor.views.terminal.drawing import fit, paint, wrap
from conductor.views.terminal.screens import caveats, labelled, question_lines
from conductor.views.text import clock, headline, spending, whose, without_gaps
from conductor.words import counted, plain
from musician.states import CONDUCTOR, State

# Other lines say the same, or the run's last words do.
QUIET = {"watching", "verifying", "exit_requested", "awaiting_operator", "request", "run_ended", "degraded"}
_STYLES = {
    **dict.fromkeys(("complete", "review_approved"), "green"),
    **dict.fromkeys(("error", "warning", "hold", "skipped", "degraded", "fallback", "review_failed"), "yellow"),
    **dict.fromkeys(("failed", "question", "emergency", "awaiting_operator", "refused"), "red"),
    **dict.fromkeys(("escalated", "revision", "repetiteur"), "magenta"),
}
_RESPONSES = {
    "retry": "transient: tried again",
    "relaunch": "transient: launched again",
    "correct": "a fix was proposed",
    "resolve": "sent back to be resolved",
    "reconsider": "sent back once, for a finding",
    "rework": "sent back by the reviewer",
    "hand_off": "handed to a new session",
    "advise": "no error: the musician was advised on its context",
    "wait": "the agent's trouble, not the task's: waited",
    "escalate": "sent to the Repetiteur",
    "ask": "put to the operator",
    "halt": "hard failure: the run halted",
}
_MOST_QUESTIONS = 5


def event_lines(entry: EventRow, width: int | None) -> list[str]:
    """With no width, for a file or a pipe, nothing is cut or wrapped."""
    task_id, event, detail = entry["task_id"], entry["event"], entry["detail"]
    word = word_for(event)
    if event == "question":
        detail = detail.partition(": ")[2]  # its number is in the command that answers it
    elif event == State.ESCALATED:
        detail = f"to the Repetiteur, with {detail}"
    lead = f"{paint(clock(entry['timestamp']), 'dim')}  {paint(word.ljust(11), _STYLES.get(event, ''))} "
    if task_id != CONDUCTOR:
        text = task_id + (f": {headline(detail)}" if detail and event != State.WORKING else "")
        return [lead + (fit(text, width - 22) if width else paint(text))]
    if event in ("failed", "hold"):
        detail = headline(detail)  # the run's last words, or its question, give all of it
    first, *rest = wrap(detail, width - 22 if width else 10_000, most=30)
    return [lead + first, *(" " * 22 + line for line in rest if line)]


def ending(now: Moment, run: Overview, width: int) -> list[str]:
    done = run["counts"].get(State.COMPLETE, 0)
    place = f" on {run['branch']}" if run["branch"] and done else ""
    checked = (
        "" if not done else ", all verified" if not run["unverified"] else f", {done - run['unverified']:,} verified"
    )
    cost = spending(run["cost_usd"], run["tokens"])
    summary = f"{done:,} of {counted(run['total'], 'task')} complete{place}{checked}."
    summary += f"\nCost: {cost}." if cost else ""
    lines = [paint(line, "bold") for line in wrap(summary, width)]
    if pull := run["pull_request"]:
        lines.append(plain(f"Pull request {pull['number']}: {pull['url']}"))
    lines += caveats(run, now.commands, width, present.unverified_ids(now.db))
    for question in run["questions"][:_MOST_QUESTIONS]:
        lines += ["", *question_lines(question, width, most=0)]
    if more := run["questions"][_MOST_QUESTIONS:]:
        lines += ["", paint(f"The report has {counted(len(more), 'more question')}.", "red")]
    steps = {"Go on with": run["command"]} if run["command"] and run["state"] != "finished" else {}
    steps["Read the report"] = now.commands.conductor("report")
    with suppress(Refusal):  # the branch is gone, which the run has said already
        if now.repository:
            steps |= now.commands.for_branch(now.repository, run["pull_request"]).commands
    return [*lines, "", *labelled(steps, width)]


def hint_lines(hints: Sequence[Hint], width: int) -> list[str]:
    return labelled({hint["label"]: hint["command"] for hint in hints}, width, "  ")


def story_lines(task: Story, width: int, whole: bool) -> list[str]:
    definition, most = task["definition"], None if whole else 8
    lines = [paint(task["id"] if whole else fit(task["id"], width - 34), "bold")]
    if task["state"]:
        sign, word, style = look_of(task)
        lines[0] += (
            "  " + paint(f"{sign} {word}", style) + paint(f" ({task['state']})" * (word != task["state"]), "dim")
        )
    facts = {
        "Title": task["title"] if task["title"] not in (task["id"], definition.get("prompt")) else "",
        "Prompt": definition.get("prompt"),
        "Command": definition.get("run"),
        "Check": "\n".join(definition.get("check", ())),
        "Needs": ", ".join(definition.get("needs", ())),
        "Waits for": task["waits_for"],
        "Agent": task["agent"],
        "Commit": task["landing"],
        "Cost": spending(task["cost_usd"], task["tokens"]),
    }
    for label, text in facts.items():
        lines += _hanging(paint(label.ljust(10), "dim"), 10, text, width, most) if text else []
    lines += [paint("Workspace ", "dim") + paint(task["workspace"])] if task["workspace"] else []
    lines += [""] if task["story"] else []
    for step in task["story"]:
        when, word = clock(step["timestamp"]), word_for(step["event"])
        lead = f"{paint(when, 'dim')}  {paint(fit(word, 11, pad=True), _STYLES.get(step['event'], ''))} "
        text = "reported to the Repetiteur (--full shows it)" if step["event"] == "blocker" and most else step["text"]
        lines += _hanging(lead, len(when) + 14, text, width, most)
    for question in task["questions"]:
        lines += ["", *question_lines(question, width, most=None)]
    return [*lines, "", "To go on:", *hint_lines(task["recovery_hints"], width)] if task["recovery_hints"] else lines


def _hanging(lead: str, indent: int, text: str, width: int, most: int | None) -> list[str]:
    first, *rest = wrap(without_gaps(text), width - indent, most=most)
    return [(lead + first).rstrip(), *(" " * indent + line for line in rest)]


def said_lines(said: Said, width: int, whole: bool) -> list[str]:
    text = said["text"]
    match kind := said["kind"]:
        case "session":
            return [paint(f"── {text} {said['session_id']} ".ljust(width, "─"), "bold")]
        case "end":
            return [paint(f"── {text}", "dim"), ""]
        case "says":
            return wrap(text, width)
        case "does":
            return [paint(line, "cyan") for line in wrap(f"→ {text}", width, most=None if whole else 4)]
        case "result":
            return [paint(line, "dim") for line in wrap(text, width, "  ", None if whole else 6)]
        case _:
            return [paint(text, {"notice": "yellow", "stderr": "dim"}.get(kind, ""))]


def error_lines(error: Error, width: int) -> list[str]:
    style = {"low": "dim", "medium": "yellow"}.get(error["severity"], "red")
    where = whose(error["task_id"])
    response = error["recovery"][-1]["response"] if error["recovery"] else "halt" if error["hard"] else "ask"
    outcome = "" if error["hard"] else f"; {'' if error['outcome'] == 'recovered' else 'now '}{error['outcome']}"
    return [
        f"{paint(clock(error['timestamp']), 'dim')}  {paint(error['severity'].ljust(8), style)}  "
        + paint(fit(f"{where}: {error['class']}", width - 24), "bold"),
        *wrap(error["message"] or error["class"], width, "  ", most=3),
        paint("  → " + fit(_RESPONSES.get(response, response) + outcome.replace("_", " "), width - 4), "dim"),
    ]
