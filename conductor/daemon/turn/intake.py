"""The parts of a turn that take something in whole: a start with its flags, a changed plan, a recovered database."""

import math
import os
from typing import TYPE_CHECKING

from conductor.daemon.turn.mail import Opening, Recovery
from conductor.daemon.turn.writer import words_for
from conductor.plan.model import Plan
from conductor.policy import course, recovery
from conductor.policy.actions import Mark, Note, Remember, Reply
from conductor.policy.amendment import amend
from conductor.policy.events import Failed, Request, Reread, Resumed, Settled
from conductor.refusal import Refusal
from conductor.store import journal, operator, plans, run, schedule
from conductor.words import counted
from musician.states import CONDUCTOR

if TYPE_CHECKING:
    from conductor.daemon.turn.engine import Engine


def take_start(engine: "Engine", opening: Opening) -> None:
    db, settings = engine.db, engine.plan.settings
    engine.apply(None, course.begin(engine.run, engine.run_questions(), run.was_left_running(db)))
    for _, request in operator.requests(db):
        if request.action == "stop":
            engine.apply(None, [Reply(request, "the daemon that was to stop is gone, and the run was started again")])
    run.take_podium(db, os.getpid())
    run.put(db, "command", opening.command)
    run.put(db, "ending", None)
    engine.apply(None, [Note("run_started", settings.name), *(Note("notice", notice) for notice in opening.notices)])
    if not run.get(db, "plan"):
        engine.apply(None, [Remember(dict(zip(("cost_usd", "tokens"), opening.copyist_cost, strict=True)))])
    in_force = [hold for hold in engine.run.holds if (hold.until or math.inf) > engine.run.now]
    engine.apply(None, [Note("hold", words_for(hold)) for hold in in_force])
    left_over = schedule.needing_attention(db)
    redo = [opening.redo, *schedule.started_dependants(db, opening.redo)] if opening.redo else []
    _take_plan(engine, engine.plan, opening.yes, redo)
    if opening.recovery:
        _recover(engine, opening.recovery)
    if not engine.run.memory.prepared and (settings.setup or settings.check):
        engine.apply(None, [Note("notice", "first, the plan's setup and check are tried on the base")])
    if opening.redo:
        if not engine.observe(opening.redo):
            raise Refusal(f"--from: there is no task {opening.redo!r} in this run. `conductor plan` lists the ids.")
        engine.step(opening.redo, Request("force" if opening.force else "from"))
    for task_id in schedule.needing_attention(db) if opening.recovery else left_over:
        engine.step(task_id, Resumed())


def take_amendment(engine: "Engine", reread: Reread) -> None:
    try:
        if not reread.plan:
            raise Refusal(reread.problem)
        reply = Reply(reread.request, _take_plan(engine, reread.plan, reread.request.argument.strip("-") == "yes", []))
    except Refusal as refusal:  # raised before anything is written
        reply = Reply(reread.request, str(refusal), refused=True)
    engine.apply(None, [reply])


def _take_plan(engine: "Engine", plan: Plan, yes: bool, redo: list[str]) -> str:
    db = engine.db
    before = plans.stored(db) if engine.run.memory.prepared else None
    amendment = amend(plan, plans.known(db), before.settings if before else None, yes, redo)
    revision = amendment.revision
    if revision.summary:
        plans.revise(db, revision, CONDUCTOR, plan.settings)
        journal.note(db, CONDUCTOR, "revision", revision.summary)
    plans.remember_file(db, plan, revision.remove)
    if before and before.settings.check != plan.settings.check:
        run.remember(db, {"gated": False, "check_seconds": None})
    engine.switch_to(plan)
    for task_id in revision.remove:
        engine.step(task_id, Settled("removed", "taken out of the plan"))
    for task_id, event in amendment.events:
        engine.step(task_id, event)
    return revision.summary or "no task changed"


def _recover(engine: "Engine", known: Recovery) -> None:
    landings, again = known.landings or {}, []
    landed = [task_id for task_id, landing in landings.items() if landing.note != "reverted"]
    if strangers := [task_id for task_id in landed if not plans.has(engine.db, task_id)]:
        plans.revise(engine.db, recovery.stand_ins(strangers), CONDUCTOR, engine.plan.settings)
    for task_id in plans.tasks(engine.db):
        task, traced = engine.observe(task_id), task_id in known.traced
        assert task
        event = recovery.news_of(task, known.landings, traced)
        if isinstance(event, Failed):
            engine.apply(task, [Mark({"claims": 1})])  # so that no later start takes it for one that never ran
        if event:
            engine.step(task_id, event)
        elif traced and recovery.looks_new(task):
            again.append(task_id)
    story = [*known.story]
    if known.landings is not None:
        engine.apply(None, [Remember({"prepared": True})])
        story.append(f"the branch has {counted(len(landed), 'landed task')}")
    if again:
        story.append(f"these left no trace of finishing and will run again: {', '.join(again)}")
    story.append("--fresh would begin anew")
    engine.apply(None, [Note("recovered", "; ".join(story))])
