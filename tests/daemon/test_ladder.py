"""Retries, relaunches, five corrections, the Repetiteur, and the operator last."""

import json
import sqlite3

import pytest

from tests.harness import agent, answers, is_alive, until_released
from tests.records import records

COUNT = 'echo x >> "$OUT/launches"'
WORKS_ONCE_READY = agent("case $CONDUCTOR_TASK_ID in prepare) touch ready;; *) test -e ready;; esac")
ADDS_PREREQUISITE = answers(
    verdict="revise",
    summary="prepare first",
    add=[{"id": "prepare", "prompt": "Get ready."}],
    revise=[{"id": "build", "needs": ["prepare"]}],
)


def test_a_task_that_always_fails_gets_five_corrections_the_repetiteur_and_one_question(project):
    project.plan(
        {"id": "bad", "run": f"{COUNT}; echo the $((6 * 7)) is missing; exit 1"},
        {"id": "good", "run": "true"},
        {"id": "after", "run": "true", "needs": "bad"},
    )
    project.start(expect=1)

    assert len(project.lines("launches")) == 6
    fixes = project.messages("bad", "fix_proposal")
    assert [fix.partition(".")[0] for fix in fixes] == [f"Correction {n} of 5" for n in range(1, 6)]
    assert all("the 42 is missing" in fix and "status 1" in fix for fix in fixes)
    assert "Already tried" in fixes[1] and "same failure 5 times" in fixes[4]
    assert len(project.sessions("bad", "repetiteur")) == 1
    conversation = project.sql("SELECT sender, message FROM repetiteur_conversation ORDER BY id")
    assert [sender for sender, _ in conversation] == ["task-00", "repetiteur"]
    assert "the 42 is missing" in conversation[0][1]
    assert project.column("SELECT task_id FROM interventions") == ["bad"]
    assert project.sql(
        "SELECT state, skip_reason, corrections, worked_by FROM orchestration_tasks WHERE task_id = 'bad'"
    ) == [("skipped", "unanswered", 5, "musician-bad-S6")]
    assert (project.task("good"), project.task("after"), project.task("task-00")) == ("complete", "pending", "exited")


@pytest.mark.parametrize(("ending", "launches"), [("kill -9 $$", 8), ("exit 139", 8), ("exit 75", 9)])
def test_crashes_and_transient_failures_have_counts_of_their_own(project, ending, launches):
    project.plan({"id": "a", "run": f"{COUNT}; {ending}"})
    project.start(expect=1)
    assert len(project.lines("launches")) == launches
    assert len(project.messages("a", "fix_proposal")) == 5
    assert len(project.messages("a", "resumption" if launches == 9 else "handoff")) == launches - 6


def test_waits_double_and_the_first_relaunch_has_none(project):
    project.plan({"id": "slow", "run": "exit 75"}, {"id": "dead", "run": "kill -9 $$"}, backoff="100ms", corrections=0)
    project.start(expect=1)
    assert project.failures("slow", "delay") == pytest.approx([0.105, 0.21, 0.42, 0], rel=0.05)
    assert project.failures("dead", "delay") == pytest.approx([0, 0.105, 0], rel=0.05)


def test_output_that_only_mentions_an_error_name_does_not_classify_it(project):
    project.plan({"id": "a", "run": "echo OutOfMemoryError: RateLimitExceeded; exit 1"}, corrections=1)
    project.start(expect=1)
    assert project.failures("a", "type") == ["recoverable", "recoverable"]


def test_a_command_finds_its_fix_in_a_file(project):
    project.plan({"id": "a", "run": 'test -n "$CONDUCTOR_FIX" && cp "$CONDUCTOR_FIX" "$OUT/fix"'})
    project.start()
    assert project.lines("fix")[0] == "Correction 1 of 5."


def test_a_rule_runs_its_command_and_is_not_tried_twice_on_one_error(project):
    rules = [
        {"match": "no cake", "fix": "Buy one.", "run": 'echo "$CONDUCTOR_ROLE" >> "$OUT/shopping"'},
        {"match": "no cake", "fix": "Bake one.", "run": "touch cake"},
    ]
    project.plan({"id": "a", "run": "test -e cake || { echo no cake; exit 1; }"}, fixes=rules)
    project.start()
    first, second = project.messages("a", "fix_proposal")
    assert "Fix: Buy one." in first and "Fix: Bake one." in second
    assert project.lines("shopping") == ["hook"]


