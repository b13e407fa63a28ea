"""Criteria in real runs, with commands as the musician and the critic."""

import json
from pathlib import Path

import pytest

from conductor.plan.problems import PlanError
from tests.harness import agent, answers, until_released, wait_for
from tests.plan.samples import load

GREETS = "It greets."
PLAYER = agent('cat > "$OUT/$CONDUCTOR_TASK_ID"; echo work > "$CONDUCTOR_TASK_ID.txt"; echo "Trust me, all is well"')


def says(verdict, number=1):
    return answers(criteria=[{"number": number, "verdict": verdict, "evidence": f"I saw | that it is {verdict}"}])


def stage(project, script, accept=(GREETS,), **settings):
    critic = agent(f'cat > "$OUT/prompt"; pwd >> "$OUT/critics"\n{script}')
    keys = {"agent": "player", "critic": "judge", "agents": {"player": PLAYER, "judge": critic}, **settings}
    project.plan({"id": "a", "prompt": "Write."}, goal="Be polite.", accept=list(accept), **keys)


def report(project):
    return json.loads(project.conductor("report", "--json").stdout)


def verdicts(project):
    return [row["verdict"] for row in report(project)["accept"]]


def test_what_is_unmet_is_repaired_and_a_verdict_is_kept_for_its_tree(repo):
    repo.write(".gitignore", "ready\n")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Ignore")
    script = f"""test -e ready || exit 1; git log >> "$OUT/prompt"; echo spoilt > README
        if [ -e repair-1.txt ]; then {says("met", 2)}else {says("unmet", 2)}fi"""
    accept = [{"text": "It is repaired.", "check": "test -e repair-1.txt"}, GREETS]
    stage(repo, script, accept, for_a_person="Sign it off", setup="touch ready", check="grep -q hello README")
    assert "the goal is met" in repo.start().stdout
    assert (repo.landings(), repo.landed("README")) == (["a", "repair-1"], "hello")
    assert GREETS in (repo.out / "a").read_text()
    assert all(words in (repo.out / "repair-1").read_text() for words in ("that it is unmet", "`test -e repair-1.txt`"))
    heard = (repo.out / "prompt").read_text()
    assert all(words in heard for words in ("Be polite.", f"2. {GREETS}", "+++ b/a.txt", "that it is unmet"))
    assert "Trust me" not in heard
    assert [Path(folder).exists() for folder in repo.lines("critics")] == [False, False]
    facts = report(repo)
    assert facts["accept"][1] == {"text": GREETS, "verdict": "met", "evidence": "I saw | that it is met"}
    assert (facts["findings"], facts["for_a_person"]) == ([], ["Sign it off"])
    assert "Sign it off" not in (repo.out / "a").read_text()
    assert rf"| {GREETS} | met | I saw \| that it is met |" in repo.conductor("report").stdout

    repo.start()
    assert len(repo.lines("critics")) == 2
    repo.conductor("revert", "repair-1")
    assert verdicts(repo) == ["unmet", "unmet"]
    repo.conductor("skip", "repair-1")
    repo.start(expect=1)
    assert "You skipped repair-1" in repo.question("task-00")[1]
    assert len(repo.lines("critics")) == 2


def test_after_three_repairs_the_operator_is_asked_and_the_run_exits_1(repo):
    stage(repo, f"if [ -e repair-4.txt ]; then {says('met')}else {says('unmet')}fi")
    assert "The goal is not met" in repo.start(expect=1).stderr
    assert repo.landings() == ["a", "repair-1", "repair-2", "repair-3"]
    assert [finding["kind"] for finding in report(repo)["findings"]] == ["accept"]
    repo.conductor("answer", str(repo.question("task-00")[0]), "retry", "--note", "Say good morning.")
    repo.start()
    assert "Say good morning." in (repo.out / "repair-4").read_text()
    assert (verdicts(repo), report(repo)["findings"], len(repo.lines("critics"))) == (["met"], [], 5)


