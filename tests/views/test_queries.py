"""The views and queries of docs/queries.md."""

import json
import re
from pathlib import Path

import pytest

from tests.harness import until_released
from tests.views.night import HOSTILE_ID

DOC = (Path(__file__).parents[2] / "docs/queries.md").read_text()
QUERIES = dict(re.findall(r"^## (.*?)\n.*?```sql\n(.*?)```", DOC, re.S | re.M))
# Of the shared run: which columns to look at, and rows that must be among the answer.
EXPECTED = {
    "How far is it?": ("state tasks", [("complete", 4), ("pending", 1), ("skipped", 3)]),
    "Why does each task wait?": ("task_id waits_for", [("after", "red")]),
    "What needs me?": ("task_id", [("red",), (HOSTILE_ID,)]),
    "What landed with no passing check?": ("task_id", []),
    "Who has gone silent?": ("task_id", []),
    "What failed, and what was the fix?": ("task_id response task_state", [("flaky", "retry", "complete")]),
    "What did each task cost?": ("task_id usd tokens", [("tidy", 1.25, 0), ("schema", 0.0075, 2100)]),
    "What did each agent cost?": ("agent sessions usd", [("mine", 1, 1.25), ("claude", 1, 0.0075)]),
    "What happened last?": ("event", [("run_ended",)]),
}


@pytest.mark.parametrize("question", QUERIES)
def test_each_query_answers_its_question_in_the_sqlite_shell(night, needs, question):
    needs("sqlite3")
    done = night.run("sqlite3", "-readonly", "-json", "-cmd", ".timeout 5000", str(night.db), QUERIES[question])
    assert done.returncode == 0, done.stderr
    columns, wanted = EXPECTED[question]
    found = {tuple(row[column] for column in columns.split()) for row in json.loads(done.stdout or "[]")}
    assert found >= set(wanted) and bool(found) == bool(wanted)


def test_the_page_names_every_view_and_column(night):
    views = night.column("SELECT name FROM sqlite_master WHERE type = 'view'")
    actual = {view: night.column("SELECT name FROM pragma_table_info(?)", view) for view in views}
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", DOC, re.M)
    assert {view: re.findall(r"\w+", columns) for view, columns in rows} == actual
    assert len(QUERIES) == DOC.count("```sql")


def test_a_live_run_shows_why_tasks_wait_what_is_unverified_and_who_is_silent(project):
    project.plan(
        {"id": "done", "run": "true", "phase": 1, "priority": -2},
        {"id": "busy", "run": until_released(), "phase": 1, "priority": -1},
        {"id": "queued", "run": "true", "phase": 1},
        {"id": "outside", "external": True, "phase": 1},
        {"id": "behind", "run": "true", "phase": 1, "needs": ["busy", "queued"]},
        {"id": "later", "run": "true", "phase": 2},
        jobs=1,
    )
    daemon = project.launch()
    for task_id, state in (("done", "complete"), ("busy", "working"), ("outside", "watching")):
        project.wait_state(task_id, state)
    assert {row[0]: row[2] for row in project.sql(QUERIES["Why does each task wait?"])} == {
        "queued": "a free slot",
        "outside": "a claim",
        "behind": "busy and 1 more",
        "later": "an earlier phase",
    }
    assert project.column(QUERIES["What landed with no passing check?"]) == ["done"]
    project.kill(daemon)
    claim = "state = 'working', session_id = 'me', last_heartbeat = datetime('now', '-10 minutes')"
    project.sql(f"UPDATE orchestration_tasks SET {claim} WHERE task_id = 'outside'")
    assert project.column(QUERIES["Who has gone silent?"]) == ["outside"]
