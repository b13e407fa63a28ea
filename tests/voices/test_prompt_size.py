"""Apart from the task's own text, no prompt grows with the plan or with what was said in it."""

from tests.harness import agent, answers, until_released, wait_for

KEEP = 'cat > "$OUT/$CONDUCTOR_ROLE"\n'
FLOOD = """
python - <<'PYTHON'
import os, sqlite3
from musician.protocol import Part, connect
part = Part(connect(os.environ["CONDUCTOR_DB"]), os.environ["CONDUCTOR_TASK_ID"], os.environ["CONDUCTOR_SESSION_ID"])
for number in range(120):
    for kind in ("note", "flag"):
        assert part.remark(kind, f"{kind} {number} " + "word " * 2000)
assert part.done("Say a lot\\n\\n" + "summary " * 100_000)
PYTHON
"""
# The first session talks, and its check fails. The second reports an error, ends with the fix, and is rejected.
MUSICIAN = f"""{KEEP}
echo x >> "$OUT/launches"; wc -l < "$OUT/launches" > work
if [ $(cat work) = 1 ]; then {FLOOD}fi
if [ $(cat work) = 2 ]; then musician error "Stuck: $(seq 20000)"; fi
"""
LIMITS = {"musician": 50_000, "advisor": 70_000, "reviewer": 50_000, "repetiteur": 110_000}


def test_every_prompt_is_bounded_in_a_plan_of_ten_thousand_tasks_where_much_was_said(repo):
    tasks = [{"id": f"t{number}", "prompt": f"Task {number} " + "word " * 50, "needs": "own"} for number in range(9999)]
    tasks.insert(5000, {"id": "own", "prompt": "The task's own text.", "check": "test $(cat work) != 1"})
    agents = {
        "w": agent(MUSICIAN),
        "owl": agent(KEEP + answers(verdict="fix", fix="Go on.")),
        "r": agent(KEEP + answers(verdict="reject", feedback="No.")),
        "p": agent(f'{KEEP}touch "$OUT/consulted"; {until_released()}'),
    }
    repo.plan(*tasks, agents=agents, agent="w", advisor="owl", reviewer="r", repetiteur="p", review_cycles=0)
    repo.launch()
    wait_for((repo.out / "consulted").exists)
    for role, limit in LIMITS.items():
        prompt = (repo.out / role).read_text()
        assert len(prompt) < limit, role
        assert "The task's own text." in prompt and "flag 119 " in prompt and "Older ones are left out" in prompt
        assert prompt.index("note 119 ") < prompt.index("note 118 ") and "note 0 " not in prompt
        assert ("Go on." if role == "repetiteur" else "Say a lot") in prompt  # the summary, or the last words
        assert ("Task 4999 " in prompt and "Task 5000 " in prompt) == (role != "advisor")
        assert "Task 9998 " not in prompt
