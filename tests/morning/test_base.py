"""The base, `sync`, and the life of a branch after it was merged."""

import json
import time

import pytest

from tests.harness import until_released, wait_for
from tests.morning.conftest import OBEYS

BRANCH = "conductor/plan"


def parents(morning):
    return morning.git("log", "-1", "--format=%P", BRANCH).split()


def test_a_clean_sync_calls_no_agent_and_no_reader_takes_the_bases_commits_for_the_runs(morning):
    morning.commit("tests/test_old.py", "one\n")
    morning.night(protect=["tests/**"])
    assert morning.json("sync")["task_id"] is None
    morning.commit("tests/test_old.py", "two\n")
    morning.git("add", "plan.yaml")
    morning.git("commit", "-qm", "From another run\n\nConductor-Task: stranger\nConductor-Run: plan")
    morning.git("switch", "-qc", "elsewhere", "HEAD~2")
    morning.git("checkout", "main", "plan.yaml")
    assert morning.json("status")["base"] == {"ref": "main", "behind": 2}
    assert "still merges" in morning.conductor("report").stdout
    before = morning.git("rev-parse", BRANCH, "main").split()
    assert morning.json("sync")["task_id"] == "sync-1"
    assert "main has moved on by 2 commits" in morning.start().stdout
    assert parents(morning) == before
    assert morning.git("diff", "--name-only", "main", BRANCH).split() == ["a.txt", "b.txt"]
    report = morning.json("report")
    assert (report["tests"], report["findings"], report["base"]["behind"]) == ([], [], 0)
    assert before[1][:12] in report["next"]["See the diff"]
    assert "test_old" not in morning.conductor("diff").stdout
    assert "undo the base's work" in morning.conductor("revert", "sync-1", expect=2).stderr
    morning.lose_database()
    morning.start()
    assert morning.lines("sessions") == ["a", "b"]
    assert morning.column("SELECT task_id FROM definitions ORDER BY 1") == ["a", "b", "sync-1"]
    assert parents(morning) == before


def test_a_conflict_goes_to_an_agent_who_cannot_lose_the_rest_of_the_merge(morning):
    morning.night()
    morning.commit("a.txt", "theirs\n")
    morning.commit("new.txt", "new\n")
    assert "no longer merges: a.txt" in " ".join(morning.conductor("status").stdout.split())
    (morning.out / "mend-sync-1").write_text("grep -q '<<<<' a.txt && (echo first; echo theirs) > a.txt && rm new.txt")
    morning.conductor("sync")
    morning.start()
    assert (morning.landed("a.txt"), morning.landed("new.txt")) == ("first\ntheirs", "new")
    assert parents(morning)[1] == morning.git("rev-parse", "main")
    assert morning.lines("sessions") == ["a", "b", "sync-1"]


@pytest.mark.parametrize("database", ["kept", "lost"])
def test_a_sync_during_a_landing_is_checked_with_it_and_mended(morning, database):
    wait = f"if [ -e a.txt ]; then echo >> $OUT/checking; {until_released()}; fi"
    check = f"{wait}; ! grep -qs old a.txt || test ! -e renamed"
    writes = "DO: if [ -e renamed ]; then echo new; else echo old; fi > a.txt"
    morning.plan({"id": "a", "prompt": writes}, check=check, jobs=2)
    (morning.out / "mend-sync-1").write_text("echo new > a.txt")
    daemon = morning.launch()
    morning.wait_lines("checking")
    morning.commit("renamed", "")
    morning.conductor("sync")
    morning.wait_state("sync-1", "verifying")
    morning.kill(daemon)
    if database == "lost":
        morning.lose_database()
    morning.release()
    morning.start()
    assert morning.git("diff", "--name-only", "main", BRANCH).split() == ["a.txt"]
    assert morning.landed("a.txt") == "new"


def test_with_no_agent_a_conflict_waits_for_the_operator(morning):
    morning.project.plan(
        {"id": "a", "run": "echo ours > a.txt"}, workspace="worktree", base=morning.git("rev-parse", "@")
    )
    morning.start()
    morning.commit("a.txt", "theirs\n")
    assert morning.json("status")["base"] is None
    assert "--base BRANCH" in morning.conductor("sync", expect=2).stderr
    assert "not a commit" in morning.conductor("sync", "--base", "nowhere", expect=2).stderr
    morning.conductor("sync", "--base", "main")
    morning.start(expect=1)
    (morning.root / morning.task("sync-1", "workspace") / "a.txt").write_text("both\n")
    morning.conductor("answer", "sync-1", "fix_applied")
    morning.start()
    assert (morning.landed("a.txt"), parents(morning)[1]) == ("both", morning.git("rev-parse", "main"))


@pytest.mark.parametrize("where", ["main", "upstream"])
def test_a_squashed_branch_is_cut_again_and_its_tasks_stay_finished(morning, where):
    morning.night()
    morning.git("switch", *(["-c", "upstream"] if where == "upstream" else ["main"]))
    morning.git("merge", "--squash", BRANCH)
    morning.git("commit", "-qm", "The night's work")
    morning.git("branch", "-D", BRANCH)
    if where == "upstream":
        morning.git("branch", "--set-upstream-to", "upstream", "main")
    morning.conductor("revise", "a", "DO: echo better > a.txt")
    assert f"cut again from {where}" in morning.start().stdout
    assert morning.conductor("diff").stdout.count("diff --git") == 1
    if where == "upstream":
        assert "1 commit behind upstream" in morning.json("status")["base_news"][0]
    else:
        morning.lose_database()
        morning.start()
        assert morning.lines("sessions") == ["a", "b", "a-revision-1"]