def test_a_rule_reclassifies_an_error(project):
    project.plan(
        {"id": "a", "run": "echo port busy; exit 1"}, fixes=[{"match": "busy", "type": "transient"}], corrections=0
    )
    project.start(expect=1)
    assert project.failures("a", "response") == ["retry", "retry", "retry", "escalate"]


def test_the_advisor_is_asked_from_the_second_failure_and_its_prompt_holds_the_evidence(project):
    advisor = agent('cat >> "$OUT/asked"\n' + answers(verdict="fix", root_cause="It is dark.", fix="Open sesame."))
    run = 'grep -qs "Open [s]esame" "${CONDUCTOR_FIX:-/none}" || { echo door $((1 + 1)) is shut; exit 1; }'
    project.plan({"id": "a", "run": run}, agents={"owl": advisor}, advisor="owl")
    project.start()
    assert len(project.sessions("a", "advisor")) == 1
    assert "door 2 is shut" in project.lines("asked")
    assert "Root cause: It is dark." in project.messages("a", "fix_proposal")[1]


def test_an_advisor_may_send_a_task_to_the_repetiteur(project):
    advisor = agent(answers(verdict="escalate", root_cause="Another task is wrong."))
    project.plan({"id": "a", "run": "musician error 'Stuck: help'"}, agents={"owl": advisor}, advisor="owl")
    project.start(expect=1)
    assert (project.messages("a", "fix_proposal"), project.task("a", "corrections")) == ([], 0)
    assert "Another task is wrong." in project.column("SELECT message FROM repetiteur_conversation")[0]


@pytest.mark.parametrize(("script", "tries"), [("echo nonsense", 3), ("exit 75", 3), ("no-such-program", 1)])
def test_when_the_advisor_fails_the_evidence_is_the_fix(project, script, tries):
    advisor = agent(f'cat >> "$OUT/asked"; {script}')
    project.plan({"id": "a", "run": "musician error 'Stuck: no ladder'"}, agents={"owl": advisor}, advisor="owl")
    project.start()
    assert len(project.sessions("a", "advisor")) == tries
    assert "no ladder" in project.messages("a", "fix_proposal")[0]
    assert ("## Your last answer could not be used" in project.lines("asked")) == (script == "echo nonsense")


def test_a_revision_adds_a_missing_prerequisite(project):
    agents = {"worker": WORKS_ONCE_READY, "planner": agent('cat > "$OUT/asked"\n' + ADDS_PREREQUISITE)}
    project.plan(
        {"id": "build", "prompt": "Build it."}, agents=agents, agent="worker", repetiteur="planner", corrections=1
    )
    before = (project.root / "plan.yaml").read_text()
    project.start()
    assert (project.task("prepare"), project.task("build"), project.task("build", "corrections")) == (
        "complete",
        "complete",
        0,
    )
    assert "# Blocker report: build" in project.lines("asked")
    assert (project.root / "plan.yaml").read_text() == before
    project.start()  # the file lacks the added task, which does not take it out
    assert project.task("prepare") == "complete"


def test_a_revision_that_weakens_a_check_waits_for_approval(project):
    planner = agent(answers(verdict="revise", summary="easier", revise=[{"id": "a", "check": "true"}]))
    project.plan({"id": "a", "run": "true", "check": "false"}, agents={"p": planner}, repetiteur="p", corrections=0)
    project.start(expect=1)
    assert json.loads(project.column("SELECT definition FROM definitions")[0])["check"] == ["false"]
    _, text, choices = project.question("a")
    assert "`check`" in text and "approve" in choices

    project.conductor("answer", "a", "approve")
    project.start()
    assert project.task("a") == "complete"


def test_an_invalid_revision_goes_back_to_its_agent(project):
    cycle = answers(verdict="revise", revise=[{"id": "build", "needs": ["nowhere"]}])
    planner = agent(f"if grep -q 'could not be used'; then {ADDS_PREREQUISITE}else {cycle}fi")
    agents = {"worker": WORKS_ONCE_READY, "planner": planner}
    project.plan(
        {"id": "build", "prompt": "Build."}, agents=agents, agent="worker", repetiteur="planner", corrections=0
    )
    project.start()
    assert "nowhere" in project.column("SELECT message FROM repetiteur_conversation ORDER BY id")[2]


