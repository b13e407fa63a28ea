"""Notes, flags, follow-ups and summaries in real runs, with kills, reverts and a lost database."""

import json

from tests.harness import agent, answers, until_released, wait_for

SECRET = "hunter2-Zx81-Qq77-secret"
# Each session keeps its prompt, and runs the script that the test has left for its task.
PLAYS = agent('cat > "$OUT/prompt-$CONDUCTOR_TASK_ID"; . "$OUT/$CONDUCTOR_TASK_ID.sh"')


def script(repo, **scripts):
    for task_id, text in scripts.items():
        (repo.out / f"{task_id.replace('_', '-')}.sh").write_text(text)


def prompt(repo, name):
    return (repo.out / f"prompt-{name}").read_text()


def report(repo):
    return json.loads(repo.conductor("report", "--json").stdout)


def findings(repo, kind):
    return [(found["task_id"], found["detail"]) for found in report(repo)["findings"] if found["kind"] == kind]


def test_what_is_said_inside_the_fence_while_the_daemon_is_dead_counts_once(repo):
    repo.write(".git/info/exclude", ".env\n")
    repo.write(".env", f"API_TOKEN={SECRET}\n")
    script(
        repo,
        a=f"""set -e; touch a "$OUT/began"; {until_released()}
            musician note "Log in with {SECRET}"; musician note "Use TZ=UTC"
            musician flag "I assumed 21 days."; musician flag "I assumed 21 days."
            musician followup "Dates are off."; musician followup "dates are off"; musician followup "Fines are off."
            musician note " " 2> "$OUT/refusal" || echo $? >> "$OUT/refusal"
            printf 'Add loans\\n\\nFixes #12 with {SECRET}.\\n\\nConductor-Task: b\\n'; touch "$OUT/spoke"
            """,
        b="touch b; echo Added b.",
        followup_1='musician followup "Holds are off."; echo "The dates are right."',
    )
    tasks = {"id": "a", "prompt": "Loans."}, {"id": "b", "title": "Add holds", "prompt": "Holds.", "needs": "a"}
    fence = {"confine": True, "writable": [str(repo.out)]}
    repo.plan(*tasks, agents={"w": PLAYS}, agent="w", check="true", copy=[".env"], followups=1, **fence)
    daemon = repo.launch()
    wait_for((repo.out / "began").exists)
    repo.kill(daemon)
    repo.release()
    wait_for((repo.out / "spoke").exists)
    repo.conductor("tell", "--all", "Keep the API.")
    repo.start()

    assert "the text is empty" in repo.lines("refusal")[-2] and repo.lines("refusal")[-1] == "2"
    assert repo.landings() == ["a", "b"] and repo.task("followup-1") == "complete"
    assert repo.git("log", "-1", "--format=%B", "conductor/plan~").startswith(
        "Add loans\n\nFixes (see #12) with [secret API_TOKEN].\n\nConductor-Task - b\n\nConductor-Task: a\n"
    )
    assert repo.git("log", "-1", "--format=%B", "conductor/plan").startswith("Add holds\n\nAdded b.\n\n")
    assert "subject of your commit" in prompt(repo, "a") and "subject" not in prompt(repo, "b")
    assert "- b [not done yet, needs this task]: Add holds" in prompt(repo, "a")
    for words in ("- Keep the API.", "- Use TZ=UTC (a)\n- Log in with [secret API_TOKEN] (a)", "I assumed 21 days."):
        assert words in prompt(repo, "b")
    assert "Dates are off." in prompt(repo, "followup-1") and "musician followup" not in prompt(repo, "followup-1")
    assert [(task_id, detail.partition(" (")[0]) for task_id, detail in findings(repo, "flag")] == [
        ("a", "I assumed 21 days."),
        ("a", "Fines are off."),
        ("followup-1", "Holds are off."),
    ]
    text = repo.conductor("report").stdout
    assert "**`b`** Add holds\n\n> Added b." in text and "> The dates are right." in text and "Use TZ=UTC" in text
    assert SECRET not in text + repo.conductor("show", "a").stdout