def test_a_marker_of_the_first_release_leads_to_the_branch_that_was_checked_out(morning):
    morning.night()
    marker = "refs/conductor/plan/marker"
    morning.env["GIT_COMMITTER_DATE"] = f"@{int(time.time()) + 3600} +0000"
    morning.git("switch", "-qc", "later")
    del morning.env["GIT_COMMITTER_DATE"]
    old = morning.git("commit-tree", "main^{tree}", "-p", "main", "-m", "Conductor's run 1 starts here")
    morning.git("update-ref", marker, old)
    assert morning.json("status")["base"] == {"ref": "main", "behind": 0}


def test_another_plan_under_a_finished_runs_name_is_told_of_fresh(morning):
    morning.project.plan({"id": "old", "run": "true"})
    morning.start()
    morning.project.plan({"id": "new", "run": "true"})
    said = " ".join(morning.start().stdout.split())
    assert "shares no task" in said and "--fresh" in said


@pytest.mark.parametrize("wanted", [True, False])
def test_the_machine_is_kept_awake_until_the_daemon_is_gone(project, wanted):
    tool = project.root.parent / "bin/caffeinate"
    tool.write_text('#!/bin/sh\necho "$1" >> "$OUT/awake"; shift; "$@"; echo released >> "$OUT/awake"\n')
    tool.chmod(0o755)
    project.plan({"id": "a", "run": until_released()}, keep_awake=wanted)
    daemon = project.launch()
    project.wait_state("a", "working")
    project.wait_lines("awake", int(wanted))
    project.kill(daemon)
    wait_for(lambda: project.lines("awake") == (["-i", "released"] if wanted else []))


def test_a_conflict_can_be_resolved_in_the_plan_and_in_a_protected_file_even_with_strict(morning):
    morning.commit("plan.md", "- [ ] DO: echo ours > shared.txt\n")
    settings = f'agent = "obeys"\nstrict = true\n[agents.obeys]\ncommand = {json.dumps(OBEYS["command"])}\n'
    morning.commit("conductor.toml", settings)
    morning.start(plan="plan.md")
    morning.commit("conductor.toml", 'protect = ["shared.txt"]\n' + settings)
    morning.commit("shared.txt", "theirs\n")
    morning.commit("plan.md", "- [ ] DO: echo ours > shared.txt\n\nA remark.\n")
    (morning.out / "mend-sync-1").write_text(
        "echo both > shared.txt; printf '%s\n' '- [x] DO: echo ours > shared.txt' '' 'A remark.' > plan.md"
    )
    morning.conductor("sync")
    assert "let sync-1 finish" in morning.json("status")["base_news"][0]
    morning.start(plan="plan.md")
    assert morning.failures("sync-1") == ["MergeConflict"]
    assert morning.landed("shared.txt") == "both"
    assert morning.landed("plan.md").splitlines() == ["- [x] DO: echo ours > shared.txt", "", "A remark."]


def test_a_merge_stays_whole_when_all_that_its_musician_wrote_is_junk(morning):
    morning.plan({"id": "a", "prompt": "DO: touch a.txt"}, check='test ! -e new.txt || test -e "$OUT/mended"')
    morning.start()
    morning.commit("new.txt", "new\n")
    (morning.out / "mend-sync-1").write_text('mkdir __pycache__; touch __pycache__/a.pyc "$OUT/mended"')
    morning.conductor("sync")
    morning.start()
    assert morning.git("diff", "--name-only", "main", BRANCH).split() == ["a.txt"]


def test_the_operator_may_settle_a_stuck_sync_by_merging_on_the_branch(morning):
    morning.project.plan({"id": "a", "run": "echo ours > a.txt"}, workspace="worktree")
    morning.start()
    morning.commit("a.txt", "theirs\n")
    morning.conductor("sync")
    morning.start(expect=1)
    morning.git("switch", "-q", BRANCH)
    morning.git("merge", "-Xtheirs", "main", "-m", "By hand")
    morning.git("switch", "-q", "main")
    morning.conductor("answer", "sync-1", "fix_applied")
    morning.start()
    assert morning.git("log", "-1", "--format=%s", BRANCH) == "By hand"


def test_a_sync_that_brings_back_reverted_work_says_so(morning):
    morning.plan({"id": "a", "prompt": "DO: echo first > a.txt"})
    morning.start()
    morning.git("merge", "--squash", BRANCH)
    morning.git("commit", "-qm", "Squash")
    for command in (["revert", "a"], ["skip", "a"], ["sync"]):
        morning.conductor(*command)
    morning.start()
    [finding] = morning.json("report")["findings"]
    assert (finding["task_id"], finding["path"]) == ("sync-1", "a.txt") and "what was reverted" in finding["detail"]


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_nobody_is_told_to_merge_what_the_base_has(morning, how):
    morning.night()
    assert "Merge it" in morning.conductor("report").stdout

    morning.git("merge", "--no-commit", how, BRANCH)
    morning.git("commit", "-qm", "Take the night's work")

    for said in (morning.conductor("report").stdout, morning.start().stdout):
        assert "See the diff" in said and "Merge it" not in said
