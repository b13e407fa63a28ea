"""Turns that did not finish, and faults that are one task's alone, as the real programs printed them."""

import re

import pytest

from conductor.agents.adapter import Usage
from conductor.agents.registry import adapter_of
from conductor.policy.facts import Outcome, Session
from conductor.policy.failures import classify
from musician.spec import Exit
from tests.agents.test_recordings import every_program, lines, read_lines, replay

CLEAN = Exit("exited", 0)


def verdict(kind, reading, exit=CLEAN):
    failure = classify.of_outcome(Outcome(Session("s", "a", "musician", kind, kind), exit, "", reading))
    return failure and (failure.name, failure.type)


@every_program
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("done", None),
        ("content_refused", ("ContentRefused", "recoverable")),
        ("content_cut_off", ("ContentRefused", "recoverable")),
        ("reply_too_long", ("ContextFull", "handoff")),
        ("request_refused", ("RequestRefused", "handoff")),
    ],
)
def test_what_stops_one_conversation_is_that_tasks_failure(kind, name, expected):
    assert verdict(kind, replay(kind, name)) == expected


@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        ("gemini", "loop", ("AgentFailed", "recoverable")),
        ("gemini", "will_overflow", ("ContextFull", "handoff")),
        ("gemini", "silent_end", ("SessionCrashed", "crash")),
        ("claude", "background", ("SessionCrashed", "crash")),
    ],
)
def test_a_success_is_not_believed_when_the_turn_did_not_finish(kind, name, expected):
    assert any('"success"' in line for line in lines(kind, name) if '"type":"result"' in line)
    assert verdict(kind, replay(kind, name)) == expected


def test_nor_when_a_hook_of_the_users_stopped_claude(tmp_path):
    printed = [line.replace('reason":"completed"', 'reason":"hook_stopped"') for line in lines("claude", "done")]
    assert verdict("claude", read_lines("claude", tmp_path, printed)) == ("AgentFailed", "recoverable")


def test_opencode_has_not_finished_if_it_is_killed_after_a_step_that_may_be_a_compaction():
    killed = Exit("signalled", 137)
    assert verdict("opencode", replay("opencode", "done"), killed) == ("SessionCrashed", "crash")
    assert verdict("claude", replay("claude", "done"), killed) is None


def test_the_empty_result_that_opens_a_resumed_conversation_ends_nothing(tmp_path):
    printed = lines("claude", "resumed_after_background")
    empty, last = (line for line in printed if '"type":"result"' in line)
    assert [line for line in printed if re.search(adapter_of("claude").final_line, line)] == [last]
    assert not read_lines("claude", tmp_path, printed[: printed.index(empty) + 1]).finished
    assert replay("claude", "resumed_after_background").words == "Done."


def test_a_bad_first_request_is_the_agents_set_up(tmp_path):
    printed = [line for line in lines("codex", "request_refused") if '"item.' not in line]
    assert verdict("codex", read_lines("codex", tmp_path, printed)) == ("SetUp", "agent")


@pytest.mark.parametrize(("name", "cause"), [("no_workspace_credit", "out of credits"), ("spend_cap", "spend cap")])
def test_codex_without_credit_is_passed_over_with_the_cause(name, cause):
    trouble = replay("codex", name).trouble
    assert (trouble.kind, cause in trouble.message) == ("no_credit", True)


def test_claudes_subagents_are_counted():
    assert replay("claude", "subagent").usage == Usage(pytest.approx(4 * 0.00375), 4 * 1050)
