"""Whose fault a failed check is, found by experiment: a check costs seconds, and a correction minutes and money.

In this order:
1. It is run again, alone, and without what `setup` made of other trees.
   If it passes, it is flaky or cannot run beside others.
2. The plan's check is run on the newest tree where it passed. If it fails there too, the machine is at fault.
3. A check whose program is still missing after a correction is run on the parent. Missing there, the plan is at fault.
Only a failure that none of these explains is the task's.
"""

from collections.abc import Sequence
from dataclasses import replace

from conductor.plan.model import Settings
from conductor.policy import messages
from conductor.policy.actions import Action, AddHold, LiftHold, Note, RecordFinding, Remember, WithdrawFindings
from conductor.policy.errands import Check, check_of
from conductor.policy.facts import RUN, CheckResult, Failure, Hold, RunFacts
from conductor.policy.findings import SERIAL_CHECKS, Finding
from conductor.policy.landing.items import Item
from conductor.workspace.change import Candidate

MISSING_PROGRAM = 127  # a shell's exit status
CLASHES = 2  # checks that passed only alone, after which all run one at a time
LONGEST_PROBE_PAUSE = 300


def repeated(check: Check, results: Sequence[CheckResult], run: RunFacts, rechecks: int) -> Check | CheckResult:
    """The check's first pass or, once `rechecks` are spent, its last failure. Until then, the next run to make."""
    runs = [result for result in results if check.is_answered_by(result)]
    if passed := next((result for result in runs if not result.failure), None):
        return passed
    if runs and (len(runs) > rechecks or runs[-1].timed_out):
        return runs[-1]
    # What failed during an outage is tried anew after it, so the number of probes is part of the occasion.
    occasion = f"{check.occasion} {run.memory.probes}.{len(runs)}".strip()
    if runs:
        fresh = check.fresh or _may_hold_leftovers(run)
        return replace(check, occasion=occasion, purpose="recheck", alone=True, fresh=fresh)
    return replace(check, occasion=occasion, alone=run.memory.serial_checks)


def _may_hold_leftovers(run: RunFacts) -> bool:
    """What `setup` made of another tree stays in a check's workspace. One with `setup_inputs` is too slow to redo."""
    return bool(run.settings.setup) and not run.settings.setup_inputs and not run.shared


def outcome_of(check: Check, item: Item, run: RunFacts, *, may_fail: bool) -> Check | CheckResult:
    """The result that counts for the item, or the next experiment to run. An expected failure needs no experiment."""
    outcome = repeated(check, item.results, run, 0 if may_fail else run.settings.rechecks)
    if isinstance(outcome, CheckResult) and (may_fail or not outcome.failure):
        return outcome
    probe = _probe(check, run)
    if probe and outage(run):
        return probe
    if isinstance(outcome, Check):
        return outcome
    if probe and not check.task and _fails_again(check, item, run) and not _was_probed(outcome, item):
        return probe
    return _with_missing_program(check, outcome, item, run)


def outage(run: RunFacts) -> Hold | None:
    return run.hold("machine") if run.attending else None


def can_probe(run: RunFacts) -> bool:
    """Whether there is a tree on which the plan's check, as it is now, is known to pass."""
    green = run.memory.green
    usable = run.attending and not run.shared and not run.memory.red
    return usable and green is not None and green["terms"] == check_of(None, run.settings).terms


def until_probe(run: RunFacts) -> float:
    """Seconds until the next probe. 0 if that is too far ahead to be true, as after the clock was set back."""
    wait = run.memory.probe_at - run.now
    return wait if outage(run) and 0 < wait <= LONGEST_PROBE_PAUSE else 0


def _probe(failed: Check, run: RunFacts) -> Check | None:
    green = run.memory.green
    if not green or not can_probe(run):
        return None
    check = check_of(None, run.settings, green["commit"], green["tree"])
    occasion = f"probe {run.memory.probes} {'' if outage(run) else failed.tree} {failed.occasion}".strip()
    return replace(check, occasion=occasion, purpose="probe", alone=True)


