"""A run of two tasks with a conflict, a correction and a revision in it."""

from tests.harness import agent, answers
from tests.proof.scenes.crashing import arm, see_through
from tests.proof.stage import PASSES, judge, musician

# `first` lands. `second` began before that, so it meets a conflict; then it fails until its prompt is revised.
SCRIPT = """
if [ "$task" = first ]; then
    until grep -q second "$OUT/strokes"; do stroke; sleep 0.1; done
else
    until has_landed first; do stroke; sleep 0.2; done
    if grep -q Revised "$CONDUCTOR_PROMPT"; then rm -f broken; else touch broken; fi
fi
echo "$me" > shared.txt
stroke
"""
STORY = [("MergeConflict", "resolve"), ("CheckFailed", "correct"), ("CheckFailed", "escalate")]
MUSICIANS = 5


def play(project, point, again, victim):
    revision = answers(verdict="revise", summary="Try anew", revise=[{"id": "second", "prompt": "Revised."}])
    project.init_git().plan(
        {"id": "first", "prompt": "Write."},
        {"id": "second", "prompt": "Write."},
        agent="player",
        repetiteur="planner",
        agents={"player": musician(SCRIPT), "planner": agent(revision)},
        check=f"test ! -e broken && {PASSES}",
        corrections=1,
    )
    arm(project, victim, point, again)
    return see_through(project, "start", "plan.yaml") or judge(project, 0) + _departures(project, victim)


def _departures(project, victim):
    """A dead daemon costs nothing at all. A dead session costs a relaunch, and no more."""
    failures = project.sql("SELECT name, response FROM failures ORDER BY id")
    musicians = len(set(project.lines("strokes")))
    relaunches = failures.count(("SessionCrashed", "relaunch")) if victim == "musician" else 0
    story = [failure for failure in failures if not relaunches or failure[1] != "relaunch"]
    if story != STORY or not MUSICIANS <= musicians <= MUSICIANS + relaunches:
        return [f"runs_once: {musicians} musicians ran, and the failures were {failures}"]
    return []
