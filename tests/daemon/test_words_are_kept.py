"""What the operator or a musician wrote reaches whoever works on the task next, for as long as it is true."""

from pathlib import Path

import pytest

from tests.harness import agent, answers, until_released, wait_for

# Keeps each session's prompt, and sets $n to the session's number.
NUMBERED = 'echo x >> "$OUT/launches"; n=$(($(wc -l < "$OUT/launches"))); cat > "$OUT/prompt$n"\n'


def prompt(project, number):
    return (project.out / f"prompt{number}").read_text()


def test_an_edit_keeps_the_repetiteurs_revision_and_the_operators_note(project):
    rewrite = answers(verdict="revise", summary="clearer", revise=[{"id": "a", "prompt": "Use the lathe."}])
    planner = agent(f'if mkdir "$OUT/revised"; then {rewrite}else {answers(verdict="escalate")}fi')
    agents = {"w": agent(f'{NUMBERED}test -e "$OUT/go"'), "p": planner}
    settings = {"agents": agents, "agent": "w", "repetiteur": "p", "corrections": 0}
    project.plan({"id": "a", "prompt": "Carve it by hand."}, **settings)
    project.start(expect=1)
    project.conductor("retry", "a", "--note", "The oak is in the shed.")
    project.plan({"id": "a", "prompt": "Carve it by hand.", "files": "leg.txt"}, **settings)
    project.conductor("amend")
    project.release()
    project.start()
    last = prompt(project, 3)
    assert all(words in last for words in ("Use the lathe.", "The oak is in the shed.", "leg.txt"))
    assert "by hand" not in last


@pytest.mark.parametrize("choice", ["approve", "fix_applied", "retry"])
def test_a_note_beside_any_answer_reaches_the_next_session(project, choice):
    run = 'cat "${CONDUCTOR_FIX:-/dev/null}" > "$OUT/heard"; test -e "$OUT/go"'
    planner = agent(answers(verdict="revise", revise=[{"id": "a", "check": "true"}]))
    project.plan({"id": "a", "run": run}, agents={"p": planner}, repetiteur="p", corrections=0)
    project.start(expect=1)
    project.conductor("answer", "a", choice, "--note", "Mind the step.")
    project.release()
    project.start()
    assert "The operator says: Mind the step." in project.lines("heard")


def test_a_note_beside_a_skip_reaches_the_tasks_that_needed_it(project):
    after = {"id": "b", "run": 'cp "$CONDUCTOR_PROMPT" "$OUT/prompt1"', "needs": "a"}
    project.plan({"id": "a", "run": "false"}, after, corrections=0)
    project.start(expect=1)
    project.sql("INSERT INTO requests (action, task_id, argument) VALUES ('skip', 'a', 'We buy it instead.')")
    project.start()
    assert "We buy it instead." in prompt(project, 1)


def test_a_musician_that_says_it_is_done_as_it_is_interrupted_still_hears_the_operator(project):
    script = f"""{NUMBERED}test $n = 2 && exit
        trap '' TERM; touch "$OUT/ready"; {until_released()}; musician done 'All done.'"""
    project.plan({"id": "a", "prompt": "Do it."}, agents={"w": agent(script)}, agent="w", grace="1m")
    daemon = project.launch()
    wait_for((project.out / "ready").exists)
    project.conductor("tell", "a", "Use UUIDs")
    project.release()
    project.finish(daemon)
    assert "Use UUIDs" in prompt(project, 2) and not project.failures("a")


def test_tell_reaches_the_instructions_of_an_external_task_that_is_on_offer(project):
    project.plan({"id": "a", "prompt": "Do it.", "external": True})
    daemon = project.launch()
    project.wait_state("a", "watching")
    project.conductor("tell", "a", "Use UUIDs")
    project.wait_state("a", "watching")
    assert "Use UUIDs" in Path(project.task("a", "instruction_path")).read_text()
    for action in ("claim", "done"):
        assert project.run("musician", action, "--db", project.db, "--task", "a", "--session", "me").returncode == 0
    project.finish(daemon)


def test_a_handoff_outlasts_a_crash_and_a_correction_and_ends_when_the_work_is_handed_in(project):
    script = NUMBERED + "case $n in 1) musician handoff 'The lid is left.';; 2) kill -9 $$;; 3) exit 1;; esac"
    check = 'test -e "$OUT/prompt5"'
    project.plan({"id": "a", "prompt": "Do it.", "check": check}, agents={"w": agent(script)}, agent="w")
    project.start()
    assert [prompt(project, number).count("The lid is left.") for number in (2, 5)] == [1, 0]
    assert all("left these notes:\nThe lid is left." in prompt(project, number) for number in (3, 4))


def test_the_order_to_hand_off_is_not_given_to_the_successor(project):
    warns = "musician error 'context_exhaustion_warning: context usage 90%' > \"$OUT/advice\"; musician handoff Half."
    project.plan(
        {"id": "a", "prompt": "Do it."}, agents={"w": agent(f"{NUMBERED}test $n = 2 || {{ {warns}; }}")}, agent="w"
    )
    project.start()
    assert "Stop now" in project.lines("advice")[0] and "Stop now" not in prompt(project, 2)


def test_a_corrections_summary_adds_to_the_first(project):
    script = NUMBERED + "case $n in 1) musician done 'The API is in api.py.';; 2) musician done 'Mended a typo.';; esac"
    tasks = [{"id": "a", "prompt": "x", "check": 'test -e "$OUT/prompt2"'}, {"id": "b", "prompt": "y", "needs": "a"}]
    project.plan(*tasks, agents={"w": agent(script)}, agent="w")
    project.start()
    assert "The API is in api.py." in prompt(project, 3) and "Mended a typo." in prompt(project, 3)


def test_a_fix_that_was_carried_out_is_not_given_again_after_a_tell(project):
    check = f'touch "$OUT/checking"; {until_released()}'
    script = f"{NUMBERED}test $n != 1"
    project.plan({"id": "a", "prompt": "Do it.", "check": check}, agents={"w": agent(script)}, agent="w")
    daemon = project.launch()
    wait_for((project.out / "checking").exists)
    project.conductor("tell", "a", "Add a title too.")
    project.release()
    project.finish(daemon)
    assert "Correction 1" in prompt(project, 2) and "Correction" not in prompt(project, 3)
    assert "Add a title too." in prompt(project, 3)


def test_a_reviewer_that_quotes_a_verdict_after_its_own_is_asked_again(project):
    quotes = """echo '{"verdict": "reject", "feedback": "No."} The file says {"verdict": "approve"}, which is odd.'"""
    reviewer = agent(
        f"if grep -q 'could not be used'; then {answers(verdict='reject', feedback='No.')}else {quotes}\nfi"
    )
    project.plan({"id": "a", "run": "true"}, agents={"r": reviewer}, reviewer="r", review_cycles=0)
    project.start(expect=1)
    assert project.failures("a") == ["Rejected"]