def test_the_last_consultation_waits_and_added_tasks_share_the_count(project):
    planner = agent(
        """echo '{"verdict": "revise", "add": [{"id": "'$CONDUCTOR_TASK_ID'+", "prompt": "Try."}],' \\
                '"revise": [{"id": "'$CONDUCTOR_TASK_ID'", "needs": ["'$CONDUCTOR_TASK_ID'+"]}]}'"""
    )
    agents = {"worker": agent("exit 1"), "planner": planner}
    project.plan({"id": "a", "prompt": "Try."}, agents=agents, agent="worker", repetiteur="planner", corrections=0)
    project.start(expect=1)
    assert project.column("SELECT task_id FROM sessions WHERE role = 'repetiteur'") == ["a", "a+", "a++"]
    assert "last consultation" in project.question("a++")[1]


def test_alternatives_are_tried_in_order_and_spend_no_consultation(project):
    ways = [{"run": 'echo second >> "$OUT/ways"; false'}, {"run": 'echo third >> "$OUT/ways"'}]
    project.plan({"id": "a", "run": "false", "alternatives": ways}, corrections=0, consultations=0)
    project.start()
    assert project.lines("ways") == ["second", "third"]


def test_an_optional_task_is_skipped_and_its_dependants_are_told(project):
    project.plan(
        {"id": "extra", "run": "false", "optional": True},
        {"id": "after", "run": 'cp "$CONDUCTOR_PROMPT" "$OUT/prompt"', "needs": "extra"},
        corrections=0,
    )
    project.start()
    assert project.task("extra", "skip_reason") == "optional"
    assert any("extra" in line and "SKIPPED" in line for line in project.lines("prompt"))
    assert project.events("degraded") and not project.column("SELECT id FROM interventions")


def test_a_once_task_is_never_repeated_without_the_operator(project):
    project.plan({"id": "pay", "run": f"{COUNT}; exit 75", "once": True})
    project.start(expect=1)
    project.start(expect=1)
    assert len(project.lines("launches")) == 1
    assert len(project.column("SELECT id FROM interventions")) == 2
    project.conductor("answer", "pay", "fix_applied")
    project.start()
    assert len(project.lines("launches")) == 1


def test_a_musician_can_ask_for_the_operator_and_hears_the_answer(project):
    run = 'grep -qs "use blue" "${CONDUCTOR_FIX:-/none}" || musician error "NeedsOperator: which colour?"'
    project.plan({"id": "a", "run": run}, operator_wait="5m")
    daemon = project.launch()
    number, text, _ = project.question("a")
    assert "which colour?" in text
    assert not is_alive(project.sessions("a", column="pid")[0])
    with pytest.raises(sqlite3.IntegrityError, match="one of the choices"):
        project.sql("UPDATE interventions SET answer = 'maybe'")
    project.sql("UPDATE interventions SET answer = 'retry', note = 'use blue' WHERE id = ?", number)
    project.finish(daemon)
    assert not project.sessions("a", "repetiteur")


@pytest.mark.parametrize(
    ("words", "status", "state"),
    [
        (["skip_task"], 0, "skipped"),
        (["use_alternative", "--note", "true"], 0, "complete"),
        (["abort"], 3, "awaiting_operator"),
    ],
)
def test_answers_given_while_no_daemon_runs_are_acted_on_first(project, words, status, state):
    project.plan({"id": "a", "run": f"{COUNT}; false"}, corrections=0)
    project.start(expect=1)
    project.conductor("answer", "1", *words)
    project.start(expect=status)
    assert (project.task("a"), len(project.lines("launches"))) == (state, 1)


def test_an_answer_that_does_not_fit_is_refused(project):
    project.plan({"id": "a", "run": "false"}, corrections=0)
    project.start(expect=1)
    assert "retry, fix_applied" in project.conductor("answer", "a", "approve", expect=2).stderr
    assert "--note" in project.conductor("answer", "a", "use_alternative", expect=2).stderr
    assert "1 (a)" in project.conductor("answer", "b", "skip", expect=2).stderr


