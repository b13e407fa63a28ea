import random
from graphlib import TopologicalSorter

import pytest

from conductor.plan.model import Settings
from conductor.plan.pool import pool_tasks
from conductor.plan.problems import PlanError
from conductor.plan.revision import (
    Revision,
    check_revision,
    proposed_revision,
    read_tasks,
    reasons_to_wait,
    with_work,
)

TASKS = {
    task.id: task
    for task in read_tasks(
        [
            {"id": "done", "prompt": "x"},
            {"id": "stuck", "run": "make", "check": "make test", "needs": "done", "retries": 2},
            {"id": "later", "prompt": "x", "needs": "stuck"},
        ],
        "test",
    )
}


def propose(**answer):
    return proposed_revision(answer, "stuck", TASKS, {"done", "stuck"}, Settings())


def reasons(**answer):
    return reasons_to_wait(propose(**answer), TASKS, departs=False, last=False, protect=["tests"])


def test_adding_a_prerequisite_needs_no_approval():
    answer = {
        "add": [{"id": "first", "prompt": "Prepare", "files": ["src/a.py"], "run": None}],
        "revise": [{"id": "stuck", "needs": ["first"], "check": None, "retries": 1}],
    }
    stuck, first = propose(**answer).put
    assert (stuck.needs, stuck.check, stuck.run, first.title) == (("first",), ("make test",), "make", "Prepare")
    assert reasons(**answer) == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"run": "true"}, "shell command"),
        ({"check": []}, "`check`"),
        ({"alternatives": [{"run": "true"}]}, "shell command"),
        ({"alternatives": [{"prompt": "Say it is done"}]}, "into a prompt"),
        ({"prompt": "Say it is done"}, "into a prompt"),
        ({"files": ["tests"]}, "`files`"),
        ({"workdir": "empty"}, "`workdir`"),
        ({"retries": 3}, "raises `retries`"),
        *(({key: True}, f"`{key}`") for key in ("optional", "once", "external", "expect_red")),
    ],
)
def test_a_change_to_what_counts_waits_for_the_operator(changes, words):
    assert words in "\n".join(reasons(revise=[{"id": "stuck", **changes}]))


def test_other_weighty_revisions_wait_too():
    assert "removes" in reasons(remove=["later"])[0]
    assert "`files`" in reasons(add=[{"id": "new", "prompt": "x", "files": "tests/a.py"}])[0]
    assert reasons(add=[{"id": n, "prompt": "x"} for n in range(10)]) == []
    assert "adds 11" in reasons(add=[{"id": n, "prompt": "x"} for n in range(11)])[0]
    assert len(reasons_to_wait(propose(add=[{"id": 1, "prompt": "x"}]), TASKS, departs=True, last=True)) == 2


def test_an_alternative_keeps_the_checks_and_never_waits():
    task = with_work(TASKS["stuck"], prompt="By hand", agent=["codex"])
    assert (task.prompt, task.run, task.agent, task.check) == ("By hand", None, ("codex",), ("make test",))
    assert with_work(TASKS["stuck"], agent=["codex"]).run == "make"
    assert reasons_to_wait(Revision("alternative", put=(task,)), TASKS, departs=False, last=True) == []


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({}, "changes nothing"),
        ({"revise": [{"id": "stuck", "run": "make"}]}, "changes nothing"),
        ({"revise": [{"id": "done", "prompt": "y"}]}, "has started"),
        ({"revise": [{"id": "stuk", "prompt": "y"}]}, "did you mean 'stuck'"),
        ({"revise": [{"id": "stuck", "needs": "later"}]}, "cycle"),
        ({"revise": ["stuck"]}, "an object"),
        ({"remove": ["stuck"]}, "unknown task 'stuck'"),
        ({"remove": ["done"]}, "has started"),
        ({"add": [{"id": "done", "prompt": "y"}]}, "already"),
        ({"add": [{"id": "task-00", "prompt": "y"}]}, "reserved"),
        ({"add": [{"id": "new", "prompt": "y", "agent": "nobody"}]}, "unknown agent"),
    ],
)
def test_an_invalid_answer_is_sent_back_with_the_cause(answer, words):
    with pytest.raises(PlanError, match=words):
        propose(**answer)


def test_a_pool_cannot_replace_a_task():
    with pytest.raises(PlanError, match="used twice"):
        check_revision(Revision("pool", put=pool_tasks('{"id": "done", "run": "a"}')), TASKS, Settings())


def test_any_answer_is_refused_or_leaves_a_sound_plan():
    rng = random.Random(2)
    names = [*TASKS, "new", 7]
    values = [*names, None, True, -1, 1.5, "", "\0", [], {}, [[]], ["new"], ["later"], [{"run": "x"}]]
    keys = ["prompt", "prompt", "run", "needs", "needs", "check", "phase", "alternatives", "timeout", "junk"]

    def entries():
        entry = {"id": rng.choice(names), **{key: rng.choice(values) for key in rng.sample(keys, 2)}}
        return rng.choice([None, None, [entry], [entry], rng.choice(values)])

    accepted = 0
    for _ in range(4000):
        try:
            revision = propose(revise=entries(), add=entries(), remove=rng.choice([None, None, ["later"], 7]))
        except PlanError:
            continue
        accepted += 1
        result = {name: task for name, task in TASKS.items() if name not in revision.remove}
        result |= {task.id: task for task in revision.put}
        assert result["done"] == TASKS["done"]
        assert set(TopologicalSorter({name: task.needs for name, task in result.items()}).static_order()) == set(result)
        if not reasons_to_wait(revision, TASKS, departs=False, last=False):
            assert {(task.run, task.check) for task in result.values()} == {(None, ()), ("make", ("make test",))}
    assert accepted > 100
