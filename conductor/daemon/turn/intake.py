"""The parts of a turn that take something in whole: a start, a changed plan, a remark, a recovered database."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress

from conductor.daemon.turn.mail import Opening, Recovery
from conductor.daemon.turn.stepper import Stepper
from conductor.daemon.turn.writer import words_for
from conductor.plan.model import Plan, Task
from conductor.plan.problems import PlanError
from conductor.plan.revision import Revision
from conductor.policy import acceptance, course, recovery, remarks
from conductor.policy.actions import Mark, Note, Remember, Reply
from conductor.policy.amendment import amend
from conductor.policy.events import Abandoned, Failed, Request, Reread, Resumed, Settled, Stranded
from conductor.policy.forge import visits
from conductor.refusal import Refusal
from conductor.store import additions, journal, landings, operator, plans, run, schedule
from conductor.words import counted
from conductor.workspace.change import Landing
from musician.states import CONDUCTOR


def take_start(stepper: Stepper, opening: Opening) -> None:
    db, settings = stepper.db, stepper.writer.plan.settings
    stepper.apply(None, course.begin(stepper.run, stepper.run_questions(), run.was_left_running(db)))
    stepper.apply(None, visits.begin(stepper.run, stepper.run_questions(), run.was_left_running(db)))
    for _, request in operator.requests(db):
        if request.action == "stop":
            stepper.apply(None, [Reply(request, "the daemon that was to stop is gone, and the run was started again")])
    run.note_daemon_started(db, os.getpid())
    run.put(db, "flags", opening.flags and vars(opening.flags))
    run.put(db, "ending", None)
    stepper.apply(None, [Note("run_started", settings.name), *(Note("notice", notice) for notice in opening.notices)])
    if not run.get(db, "plan"):
        stepper.apply(None, [Remember(dict(zip(("cost_usd", "tokens"), opening.copyist_cost, strict=True)))])
    in_force = [hold for hold in stepper.run.holds if (hold.until or math.inf) > stepper.run.now]
    stepper.apply(None, [Note("hold", words_for(hold)) for hold in in_force])
    left_over = schedule.needing_attention(db)
    redo = [opening.redo, *schedule.started_dependants(db, opening.redo)] if opening.redo else []
    _take_plan(stepper, stepper.writer.plan, opening.yes, redo)
    if opening.recovery:
        _recover(stepper, opening.recovery)
    if not stepper.run.memory.prepared and (settings.setup or settings.check):
        stepper.apply(None, [Note("notice", "first, the plan's setup and check are tried on the base")])
    if opening.redo:
        if not stepper.observe(opening.redo):
            raise Refusal(f"--from: there is no task {opening.redo!r} in this run. `conductor plan` lists the ids.")
        stepper.step(opening.redo, Request("force" if opening.force else "from"))
    for task_id in schedule.needing_attention(db) if opening.recovery else left_over:
        stepper.step(task_id, Resumed())


def take_amendment(stepper: Stepper, reread: Reread) -> None:
    try:
        if not reread.plan:
            raise Refusal(reread.problem)
        reply = Reply(reread.request, _take_plan(stepper, reread.plan, reread.request.argument.strip("-") == "yes", []))
    except Refusal as refusal:  # raised before anything is written
        reply = Reply(reread.request, str(refusal), refused=True)
    stepper.apply(None, [reply])


def take_remark(stepper: Stepper, entry: journal.Entry) -> None:
    db, task = stepper.db, stepper.observe(entry.task_id)
    if not task:
        return
    if entry.event == "followup":
        stepper.apply(None, remarks.followup(entry.detail, task, additions.followups(db), plans.ids(db), stepper.run))
    else:
        stepper.apply(None, remarks.kept(entry.event, entry.detail, task))


def _take_plan(stepper: Stepper, plan: Plan, yes: bool, redo: list[str]) -> str:
    db = stepper.db
    before = plans.stored(db) if stepper.run.memory.prepared else None
    amendment = amend(plan, plans.known(db), before.settings if before else None, yes, redo)
    revision = amendment.revision
    if revision.summary:
        plans.revise(db, revision, CONDUCTOR, plan.settings)
        journal.note(db, CONDUCTOR, "revision", revision.summary)
    plans.remember_file(db, plan, revision.remove)
    if before and before.settings.check != plan.settings.check:
        run.remember(db, {"gated": False, "check_seconds": None})
    stepper.writer.load(plan, stepper.run.attending)
    for task_id in revision.remove:
        stepper.step(task_id, Settled("removed", "taken out of the plan"))
    for task_id in revision.remove:  # what was added for it may have been spared for a task that has now gone too
        for added in additions.only_for(db, task_id):
            stepper.step(added, Abandoned(f"it was added for {task_id}, which is removed"))
    for task_id, event in amendment.events:
        stepper.step(task_id, event)
    stepper.apply(None, acceptance.after_edit(stepper.run))
    stepper.apply(None, [Note("notice", notice) for notice in amendment.notices])
    return "; ".join([revision.summary or "no task changed", *amendment.notices])


def _recover(stepper: Stepper, known: Recovery) -> None:
    db, again = stepper.db, []
    newest = recovery.newest_landings(known.landings or ())
    landed = [task_id for task_id, landing in newest.items() if landing.note != "reverted"]
    _restore_added(stepper, known, landed)
    confirmed = landings.confirmed(db)
    before = {task_id: stepper.observe(task_id) for task_id in plans.tasks(db)}
    forgotten = [each for each in known.landings or () if each.commit not in confirmed]
    landings.restore(db, forgotten)
    stepper.apply(None, recovery.findings_lost(forgotten, set(landed)))
    for task_id, task in before.items():
        assert task
        landing, traced = newest.get(task_id), task_id in known.traced
        is_confirmed = landing is not None and landing.commit in confirmed
        trace = recovery.Trace(known.landings is not None, landing, is_confirmed, landings.work_of(db, task_id), traced)
        event = recovery.news_of(task, trace)
        if isinstance(event, Failed):
            stepper.apply(task, [Mark({"claims": 1})])  # so that no later start takes it for one that never ran
        if event:
            stepper.step(task_id, event)
        elif traced and recovery.looks_new(task):
            again.append(task_id)
    _restore_stranded(stepper, known.landings or ())
    story = [*known.story]
    if known.landings is not None:
        stepper.apply(None, [Remember({"prepared": True})])
        story.append(f"the branch has {counted(len(landed), 'landed task')}")
    if again:
        story.append(f"these left no trace of finishing and will run again: {', '.join(again)}")
    story.append("--fresh would begin anew")
    stepper.apply(None, [Note("recovered", "; ".join(story))])


def _restore_stranded(stepper: Stepper, found: Sequence[Landing]) -> None:
    for revert in (landing for landing in found if landing.note == "reverted"):
        untouched = recovery.untouched_since(found, revert)
        for task_id in schedule.started_dependants(stepper.db, revert.task_id):
            if task_id in untouched:
                stepper.step(task_id, Stranded(revert.task_id, revert.added.revises))


def _restore_added(stepper: Stepper, known: Recovery, landed: Sequence[str]) -> None:
    """The tasks that neither the plan's file nor the backup has: from their copies, or else from their commits."""
    db, settings = stepper.db, stepper.run.settings
    copied = {keys["id"] for keys, _ in known.added}
    if strangers := [task_id for task_id in landed if task_id not in copied and not plans.has(db, task_id)]:
        _stand_in_for(stepper, strangers, known)
    for keys, added in known.added:
        if not plans.has(db, keys["id"]):
            present = plans.tasks(db)
            task = Task.model_validate({**keys, "needs": [id for id in keys.get("needs", ()) if id in present]})
            revision = Revision("operator", f"{task.id} was found in git", (task,), added=added)
            with suppress(PlanError):  # the plan may have lost its agent since
                plans.revise(db, revision, CONDUCTOR, settings)


def _stand_in_for(stepper: Stepper, task_ids: Sequence[str], known: Recovery) -> None:
    plans.revise(stepper.db, recovery.stand_ins(task_ids), CONDUCTOR, stepper.run.settings)
    said = {landing.task_id: landing.added for landing in known.landings or ()}
    for task_id in task_ids:
        additions.record(stepper.db, task_id, said[task_id])
