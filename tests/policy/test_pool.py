import pytest

from conductor.policy import course
from conductor.policy.actions import Start
from conductor.policy.admission import Admission
from conductor.policy.errands import Pool
from conductor.policy.events import Pooled
from conductor.policy.facts import RUN, Hold
from tests.policy.scenes import NOW, after, run_of, task_of

IDLE = course.Overview(unsettled=False, moving=False, at_work=False, live=False)


@pytest.mark.parametrize(
    ("admission", "holds", "asked"),
    [
        (Admission(free=1), [], True),
        (Admission(free=0), [], False),
        (Admission(free=1, waiting=True), [], False),
        (Admission(free=1), [Hold(RUN, "pause", "", NOW)], False),
    ],
)
def test_the_pool_is_asked_only_for_a_slot_that_could_be_filled_and_the_run_never_ends(admission, holds, asked):
    assert course.steer(run_of(*holds, task_pool="next"), IDLE, admission) == [Start(Pool())] * asked


def test_the_pause_doubles_up_to_a_minute_and_ends_with_the_first_task():
    run, pauses = run_of(task_pool="next"), []
    for tasks in [()] * 8 + [(task_of(),)]:
        run = after(run, course.react(Pooled(tasks), run))
        pauses.append(run.memory.pool_after - NOW)
    assert pauses == [1, 2, 4, 8, 16, 32, 60, 60, 0]