def test_after_fix_applied_a_failure_goes_straight_back_to_the_operator(project):
    project.plan({"id": "a", "run": "musician error 'NeedsOperator: help'"})
    project.start(expect=1)
    project.conductor("answer", "a", "use_alternative", "--note", f"{COUNT}; false")
    project.start(expect=1)
    project.conductor("answer", "a", "fix_applied")
    project.start(expect=1)
    assert len(project.lines("launches")) == 7


def test_starting_again_gives_an_unanswered_task_fresh_counts(project):
    project.plan({"id": "a", "run": f"{COUNT}; test -e cure"}, corrections=1)
    project.start(expect=1)
    project.start(expect=1)
    assert len(project.lines("launches")) == 4
    project.write("cure", "")
    project.start()
    assert not project.column("SELECT id FROM interventions WHERE closed_at IS NULL")


@pytest.mark.parametrize(
    "alarm",
    [
        "musician error 'DataCorruptionError: the index is wrong'",
        """python -c "import os, sqlite3; db = sqlite3.connect(os.environ['CONDUCTOR_DB']); db.execute('''INSERT INTO
        orchestration_messages (task_id, message, message_type) VALUES ('bad', 'the index is wrong', 'emergency')''')
db.commit()"; sleep 600""",
    ],
    ids=["critical error", "emergency"],
)
def test_a_critical_error_halts_the_run_and_the_next_start_goes_on(project, alarm):
    project.plan(
        {"id": "busy", "run": f'echo $$ >> "$OUT/busy"; {until_released()}'},
        {"id": "bad", "run": f'test -e "$OUT/go" && exit; {until_released("busy")}; {alarm}'},
    )
    assert "the index is wrong" in project.start(expect=3).stderr
    assert not project.processes()
    assert project.task("busy") == "exit_requested" and not project.failures("busy")
    assert list((records(project) / "backups").glob("*.db"))
    project.release()
    project.start()


def test_a_failing_check_is_corrected_and_only_a_passing_one_completes_the_task(project):
    task = {"id": "a", "run": "echo x >> work", "check": ["true", 'test "$(wc -l < work)" = 2']}
    project.plan(task, check='echo "$CONDUCTOR_ROLE" >> "$OUT/plan-check"')
    project.start()
    assert project.failures("a") == ["CheckFailed"]
    assert "wc -l" in project.failures("a", "message")[0]
    assert project.lines("plan-check") == ["check", "check"]  # on the base, and once the task's own check had passed
    assert project.task("a", "verified") == 1


def test_a_check_that_crashes_runs_again_without_the_task(project):
    project.plan({"id": "a", "run": COUNT, "check": "test -e seen || { touch seen; kill -9 $$; }"})
    project.start()
    assert (len(project.lines("launches")), len(project.sessions("a", "check")), project.failures("a")) == (1, 2, [])


def test_a_command_that_runs_too_long_is_a_timeout(project):
    project.plan({"id": "a", "run": "echo begun; exec sleep 600", "timeout": "1s"}, corrections=0)
    project.start(expect=1)
    assert (project.failures("a"), project.failures("a", "evidence")) == (["Timeout"], ["begun"])


def test_a_critical_error_halts_the_run_though_its_musician_at_once_says_done(project, needs):
    needs("sqlite3")
    write = "UPDATE orchestration_tasks SET {} WHERE task_id = 'a';"
    sql = write.format("state = 'error', last_error = 'DataCorruptionError: x'") + write.format("state = 'complete'")
    project.plan({"id": "a", "run": f'sqlite3 -cmd ".timeout 60000" "$CONDUCTOR_DB" "BEGIN IMMEDIATE; {sql} COMMIT"'})
    project.start(expect=3)
    assert project.task("a") != "complete"


def test_an_alternative_that_worked_can_be_copied_into_the_plan(project):
    project.plan({"id": "a", "run": "false"}, corrections=0)
    project.start(expect=1)
    project.conductor("answer", "a", "use_alternative", "--note", "true")
    project.start()
    project.plan({"id": "a", "run": "true"}, corrections=0)
    project.start()
    assert len(project.sessions("a")) == 2
