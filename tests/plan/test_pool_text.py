import pytest

from conductor.plan.pool import pool_tasks
from conductor.plan.problems import PlanError


@pytest.mark.parametrize("output", [" \n", "[]", "[\n]\n", "{}", "null", '""', "\ufeff[]\r\n", "[]\n[]\n", "[{}]"])
def test_empty_output_is_no_task(output):
    assert pool_tasks(output) == ()


@pytest.mark.parametrize("text", ["Fix it\nwell", "[bug] Fix it", "1234"])
def test_other_text_is_one_prompt_whose_id_follows_from_it(text):
    (task,) = pool_tasks(f"{text}\n")
    assert task.prompt == text and task.id == pool_tasks(text)[0].id != pool_tasks(f"{text}.")[0].id


@pytest.mark.parametrize(
    "output",
    [
        '{"run": "a"}\n\n{"id": 7, "run": "b"}\r\n{"run": "a"}\n',
        '[\n  {"run": "a"},\n  {"id": 7, "run": "b"}\n]',
    ],
)
def test_tasks_come_as_json_lines_or_as_a_list(output):
    first, second = pool_tasks(output)
    assert (first.run, first.id[:5], second.id) == ("a", "pool-", "7")


def test_json_that_is_not_tasks_is_refused_and_never_a_prompt():
    with pytest.raises(PlanError, match="task_pool:2: is not valid JSON"):
        pool_tasks('{"run": "a"}\noops')
    with pytest.raises(PlanError, match="nothing to do"):
        pool_tasks('[{"number": 7}]')
