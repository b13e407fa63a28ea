"""A name or an id is no proof of who is meant, or of who is asking."""

import json
import shlex

import pytest

from tests.harness import agent, answers, until_released

NOT_YOURS = "only its operator may steer it"
ORDERS = ["skip a", "pause", "stop", "answer a skip", "amend", "clean --yes", "start plan.yaml --fresh"]


def tries(*orders, before=""):
    """Commands that note how each order went."""
    return "".join(f'{before} conductor {order} 2>> "$OUT/said"; echo $? >> "$OUT/codes"\n' for order in orders)


def stuck(task_id, **keys):
    return {"id": task_id, "run": "false", "corrections": 0, **keys}


def test_a_musician_can_look_at_its_run_and_cannot_steer_it(project):
    project.plan({"id": "a", "prompt": "Do it."}, agents={"x": agent(tries("status", *ORDERS))}, agent="x")
    project.start()
    assert project.lines("codes") == ["0"] + ["2"] * len(ORDERS)
    assert [NOT_YOURS in line for line in project.lines("said")] == [True] * len(ORDERS)
    assert project.task("a") == "complete" and not project.sql("SELECT 1 FROM requests")


def test_an_agent_that_hides_its_variables_is_known_by_descent(project):
    script = tries("skip a", before='env -i PATH="$PATH" HOME="$HOME"')
    project.plan({"id": "a", "prompt": "Do it."}, agents={"x": agent(script)}, agent="x")
    project.start()
    assert project.lines("codes") == ["2"] and NOT_YOURS in project.lines("said")[0]


@pytest.mark.parametrize("role", ["reviewer", "advisor", "repetiteur"])
def test_an_agent_in_a_helper_role_cannot_steer(project, role):
    helper = agent(tries(f"skip a --db {shlex.quote(str(project.db))}"))
    task = {"id": "a", "prompt": "Do it.", "corrections": 2, "check": "true" if role == "reviewer" else "false"}
    roles = {"advisor": "none", "repetiteur": "none", role: "helper"}
    project.init_git()
    project.plan(task, agents={"x": agent("date +%N >> work"), "helper": helper}, agent="x", **roles)
    project.start(expect=1)
    assert set(project.lines("codes")) == {"2"} and all(NOT_YOURS in line for line in project.lines("said"))


def test_a_run_task_and_a_hook_can_steer(project):
    tasks = [{"id": "a", "run": "conductor skip b"}, stuck("b", needs="a"), stuck("c", needs="d")]
    project.plan(
        *tasks, {"id": "d", "run": until_released(), "needs": "a"}, post_accept=f"{tries('skip c')} touch $OUT/go"
    )
    project.start()
    assert (project.task("b", "skip_reason"), project.task("c", "skip_reason")) == ("operator", "operator")


def test_an_agent_can_run_and_steer_a_run_of_its_own(project):
    project.write("inner.yaml", "operator_wait: 0\ntasks: [{id: i, run: 'false', corrections: 0}]\n")
    script = tries("start inner.yaml", "skip i --run inner")
    project.plan({"id": "a", "prompt": "Do it."}, agents={"x": agent(script)}, agent="x")
    project.start()
    assert project.lines("codes") == ["1", "0"]


def test_a_number_that_could_be_a_task_or_a_question_is_refused(project):
    project.plan(stuck("2"), {"id": "1", "run": "true"})
    project.start(expect=1)
    assert "question 1, which is about 2" in project.conductor("answer", "1", "skip", expect=2).stderr
    assert "No open question" in project.conductor("answer", "1", "skip", "--task", expect=2).stderr
    assert project.column("SELECT answer FROM interventions") == [None]

    (question,) = json.loads(project.conductor("status", "--json").stdout)["questions"]
    said = project.conductor(*shlex.split(question["command"])[1:]).stdout
    assert said.startswith("question 1, about 2, is answered: retry")
    project.conductor("answer", "2", "skip")
    project.start()
    assert project.task("2", "skip_reason") == "operator"


@pytest.mark.parametrize("other", ["p-api", "p-20250101-120000"])
def test_clean_takes_only_the_runs_that_were_set_aside_from_its_own(repo, other):
    repo.plan({"id": "a", "run": "touch work", "check": "false", "corrections": 0}, workspace="worktree")
    for name in ("p", other):
        repo.start("--set", f"name={name}", expect=1)
        repo.start("--set", f"name={name}", "--fresh", expect=1)
    before = {path.parent.name for path in repo.root.glob(".conductor/*/comms.db")}
    repo.conductor("clean", "--run", "p", "--discard", "--yes")
    kept = {path.parent.name for path in repo.root.glob(".conductor/*/comms.db")}
    assert len(before) == 4 and kept == {"p", *(name for name in before if name.startswith(other))}
    for name in kept - {"p"}:
        assert "work" in repo.git("ls-tree", "--name-only", f"refs/conductor/{name}/tasks/a")


def test_a_database_whose_name_ends_in_a_time_is_not_taken_for_one_set_aside(project):
    project.plan(stuck("a"))
    for name in ("x.db", "x.db-20250101-120000"):
        project.start("--db", str(project.out / name), expect=1)
    project.conductor("clean", "--db", str(project.out / "x.db"), "--yes")
    project.conductor("skip", "a", "--db", str(project.out / "x.db-20250101-120000"))


def test_a_task_whose_id_reads_like_a_refusal_is_skipped_with_success(project):
    project.plan(stuck("refused: x"))
    project.start(expect=1)
    assert "refused: x is skipped" in project.conductor("skip", "refused: x").stdout
    assert project.task("refused: x", "skip_reason") == "operator"
    assert not project.column("SELECT result FROM requests")[0].startswith("refused:")


def test_the_command_that_goes_on_keeps_every_override_but_secrets(project):
    project.plan(stuck("a"))
    kept = ["agents.x.command=.venv/agent", "agents.env={command: env prog}"]
    secret = ["agents.x.env.KEY=s3cret", "agents.y={command: prog, env: {KEY: s3cret}}", "notify=true s3cret"]
    project.start(*(word for override in kept + secret for word in ("--set", override)), expect=1)
    command = json.loads(project.conductor("status", "--json").stdout)["command"]
    assert shlex.split(command)[3:] == ["--set", kept[0], "--set", kept[1]]

    refusal = project.conductor("retry", "a", "--start", expect=2).stderr
    assert "--set agents.x.env.KEY=... --set agents.y=... --set notify=..." in refusal and "s3cret" not in refusal
    project.start("--yes", expect=1)
    project.start(expect=1)


def test_status_shows_a_budget_that_was_raised_after_an_approval(project):
    tasks = [{"id": "a", "prompt": "Do it."}, {"id": "b", "prompt": "Do it.", "needs": "a"}]
    project.plan(*tasks, agents={"x": agent(answers(summary="Done.", cost_usd=2))}, agent="x", budget_usd=1)
    project.start(expect=1)
    project.conductor("answer", "1", "approve", "--note", "5")
    for flags, budget in (((), 5), (("--set", "budget_usd=50"), 50)):
        project.start(*flags)
        assert json.loads(project.conductor("status", "--json").stdout)["budget_usd"] == budget