def _fails_again(check: Check, item: Item, run: RunFacts) -> bool:
    return run.memory.failures_running >= 2 or sum(map(check.is_answered_by, item.results)) >= 2


def _was_probed(failed: CheckResult, item: Item) -> bool:
    later = item.results[item.results.index(failed) :]
    return any(result.purpose == "probe" and not result.failure for result in later)


def _with_missing_program(check: Check, failed: CheckResult, item: Item, run: RunFacts) -> Check | CheckResult:
    assert failed.failure and isinstance(item.built, Candidate)
    told_before = item.task and any(earlier.message == failed.failure.message for earlier in item.task.failures)
    if failed.status != MISSING_PROGRAM or not told_before:
        return failed
    on_parent: Check | CheckResult = failed
    if not run.shared:
        parent = replace(check, commit=item.built.parent, tree=item.built.parent_tree, purpose="parent")
        on_parent = repeated(parent, item.results, run, 0)
    if isinstance(on_parent, Check):
        return on_parent
    if on_parent.status != MISSING_PROGRAM:
        return failed
    problem = f"the check cannot run, with or without this task's work: {failed.failure.message}"
    cure = "A program that it names is missing. Mend the check in the plan, or install the program."
    evidence = messages.paragraphs(failed.failure.evidence, cure)
    return replace(failed, failure=Failure("NeedsOperator", "recoverable", problem, evidence))


# What a new result teaches about the run


def learn(result: CheckResult, item: Item, run: RunFacts) -> list[Action]:
    """`item` does not hold the result yet."""
    if result.purpose == "probe":
        return _probed(result, run)
    actions: list[Action] = []
    if result.owner is None and result.purpose in ("verdict", "recheck"):
        running = min(run.memory.failures_running + 1, 2) if result.failure else 0
        actions += [Remember({"failures_running": running})] if running != run.memory.failures_running else []
    same = (each for each in item.results if (each.tree, each.terms) == (result.tree, result.terms))
    failed = next((each for each in same if each.failure), None)
    if failed and result.purpose == "recheck" and not result.failure:
        actions += _passed_again(failed, item.task_id, run)
    return actions


def _passed_again(failed: CheckResult, task_id: str, run: RunFacts) -> list[Action]:
    assert failed.failure
    detail = f"A check failed, and then passed on the same tree. {messages.account(failed.failure)}"
    flaky = RecordFinding(Finding("flaky", detail=detail))
    if failed.alone or not failed.session_id:
        return [flaky]
    if run.memory.serial_checks:
        return []
    clashes = run.memory.clashes | {failed.session_id: task_id}
    if len(clashes) < CLASHES:
        return [Remember({"clashes": clashes}), flaky]
    # The earlier one turns out to have had the same cause.
    withdrawn = [WithdrawFindings("flaky", earlier) for earlier in run.memory.clashes.values()]
    return [Remember({"clashes": {}, "serial_checks": True}), *withdrawn, Note("warning", SERIAL_CHECKS)]


def _probed(result: CheckResult, run: RunFacts) -> list[Action]:
    hold, probes = outage(run), run.memory.probes + 1
    if not result.failure:
        return [LiftHold(hold), Remember({"probes": probes, "failures_running": 0})] if hold else []
    # Each pause is as long as the outage so far, so the intervals double.
    pause = _pause(run.now - hold.since if hold else 0, run.settings)
    counted = Remember({"probes": probes, "probe_at": run.now + pause})
    if hold:
        return [counted]
    detail = messages.paragraphs(
        "the plan's check fails even on a tree where it passed before, so the machine is at fault and no task is. "
        "Work goes on once it passes again.",
        messages.account(result.failure),
    )
    return [counted, AddHold(Hold(RUN, "machine", detail, run.now))]


def _pause(so_far: float, settings: Settings) -> float:
    return min(max(so_far, settings.backoff, 0.05), LONGEST_PROBE_PAUSE)
