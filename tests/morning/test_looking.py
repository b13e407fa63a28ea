"""`diff`, `runs`, and the short ways to answer."""

import os
import pty
import subprocess

from tests.harness import until_released


def test_a_diff_shows_work_that_is_landed_under_way_or_saved(morning):
    slow = {"id": "b", "prompt": f'DO: echo draft > b.txt; echo > "$OUT/begun"; {until_released()}', "needs": ["a"]}
    morning.plan({"id": "a", "prompt": "DO: echo first > a.txt"}, slow)
    daemon = morning.launch()
    morning.wait_lines("begun")
    assert "+draft" in morning.conductor("diff", "b").stdout
    morning.conductor("stop")
    morning.finish(daemon, expect=130)
    saved = morning.json("diff", "b")
    assert "+draft" in saved["diff"] and "first" not in saved["diff"] and saved["about"].startswith("Not landed")
    patch = morning.conductor("diff").stdout
    assert patch == morning.conductor("diff", "a").stdout
    assert morning.run("git", "apply", stdin=patch).returncode == 0
    assert (morning.root / "a.txt").read_text() == "first\n"


def test_runs_says_what_each_needs_and_is_not_stopped_by_a_damaged_one(morning):
    assert morning.json("runs") == {"runs": []}
    morning.plan({"id": "a", "run": "false", "corrections": 0})
    morning.start(expect=1)
    morning.write(".conductor/broken/comms.db", "not a database")
    listed = {run["name"]: run for run in morning.json("runs")["runs"]}
    assert listed["plan"]["state"] == "unfinished" and "an answer to 1 question" in listed["plan"]["needs"]
    assert listed["broken"]["state"] == "unreadable"
    assert "needs an answer" in morning.conductor("runs").stdout


def test_a_note_alone_retries_and_a_terminal_walks_through_the_rest(morning):
    morning.plan(*({"id": name, "run": "false", "corrections": 0} for name in "abc"), jobs=1)
    morning.start(expect=1)
    morning.conductor("answer", "a", "--note", "Try the other port")
    older, newer = morning.column("SELECT task_id FROM interventions WHERE task_id <> 'a' ORDER BY id")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"nonsense\nskip\n\n")
    options = {"cwd": morning.root, "env": morning.env, "capture_output": True, "text": True, "timeout": 120}
    walked = subprocess.run(["conductor", "answer"], stdin=terminal, check=True, **options)
    os.close(keyboard), os.close(terminal)
    assert walked.stdout.startswith("1 of 2 questions answered")
    given = morning.sql("SELECT task_id, answer, note FROM interventions ORDER BY task_id <> 'a', id")
    assert given == [("a", "retry", "Try the other port"), (older, "skip", None), (newer, None, None)]
