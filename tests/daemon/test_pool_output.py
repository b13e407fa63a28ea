"""What a pool prints becomes a task only if it is one, and only once."""

import pytest

from tests.harness import agent


def run_pool(project, output):
    """Asks the pool three times. Returns how many agents were started."""
    (project.out / "output").write_text(output)
    worker = agent('echo x >> "$OUT/launches"')
    pool = 'echo x >> "$OUT/asked"; cat "$OUT/output"'
    project.plan(task_pool=pool, agents={"w": worker}, agent="w", jobs=1)
    daemon = project.launch()
    project.wait_lines("asked", 3)
    project.conductor("stop", "--drain")
    project.finish(daemon, 130)
    return len(project.lines("launches"))


def test_empty_json_starts_no_agent(project):
    assert run_pool(project, "[]\n") == 0


@pytest.mark.parametrize("output", ["Mend ticket 7.\n", '{"prompt": "Mend ticket 7."}\n'])
def test_the_same_text_is_one_task_even_after_a_restart(project, output):
    assert run_pool(project, output) == 1
    (project.out / "asked").unlink()
    assert run_pool(project, output) == 1
