"""What a release stored is resumed whole by every later version. tests/releases/record.py makes the recordings.

These tests look only at what a user can see, since all else may change from one version to the next.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.harness import is_alive, wait_for
from tests.releases import recording

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/comms.sql"))
HISTORY = {
    "events": "id, task_id, timestamp, event",
    "orchestration_messages": "id, task_id, timestamp, message",
    "repetiteur_conversation": "id, task_id, timestamp, message",
    "interventions": "id, task_id, asked_at",
    "requests": "id, action, argument",
    "sessions": "session_id, task_id, role, started_at",
}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(params=[path for path in RELEASES if (path / "reviewed").exists()], ids=lambda path: path.name)
def reviewed(request, project):
    """0.1.0 had no morning after."""
    recording.restore(project, request.param / "reviewed")
    return project


def history(project):
    return {(table, row) for table, names in HISTORY.items() for row in project.sql(f"SELECT {names} FROM {table}")}


def told(project, command):
    return json.loads(project.conductor(command, "--json").stdout)


def tasks(status):
    return {task["id"]: task for task in status["tasks"]}


def holds(status):
    return {hold["reason"] for hold in status["holds"]}


def tip(project):
    return project.git("rev-parse", "conductor/plan")


def changes_since(project, commit):
    """Fails unless the branch has only grown."""
    project.git("merge-base", "--is-ancestor", commit, "conductor/plan")
    return set(project.git("diff", "--name-only", commit, "conductor/plan").split())


def test_a_run_stopped_in_the_shared_workspace_resumes_whole(project, release):
    shutil.copy(release / "plan.yaml", project.root)
    recording.load(project.db, (release / "comms.sql").read_text().replace("@PLACE@", str(project.root.parent)))
    before = history(project)

    project.release()
    project.start()

    assert sorted(project.lines("launches")) == ["answered", "interrupted", "waiting"]
    assert "Take the stairs" in project.lines("fix")[-1]
    assert (project.task("corrected", "corrections"), project.task("skipped", "skip_reason")) == (1, "optional")
    assert {"events", "orchestration_messages", "repetiteur_conversation"} <= {table for table, _ in before}
    assert before <= history(project)
    assert "$0.25" in project.conductor("report").stdout


def test_a_paused_run_can_be_read_before_any_start(project, release):
    recording.restore(project, release / "paused")

    for status in (told(project, "status"), told(project, "report")):
        assert (status["state"], status["total"], status["cost_usd"]) == ("stopped", 12, 1.25)
        assert holds(status) == {"pause", "budget_usd"}
        assert {question["task_id"] for question in status["questions"]} == {"asked", "disputed", "task-00"}
        landed = [task for task in status["tasks"] if task["state"] == "complete"]
        assert {task["id"] for task in landed} == {"forced", "verified", "unverified", "redone", "left", "costly"}
        assert {task["id"] for task in landed if task["verified"]} == {"verified", "redone"}
        assert {task["id"] for task in landed if task["forced"]} == {"forced"}
        newest = project.git("log", "-1", "--format=%H", "conductor/plan", "--", "redone")
        assert tasks(status)["redone"]["landing"] == newest
    assert "Only the operator can tell." in project.conductor("status").stdout
    assert "$1.25" in project.conductor("report").stdout
    assert "Lay the groundwork first." in project.conductor("show", "replanned", "--full").stdout
    assert "The verified task spoke." in project.conductor("logs", "verified").stdout
    assert "MergeConflict" in project.conductor("errors").stdout


def test_an_old_question_can_be_answered_before_any_start(project, release):
    recording.restore(project, release / "paused")
    number = project.question("asked")[0]

    project.conductor("answer", str(number), "retry", "--note", "Take the stairs")

    assert project.sql("SELECT answer, note FROM interventions WHERE id = ?", number) == [("retry", "Take the stairs")]
    status = told(project, "status")
    assert {question["task_id"] for question in status["questions"]} == {"disputed", "task-00"}
    assert (holds(status), project.lines("launches")) == ({"pause", "budget_usd"}, [])


def test_a_paused_run_keeps_its_holds_and_questions_and_then_lands_all_that_waited(project, release):
    recording.restore(project, release / "paused")
    before, old_tip, proposal = history(project), tip(project), project.question("disputed")
    project.release()

    daemon = project.launch()
    project.conductor("answer", "asked", "retry", "--note", "Take the stairs")
    project.wait_state("asked", "pending", "fix_proposed")
    assert holds(told(project, "status")) == {"pause", "budget_usd"}
    project.conductor("resume")
    budget_question = project.question("task-00")[0]
    assert holds(told(project, "status")) == {"budget_usd"}
    assert (project.question("disputed"), project.lines("launches"), tip(project)) == (proposal, [], old_tip)

    project.conductor("answer", str(budget_question), "approve", "--note", "10")
    project.conductor("answer", "disputed", "approve")
    project.finish(daemon)

    assert sorted(project.lines("launches")) == ["asked", "disputed", "groundwork", "replanned", "right", "told"]
    assert not project.lines("consultations")
    assert {"left", "right", "======="} <= set(project.lines("conflict"))
    expected = {
        "README": "left\nright",
        "beside": "beside",
        "asked": "draft",
        "disputed": "disputed",
        "groundwork": "groundwork",
        "replanned": "groundwork",
        "told": "heard",
    }
    assert {path: project.landed(path) for path in changes_since(project, old_tip)} == expected
    assert before <= history(project)
    report = told(project, "report")
    assert (report["state"], report["counts"], report["cost_usd"]) == ("finished", {"complete": 12}, 1.25)
    assert tasks(report)["forced"]["forced"] and not tasks(report)["unverified"]["verified"]


def test_a_task_that_was_reverted_and_landed_again_can_be_reverted_once_more(project, release):
    recording.restore(project, release / "paused")
    old_tip = tip(project)
    assert project.landed("redone") == "attempt 2"

    project.conductor("revert", "redone")

    assert changes_since(project, old_tip) == {"redone"}
    assert not project.git("ls-tree", "conductor/plan", "redone")
    assert (project.task("redone"), project.lines("launches")) == ("pending", [])


def test_a_killed_run_can_be_read_before_any_start_and_its_session_goes_on(project, release):
    recording.restore(project, release / "killed")
    recording.start_session(project, release / "killed")
    project.wait_lines("alive")

    status = told(project, "status")

    states = {"owed": "complete", "checking": "verifying", "unsaved": "working", "alive": "working"}
    assert (status["state"], {task["id"]: task["state"] for task in status["tasks"]}) == ("dead", states)
    project.release("finish")
    project.wait_state("alive", "verifying")


@pytest.mark.parametrize("ends_first", [False, True], ids=["session-alive", "session-ended-meanwhile"])
def test_a_killed_run_loses_nothing_and_repeats_nothing_that_was_done(project, release, ends_first):
    recording.restore(project, release / "killed")
    before, old_tip = history(project), tip(project)
    recording.start_session(project, release / "killed")
    project.wait_lines("alive")
    (session,) = project.column("SELECT pid FROM sessions WHERE task_id = 'alive' AND role = 'musician'")

    if ends_first:
        project.release("finish")
        wait_for(lambda: not is_alive(session), "the session to end")
    project.release()
    daemon = project.launch()
    if not ends_first:
        for task_id in ("checking", "unsaved"):
            project.wait_state(task_id, "complete")
        assert is_alive(session)
        project.release("finish")
    project.finish(daemon)

    assert project.lines("launches") == ["alive", "unsaved"]
    assert project.lines("checks"), "the check that was killed must run again"
    assert project.lines("found") == ["hours of work", "installed", "generated", "PORT=8080"]
    assert "A commit of my own" in project.lines("history")
    added = {"checking", "committed", "staged", "untracked", "finished", "before", "after"}
    assert changes_since(project, old_tip) == {*added, "README", "obsolete"}
    assert project.landed("README") == "hello\nedited" and not project.git("ls-tree", "conductor/plan", "obsolete")
    assert sorted(project.landings()) == ["alive", "checking", "owed", "unsaved"]
    assert sorted(line.split()[0] for line in project.lines("accepted")) == ["alive", "checking", "owed", "unsaved"]
    assert f"owed {old_tip}" in project.lines("accepted")
    assert "Lived through the upgrade." in project.messages("alive", "completion")[0]
    assert before <= history(project)
    assert (told(project, "report")["unverified"], project.conductor("errors", "--json").stdout) == (0, "")


def test_a_run_whose_last_check_failed_says_so_before_any_start(project, release):
    recording.restore(project, release / "red")

    status = told(project, "status")
    assert (status["state"], status["exit_code"], status["unverified"]) == ("unfinished", 1, 4)
    assert "test ! -e bug" in project.conductor("report").stdout


def test_a_run_whose_last_check_failed_stays_failed_until_the_branch_is_mended(project, release):
    recording.restore(project, release / "red")
    before, old_tip = history(project), tip(project)

    project.start(expect=1)
    assert tip(project) == old_tip, "its three repairs are spent"

    project.git("switch", "-q", "conductor/plan")
    project.git("rm", "-q", "bug")
    project.git("commit", "-qm", "Mend the bug")
    project.git("switch", "-q", "main")
    project.start()

    assert (project.lines("launches"), changes_since(project, old_tip)) == ([], {"bug"})
    assert told(project, "report")["unverified"] == 0
    assert before <= history(project)


def test_a_reviewed_run_keeps_its_findings_and_verdicts_and_repeats_nothing(reviewed):
    old_tip = tip(reviewed)
    before = told(reviewed, "report")

    reviewed.start()

    for report in (before, told(reviewed, "report")):
        assert (report["state"], report["counts"], report["unverified"]) == ("finished", {"complete": 5}, 0)
        findings = {(each["kind"], each["task_id"]): each for each in report["findings"]}
        assert set(findings) == {("flag", "feature"), ("tests", "careless")}
        assert "I assumed metres." in findings["flag", "feature"]["detail"]
        assert "That test was obsolete." in findings["tests", "careless"]["words"]
        assert [each["verdict"] for each in report["accept"]] == ["met", "met"]
    assert "The feature is in." in reviewed.conductor("report").stdout
    assert (tip(reviewed), reviewed.lines("launches"), reviewed.lines("judgements")) == (old_tip, [], [])


def test_a_reviewed_run_takes_more_work_with_its_notes_and_replaces_what_it_shipped(reviewed):
    before, old_tip = history(reviewed), tip(reviewed)

    reviewed.conductor("add", "One more thing.", "--id", "later")
    reviewed.start()
    reviewed.conductor("ship", "--without", "careless")

    assert (reviewed.lines("launches"), changes_since(reviewed, old_tip)) == (["later"], {"later"})
    assert all(note in (reviewed.out / "prompt").read_text() for note in ("Tests need TZ=UTC.", "Mind the gap"))
    assert reviewed.git("diff", "--name-only", "main", "ship/plan").split() == ["feature", "later", "manual"]
    assert reviewed.git("rev-list", "--count", "main..ship/plan") == "2"
    assert reviewed.landed("feature", "ship/plan") == "second"
    assert before <= history(reviewed)


def test_a_reviewed_runs_task_is_reverted_with_its_revision(reviewed):
    reviewed.conductor("revert", "feature")

    assert not reviewed.git("ls-tree", "conductor/plan", "feature")
    assert reviewed.landed("news") == "news"
