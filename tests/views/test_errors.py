import json
import re

FIELDS = "timestamp error_id type class severity tier message trace context recovery outcome"


def errors(project):
    return [json.loads(line) for line in project.conductor("errors", "--json").stdout.splitlines()]


def test_every_error_is_a_line_with_every_field(night):
    found = errors(night)
    assert len({error["error_id"] for error in found}) == len(night.sql("SELECT 1 FROM failures")) == 6
    assert all(set(FIELDS.split()) <= error.keys() for error in found)
    assert [error["timestamp"] for error in found] == sorted(error["timestamp"] for error in found)


def test_severity_tier_and_outcome_follow_the_response(night):
    told = [
        tuple(error[key] for key in ("task_id", "type", "class", "severity", "tier", "outcome"))
        for error in errors(night)
        if error["task_id"] in ("flaky", "red", "rescued")
    ]
    assert sorted(told) == [
        ("flaky", "transient", "TemporaryFailure", "low", "session", "recovered"),
        ("red", "recoverable", "CheckFailed", "high", "task", "skipped"),
        ("red", "recoverable", "CheckFailed", "medium", "task", "skipped"),
        ("rescued", "recoverable", "CommandFailed", "high", "task", "recovered"),
    ]


def test_an_error_holds_its_evidence_and_what_was_tried(night):
    last = [error for error in errors(night) if error["task_id"] == "red"][-1]
    assert "exited with status 1" in last["message"] and "2 tests fail" in last["trace"]
    assert last["context"]["session_id"] in night.column("SELECT session_id FROM sessions WHERE task_id = 'red'")
    assert [attempt["response"] for attempt in last["recovery"]] == ["correct", "escalate"]
    assert last["recovery"][0]["fix"]


def test_the_log_tells_a_hard_failure_from_a_transient_one(project):
    once = '[ -e "$OUT/again" ] || { touch "$OUT/again"; kill -9 $$; }'
    project.plan({"id": "a", "run": f"{once}; musician error --no-wait 'DataCorruptionError: bad page'"})
    project.start(expect=3)
    assert [(error["severity"], error["tier"], error["hard"]) for error in errors(project)] == [
        ("low", "session", False),
        ("critical", "run", True),
    ]
    assert re.search("transient: launched again.*hard failure", project.conductor("errors").stdout, re.S)


def test_a_failure_of_the_whole_run_is_logged_too(project):
    project.plan({"id": "a", "run": "true"}, post_accept="echo no deploy key; false")
    project.start(expect=3)
    last = errors(project)[-1]
    assert (last["severity"], last["tier"], last["outcome"]) == ("critical", "run", "halted")
    assert "no deploy key" in last["message"] + last["trace"]


def test_a_halt_under_strict_is_logged_once_as_hard(project):
    project.plan({"id": "a", "run": "kill -9 $$"}, strict=True, relaunches=1)
    project.start(expect=3)
    assert [error["hard"] for error in errors(project)] == [False, True]


def test_a_run_without_failures_says_so(project):
    project.plan({"id": "a", "run": "true"})
    project.start()
    assert project.conductor("errors").stdout == "Nothing has failed.\n"
    assert errors(project) == []


def test_failures_of_the_whole_run_are_rows_that_count_against_no_task(project):
    tasks = [{"id": "a", "run": 'echo ran >> "$OUT/ran"; touch broken'}]
    hook = 'test -e "$OUT/go"'
    project.plan(*tasks, post_accept=hook, check="test ! -e broken", check_at="end")
    project.start(expect=3)
    project.release()
    project.start(expect=1)
    rows = project.sql("SELECT task_id, name, response FROM failure_log ORDER BY id")
    assert rows == [("a", "Halted", "halt"), ("task-00", "CheckFailed", "ask")]
    assert [(error["tier"], error["context"]["task_at_fault"]) for error in errors(project)] == [("run", False)] * 2
    assert project.lines("ran") == ["ran"]
