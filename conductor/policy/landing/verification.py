"""Whether work counts: what is sent back, which checks apply, and what their results mean."""

from collections.abc import Sequence
from dataclasses import astuple, replace

from conductor.plan.graph import matches
from conductor.plan.model import Settings, Task
from conductor.policy import messages, remarks
from conductor.policy.actions import Action, ConfirmLanding, Move, Note, RecordFinding, Remember, WithdrawFindings
from conductor.policy.facts import CheckResult, Failure, RunFacts, TaskFacts
from conductor.policy.landing import inspection
from conductor.policy.landing.tallies import Tally
from conductor.words import some
from conductor.workspace.change import Change
from musician.protocol import NO_CHANGE
from musician.states import CONDUCTOR, State

ALWAYS_PROTECTED = "conductor.toml"
SLOWER = 1.3


def own_checks(task: TaskFacts) -> tuple[str, ...]:
    return () if task.forced else task.spec.check


def plan_checks(settings: Settings) -> tuple[str, ...]:
    """Those that run at each landing."""
    return settings.check if settings.check_at == "task" else ()


def fault_in(change: Change, task: TaskFacts, last_words: str, settings: Settings) -> Failure | None:
    """What is wrong with a change before any check has run."""
    if change.lost:
        return Failure("WorkspaceLost", "crash", "its workspace was deleted or broken before the work was saved")
    if change.obstacles:
        return Failure("ValidationError", "recoverable", "the work cannot land as it is", "\n".join(change.obstacles))
    if change.markers and change.merges and not task.started:
        message = f"the base and the branch both changed {some(change.markers, 10)}"
        return Failure("MergeConflict", "recoverable", message, cause="markers")
    if change.markers:
        message = f"conflict markers are left in {some(change.markers, 10)}"
        return Failure("MergeConflict", "recoverable", message, cause="markers")
    if change.dropped and not task.forced and not _was_asked_about_dropping(task):
        advice = "If the other side really has to go, leave the files as they are and finish again."
        message = f"the resolution kept only one side of {some(change.dropped, 10)}"
        return Failure("MergeConflict", "recoverable", message, advice, cause="one_side")
    chosen = [path for path in change.paths if path not in change.contested]  # a conflict has to be resolved anywhere
    if edited := [path for path in change.plan_files if path in chosen and path not in task.spec.files]:
        undo = (
            "The plan is the user's, and Conductor ticks it. Say in your summary what should change there. "
            f"Take each file back from commit {change.start[:12]}, or delete it if that commit lacks it."
        )
        return Failure("ProtectedPath", "recoverable", f"the work changes the plan, in {some(edited, 10)}", undo)
    if protected := [path for path in chosen if _is_protected(path, task.spec, settings)]:
        undo = f"Take each back from commit {change.start[:12]}, or delete it if it is new."
        return Failure("ProtectedPath", "recoverable", f"the work changes {some(protected, 10)}", undo)
    # A revision's checks are those of its task, which passed before it began.
    if is_unexplained(change, task, last_words) and (task.added.revises or not task.spec.check):
        return no_change(last_words)
    return None


def _was_asked_about_dropping(task: TaskFacts) -> bool:
    """Whether the task was sent back, since its newest conflict, for keeping only one side."""
    conflicts = [failure for failure in task.failures if failure.name == "MergeConflict"]
    return bool(conflicts) and conflicts[-1].cause == "one_side"


def is_unexplained(change: Change, task: TaskFacts, last_words: str) -> bool:
    """Whether a prompt task changed nothing and gave no reason.

    Only its own check can then show that nothing was needed.
    """
    excused = task.added.by in ("sync", "followup") or task.rerun or task.forced or last_words.startswith(NO_CHANGE)
    return bool(task.spec.prompt) and not change.paths and not excused


def no_change(last_words: str, check: Failure | None = None) -> Failure:
    evidence = messages.paragraphs(
        messages.labelled("Its last words", last_words), messages.account(check) if check else ""
    )
    return Failure("NoChange", "recoverable", "the musician finished, but changed no file", evidence)


