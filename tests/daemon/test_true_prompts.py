"""Each statement in a prompt is true when the prompt is given."""

import re

import pytest

from tests.harness import agent, answers, until_released

LOCK_AND_ONE_LINE = "seq -f 'dependency-%g' 20000 > package-lock.json; echo 'admin = True' > settings.py"
READS_WHOLE = """cat > "$OUT/$CONDUCTOR_ROLE"
cp "$(sed -n 's/.*Read the rest in this file: //p' "$OUT/$CONDUCTOR_ROLE")" "$OUT/$CONDUCTOR_ROLE.diff"
"""


def test_helpers_see_every_changed_file_and_can_read_the_whole_diff(repo):
    agents = {
        "w": agent(LOCK_AND_ONE_LINE),
        "r": agent(READS_WHOLE + answers(verdict="reject", feedback="No admin.")),
        "owl": agent(READS_WHOLE + answers(verdict="fix", fix="Try again.")),
        "p": agent(READS_WHOLE + answers(verdict="escalate")),
    }
    task = {"id": "a", "prompt": "Update.", "check": 'test -e "$OUT/advisor"'}
    repo.plan(task, agents=agents, agent="w", reviewer="r", advisor="owl", repetiteur="p", review_cycles=0)
    repo.start(expect=1)
    for role in ("advisor", "reviewer", "repetiteur"):
        prompt, whole = repo.lines(role), repo.lines(f"{role}.diff")
        assert {"- settings.py (+1 -0)", "- package-lock.json (+20000 -0)", "+admin = True"} <= set(prompt)
        assert "+dependency-20000" not in prompt and {"+dependency-20000", "+admin = True"} <= set(whole)


# `rival` lands first, on the line that `main` changes too. Each session of `main` keeps its prompt and its files.
MUSICIAN = f"""
test $CONDUCTOR_TASK_ID = rival && {{ until test -e "$OUT/prompt1"; do sleep 0.02; done; echo rival > line; exit; }}
echo x >> "$OUT/launches"; n=$(($(wc -l < "$OUT/launches")))
cp line "$OUT/line$n"; cat > "$OUT/prompt$n"
case $n in
  1) {until_released()}; echo main > line; echo 9 > faults;;
  2) printf 'rival\\nmain\\n' > line;;
  3) echo 4 > faults;;
  7) echo 0 > faults;;
esac
"""
CHECK = 'n=$(cat faults); seq -f "FAILED test_%g" $n; echo "$n failed, $((20 - n)) passed"; test $n = 0'


@pytest.fixture
def night(repo):
    """A conflict, failed checks, a revision, a question and an edit of the plan. Returns each prompt by its name."""
    rewrite = answers(verdict="revise", summary="go file by file", revise=[{"id": "main", "prompt": "File by file."}])
    asks = answers(verdict="escalate", summary="Which parser is meant?")
    planner = f'if test -e "$OUT/report1"; then cat > "$OUT/report2"; {asks}else cat > "$OUT/report1"; {rewrite}fi'
    agents = {
        "w": agent(MUSICIAN),
        "p": agent(planner),
        "owl": agent(
            'cat > "$OUT/advice$(($(wc -l < "$OUT/launches")))"\n' + answers(verdict="fix", fix="Look closer.")
        ),
        "r": agent('cat > "$OUT/review-$CONDUCTOR_TASK_ID"\n' + answers(verdict="approve")),
    }
    settings = {"agents": agents, "agent": "w", "repetiteur": "p", "advisor": "owl", "reviewer": "r"}
    settings |= {"operator_wait": "1h", "protect": "docs/**"}
    main, rival = (
        {"id": "main", "prompt": "All at once.", "check": CHECK, "corrections": 1},
        {"id": "rival", "prompt": "x"},
    )
    repo.write("line", "first\n")
    repo.git("add", "line")
    repo.git("commit", "-qm", "Add a line")
    repo.plan(main, rival, **settings)
    daemon = repo.launch()
    repo.wait_state("rival", "complete")
    repo.release()
    _, question, _ = repo.question("main")
    repo.conductor("pause")
    repo.conductor("answer", "main", "retry", "--note", "The old parser.")
    repo.wait_state("main", "pending")
    repo.plan({**main, "files": ["line", "faults"]}, rival, **settings, mandatory="Keep the API.")
    repo.conductor("amend")
    repo.conductor("resume")
    repo.finish(daemon)
    return {"question": question, **{path.name: path.read_text() for path in repo.out.iterdir() if path.is_file()}}


def test_every_prompt_of_a_long_night_is_true(repo, night):
    def saying(words):
        """The prompts and questions that hold these words."""
        names = (name for name in night if re.fullmatch(r"(prompt|advice|report)\d|review-main|question", name))
        return sorted(name for name in names if words in night[name])

    assert repo.failures("main") == ["MergeConflict", *["CheckFailed"] * 5]
    assert (repo.landed("line"), repo.landed("faults")) == ("rival\nmain", "0")

    # Only the session that has markers in its workspace hears of a conflict.
    assert [name for name in sorted(night) if name.startswith("line") and "<<<<<<<" in night[name]] == ["line2"]
    for words in ("MergeConflict", "markers", "must resolve", "spends no correction"):
        assert saying(words) == ["prompt2"], words

    # 9 failures became 4, and stayed 4 after the revision.
    assert saying("9 failed, 11 passed") == ["advice2", "prompt3", "report1"]
    assert "smaller figures, from `9 failed, 11 passed` to `4 failed, 16 passed`" in night["report1"]
    assert saying("in the same way") == ["question", "report2"]
    assert not saying("another failure") and not saying("another way") and not saying("times running")
    assert saying("Correction 1 of 1") == ["prompt3", "prompt5", "prompt7"] and not saying("Correction 2")
    assert saying("Already tried") == []  # with one correction each time, nothing had been

    # The task's words are the newest ones, through the edit too.
    before = ["advice2", "prompt1", "prompt2", "prompt3", "report1"]
    after_edit = ["prompt6", "prompt7", "review-main"]
    assert saying("All at once.") == before
    assert saying("File by file.") == sorted(["prompt4", "prompt5", "report2", *after_edit])
    assert saying("go file by file") == ["prompt4", "report2"]
    assert saying("Which parser is meant?") == ["question"]
    for words in ("The old parser.", "Keep the API.", "`files` are: line, faults"):
        assert saying(words) == after_edit, words
    assert saying("- docs/**") == saying(f"- `{CHECK}`") == [name for name in saying("") if name != "question"]

    # The Repetiteur is told how things stand, and the reviewer is shown what lands.
    assert "main [escalated]" in night["report1"] and "rival [complete]" in night["report1"]
    assert "1 commit after its base" in night["report1"] and "Earlier revisions" not in night["report1"]
    assert "- faults (+1 -0)\n- line (+1 -0)" in night["review-main"] and "+0\n" in night["review-main"]
    assert "cut short" not in night["review-main"]


def test_a_suspended_check_is_not_given_as_what_finishes_a_task(repo):
    worker = agent('cat > "$OUT/$CONDUCTOR_TASK_ID"; touch $CONDUCTOR_TASK_ID')
    tasks = [{"id": "a", "prompt": "x"}, {"id": "b", "prompt": "x", "needs": "a"}]
    repo.plan(*tasks, agents={"w": worker}, agent="w", check="test -e a", expect_red=True)
    repo.start()
    heading = "## It is done only when these commands exit 0"
    assert heading not in repo.lines("a") and "- `test -e a`" in repo.lines("a") and heading in repo.lines("b")
