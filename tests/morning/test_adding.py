"""`add`, `revise` and `revert`, alone and in sequence."""

import json

from tests.agents.test_troubles import replaying
from tests.harness import agent, answers, until_released, wait_for


def test_a_revision_has_its_tasks_prompt_diff_and_checks_and_nothing_else_runs_again(morning):
    morning.night()
    added = morning.json("revise", "a", "DO: echo better > a.txt")
    assert added["task_id"] == "a-revision-1"
    assert "conductor start" in added["result"]
    morning.start()
    assert morning.lines("sessions") == ["a", "b", "a-revision-1"]
    assert morning.landed("a.txt") == "better"
    prompt = (morning.out / "prompt-a-revision-1").read_text()
    assert all(part in prompt for part in ("echo first > a.txt", "+first", "test -s a.txt"))
    assert morning.git("log", "-1", "--format=%B", "conductor/plan").endswith("Added: revise\nConductor-For: a")


def test_a_revision_that_changes_nothing_does_not_pass_on_its_tasks_checks(morning):
    morning.night(corrections=0)
    morning.conductor("revise", "a", "DO: true")
    morning.start(expect=1)
    assert morning.failures("a-revision-1") == ["NoChange"]


def test_an_added_task_outlives_an_edit_of_the_plan_and_a_lost_database(morning):
    morning.night()
    morning.conductor("revise", "a", "DO: echo better > a.txt")
    morning.start()
    morning.conductor("add", "DO: cat b.txt > c.txt", "--id", "c", "--needs", "b", "--check", "test -s c.txt")
    morning.plan(*morning.tasks, {"id": "d", "run": "touch d.txt"})
    morning.conductor("amend")
    morning.lose_database()
    morning.start()
    assert morning.lines("sessions") == ["a", "b", "a-revision-1", "c"]
    assert morning.landed("c.txt") == "second"
    assert morning.json("show", "c")["state"] == "complete"
    recorded = morning.sql(
        "SELECT task_id, added_by, coalesce(added_for, '') FROM definitions WHERE added_by <> '' ORDER BY 1"
    )
    assert recorded == [("a-revision-1", "revise", "a"), ("c", "add", "")]


def test_a_revert_takes_back_the_revisions_too_and_strands_what_was_built_on_it(morning):
    morning.night()
    morning.conductor("revise", "a", "DO: echo better > a.txt; touch more.txt")
    morning.start()
    said = morning.conductor("revert", "a").stdout
    assert "its revisions will follow it: a-revision-1; work that stays was built on it: b" in said
    assert morning.files() == ["README", "b.txt", "shared.txt"]
    assert morning.stranded() == ["b"]
    morning.lose_database()
    morning.start()
    assert morning.lines("sessions")[3:] == ["a", "a-revision-1"]
    assert morning.landed("a.txt") == "better"
    assert morning.stranded() == ["b"]
    morning.conductor("revise", "b", "DO: echo again > b.txt")
    morning.start()
    assert morning.stranded() == []


def test_the_revisions_of_a_task_go_when_it_is_reverted_and_skipped(morning):
    morning.night()
    morning.conductor("revise", "b", "DO: echo better > b.txt")
    morning.conductor("revert", "a")
    morning.conductor("revert", "b")
    assert morning.stranded() == []
    morning.conductor("skip", "b")
    assert morning.task("b-revision-1") == "removed"


def test_what_the_repetiteur_added_for_a_task_goes_with_that_task(morning):
    revision = {
        "add": [{"id": "first", "prompt": f"DO: {until_released()}"}],
        "revise": [{"id": "a", "needs": ["first"]}],
    }
    morning.plan({"id": "a", "prompt": "DO: false"}, corrections=0, repetiteur="planner")
    plan = morning.root / "plan.yaml"
    planner = json.dumps(agent(answers(verdict="revise", summary="It needs a step first", **revision)))
    plan.write_text(plan.read_text().replace("agents:\n", f"agents:\n  planner: {planner}\n"))
    daemon = morning.launch()
    wait_for(lambda: "first" in morning.lines("sessions"))
    morning.conductor("skip", "a")
    morning.finish(daemon)
    assert morning.task("first") == "removed"


def test_start_sets_the_daemon_going(morning):
    morning.night()
    assert "The daemon" in morning.conductor("add", "DO: touch c.txt", "--start").stdout
    morning.wait_state("added-1", "complete")


