"""The run as lines for a terminal: the status and the live table."""

import time
from collections.abc import Sequence

from conductor.store.queries.present import TaskRow
from conductor.store.schema import seconds_of
from conductor.views.read.commands import Commands
from conductor.views.read.looks import look_of
from conductor.views.read.overview import LiveSession, Overview, Question
from conductor.views.terminal.drawing import cells, fit, paint, wrap
from conductor.views.text import clock, duration, headline, sentence, spending, whose, without_gaps
from conductor.words import counted, some
from musician.states import CONDUCTOR, FINISHED, State

_RUN_STYLES = {"running": "cyan", "finished": "green", "stopped": "yellow"}
_BAR = 20
_MOST_QUESTIONS = 3


def status(run: Overview, commands: Commands, width: int, base_news: Sequence[str] = ()) -> list[str]:
    """What needs the user comes first."""
    lines = [_title(run, width), *_alarm(run, width)]
    for question in run["questions"][:_MOST_QUESTIONS]:
        lines += ["", *question_lines(question, width, most=10)]
        lines += wait_lines(question, width, "  ") if run["state"] == "running" else []
    if more := run["questions"][_MOST_QUESTIONS:]:
        lines += ["", *wrap(f"Also open: questions about {some([asked['task_id'] for asked in more])}.", width)]
    lines += ["", _progress(run, width), *_holds(run, width), *caveats(run, commands, width)]
    if pull := run["pull_request"]:
        lines.append(fit(f"Pull request {pull['number']}: {pull['url']}", width))
    lines += [paint(line, "yellow") for news in base_news for line in wrap(news, width)]
    lines += ["", *table(run, width)] if run["tasks"] or run["sessions"] else []
    if (hidden := sum(run["counts"].values()) - len(run["tasks"])) > 0:
        lines += [paint(f"  {counted(hidden, 'more task')}: {commands.conductor('status', '--all')}", "dim")]
    if run["state"] not in ("running", "finished") and run["command"]:
        lines += ["", *labelled({"Go on with": run["command"]}, width)]
    return lines


def board(run: Overview, width: int, height: int) -> list[str]:
    """The live table, in at most `height` lines."""
    foot = ["", _progress(run, width), *_holds(run, width)[:4], *_alarm(run, width)]
    for question in run["questions"][:2]:
        foot += ["", *question_lines(question, width, most=0), *wait_lines(question, width, "  ")]
    if run["questions"][2:]:
        foot.append(paint(f"  and {counted(len(run['questions']) - 2, 'more question')}", "dim"))
    return [_title(run, width), *table(run, width)[: max(0, height - len(foot) - 2)], *foot]


def _title(run: Overview, width: int) -> str:
    took = ""
    if run["started_at"]:
        took = duration(
            (seconds_of(run["ended_at"]) if run["ended_at"] else time.time()) - seconds_of(run["started_at"])
        )
    when = f"for {took}, pid {run['daemon']['pid']}" if run["state"] == "running" else ""
    if run["state"] not in ("running", "dead") and run["ended_at"]:
        when = f"at {clock(run['ended_at'])}, after {took}"
    state = paint("daemon dead" if run["state"] == "dead" else run["state"], _RUN_STYLES.get(run["state"], "red"))
    return f"{paint(fit(run['name'], max(width - 46, 12)), 'bold')}  {state} {paint(when, 'dim')}".rstrip()


def _alarm(run: Overview, width: int) -> list[str]:
    if run["state"] == "dead":
        left = f" {counted(len(run['sessions']), 'session')} may still be at work." if run["sessions"] else ""
        words = f"The daemon is dead: it was last seen at {clock(run['ended_at'] or '')}, and nothing starts or lands."
        return [paint(line, "red") for line in wrap(words + left, width)]
    return wrap(sentence(run["why"]), width, most=12) if run["why"] and run["state"] != "finished" else []


def _progress(run: Overview, width: int) -> str:
    done, skipped, pending = (run["counts"].get(state, 0) for state in (State.COMPLETE, State.SKIPPED, State.PENDING))
    stuck = run["counts"].get(State.AWAITING_OPERATOR, 0)
    underway = run["total"] - done - skipped - pending - stuck
    parts = [f"{done:,}/{run['total']:,} done"]
    parts += [f"{n:,} {word}" for n, word in ((underway, "underway"), (stuck, "stuck"), (skipped, "skipped")) if n]
    if cost := spending(run["cost_usd"], 0 if run["cost_usd"] else run["tokens"]):
        parts.append(cost + (f" of ${run['budget_usd']:,.2f}" if run["budget_usd"] and run["cost_usd"] else ""))
    filled = _BAR * done // run["total"] if run["total"] else 0
    bar = paint("━" * filled, "green") + paint("─" * (_BAR - filled), "dim")
    return f"{bar}  {fit(' · '.join(parts), width - _BAR - 2)}"


