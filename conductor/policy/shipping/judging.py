"""Which checks the commits to ship need, and what their results mean."""

from collections import defaultdict
from dataclasses import replace

from conductor.policy.errands import Check, check_of
from conductor.policy.facts import CheckResult, Failure, RunFacts
from conductor.policy.landing import blame
from conductor.policy.shipping.selection import Layout, is_mend
from conductor.policy.shipping.shipment import Shipment
from conductor.value import Value
from conductor.workspace.change import Trailer
from conductor.workspace.shipping.pieces import Draft


class Passed(Value):
    drafts: tuple[Draft, ...]  # each with its note
    regressed: tuple[str, ...] = ()  # tasks whose own check fails on the run's branch too


class Fault(Value):
    draft: Draft | None  # None if it is the base's
    failure: Failure
    owner: str | None = None  # the task whose own check it is; None for the plan's
    fails_on_tip: bool = False  # so no other folding can help


class _Missing(Exception):
    def __init__(self, check: Check) -> None:
        self.check = check


def judge(shipment: Shipment, run: RunFacts) -> Passed | Fault | Check:
    """The verdict, or the check that is still missing for one."""
    try:
        return _Trial(shipment, run).verdict()
    except _Missing as missing:
        return missing.check


class _Trial:
    def __init__(self, shipment: Shipment, run: RunFacts) -> None:
        assert shipment.traced
        self._shipment = shipment
        self._run = run
        self._settings = run.settings
        self._history = shipment.traced.history
        self._tasks = shipment.traced.tasks
        self._results: defaultdict[str, list[CheckResult]] = defaultdict(list)
        for result in shipment.results:
            self._results[result.tree].append(result)

    def verdict(self) -> Passed | Fault:
        *earlier, tip = drafts = self._shipment.drafts
        noted: list[Draft] = []
        red_since: Draft | None = None
        for draft, after in zip(earlier, drafts[1:], strict=True):
            if not self._is_checked(draft, after):
                noted.append(replace(draft, note=_note(draft, passed=False)))
                continue
            # As in the run: once the check is expected to fail, it may go on failing until it passes.
            may_fail = red_since is not None or self._may_fail(draft)
            failure = self._failure(check_of(None, self._settings, draft.commit, draft.tree), expected=may_fail)
            if failure and not may_fail:
                return Fault(None if self._base_is_at_fault(draft) else draft, failure)
            red_since = (red_since or draft) if failure else None
            noted.append(replace(draft, note=_note(draft, passed=not failure)))
        if failure := self._last_proof(tip):
            culprit = red_since or tip
            return Fault(None if self._base_is_at_fault(culprit) else culprit, failure, fails_on_tip=True)
        return self._own_checks((*noted, replace(tip, note=_note(tip, passed=bool(self._settings.check)))))

    def _is_checked(self, draft: Draft, after: Draft) -> bool:
        if not self._settings.check or self._settings.check_at == "end":
            return False
        if self._settings.check_at == "task":
            return True
        task, later = (self._tasks.get(each.entry.task_id) for each in (draft, after))
        return bool(task and later and task.phase is not None and later.phase is not None and later.phase > task.phase)

    def _may_fail(self, draft: Draft) -> bool:
        """Work that was forced or expected to be red says so in its note. A person's commit was never checked."""
        if self._settings.check_at == "phase":
            return self._settings.expect_red
        return not draft.entry.task_id or draft.entry.note in ("unverified", "forced")

    def _base_is_at_fault(self, failed: Draft) -> bool:
        checks_each = self._settings.check and self._settings.check_at == "task"
        if self._settings.expect_red or (checks_each and failed is not self._shipment.drafts[0]):
            return False
        return bool(self._failure(self._from_scratch(self._history.onto, self._history.onto_tree), expected=True))

    def _last_proof(self, tip: Draft) -> Failure | None:
        if not (self._settings.check or self._settings.setup):
            return None
        return self._failure(self._from_scratch(tip.commit, tip.tree))

    def _from_scratch(self, commit: str, tree: str) -> Check:
        check = check_of(None, self._settings, commit, tree)
        return replace(check, commands=check.commands or (":",), fresh=True, occasion="fresh")

    def _own_checks(self, drafts: tuple[Draft, ...]) -> Passed | Fault:
        """Runs the tasks' own checks on the new tip.

        One that also fails on the run's branch was not broken by shipping.
        """
        tip, history, regressed = drafts[-1], self._history, []
        if tip.tree == history.tip_tree:
            return Passed(drafts)
        for draft in drafts:
            for entry in draft.entries:
                task = self._tasks.get(entry.task_id)
                if not task or not task.check or entry.note in ("forced", "reverted"):
                    continue
                check = replace(check_of(task, self._settings, tip.commit, tip.tree), purpose="regression")
                failure = self._failure(check)
                if failure and not self._failure(replace(check, commit=history.tip, tree=history.tip_tree), True):
                    return Fault(draft, failure, task.id, fails_on_tip=True)
                regressed += [task.id] if failure else []
        return Passed(drafts, tuple(dict.fromkeys(regressed)))

    def _failure(self, check: Check, expected: bool = False) -> Failure | None:
        """A failure that is expected is not checked again."""
        check = replace(check, occasion=f"ship-{self._shipment.request.id} {check.occasion}".strip())
        rechecks = 0 if expected else self._settings.rechecks
        result = blame.repeated(check, self._results[check.tree], self._run, rechecks)
        if not isinstance(result, CheckResult):
            raise _Missing(result)
        return result.failure


def _note(draft: Draft, *, passed: bool) -> Trailer:
    """Only the plan's check runs on each commit, so only that can call one verified."""
    if any(entry.note == "forced" for entry in draft.entries):
        return "forced"
    return "" if passed else "unverified"


def other_layouts(failed: Draft, shipment: Shipment) -> tuple[Layout, ...]:
    """Other ways to fold the commits after one has failed. It may need a later mend, or hold a change too early."""
    assert shipment.traced
    entries, layout = shipment.traced.history.entries, shipment.layout
    later = entries[entries.index(failed.entry) + 1 :]
    position = shipment.drafts.index(failed) + 1
    early = {entry.commit for draft in shipment.drafts[:position] for entry in draft.entries if entry in later}
    needs_mend = any(is_mend(entry) and entry.paths and shipment.selection.keeps(entry) for entry in later)
    needy = layout.needy | {failed.entry.commit} if needs_mend else layout.needy
    changes = early - {entry.commit for entry in later if is_mend(entry)}
    options = [
        Layout(needy, layout.apart),
        Layout(layout.needy, layout.apart | changes),
        Layout(needy, layout.apart | changes),
        Layout(layout.needy, layout.apart | early),
    ]
    return tuple(option for option in dict.fromkeys(options) if option != layout)
