"""The views of a whole run."""

from typing import get_args

from conductor.store.queries import browsing, history, present, said
from conductor.store.queries.reading import fact
from conductor.views.html.wording import untold
from conductor.views.read.branch import diffstats_of
from conductor.views.read.findings import standing
from conductor.views.read.overview import with_commands
from conductor.views.read.review import review_of
from conductor.views.read.runs import runs_of
from conductor.views.web import charts
from conductor.views.web.recall import branch_of, status_of_base
from conductor.views.web.visit import Visit
from musician.states import State

# On one page.
_QUESTIONS, _FINDINGS, _NOTES, _TASKS, _RUNS = 5, 40, 20, 100, 100
_CRITERIA, _NODES, _LANES, _EVENTS = 20, 300, 40, 100
_FOREMOST = 12  # tasks on the first screen
_SPANS = 12  # of a lane


def overview(visit: Visit) -> str:
    db, branch = visit.now.db, branch_of(visit.now)
    asked = visit.paging(visit.question_count, _QUESTIONS)
    review = review_of(visit.now, {**visit.overview, **status_of_base(visit.now)}, branch)
    review["questions"] = with_commands(visit.now, present.open_questions_in(db, asked.span))
    tasks = visit.tasks(browsing.listed(db, "", None, slice(0, _FOREMOST)))
    return visit.draw(
        "overview.html",
        run=review,
        asked=asked,
        criteria=visit.paging(len(review["accept"]), _CRITERIA, "criteria"),
        tasks=tasks,
        summaries={task["id"]: said.summary(db, task["id"]) for task in tasks if task["state"] == State.COMPLETE},
        diffstats=branch["diffstats"],
    )


def findings(visit: Visit) -> str:
    found = standing(visit.now)
    tests = untold(branch_of(visit.now)["tests"], found)
    steps = (fact(visit.now.db, "plan") or {}).get("for_a_person", [])
    return visit.draw(
        "findings.html",
        findings=found,
        tests=tests,
        steps=steps,
        finding_pages=visit.paging(len(found), _FINDINGS),
        test_pages=visit.paging(len(tests), _TASKS, "tests"),
        step_pages=visit.paging(len(steps), _FINDINGS, "steps"),
    )


def tasks(visit: Visit) -> str:
    db, query = visit.now.db, visit.address.query
    words = query.get("q", "").strip()
    group = next((group for group in get_args(browsing.Group) if group == query.get("only")), None)
    counts = browsing.group_counts(db, words) if words else visit.groups
    pages = visit.paging(counts.get(group, 0) if group else sum(counts.values()), _TASKS)
    shown = visit.tasks(browsing.listed(db, words, group, pages.span))
    return visit.draw(
        "tasks.html",
        tasks=shown,
        diffstats=diffstats_of(visit.now, (task["landing"] for task in shown)),
        counts=counts,
        group=group,
        words=words,
        pages=pages,
    )


def graph(visit: Visit) -> str:
    pages = visit.paging(visit.overview["total"], _NODES)
    phases = browsing.planned(visit.now.db, pages.span)
    drawn = charts.graph(browsing.needs_among(visit.now.db, list(phases)), phases)
    return visit.draw("graph.html", graph=drawn, tasks=visit.tasks(list(phases)), pages=pages)


def timeline(visit: Visit) -> str:
    db = visit.now.db
    begun = browsing.begun(db)
    lanes, events = visit.paging(len(begun), _LANES), visit.paging(browsing.milestone_count(db), _EVENTS, "events")
    sessions = {task_id: history.sessions_of(db, task_id) for task_id in lanes.of(begun)}
    newest = {task_id: own[-_SPANS:] for task_id, own in sessions.items()}
    return visit.draw(
        "timeline.html",
        timeline=charts.timeline(newest, visit.overview["ended_at"]),
        left_out={task_id: len(own[:-_SPANS]) for task_id, own in sessions.items()},
        colours=charts.SPAN_COLOURS,
        events=browsing.milestones(db, events.span),
        lane_pages=lanes,
        event_pages=events,
    )


def ship(visit: Visit) -> str:
    landed = list(dict.fromkeys(browsing.committers(visit.now.db).values()))
    pages = visit.paging(len(landed), _TASKS)
    shown = visit.tasks(list(pages.of(landed)))
    return visit.draw(
        "ship.html",
        tasks=shown,
        without=visit.address.query.getlist("without"),
        diffstats=diffstats_of(visit.now, (task["landing"] for task in shown)),
        base=status_of_base(visit.now)["base"],
        shipped=browsing.last_shipment(visit.now.db),
        underway=browsing.is_shipping(visit.now.db),
        pages=pages,
    )


def steer(visit: Visit) -> str:
    notes = said.notes(visit.now.db)
    pages = visit.paging(len(notes), _NOTES)
    return visit.draw("steer.html", base=status_of_base(visit.now)["base"], notes=notes, pages=pages)


def runs(visit: Visit) -> str:
    root = visit.now.commands.root
    listed = runs_of(root)["runs"] if root else []
    return visit.draw("runs.html", runs=listed, pages=visit.paging(len(listed), _RUNS))