def _holds(run: Overview, width: int) -> list[str]:
    lines = []
    for hold in run["holds"]:
        until = hold["until"]
        ends = f" until {clock(until)} (in {duration(seconds_of(until) - time.time())})" if until else ""
        lines += [paint(line, "yellow") for line in wrap(f"Held{ends}: {headline(hold['detail'])}", width)]
    return lines


def caveats(run: Overview, commands: Commands, width: int, unverified: Sequence[str] = ()) -> list[str]:
    """`unverified` holds the ids, where they are wanted."""
    lines = []
    if found := run["finding_counts"]:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in found.items())
        report = commands.conductor("report")
        lines += wrap(f"Read first: {counted(sum(found.values()), 'finding')} ({kinds}), in `{report}`.", width)
    if run["unverified"]:
        which = some(unverified) if unverified else counted(run["unverified"], "complete task")
        lines += wrap(f"No passing check covers {which}: that work is unverified.", width)
    if run["degraded"]:
        lines += wrap(f"The run is degraded: {some(run['degradations'], most=3)}.", width)
    return [paint(line, "yellow") for line in lines]


def question_lines(question: Question, width: int, most: int | None) -> list[str]:
    """With `most` at 0, only its first line."""
    about = whose(question["task_id"])
    first, _, rest = question["question" if most is None else "problem"].partition("\n")
    lines = [paint(fit(f"? Question {question['id']}, about {about}", width), "red"), *wrap(first, width, "  ", 3)]
    if most != 0 and rest.strip():
        lines += [paint(line, "dim") for line in wrap(without_gaps(rest), width, "  ", most)]
    others = paint(fit(f"or: {', '.join(question['choices'][1:])}; --note adds your words", width - 2), "dim")
    return [*lines, "  " + paint(question["command"], "bold"), "  " + others]


def wait_lines(question: Question, width: int, indent: str) -> list[str]:
    """Without these words, a run that waits for an answer looks as if it hung."""
    deadline = question["deadline"]
    if not deadline or (left := seconds_of(deadline) - time.time()) < 1:
        return []
    words = f"Waiting until {clock(deadline)} ({duration(left)}). A later answer counts too."
    return [paint(line, "dim") for line in wrap(words, width, indent)]


def labelled(commands: dict[str, str], width: int, indent: str = "") -> list[str]:
    """A command is never cut or wrapped, so that it can be pasted."""
    column = max(map(len, commands), default=0) + 2
    beside = all(len(indent) + column + cells(command) <= width for command in commands.values())
    lines = []
    for label, command in commands.items():
        lead, bold = indent + f"{label}:".ljust(column), paint(command, "bold")
        lines += [lead + bold] if beside else [lead.rstrip(), f"{indent}  {bold}"]
    return lines


def table(run: Overview, width: int) -> list[str]:
    sessions = {session["task_id"]: session for session in run["sessions"]}
    id_width = min(max((cells(task["id"]) for task in run["tasks"]), default=4), max(width // 4, 8))
    lines = []
    if own := sessions.get(CONDUCTOR):
        doing = f"the run's {_actor(own)}: {own['waiting'] or own['action'] or 'running'}"
        lines.append(f"  {paint('◐', 'cyan')} {fit(doing, width - 4)}")
    for task in run["tasks"]:
        sign, word, style = look_of(task)
        resting = task["state"] in FINISHED or task["state"] == State.PENDING
        notes = [f"fix {task['corrections']}"] if task["corrections"] else []
        if not resting and task["since"] and run["state"] == "running":
            notes.append(duration(time.time() - seconds_of(task["since"])))
        note = "  " + " · ".join(notes) if notes else ""
        doing = fit(_doing(task, sessions.get(task["id"])), width - id_width - 18 - len(note), pad=bool(note))
        lead = f"  {paint(sign, style)} {fit(task['id'], id_width, pad=True)}  {paint(word.ljust(10), style)}"
        lines.append(f"{lead}  {paint(doing, 'dim' if resting else '')}{paint(note, 'dim')}".rstrip())
    return lines


def _actor(session: LiveSession) -> str:
    actor = session["agent"] if session["role"] == "musician" else session["role"]
    return " ".join(filter(None, (actor, f"on {session['host']}" if session["remote"] else "")))


def _doing(task: TaskRow, session: LiveSession | None) -> str:
    title = "" if task["title"] == task["id"] else task["title"]
    if session and not session["waiting"]:
        return ": ".join(filter(None, (_actor(session), session["action"] or title)))
    if task["state"] in (State.ERROR, State.SKIPPED) and task["why"] and task["skip_reason"] != "unanswered":
        return task["why"]
    if task["waits_for"]:
        return f"waits for {task['waits_for']}"
    return "  ".join(filter(None, ((task["landing"] or "")[:7], title)))
