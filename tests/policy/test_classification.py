import pytest

from conductor.agents.adapter import Reading
from conductor.policy.facts import Failure, Outcome, Session
from conductor.policy.failures import classify
from conductor.policy.failures.evidence import excerpt
from conductor.policy.failures.history import repeats
from musician.spec import Exit

COMMAND = Session("s1", "a", "musician")
AGENT = Session("s1", "a", "musician", "claude", "claude")
NAMES = {
    "transient": "ConnectionTimeout RateLimitExceeded ServiceUnavailable TemporaryFailure ResourceLocked",
    "recoverable": "ValidationError MergeConflict CheckFailed NeedsOperator NeverHeardOf",
    "critical": "OutOfMemoryError DataCorruptionError SecurityBreachDetected CoreComponentFailure InfiniteLoopDetected "
    "SystemResourceExhaustion",
}


@pytest.mark.parametrize("kind", NAMES)
def test_an_errors_name_is_its_text_up_to_the_first_colon(kind):
    for name in NAMES[kind].split():
        failure = classify.named(f" {name}: in a.py: OutOfMemoryError", "ConnectionTimeout: no")
        assert (failure.name, failure.type, failure.message) == (name, kind, "in a.py: OutOfMemoryError")


@pytest.mark.parametrize(
    ("exit", "name"),
    [
        (Exit("exited", 0), None),
        (Exit("exited", 75), "TemporaryFailure"),
        *((Exit("exited", status), "CommandFailed") for status in (1, 127, 130)),
        *((Exit("exited", status), "SessionCrashed") for status in (134, 137, 139, 143)),
        *((Exit(how), "SessionCrashed") for how in ("signalled", "stalled", "vanished")),
        (Exit("timeout", 143), "Timeout"),
        (Exit("flooded", 0), "CommandFailed"),
    ],
)
def test_a_command_is_judged_by_how_it_ended_and_never_by_its_output(exit, name):
    failure = classify.of_outcome(Outcome(COMMAND, exit, "OutOfMemoryError: only a log line"))
    assert (failure and failure.name) == name


def test_an_agents_events_outrank_its_exit_status():
    assert classify.of_outcome(Outcome(AGENT, Exit("exited", 1), reading=Reading(finished=True))) is None
    assert classify.of_outcome(Outcome(AGENT, Exit("exited", 0))).type == "crash"


@pytest.mark.parametrize("exit", [Exit("stopped"), Exit("rebooted"), Exit("exited", 1, disk_full=True)])
def test_a_stop_a_reboot_and_a_full_disk_are_nobodys_failure(exit):
    assert classify.was_interrupted(Outcome(COMMAND, exit))


def test_evidence_keeps_an_early_cause_and_the_end_of_a_long_output():
    lines = excerpt("\n".join(["fine", "\x1b[31merror: no such table\x1b[0m", *map(str, range(1000))])).splitlines()
    assert lines == ["error: no such table", "[...]", *map(str, range(960, 1000))]


def test_failures_that_differ_only_in_their_numbers_are_the_same():
    messages = ["test_b failed in 1.2 s", "test_a failed in 3.4 s", "test_a failed in 56.7 s"]
    assert repeats([Failure("CheckFailed", "recoverable", message) for message in messages]) == 2