def test_a_critic_outlives_the_daemon_and_a_commit_behind_its_back_is_judged_too(repo):
    stage(repo, f"{until_released()}\nif [ -e late ]; then {says('unknown')}else {says('met')}fi", check="true")
    first = repo.launch()
    repo.wait_lines("critics")
    repo.kill(first)
    second = repo.launch()
    repo.release()
    repo.finish(second)
    assert (verdicts(repo), len(repo.lines("critics"))) == (["met"], 1)

    (repo.out / "go").unlink()
    repo.conductor("revise", "a", "Make it rhyme.")
    third = repo.launch()
    repo.wait_lines("critics", 2)
    assert verdicts(repo) == ["unknown"]
    repo.git("switch", "-q", "conductor/plan")
    repo.write("late", "mine")
    repo.git("add", "late")
    repo.git("commit", "-qm", "By hand")
    repo.git("switch", "-q", "main")
    repo.release()
    assert "1 criterion could not be judged" in repo.finish(third)
    assert len(repo.lines("critics")) == 3


def test_new_work_and_an_edit_of_the_criteria_call_the_critic_off(repo):
    stage(repo, f'grep -q "It rhymes" "$OUT/prompt" || {{ {until_released("never")}; }}\n{says("met")}')
    daemon = repo.launch()
    repo.wait_lines("critics")
    repo.conductor("add", "Wave too.")
    repo.wait_lines("critics", 2)
    repo.write("plan.yaml", (repo.root / "plan.yaml").read_text().replace(GREETS, "It rhymes."))
    repo.conductor("amend")
    repo.finish(daemon)
    assert repo.sessions("task-00", "critic", "outcome") == ["stopped", "stopped", "exited"]
    wait_for(lambda: not repo.processes(), "every process to end")


def test_a_repair_is_dropped_when_its_criterion_is_changed(repo):
    stuck = agent('[ "$CONDUCTOR_TASK_ID" = a ] && touch made || musician error "NeedsOperator: it cannot be done"')
    keys = {"agent": "stuck", "agents": {"stuck": stuck}}
    repo.plan({"id": "a", "prompt": "Write."}, accept={"text": "So.", "check": "test -e misspelt"}, **keys)
    repo.start(expect=1)
    repo.plan({"id": "a", "prompt": "Write."}, accept={"text": "So.", "check": "test -e made"}, **keys)
    repo.start()
    assert (repo.task("repair-1"), len(repo.sessions("repair-1")), verdicts(repo)) == ("removed", 1, ["met"])


def test_in_the_shared_workspace_a_critic_that_fails_spoils_nothing_and_approves_nothing(repo):
    script = f'test -e README || exit 0; rm README; [ -e "$OUT/sound" ] || {{ {says("met", 0)}exit; }}\n{says("met")}'
    stage(repo, script, [GREETS, "It waves."], workspace="shared")
    repo.start()
    assert (verdicts(repo), len(repo.lines("critics"))) == (["unknown", "unknown"], 3)
    assert "from 1 to 2" in (repo.out / "prompt").read_text()
    assert "Needs you:** 2 findings" in repo.conductor("report").stdout
    repo.release("sound")
    repo.start()
    assert verdicts(repo) == ["met", "unknown"]
    assert (repo.root / "README").exists()


def test_a_spent_budget_keeps_the_critic_from_starting_and_the_run_from_ending_well(repo):
    stage(repo, says("met"), budget_usd=1)
    plan = repo.root / "plan.yaml"
    repo.write("costly", "#!/bin/sh\ntouch made\n" + answers(cost_usd=2), executable=True)
    plan.write_text(plan.read_text().replace("prompt: Write.", "prompt: Write.\n  agent: costly"))
    flags = ("--set", f"agents.costly.command={repo.root / 'costly'}")
    repo.start(*flags, expect=1)
    assert (repo.lines("critics"), verdicts(repo)) == ([], ["unknown"])
    repo.conductor("answer", str(repo.question("task-00")[0]), "approve", "--note", "5")
    repo.start(*flags)
    assert verdicts(repo) == ["met"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("accept:\n  - The page says: hello", "plan.yaml:2: .*put quotes around"),
        ("accept:\n  - {check: x}", "'accept.text' is missing"),
        ("accept:\n  - {text: x, checks: y}", "did you mean 'check'"),
        ("accept:\n  - So.\n  - {text: x, check: 'if true'}", "plan.yaml:3: check 'if true'"),
        ("critic: nobody", "unknown agent 'nobody'"),
    ],
)
def test_a_slip_in_the_criteria_is_named(text, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with pytest.raises(PlanError, match=words):
        load(text + "\ntasks: [{id: a, run: x}]")
