import subprocess

import pytest

from conductor.policy.failures.hints import kind_of, recovery_hints

START = ["conductor", "start", "my plan.yaml", "--set", "check=make && test"]


@pytest.mark.parametrize(
    ("name", "kind", "types"),
    [
        ("CheckFailed", "contract_validation", ["resume", "force", "workspace"]),
        ("Rejected", "contract_validation", ["resume", "force", "workspace"]),
        ("ProtectedPath", "security_violation", ["resume", "workspace"]),
        ("CommandFailed", "runtime_error", ["resume", "workspace", "debug"]),
        ("NeverHeardOf", "unknown", ["resume", "workspace", "debug"]),
    ],
)
def test_each_kind_of_failure_has_its_own_hints(name, kind, types):
    assert kind_of(name, "recoverable") == kind
    assert [hint["type"] for hint in recovery_hints(START, "a", kind, "/w")] == types


def test_a_pasted_hint_keeps_the_runs_flags_and_any_id():
    task_id = 'it\'s $(a) `b`; "c" *'
    force = recovery_hints(START, task_id, "contract_validation", None)[1]["command"]
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {force}"], text=True).splitlines()
    assert words == [*START, "--from", task_id, "--force"]


def test_a_failure_of_the_whole_run_has_no_task_to_force():
    assert [hint["type"] for hint in recovery_hints(START, None, "contract_validation", None)] == ["resume"]
