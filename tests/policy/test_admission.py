import itertools

from conductor.plan.model import Agent
from conductor.policy.actions import Launch, Tell
from conductor.policy.admission import LOOKAHEAD, Floor, Ready, admit
from conductor.policy.facts import RUN, Hold, Session
from tests.policy.scenes import NOW, all_of, run_of, task_of, the


def launches(run, *tasks, floor=None):
    ready, external = ([Ready(task) for task in tasks if task.external == kind] for kind in (False, True))
    return {each.task_id: each.agent for each in all_of(Launch, admit(ready, external, floor or Floor(), run).actions)}


def tasks(names, **keys):
    return [task_of(name, **keys) for name in names]


def test_only_musicians_take_slots_and_external_tasks_need_none():
    floor = Floor([Session("s1", "x", "musician"), Session("s2", "y", "check"), Session("s3", "z", "advisor")])
    outside = task_of("e", prompt="Work.", external=True)
    assert list(launches(run_of(jobs=3), *tasks("abc"), outside, floor=floor)) == ["a", "b", "e"]


def test_a_task_whose_files_are_taken_lets_the_next_one_pass():
    floor = Floor(underway=[task_of("x", files=["src/**"])])
    ready = task_of("a", files=["src/a.py"]), task_of("b", files=["docs/*.md"]), task_of("c", files=["docs/c.md"])
    assert list(launches(run_of(), *ready, task_of("d"), floor=floor)) == ["b", "d"]


def test_tasks_that_wait_to_land_do_not_pile_up_worktrees_without_end():
    assert list(launches(run_of(jobs=2), *tasks("ab"), floor=Floor(underway=tasks("12345")))) == ["a"]
    assert launches(run_of(jobs=2), *tasks("ab"), floor=Floor(underway=tasks("1234567"))) == {}


def test_nothing_starts_under_a_hold_on_the_run():
    admission = admit([Ready(task_of())], [], Floor(), run_of(Hold(RUN, "pause", "", NOW)))
    assert (admission.actions, admission.waiting) == ([], True)


def test_an_agent_has_no_more_musicians_than_its_own_jobs():
    run = run_of(agent=["small", "claude"], agents={"small": Agent(type="codex", jobs=1)})
    assert launches(run, *tasks("ab", prompt="Work."), task_of("c")) == {"a": "small", "c": None}


def test_a_helper_role_takes_none_of_its_agents_jobs():
    run = run_of(agent="claude", agents={"claude": Agent(type="claude", jobs=1)})
    floor = Floor([Session("s1", "x", "advisor", "claude")])
    assert launches(run, *tasks("ab", prompt="Work."), floor=floor) == {"a": "claude"}


def test_a_task_goes_to_an_agent_that_provides_what_it_requires_or_else_to_the_operator():
    run = run_of(agent=["claude", "able"], agents={"able": Agent(command="x", provides=["python"])})
    assert launches(run, task_of(prompt="Work.", requires=["python"])) == {"a": "able"}
    admission = admit([Ready(task_of(prompt="Work.", requires=["python", "cobol"]))], [], Floor(), run)
    assert "Approve to let able try" in the(Tell, admission.actions).event.failure.message


def test_an_endless_queue_of_blocked_tasks_is_read_only_so_far():
    numbers = itertools.count()
    blocked = (Ready(task_of(str(number), files=["a"])) for number in numbers)
    assert admit(blocked, [], Floor(underway=[task_of("x", files=["a"])]), run_of()).waiting
    assert next(numbers) < 2 * LOOKAHEAD