def test_bad_requests_are_refused_with_the_cure_and_change_nothing(morning):
    morning.plan({"id": "a", "prompt": "DO: touch a.txt"}, {"id": "stuck", "run": "false", "corrections": 0})
    morning.start(expect=1)
    for arguments, cure in [
        (("revise", "nobody", "words"), "conductor status --all"),
        (("revise", "a", " "), "say what should change"),
        (("revise", "stuck", "words"), "conductor retry"),
        (("add", ""), "say what the task is to do"),
        (("add", "words", "--id", "a"), "give another --id"),
        (("add", "words", "--id", "task-00"), "task-00"),
        (("add", "words", "--needs", "nobody"), "conductor status --all"),
        (("diff", "nobody"), "conductor status --all"),
        (("answer", "stuck"), "--note"),
        (("answer",), "These are open"),
    ]:
        assert cure in morning.conductor(*arguments, expect=2).stderr
    assert morning.column("SELECT task_id FROM definitions ORDER BY 1") == ["a", "stuck"]


def test_the_shared_workspace_takes_new_tasks_but_has_nothing_to_revise(morning):
    morning.night(workspace="shared")
    for arguments in (("revise", "a", "words"), ("diff",), ("sync",)):
        assert "shared workspace" in morning.conductor(*arguments, expect=2).stderr
    morning.conductor("add", "DO: touch c.txt")
    morning.start()
    assert (morning.root / "c.txt").exists()


def test_revisions_follow_their_task_in_order_after_a_sync_and_a_revert(morning):
    morning.night()
    for text in ("echo second > a.txt", "grep -q second a.txt && echo third > a.txt"):
        morning.conductor("revise", "a", f"DO: {text}")
        morning.start()
    morning.commit("new.txt", "new\n")
    morning.conductor("sync")
    morning.lose_database()
    morning.start()
    morning.conductor("revert", "a")
    assert morning.files() == ["README", "b.txt", "new.txt", "shared.txt"]
    assert morning.json("status")["finding_counts"] == {"stranded": 1, "flag": 1}  # the flag is for the lost database
    assert "a look at 2 findings" in morning.json("runs")["runs"][0]["needs"]
    morning.start()
    assert morning.lines("sessions")[2:] == ["a-revision-1", "a-revision-2", "a", "a-revision-1", "a-revision-2"]
    assert morning.landed("a.txt") == "third"


def test_a_follow_up_is_stranded_when_its_parent_is_reverted(morning):
    morning.plan({"id": "a", "prompt": "Do it."})
    (morning.out / "mend-a").write_text("touch a.txt; musician followup 'DO: test -e a.txt && touch f.txt'")
    morning.start()
    [follow_up] = morning.column("SELECT task_id FROM definitions WHERE added_by = 'followup'")
    morning.conductor("revert", "a")
    assert (morning.stranded(), "f.txt" in morning.files()) == ([follow_up], True)
    (morning.out / "mend-a").write_text("touch a.txt")
    morning.lose_database()
    morning.start()
    assert morning.lines("sessions") == ["a", follow_up, "a"]
    assert morning.stranded() == [follow_up]


def test_a_revision_goes_on_in_its_tasks_conversation(repo):
    replaying(repo, 'echo "$n" > a.txt; pwd >> "$OUT/folders"; play done', tasks="a")
    repo.start()
    repo.conductor("revise", "a", "Count again.")
    repo.start()
    first, second = repo.lines("launches")
    assert "--resume" not in first and "--resume" in second
    assert len(set(repo.lines("folders"))) == 1
    assert "Count again." in repo.lines("prompt")


def test_a_question_about_one_task_of_a_pool_holds_up_no_other(project):
    tasks = ['{"id": "stuck", "run": "false"}', '{"id": "later", "run": "true"}']
    pool = f"""echo '{tasks[0]}'; if [ -e "$OUT/asked" ]; then echo '{tasks[1]}'; fi"""
    project.plan(task_pool=pool, strict=False, corrections=0, jobs=1, operator_wait="1h")
    project.launch()
    project.question("stuck")
    (project.out / "asked").touch()
    wait_for(lambda: project.column("SELECT state FROM orchestration_tasks WHERE task_id = 'later'") == ["complete"])
    assert project.task("stuck") == "awaiting_operator"


def test_a_task_can_be_reverted_after_one_of_its_revisions_was_but_not_from_under_later_work(morning):
    morning.night()
    morning.conductor("revise", "a", "DO: echo more >> a.txt")
    morning.conductor("revise", "a", "DO: touch more.txt")
    morning.conductor("add", "DO: echo more >> b.txt", "--needs", "b")
    morning.start()
    assert "Revert that work first" in morning.conductor("revert", "b", expect=2).stderr
    morning.conductor("revert", "a-revision-1")
    assert morning.stranded() == ["a-revision-2"]
    morning.conductor("revert", "a")
    assert morning.files() == ["README", "b.txt", "shared.txt"]
    assert sorted(morning.stranded()) == ["added-1", "b"]
