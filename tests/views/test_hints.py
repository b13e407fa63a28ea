"""Every command that Conductor prints is pasted into a shell, in a folder named Zoë's $project."""

import json
import re

import pytest

from tests.harness import wait_for

TASK = "-it's $a task"
CURED = '[ -e "$OUT/go" ]'


def fail(project, *flags, expect=1, settings=None, **task):
    """Returns the failure's kind, and its hints by type."""
    project.plan({"id": TASK, **task}, workspace="worktree", corrections=0, **(settings or {}))
    lines = [json.loads(line) for line in project.start("--json", *flags, expect=expect).stdout.splitlines()]
    (failed,) = (line for line in lines if line["event"] == "failed")
    assert all(hint.keys() == {"label", "command", "type"} for hint in failed["recovery_hints"])
    return failed["kind"], {hint["type"]: hint["command"] for hint in failed["recovery_hints"]}


def paste(project, command, cwd=None):
    done = project.run("sh", "-c", command, cwd=cwd)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done


def printed(text, label):
    return re.search(rf"{label}:\s+(.*)", text)[1]


def test_resume_runs_the_task_again_with_the_runs_own_flags(awkward):
    flags = ("--set", "commit_message=it's $done", "--db", str(awkward.out / "my run.db"))
    kind, hints = fail(awkward, *flags, run=f"echo 1 > work; {CURED}")
    assert (kind, list(hints)) == ("runtime_error", ["resume", "workspace", "debug"])
    awkward.release()
    paste(awkward, hints["resume"])
    assert awkward.git("log", "-1", "--format=%s", "conductor/plan") == "it's $done"
    assert not awkward.db.exists()


def test_debug_runs_it_again_and_shows_the_daemons_log(awkward):
    kind, hints = fail(awkward, run=f"echo 1 > work; {CURED} || musician error --no-wait Strange")
    assert (kind, list(hints)) == ("unknown", ["resume", "workspace", "debug"])
    awkward.release()
    assert len(paste(awkward, hints["debug"]).stderr.splitlines()) > 3
    assert awkward.landings() == [TASK]


def test_force_lands_the_work_and_the_report_says_so(awkward):
    kind, hints = fail(awkward, run="echo draft > work", check="false")
    assert (kind, list(hints)) == ("contract_validation", ["resume", "force", "workspace"])
    paste(awkward, hints["force"])
    assert awkward.landed("work") == "draft"
    report = awkward.conductor("report").stdout
    assert "**1 unverified**" in report and "**forced** past its checks" in report and "**Degraded:**" in report


def test_workspace_goes_to_the_kept_work_from_where_the_run_is_still_found(awkward):
    kind, hints = fail(awkward, run="echo mine > README", settings={"protect": "README"})
    assert (kind, list(hints)) == ("security_violation", ["resume", "workspace"])
    said = paste(awkward, f"{hints['workspace']} && cat README && conductor status").stdout
    assert said.startswith("mine\nplan  unfinished")


def test_a_halt_has_hints_too(awkward):
    _, hints = fail(awkward, run=f"{CURED} || musician error --no-wait OutOfMemoryError", expect=3)
    awkward.release()
    paste(awkward, hints["resume"])
    assert awkward.task(TASK) == "complete"


def test_after_post_accept_failed_the_hints_do_not_run_the_landed_task_again(awkward):
    awkward.plan({"id": TASK, "run": 'echo ran >> "$OUT/ran"'}, post_accept=CURED)
    said = awkward.start(expect=3).stderr
    awkward.release()
    paste(awkward, printed(said, "Try again"))
    assert awkward.lines("ran") == ["ran"] and not awkward.sql("SELECT 1 FROM landings WHERE accept_due")


def test_a_failing_last_check_has_a_hint_for_the_whole_run(awkward):
    settings = {"check": f"[ ! -e work ] || {CURED}", "check_at": "end"}
    kind, hints = fail(awkward, run="echo 1 > work", settings=settings)
    assert (kind, list(hints)) == ("contract_validation", ["resume"])
    awkward.release()
    paste(awkward, hints["resume"])
    assert awkward.task(TASK, "verified")


@pytest.mark.parametrize("where", ["start", "show"])
def test_hints_as_text_work_from_anywhere(awkward, where):
    awkward.plan({"id": TASK, "run": CURED}, corrections=0)
    said = awkward.start(expect=1).stderr
    cwd = awkward.out if where == "show" else None
    if cwd:
        said = awkward.conductor("show", "--db", str(awkward.db), "--", TASK, cwd=cwd).stdout
    awkward.release()
    paste(awkward, printed(said, "Try again"), cwd)
    assert awkward.task(TASK) == "complete"


def test_the_commands_of_status_answer_the_question_and_go_on(awkward):
    awkward.plan({"id": TASK, "run": CURED}, corrections=0)
    awkward.start(expect=1)
    said = awkward.conductor("status").stdout
    awkward.release()
    paste(awkward, re.search("conductor answer .*", said)[0])
    assert awkward.column("SELECT answer FROM interventions") == ["retry"]
    paste(awkward, printed(said, "Go on with"))
    assert awkward.task(TASK) == "complete"


def test_the_last_lines_show_merge_and_propose_the_branch(awkward):
    awkward.plan({"id": "a", "run": "echo new > work"}, workspace="worktree", check="true")
    said = awkward.start().stdout
    assert "1 of 1 task complete on conductor/plan, all verified." in said
    assert "+new" in paste(awkward, printed(said, "See the diff")).stdout
    assert "## What landed" in paste(awkward, printed(said, "Read the report")).stdout
    assert printed(said, "Open a pull request") == "conductor pr"  # tests/forge runs it against a forge
    assert "git remote add origin" in awkward.conductor("pr", expect=2).stderr
    paste(awkward, printed(said, "Merge it"))
    assert (awkward.root / "work").read_text() == "new\n"


def test_start_with_no_plan_goes_on_with_the_last_flags(awkward):
    assert "conductor start PLAN" in awkward.conductor("start", expect=2).stderr
    awkward.plan({"id": "a", "run": f"echo 1 > work; {CURED}"}, workspace="worktree", corrections=0)
    said = awkward.start("--set", "commit_message=kept", "--set", "operator_wait=1h", "--detach")
    assert "The daemon is up" in said.stdout
    wait_for(lambda: "Waiting until" in awkward.conductor("status").stdout, "the question")
    awkward.conductor("stop")
    assert "Waiting until" not in awkward.conductor("status").stdout
    awkward.release()
    awkward.conductor("answer", "a", "retry")
    paste(awkward, "conductor start")
    assert awkward.git("log", "-1", "--format=%s", "conductor/plan") == "kept"
