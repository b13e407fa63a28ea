"""An edit of the plan, beside what the Repetiteur and the operator have already changed."""

import json

import pytest

from tests.harness import agent, answers

KEEPS_PROMPT = 'cat > "$OUT/prompt"'


def definition(project, task_id):
    return json.loads(project.column("SELECT definition FROM definitions WHERE task_id = ?", task_id)[0])


def only_once(answer):
    """A Repetiteur that gives this answer, and from then on passes the task to the operator."""
    escalates = answers(verdict="escalate", summary="Over to you.")
    return agent(f'cat > "$OUT/report"; if mkdir "$OUT/revised"; then {answer}else {escalates}fi')


def test_an_edit_of_needs_keeps_the_prerequisite_that_a_revision_added(project):
    revision = answers(verdict="revise", add=[{"id": "first", "prompt": "x"}], revise=[{"id": "a", "needs": ["first"]}])
    agents = {"w": agent("test $CONDUCTOR_TASK_ID = b"), "p": only_once(revision)}
    settings = {"agents": agents, "agent": "w", "repetiteur": "p", "corrections": 0}
    project.plan({"id": "a", "prompt": "x"}, {"id": "b", "prompt": "x"}, **settings)
    project.start(expect=1)
    project.plan({"id": "a", "prompt": "x", "needs": "b"}, {"id": "b", "prompt": "x"}, **settings)
    project.conductor("amend")
    assert definition(project, "a")["needs"] == ["b", "first"]
    assert "no task changed" in project.conductor("amend").stdout


def test_an_edit_that_makes_a_cycle_with_a_revision_is_refused(project):
    agents = {"w": agent("false"), "p": only_once(answers(verdict="revise", revise=[{"id": "b", "needs": ["a"]}]))}
    settings = {"agents": agents, "agent": "w", "repetiteur": "p", "corrections": 0, "jobs": 1}
    gate = {"id": "gate", "run": "true", "needs": "a"}
    project.plan({"id": "a", "prompt": "x"}, gate, {"id": "b", "prompt": "x", "needs": "gate"}, **settings)
    project.start(expect=1)
    project.plan({"id": "a", "prompt": "x", "needs": "b"}, {"id": "b", "prompt": "y"}, **settings)
    assert "cycle" in project.conductor("amend", expect=2).stderr
    assert definition(project, "b")["prompt"] == "x"


def test_an_approval_keeps_an_edit_that_was_made_while_the_revision_waited(project):
    revision = answers(verdict="revise", revise=[{"id": "a", "run": "true"}, {"id": "b", "priority": 3}])
    settings = {"agents": {"p": only_once(revision)}, "repetiteur": "p", "corrections": 0}
    project.plan({"id": "a", "run": "false"}, {"id": "b", "run": "touch old", "needs": "a"}, **settings)
    project.start(expect=1)
    project.plan({"id": "a", "run": "false"}, {"id": "b", "run": "touch new", "needs": "a"}, **settings)
    project.conductor("amend")
    project.conductor("answer", "a", "approve")
    project.start()
    assert (project.root / "new").exists() and not (project.root / "old").exists()
    assert definition(project, "b")["priority"] == 3


def test_helpers_are_told_of_protect_and_approve_grants_the_files_that_were_proposed(repo):
    grant = answers(verdict="revise", summary="The fixture is stale.", revise=[{"id": "a", "files": ["tests/data"]}])
    agents = {
        "w": agent(f"{KEEPS_PROMPT}; mkdir -p tests; echo new > tests/data"),
        "owl": agent('cat > "$OUT/advice"\n' + answers(verdict="escalate", root_cause="It needs tests/data.")),
        "p": only_once(grant),
        "r": agent('cat > "$OUT/review"\n' + answers(verdict="approve")),
    }
    roles = {"agent": "w", "advisor": "owl", "repetiteur": "p", "reviewer": "r"}
    repo.plan({"id": "a", "prompt": "Renew the data."}, agents=agents, protect="tests/**", **roles)
    repo.start(expect=1)
    assert "`files` of 'a' to [\"tests/data\"]" in repo.question("a")[1] and repo.landings() == []
    assert any("protected path" in line and "`files`" in line for line in repo.lines("report"))

    repo.conductor("answer", "a", "approve")
    repo.start()
    assert repo.landed("tests/data") == "new"
    assert all("- tests/**" in repo.lines(name) for name in ("advice", "report", "review", "prompt"))
    prompt = "\n".join(repo.lines("prompt"))
    assert "`files` are: tests/data" in prompt and "Take each back" not in prompt and "Put those" not in prompt


