"""Musicians that speak SQL, strictly or loosely, and the schema's guards."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from conductor.store import schema
from musician.states import OFFERED, OWNED, State, may_move
from tests.harness import agent, answers, wait_for

CLAIM = """UPDATE orchestration_tasks SET state = 'working', session_id = ?, started_at = datetime('now'),
           last_heartbeat = datetime('now')
           WHERE task_id = 'a' AND state IN ('watching', 'fix_proposed', 'exit_requested')"""
FINISH = "UPDATE orchestration_tasks SET state = 'complete' WHERE task_id = 'a' AND session_id = ?"
# What a shell musician needs. `put` leaves out `AND session_id`, as the looser ones do.
SHELL = """
sql() { sqlite3 -cmd '.timeout 5000' "$CONDUCTOR_DB" "$1"; }
put() { sql "UPDATE orchestration_tasks SET $1 WHERE task_id = '$CONDUCTOR_TASK_ID'"; }
say() { sql "INSERT INTO orchestration_messages (task_id, from_session, message, message_type)
             VALUES ('$CONDUCTOR_TASK_ID', '$CONDUCTOR_SESSION_ID', '$2', '$1')"; }
state() { sql "SELECT state FROM orchestration_tasks WHERE task_id = '$CONDUCTOR_TASK_ID'"; }
answer() { while [ "$(state)" = error ]; do sleep 0.02; done; }
claim() { put "state = 'working', session_id = '${1:-$CONDUCTOR_SESSION_ID}', retry_count = 0"; }
"""


def changed(project, query, *values):
    with closing(sqlite3.connect(project.db, timeout=60, isolation_level=None)) as db:
        return db.execute(query, values).rowcount


@pytest.fixture
def raw(project, needs):
    """Makes a plan of one task, for a shell musician that claims by itself."""
    needs("sqlite3")

    def plan(script, **settings):
        agents = {"raw": agent(SHELL + script, claims=True)}
        project.plan({"id": "a", "prompt": "Work."}, agents=agents, agent="raw", **settings)

    return plan


@pytest.fixture
def db(tmp_path):
    schema.create(tmp_path / "comms.db")
    with closing(schema.open_database(tmp_path / "comms.db")) as connection:
        connection.execute("INSERT INTO orchestration_tasks (task_id, position, stamp) VALUES ('a', 1, 1)")
        yield connection


def put_in(db, state, owner):
    db.execute(
        "UPDATE orchestration_tasks SET state = ?, session_id = ?, stamp = stamp + 1 WHERE task_id = 'a'",
        (state, owner),
    )


def state_of(db):
    return db.execute("SELECT state FROM orchestration_tasks WHERE task_id = 'a'").fetchone()[0]


@pytest.mark.parametrize("source", State)
def test_the_schema_lets_a_musician_make_exactly_the_moves_in_the_table(db, source):
    for written in set(State) - {source}:
        owner = None if source in (State.PENDING, State.WATCHING) else "me"
        put_in(db, source, owner)
        target = State.VERIFYING if written is State.COMPLETE else written
        allowed = written is not State.VERIFYING and may_move("musician", source, target)
        try:
            rows = db.execute(
                "UPDATE orchestration_tasks SET state = ?, session_id = 'me' WHERE task_id = 'a'", (written,)
            ).rowcount
        except sqlite3.IntegrityError as refusal:
            assert "claim" in str(refusal)
            rows = 0
        assert (rows, state_of(db)) == ((1, target) if allowed else (0, source)), written


@pytest.mark.parametrize("state", sorted(OWNED))
def test_a_claim_changes_nothing_while_another_session_owns_the_task(db, state):
    put_in(db, state, "first")
    assert db.execute(CLAIM, ("second",)).rowcount == 0
    put_in(db, state, None)
    assert db.execute(CLAIM, ("second",)).rowcount == (state in OFFERED)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE orchestration_tasks SET state = 'done' WHERE task_id = 'a'",
        "UPDATE orchestration_tasks SET state = 'working', session_id = 'me' WHERE task_id = 'a'",
        "INSERT OR REPLACE INTO orchestration_tasks (task_id, state) VALUES ('a', 'complete')",
        "DELETE FROM orchestration_tasks WHERE task_id = 'a'",
    ],
)
def test_a_mistake_is_refused_with_what_to_do_instead(db, statement):
    with pytest.raises(sqlite3.IntegrityError, match=r"claim|plan"):
        db.execute(statement)
    assert state_of(db) == "pending"


def test_the_conductors_own_row_cannot_be_claimed(db):
    assert (
        db.execute(
            "UPDATE orchestration_tasks SET state = 'working', session_id = 'me' WHERE task_id = 'task-00'"
        ).rowcount
        == 0
    )


def test_every_change_of_state_is_logged_in_order(db):
    put_in(db, "watching", None)
    db.execute(CLAIM, ("me",))
    db.execute(FINISH, ("me",))
    assert db.execute(FINISH, ("me",)).rowcount == 0
    logged = [tuple(row) for row in db.execute("SELECT previous, event FROM events ORDER BY id")]
    assert logged == [("pending", "watching"), ("watching", "working"), ("working", "verifying")]


def test_the_musician_in_the_docs_takes_its_fix_without_a_relaunch_and_finishes(project, needs):
    needs("sqlite3")
    page = (Path(__file__).parents[2] / "docs/protocol.md").read_text()
    project.write("musician.sh", re.search(r"```sh\n(#!/bin/sh.*?)```", page, re.S)[1], executable=True)
    project.write(
        "work.sh", '#!/bin/sh\necho x >> tries; test $(wc -l < tries) = 3 || { echo "it\'s broken"; exit 1; }', True
    )
    project.plan(
        {"id": "it's 010", "prompt": "Work."}, agents={"raw": agent("./musician.sh", claims=True)}, agent="raw"
    )
    project.start()
    assert len(project.sessions("it's 010")) == 1
    assert ["it's broken" in fix for fix in project.messages("it's 010", "fix_proposal")] == [True, True]


def test_of_eight_racing_claims_one_wins(project):
    project.plan({"id": "a", "external": True})
    daemon = project.launch()
    project.wait_state("a", "watching")
    with ThreadPoolExecutor(8) as pool:
        wins = list(pool.map(lambda name: changed(project, CLAIM, name), "stuvwxyz"))
    assert sum(wins) == 1
    assert changed(project, FINISH, "stuvwxyz"[wins.index(1)]) == 1
    project.finish(daemon)
    assert not project.column("SELECT session_id FROM sessions")


def test_a_stale_owner_cannot_finish(project):
    project.plan({"id": "a", "external": True}, stale_after="1s", relaunches=20)
    daemon = project.launch()
    wait_for(lambda: changed(project, CLAIM, "old"))
    project.wait_state("a", "fix_proposed")
    assert changed(project, FINISH, "old") == 0
    assert changed(project, "UPDATE orchestration_tasks SET state = 'complete' WHERE task_id = 'a'") == 0
    wait_for(lambda: changed(project, CLAIM, "new") and changed(project, FINISH, "new"))
    project.finish(daemon)
    assert "stale" in project.messages("a", "handoff")[0]


def test_an_external_task_whose_pid_dies_is_offered_again(project):
    project.plan({"id": "a", "external": True})
    daemon, worker = project.launch(), project.spawn("sleep", "600")
    wait_for(lambda: changed(project, CLAIM, "old"))
    project.sql("UPDATE orchestration_tasks SET pid = ? WHERE task_id = 'a'", worker.pid)
    project.kill(worker)
    project.wait_state("a", "fix_proposed")
    flags = ["--db", str(project.db), "--task", "a", "--session", "new"]
    assert [
        project.run("musician", action, *flags).returncode for action in ("done", "claim", "heartbeat", "done")
    ] == [1, 0, 0, 0]
    project.finish(daemon)


def test_an_external_task_that_nobody_claims_times_out(project):
    project.plan({"id": "a", "external": True, "timeout": "200ms"}, corrections=1)
    project.start(expect=1)
    assert project.failures("a") == ["Timeout", "Timeout"]


def test_a_loose_musician_may_write_its_state_first_or_no_message_at_all(project, raw):
    raw("""claim its-own-name
        sql "BEGIN IMMEDIATE;
             UPDATE orchestration_tasks SET state = 'error', last_error = 'Late: one' WHERE task_id = 'a';
             INSERT INTO orchestration_messages (task_id, message, message_type)
             VALUES ('a', 'the details', 'error'); COMMIT"
        answer; put "state = 'working'"
        put "state = 'error', last_error = 'Silent: two'"; answer; put "state = 'working'"
        put "state = 'complete'"; exit 9""")
    project.start()
    first, second = project.messages("a", "fix_proposal")
    assert "the details" in first and "Silent: two" in second
    assert len(project.sessions("a")) == 1


def test_a_loose_musician_that_gives_up_after_five_errors_goes_to_the_repetiteur(project, raw):
    raw("""claim
        for n in 1 2 3 4 5; do
            say error "try $n"; put "state = 'error', last_error = 'Bad: $n', retry_count = retry_count + 1"
            [ $n = 5 ] || { answer; put "state = 'working'"; }
        done
        put "state = 'exited'" """)
    project.start(expect=1)
    assert (len(project.sessions("a")), len(project.sessions("a", "repetiteur"))) == (1, 1)


def test_a_handoff_reaches_the_next_session_and_spends_a_relaunch(project):
    run = 'grep -qs "half is done" "${CONDUCTOR_FIX:-/none}" || { musician handoff "half is done"; sleep 600; }'
    project.plan({"id": "a", "run": run})
    project.start()
    assert project.failures("a", "response") == ["relaunch"]
    assert project.task("a", "worked_by") == "musician-a-S2"


def test_a_blocked_claim_is_relaunched_once_and_then_asked_about(project, raw):
    raw("""sql "INSERT INTO orchestration_tasks (task_id, state) VALUES ('fallback-$CONDUCTOR_SESSION_ID', 'exited')"
        say claim_blocked "could not claim"; sleep 600""")
    project.start(expect=1)
    assert project.failures("a", "response") == ["hand_off", "ask"]
    assert not project.column("SELECT task_id FROM orchestration_tasks WHERE task_id LIKE 'fallback-%'")


def test_a_command_that_never_claims_has_not_done_the_task(project, raw):
    raw("true", corrections=0)
    project.start(expect=1)
    assert "without claiming" in project.task("a", "last_error")


def test_one_that_claims_by_itself_and_stops_its_heartbeat_is_replaced(project, raw):
    raw("""claim; [ -n "$CONDUCTOR_FIX" ] || sleep 600; put "state = 'complete'" """, stale_after="2s")
    project.start()
    assert project.sessions("a", column="outcome")[0] == "stale"


def test_a_musician_that_exits_before_its_fix_leaves_it_to_a_new_session(project):
    project.plan({"id": "a", "run": 'test -n "$CONDUCTOR_FIX" || musician error --no-wait "Oops: first"'})
    project.start()
    assert (len(project.sessions("a")), project.failures("a")) == (2, ["Oops"])


def test_time_spent_waiting_for_an_answer_counts_against_nobody(project):
    chatter = 'until [ -e "$OUT/go" ]; do echo thinking; sleep 0.1; done\n'
    advisor = agent(chatter + answers(verdict="fix", fix="Go on."))
    task = {"id": "a", "run": 'musician error "Stuck: help" > "$OUT/fix"', "stall_after": "2s"}
    project.plan(task, agents={"owl": advisor}, advisor="owl", stale_after="2s")
    daemon = project.launch()
    wait_for(lambda: max(project.sessions("a", column="beats"), default=0) >= 10)  # four to the limit
    project.release()
    project.finish(daemon)
    assert "Fix: Go on." in project.lines("fix") and len(project.sessions("a")) == 1


@pytest.mark.parametrize(
    ("report", "state"),
    [
        ("Context Usage: 60%, Self-Correction: NO, Deviations: 0", "review_approved"),
        ("Context Usage: 60%, Self-Correction: YES, Deviations: 0", "fix_proposed"),
        ("Context Usage: 77%", "fix_proposed"),
        ("Context Usage: 80%", "review_failed"),
        ("Context Usage: 50%, Self-Correction: YES, Deviations: 2", "review_failed"),
    ],
)
def test_a_context_warning_has_three_answers_and_spends_nothing(project, raw, report, state):
    raw(
        f"""claim; say context_warning "{report}"; put "state = 'error', last_error = 'context_exhaustion_warning'"
        answer; state > "$OUT/answer"; put "state = 'complete'" """,
        corrections=0,
    )
    project.start()
    assert project.lines("answer") == [state]


def test_after_a_handoff_above_80_percent_the_successor_verifies_the_last_step(project):
    warn = 'musician error "context_exhaustion_warning: Context Usage: 85%"; musician handoff "step 3 is next"'
    project.plan({"id": "a", "run": f'test -n "$CONDUCTOR_FIX" && exit; {warn}'}, corrections=0, relaunches=0)
    project.start()
    handoff = project.messages("a", "handoff")[-1]
    assert "step 3 is next" in handoff and "verify its last step" in handoff


def test_with_no_reviewer_a_request_for_review_is_approved(project):
    project.plan({"id": "a", "run": 'musician review "Is this right?" > "$OUT/answer"'})
    project.start()
    assert "no reviewer" in project.lines("answer")[0]


def test_a_database_from_a_newer_version_is_refused_untouched(project):
    project.plan({"id": "a", "run": "true"})
    project.start()
    project.sql("PRAGMA user_version = 999")
    before = project.db.read_bytes()
    for command in (["start", "plan.yaml"], ["status"], ["pause"]):
        assert "newer version" in project.conductor(*command, expect=2).stderr
    assert project.db.read_bytes() == before


def test_a_huge_blob_is_read_as_text(project):
    project.plan({"id": "a", "external": True}, corrections=0)
    daemon = project.launch()
    project.wait_state("a", "watching")
    project.sql("UPDATE orchestration_tasks SET state = 'working', session_id = 'me' WHERE task_id = 'a'")
    project.sql("INSERT INTO orchestration_messages (task_id, message, message_type) VALUES ('a', ?, 'error')", b"\xff")
    error = b"Odd: bytes" + b"!" * 10_000_000
    project.sql("UPDATE orchestration_tasks SET state = 'error', last_error = ? WHERE task_id = 'a'", error)
    assert "Odd: bytes" in project.finish(daemon, 1)
    for command in (["show", "a"], ["show", "a", "--json"], ["status", "--json"], ["report"], ["errors", "--json"]):
        assert "bytes" in project.conductor(*command).stdout
