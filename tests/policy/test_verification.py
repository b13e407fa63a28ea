from dataclasses import replace

import pytest

from conductor.policy import course
from conductor.policy.actions import AddHold, Note, Revise
from conductor.policy.facts import CheckResult
from conductor.policy.failures import classify
from conductor.policy.landing import verification
from conductor.workspace.change import Change
from tests.policy.scenes import READY, after, all_of, facts_of, run_of, task_of, the

PASSED = CheckResult(None, ("test",), "terms", "commit", "tree")
FAILED = replace(PASSED, failure=classify.named("CheckFailed: 2 tests fail"))


def fault(paths, task, **settings):
    failure = verification.fault_in(Change("base", "work", tuple(paths)), task, "", run_of(**settings).settings)
    return failure and failure.name


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ([], "ProtectedPath"),
        (["tests/a.py"], None),
        (["tests/*.py"], None),
        (["tests/b.py"], "ProtectedPath"),
        (["**"], "ProtectedPath"),
    ],
)
def test_files_unlock_a_protected_path_by_its_name_or_a_glob_among_protected_paths(files, name):
    assert fault(["src/a.py", "tests/a.py"], facts_of(spec=task_of(files=files)), protect="tests/**") == name


def test_no_change_is_a_fault_only_of_a_prompt_that_was_never_complete():
    prompt = task_of(prompt="Work.")
    assert fault([], facts_of(spec=prompt)) == "NoChange"
    assert fault([], facts_of(spec=prompt, rerun=True)) is None
    assert fault([], facts_of()) is None


def test_a_red_base_is_remembered_until_the_check_first_passes():
    run = after(run_of(), verification.remember_check(FAILED, run_of()))
    assert run.memory.red
    assert not after(run, verification.remember_check(PASSED, run)).memory.red


def test_a_check_that_fails_after_a_phase_gets_a_repair_task_in_that_phase():
    run = run_of(agent="claude", memory=replace(READY, phase=2))
    (repair,) = the(Revise, course.gated(FAILED, run, False, {"repair-1"})).revision.put
    assert (repair.id, repair.phase) == ("repair-1+", 2) and "2 tests fail" in repair.prompt


def test_an_expected_failure_passes_a_phases_end_but_not_the_runs():
    run = run_of(memory=replace(READY, red=True))
    assert after(run, course.gated(FAILED, run, False, ())).memory.gated
    assert the(AddHold, course.gated(FAILED, run, True, ())).hold.reason == "red"


@pytest.mark.parametrize(("usual", "took", "warns"), [(100, 129, False), (100, 131, True), (1, 1.9, False)])
def test_a_check_is_slower_from_30_percent_and_a_second(usual, took, warns):
    run = run_of(memory=replace(READY, check_seconds=usual))
    assert bool(all_of(Note, verification.remember_check(replace(PASSED, seconds=took), run))) == warns