def conflict(paths: Sequence[str], detail: str) -> Failure:
    where = (
        "Your workspace now holds the branch's new tip with your work on top, and markers where the two collide. "
        "The first side is what landed, and the second is yours. `git log FILE` tells why the first is as it is."
    )
    message = f"work that landed meanwhile also changed {some(paths, 10)}"
    return Failure("MergeConflict", "recoverable", message, messages.paragraphs(where, detail), cause="collision")


def revert_conflict(detail: str) -> Failure:
    cure = "Revert that work first, or have an agent take the task's work out with `conductor revise`."
    message = "later work has changed the same lines"
    return Failure("MergeConflict", "recoverable", message, messages.paragraphs(detail, cure))


def on_merged_tree(failure: Failure) -> Failure:
    where = (
        "The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored "
        "files. Paths in its output are that workspace's, so edit your own, which has been brought up to the same tip."
    )
    return replace(failure, evidence=messages.paragraphs(failure.evidence, where))


def rejection(feedback: str) -> Failure:
    return Failure("Rejected", "review", feedback.strip().partition("\n")[0][:200], feedback)


def landed(task: TaskFacts, run: RunFacts) -> list[Action]:
    why = "forced" if task.forced else f"landed as {task.recorded[:10]}" if task.recorded else ""
    return [
        ConfirmLanding(accept_due=bool(run.settings.post_accept)),
        Move(State.COMPLETE, why, release=True),
        *remarks.made_good(task),
        *(WithdrawFindings("stranded", id) for id in (task.spec.id, task.added.revises) if id),
        *([Note("degraded", f"{task.spec.id} landed despite its checks")] if task.forced else []),
    ]


def remember_check(check: CheckResult | None, run: RunFacts) -> list[Action]:
    """Remembers a pass of the plan's check, or an expected failure: its tree, its tallies and how long it took."""
    if check is None:
        return []
    tallies = [list(astuple(tally)) for tally in check.tallies]
    tallied = {"tree": check.tree, "terms": check.terms, "tallies": tallies} if tallies else None
    if check.failure:
        return [Remember({"red": True, "tallied": tallied})]
    green = {"commit": check.commit, "tree": check.tree, "terms": check.terms}
    actions: list[Action] = [Remember({"red": False, "green": green, "tallied": tallied})]
    usual, took = run.memory.check_seconds, check.seconds
    # A second or so is within the noise of a busy machine.
    slower = usual is not None and took is not None and took > max(usual * SLOWER, usual + 1)
    if slower:
        actions.append(Note("warning", f"the plan's check has become slower: {took:.1f} s, from {usual:.1f} s"))
    if took is not None and (slower or usual is None):
        actions.append(Remember({"check_seconds": took}))
    return actions


def tallies_on(tree: str, terms: str, run: RunFacts) -> Sequence[Tally] | None:
    """What the plan's check counted there. None unless that is its newest result."""
    newest = run.memory.tallied or run.memory.green
    is_there = newest and (newest["tree"], newest["terms"]) == (tree, terms)
    return _newest_tallies(terms, run) if is_there else None


def may_have_lost_tests(result: CheckResult, run: RunFacts) -> bool:
    """Whether it is worth a run of the check to get the count on the parent."""
    newest = _newest_tallies(result.terms, run)
    return any(inspection.of_tallies(newest, result.tallies)) if newest else bool(result.tallies)


def tests_lost_since_last_check(result: CheckResult, run: RunFacts) -> list[Action]:
    """For a plan whose check does not run at each landing, so that no task can be named."""
    if run.settings.check_at == "task":
        return []
    lost = inspection.of_tallies(_newest_tallies(result.terms, run), result.tallies)
    return [RecordFinding(remark.finding, CONDUCTOR) for remark in lost]


def _newest_tallies(terms: str, run: RunFacts) -> list[Tally]:
    known = run.memory.tallied
    return [Tally(*each) for each in known["tallies"]] if known and known["terms"] == terms else []


def _is_protected(path: str, task: Task, settings: Settings) -> bool:
    """`files` unlocks a path by its name, or by a glob that stays among protected paths: `src/**` unlocks nothing."""
    protected = [*settings.protect, ALWAYS_PROTECTED]
    keys = [
        glob for glob in task.files if glob.removeprefix("./") == path or ("*" in glob and matches(protected, glob))
    ]
    return matches(protected, path) and not matches(keys, path)
