"""What must hold after any run, simulated or real, whatever was done to it.

Conductor's own account is not taken on trust: it is held against what musicians, checks and the branch saw.
"""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby

FREE_CONFLICTS, FREE_HANDOFFS = 3, 10


@dataclass
class Evidence:
    strokes: list = field(default_factory=list)  # (task, session) for each write to a workspace, in order
    redone: list = field(default_factory=list)  # tasks that ran when they were finished, or `once` and spent
    landings: list = field(default_factory=list)  # (task, tree)
    passed: set = field(default_factory=set)  # (task, tree) for each check that passed
    excused: set = field(default_factory=set)  # tasks that were forced, or have no check
    reopened: Counter = field(default_factory=Counter)  # by the operator
    written: set = field(default_factory=set)  # pieces of work
    kept: set = field(default_factory=set)  # those that have landed, or can still be reached
    survivors: list = field(default_factory=list)  # processes that outlived the run
    traces: list = field(default_factory=list)  # settings and refs of sessions, found in the user's repository
    most_at_once: int = 0  # musicians
    status: int | None = None  # of the last start, once the faults had stopped; None if it never ended


def breaches(db, evidence):
    """One line for each, which starts with the name of the invariant."""
    return [f"{check.__name__}: {breach}" for check in INVARIANTS for breach in check(db, evidence)]


def one_writer(db, evidence):
    writers = defaultdict(list)
    for task, session in evidence.strokes:
        writers[task].append(session)
    for task, sessions in writers.items():
        turns = Counter(session for session, _ in groupby(sessions))
        yield from (f"{session} wrote for {task} after another had begun" for session, n in turns.items() if n > 1)


def lands_once(db, evidence):
    for task, times in Counter(task for task, _ in evidence.landings).items():
        if times > 1 + evidence.reopened[task]:
            yield f"{task} landed {times} times"


def lands_verified(db, evidence):
    for task, tree in evidence.landings:
        if (task, tree) not in evidence.passed and task not in evidence.excused:
            yield f"{task} landed as {tree}, on which its check never passed"
    landed = {task for task, _ in evidence.landings}
    for (task,) in db.execute("SELECT task_id FROM orchestration_tasks WHERE state = 'complete'"):
        if task not in landed:
            yield f"{task} is complete, but has not landed"


def runs_once(db, evidence):
    yield from (f"{task} ran again" for task in evidence.redone)


def keeps_work(db, evidence):
    if lost := evidence.written - evidence.kept:
        yield f"lost: {sorted(lost)}"


def leaves_nothing(db, evidence):
    yield from (f"{survivor} outlived the run" for survivor in evidence.survivors)
    if evidence.status is not None:
        for (session,) in db.execute("SELECT session_id FROM sessions WHERE ended_at IS NULL"):
            yield f"the row of {session} is still open"


def keeps_to_itself(db, evidence):
    yield from (f"the user's repository has {trace}" for trace in evidence.traces)


def counts_bounded(db, evidence):
    settings = json.loads(db.execute("SELECT value FROM run WHERE key = 'settings'").fetchone()[0])
    if evidence.most_at_once > settings["jobs"]:
        yield f"{evidence.most_at_once} musicians ran at once"
    limits = {
        "correct": settings["corrections"],
        "retry": settings["retries"],
        "relaunch": settings["relaunches"],
        "rework": settings["review_cycles"],
        "reconsider": 1,  # for each kind of finding, and these runs meet one kind
        "resolve": FREE_CONFLICTS,
        "hand_off": FREE_HANDOFFS + 1,  # and one blocked claim
    }
    for (task, _, response), times in _responses(db).items():
        if times > limits.get(response, times):
            yield f"{task} had the response {response} {times} times"
    revised = "SELECT family, count(*) FROM revisions WHERE origin = 'repetiteur' AND NOT forgiven GROUP BY family"
    for task, times in db.execute(revised):
        if times > settings["consultations"]:
            yield f"{task} had {times} consultations"


def _responses(db):
    """How often each task had each response to a failure, between one fresh start of its counts and the next."""
    responses = dict(map(tuple, db.execute("SELECT move_id, response FROM failures")))
    counts, fresh_starts, present = Counter(), Counter(), {}
    for number, task, event, previous in db.execute("SELECT id, task_id, event, previous FROM events ORDER BY id"):
        if previous and (key := present.pop(task, None)):
            counts[key] += 1
        if number in responses:
            present[task] = (task, fresh_starts[task], responses[number])
        if event == "steered" or (event == "pending" and responses.get(number) != "wait"):
            fresh_starts[task] += 1
            present.pop(task, None)
    return counts + Counter(present.values())


def run_ends(db, evidence):
    if evidence.status != 0:
        yield "the run never ended" if evidence.status is None else f"the run ended with status {evidence.status}"
        return
    unfinished = """SELECT task_id, state FROM orchestration_tasks WHERE position IS NOT NULL
                       AND (state NOT IN ('complete', 'removed', 'skipped') OR skip_reason = 'unanswered')"""
    yield from (f"the run ended well, but {task} is {state}" for task, state in db.execute(unfinished))
    for (action,) in db.execute("SELECT action FROM requests WHERE result IS NULL"):
        yield f"the request {action} has no result"


INVARIANTS = (
    one_writer,
    lands_once,
    lands_verified,
    runs_once,
    keeps_work,
    leaves_nothing,
    keeps_to_itself,
    counts_bounded,
    run_ends,
)