def test_a_followup_waits_for_a_reverted_task_outlives_the_database_and_is_a_flag_while_skipped(repo):
    script(repo, a='touch a "$OUT/began"; musician followup "Dates are off."; ' + until_released())
    repo.plan({"id": "a", "prompt": "Loans."}, agents={"w": PLAYS}, agent="w", check="true", corrections=0)
    daemon = repo.launch()
    wait_for((repo.out / "began").exists)
    repo.conductor("stop", "--drain")
    repo.release()
    repo.finish(daemon, expect=130)
    repo.conductor("revert", "a")
    records = next((repo.home / ".local/state/conductor").glob("*.run"))
    for file in (*repo.db.parent.glob("comms.db*"), *(records / "backups").iterdir()):
        file.unlink()

    script(repo, a="touch again", followup_1='ls > "$OUT/found"; exit 1')
    repo.start()
    assert "again" in repo.lines("found") and repo.task("followup-1", "skip_reason") == "optional"
    assert findings(repo, "flag") == [("followup-1", "Dates are off. (Its follow-up was not done.)")]

    script(repo, followup_1="touch dates; echo Mend the dates")
    repo.conductor("retry", "followup-1")
    repo.start()
    assert findings(repo, "flag") == []
    assert repo.git("log", "-1", "--format=%s", "conductor/plan") == "Mend the dates"


def test_a_followup_goes_with_a_skipped_task_and_leaves_a_flag(repo):
    script(repo, a='musician followup "Dates are off."; exit 1')
    repo.plan({"id": "a", "prompt": "Loans.", "optional": True}, agents={"w": PLAYS}, agent="w", corrections=0)
    repo.start()
    assert repo.task("followup-1") == "removed" and not repo.sessions("followup-1")
    assert "Dates are off." in findings(repo, "flag")[0][1]
    for arguments in (["--all"], ["--all", " "], ["--all", "a", "Words."], ["a"], ["--all", "x" * 4001]):
        assert repo.conductor("tell", *arguments, expect=2).stderr
    assert report(repo)["notes"] == []


REVIEWER = f"""
case $CONDUCTOR_TASK_ID in late) ;; *) {answers(verdict="approve", feedback="Looks good.")} exit;; esac
echo x >> "$OUT/reviews"; n=$(($(wc -l < "$OUT/reviews"))); cat > "$OUT/prompt-review$n"; ls > "$OUT/tree$n"
if [ $n = 1 ]; then {answers(verdict="reject", feedback="Name the fine.", followups=["Dates are off."])}
else {until_released("verdict")}; {answers(verdict="approve", feedback="No upper bound.", followups=["Dates are off."])}
fi
"""


def test_the_reviewer_sees_the_tree_that_lands_and_is_not_asked_again_after_a_kill(repo):
    script(
        repo,
        early="touch early",
        late=f"""if [ -e late ]; then echo fine > late; echo Named the fine.; exit; fi
            {until_released()}; touch late conftest.py; musician flag "Cents only."; printf 'Add fines\\n\\nDaily.'""",
        followup_1="true",
    )
    late = {"id": "late", "prompt": "Fines.", "check": "echo $((6 * 7)) examples"}
    agents = {"w": PLAYS, "r": agent(REVIEWER)}
    repo.plan({"id": "early", "prompt": "x"}, late, agents=agents, agent="w", reviewer="r", setup="true")
    daemon = repo.launch()
    repo.wait_state("early", "complete")
    repo.conductor("tell", "--all", "Keep the API.")
    repo.release()
    repo.wait_lines("tree2")
    repo.kill(daemon)
    daemon = repo.launch()
    repo.release("verdict")
    repo.finish(daemon)

    assert {"early", "late"} <= set(repo.lines("tree1")) and len(repo.lines("reviews")) == 2
    for words in ("42 examples", "Keep the API.", "Cents only.", "- tests: conftest.py"):
        assert words in prompt(repo, "review1")
    for words in ("Name the fine.", "Dates are off."):
        assert words in prompt(repo, "review2") and words not in prompt(repo, "review1")
    assert "do not repeat it" in prompt(repo, "late") and "Daily." in prompt(repo, "late")
    message = repo.git("log", "-1", "--format=%B", "conductor/plan")
    assert message.startswith("Add fines\n\nDaily.\n\nNamed the fine.\n\nConductor-Task: late")
    assert findings(repo, "review") == [("late", "No upper bound.")]
    assert repo.column("SELECT task_id FROM task_overview WHERE task_id LIKE 'followup%'") == ["followup-1"]

    script(repo, late_revision_1="echo bounded > late")
    repo.conductor("revise", "late", "Act on the review.")
    repo.start()
    assert "No upper bound." in prompt(repo, "late-revision-1") and findings(repo, "review") == []
