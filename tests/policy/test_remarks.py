"""A reported fault becomes a follow-up or a flag, and is never dropped."""

import pytest

from conductor.plan.added import Added
from conductor.plan.revision import check_revision
from conductor.policy import remarks
from conductor.policy.actions import RecordFinding, Revise
from musician.states import State
from tests.policy.scenes import facts_of, run_of, task_of, the

RUN = run_of(agent="claude")
AT_WORK = facts_of(State.WORKING)
EARLIER = [task_of(f"followup-{number}", prompt=f"Fault {number}.") for number in (1, 2, 3)]


@pytest.mark.parametrize("name", ["fallback", "x" * 200])
def test_a_followup_is_a_valid_optional_task_that_waits_for_its_own(name):
    task = facts_of(State.WORKING, task_of(name))
    revision = the(Revise, remarks.followup(" Dates\0 are off. ", task, [], {name, "followup-1"}, RUN)).revision
    check_revision(revision, {name: task.spec}, RUN.settings)
    [new] = revision.put
    assert (new.id, new.prompt, new.needs, new.optional) == ("followup-2", "Dates are off.", (name,), True)


@pytest.mark.parametrize(
    ("task", "earlier", "run", "reason"),
    [
        (AT_WORK, EARLIER, RUN, "allows 3"),
        (AT_WORK, [], run_of(agent="claude", followups=0), "allows 0"),
        (AT_WORK, [], run_of(), "no agent"),
        (facts_of(State.WORKING, added=Added("followup", "b")), [], RUN, "adds none"),
        (facts_of(State.SKIPPED), [], RUN, "skipped"),
    ],
)
def test_any_other_becomes_a_flag_that_says_why(task, earlier, run, reason):
    [action] = remarks.followup("Dates are off.", task, earlier, set(), run)
    assert isinstance(action, RecordFinding) and action.finding.kind == "flag"
    assert "Dates are off." in action.finding.detail and reason in action.finding.detail


def test_the_same_report_twice_counts_once():
    assert remarks.followup("fault  2", AT_WORK, EARLIER, set(), RUN) == []
