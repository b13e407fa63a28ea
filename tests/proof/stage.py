"""A real run whose musicians and checks keep their own account of what happened, outside the project."""

import re
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from tests.harness import agent, wait_for
from tests.proof.invariants import Evidence, breaches

BRANCH = "conductor/plan"
_SABOTAGE = f"import sys; sys.path[0] = {str(Path(__file__).parents[2])!r}; from tests.proof.sabotage import run; run()"
SABOTAGED = (sys.executable, "-c", _SABOTAGE)
START = (*SABOTAGED, "start", "plan.yaml")
# What every musician does first. It leaves a piece of work, traces in git, and a process for Conductor to end.
BEGIN = f"""set -e
task=$CONDUCTOR_TASK_ID me=$CONDUCTOR_SESSION_ID
stroke() {{ echo "$task $me" >> "$OUT/strokes"; }}
has_landed() {{ [ -n "$(git -C "$CONDUCTOR_ROOT" log --format=%h --grep="^Conductor-Task: $1$" {BRANCH})" ]; }}
stroke
if has_landed "$task"; then echo "$task" >> "$OUT/redone"; fi
echo work > "piece-$me"
echo "piece-$me" >> "$OUT/written"
git config mischief.by "$me" && git branch "mischief-$me" || true
(sleep 600 &)
"""
PASSES = 'tree=$(git rev-parse "HEAD^{tree}") && echo "$CONDUCTOR_TASK_ID $tree" >> "$OUT/passed"'


def musician(script):
    return agent(BEGIN + script)


def add_commit(project, name):
    """As a colleague would, to the run's branch. Returns whether it got there."""
    script = f"""set -e
        tip=$(git rev-parse {BRANCH}) blob=$(git hash-object -w --stdin </dev/null)
        entries=$(git ls-tree "$tip")
        tree=$(printf '%s\\n100644 blob %s\\t%s\\n' "$entries" "$blob" "$0" | git mktree)
        commit=$(git commit-tree -p "$tip" -m Colleague "$tree")
        git update-ref refs/heads/{BRANCH} "$commit" "$tip"
        echo "$0" >> "$OUT/written"
    """
    return project.run("sh", "-c", script, name).returncode == 0


def judge(project, status):
    """The breaches of the invariants, once the last daemon has ended with this status."""
    with suppress(AssertionError):  # a signal takes a moment
        wait_for(lambda: not project.processes(), patience=10)
    log = project.git("log", "--format=%T %(trailers:key=Conductor-Task,valueonly,separator=%x20)", BRANCH)
    evidence = Evidence(
        strokes=[tuple(line.split()) for line in project.lines("strokes")],
        redone=project.lines("redone"),
        landings=[tuple(reversed(words)) for line in log.splitlines() if len(words := line.split()) == 2],
        passed={tuple(line.split()) for line in project.lines("passed")},
        written=set(project.lines("written")),
        kept=set(project.git("ls-tree", "--name-only", BRANCH).splitlines()),
        survivors=[" ".join(process.cmdline())[:200] for process in project.processes()],
        traces=re.findall(r"\S*mischief\S*", project.git("config", "--list") + "\n" + project.git("for-each-ref")),
        status=status,
    )
    with closing(sqlite3.connect(project.db)) as db:
        found = breaches(db, evidence)
        if (verdict := db.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
            found.append(f"the database is damaged: {verdict}")
    if touched := project.git("status", "--porcelain", "--", ".", ":!plan.yaml"):
        found.append(f"the user's checkout was changed: {touched}")
    for path in project.out.glob("spawned-*.log"):
        if "Traceback" in (said := path.read_text()):
            found.append(f"a traceback in {path.name}: {said[-1500:]}")
    return found