def test_a_question_about_capabilities_goes_once_the_plan_has_an_agent_with_them(project):
    task = {"id": "a", "prompt": "Look.", "requires": "eyes"}
    project.plan(task, agents={"w": agent("true")}, agent="w", operator_wait="1h")
    daemon = project.launch()
    project.question("a")
    project.plan(task, agents={"w": agent("true", provides="eyes")}, agent="w", operator_wait="1h")
    project.conductor("amend")
    project.finish(daemon)


def plan_with_added_tasks(project, *more):
    """`a` gets the prerequisite `a+`, which fails and gets `a++`, which fails too."""
    planner = agent(
        """test $CONDUCTOR_TASK_ID = a++ && exec echo '{"verdict": "escalate"}'
        echo '{"verdict": "revise", "add": [{"id": "'$CONDUCTOR_TASK_ID'+", "prompt": "Try."}],' \\
             '"revise": [{"id": "'$CONDUCTOR_TASK_ID'", "needs": ["'$CONDUCTOR_TASK_ID'+"]}]}'"""
    )
    agents = {"w": agent("false"), "p": planner}
    project.plan({"id": "other", "run": "true"}, *more, agents=agents, agent="w", repetiteur="p", corrections=0)


@pytest.mark.parametrize(
    ("skipped", "states"),
    [("a", ["skipped", "removed", "removed"]), ("a+", ["pending", "skipped", "removed"]), (None, ["removed"] * 3)],
)
def test_a_task_that_was_added_for_another_goes_when_that_one_is_skipped_or_taken_out(project, skipped, states):
    plan_with_added_tasks(project, {"id": "a", "prompt": "Try."})
    project.start(expect=1)
    if skipped:
        project.conductor("skip", skipped)
    else:
        plan_with_added_tasks(project)
        project.conductor("amend")
    assert [project.task(task_id) for task_id in ("a", "a+", "a++")] == states
    assert not project.column("SELECT id FROM interventions WHERE closed_at IS NULL")


def test_an_added_task_stays_while_another_needs_it(project):
    revise = [{"id": "a", "needs": ["first"]}, {"id": "b", "needs": ["a", "first"]}]
    revision = answers(verdict="revise", add=[{"id": "first", "prompt": "x"}], revise=revise)
    settings = {"agents": {"w": agent("false"), "p": only_once(revision)}, "agent": "w", "repetiteur": "p"}
    project.plan({"id": "a", "prompt": "x"}, {"id": "b", "prompt": "x", "needs": "a"}, corrections=0, **settings)
    project.start(expect=1)
    project.conductor("skip", "a")
    assert project.question("first") and project.task("first") != "removed"


def checklist(repo, text):
    worker = json.dumps('echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"; touch $CONDUCTOR_SESSION_ID')
    repo.write("conductor.toml", f'name = "plan"\nagent = "w"\nagents.w.command = {worker}\n')
    repo.write("TODO.md", text)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Plan")


def test_a_merged_item_that_is_unticked_again_is_named_with_the_way_to_run_it(repo):
    checklist(repo, "- [ ] Buy flour\n- [ ] Bake\n")
    repo.start(plan="TODO.md")
    flour, bake = repo.lines("launches")
    repo.git("merge", "conductor/plan")
    repo.write("TODO.md", "- [x] Buy flour\n- [ ] Bake\n")
    done = repo.start(plan="TODO.md")
    said = " ".join((done.stdout + done.stderr).split())
    assert f"not ticked in TODO.md: {bake}. " in said and f"--from {bake}" in said
    repo.start("--from", bake, plan="TODO.md")
    assert repo.lines("launches") == [flour, bake, bake]


def test_an_item_that_only_its_tick_had_completed_runs_once_it_is_unticked(repo):
    checklist(repo, "- [x] Buy flour\n- [ ] Bake\n")
    repo.start(plan="TODO.md")
    repo.write("TODO.md", "- [ ] Buy flour\n- [ ] Bake\n")
    repo.start(plan="TODO.md")
    assert len(set(repo.lines("launches"))) == len(repo.landings()) == 2
