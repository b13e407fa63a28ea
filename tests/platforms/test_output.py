from pathlib import Path

from tests.harness import agent

PRINTS = "echo one; echo two >&2; echo three > /dev/stderr; echo four | tee /dev/stdout; echo five"


def test_writing_to_dev_stderr_or_dev_stdout_erases_nothing(project):
    tasks = {"id": "command", "run": PRINTS}, {"id": "agent", "prompt": "Work."}
    project.plan(*tasks, agents={"w": agent(PRINTS)}, agent="w")
    project.start()
    command, agents = (Path(project.sessions(task["id"], column="log_path")[0]) for task in tasks)
    assert command.read_text().split() == ["one", "two", "three", "four", "four", "five"]
    assert agents.read_text().split() == ["one", "four", "four", "five"]
    assert agents.with_name("errors.log").read_text().split() == ["two", "three"]


def test_all_that_a_command_prints_while_it_is_being_ended_is_kept(project):
    project.plan({"id": "a", "run": "trap 'seq 100000; exit' TERM; musician done; while :; do :; done"}, grace="3s")
    project.start()
    log = Path(project.sessions("a", column="log_path")[0])
    assert log.read_text().split() == [str(number) for number in range(1, 100_001)]
