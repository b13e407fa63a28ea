"""What the advisor, the reviewer and the Repetiteur are told, and an agent that mends a command."""

from conductor.agents.prompts.brief import Brief
from conductor.agents.prompts.layout import EVIDENCE_ONLY, answer, bullets, document, fenced, section
from conductor.agents.prompts.work import for_helper
from conductor.plan.model import Settings


def advisor(brief: Brief, settings: Settings, failure: str, tried: str, work: str) -> str:
    return document(
        "A task has failed. Find the root cause, and say how to mend it. The current folder is its workspace: read "
        "whatever you need. Your fix goes, word for word, to whoever does the task.",
        for_helper(brief, settings),
        section("The failure", fenced(failure)),
        section("Already tried", tried),
        section("The work so far", work),
        section(
            "Your answer",
            "Give a fix that is concrete (files, names, commands) and unlike those already tried. It may never weaken "
            'a check. Say "escalate" if the cure lies outside this task: in another task, in the architecture, '
            "in a protected path, or against a mandatory item.",
            EVIDENCE_ONLY,
            answer('{"verdict": "fix" or "escalate", "root_cause": "...", "fix": "..."}'),
        ),
    )


def mender(brief: Brief, settings: Settings, failure: str, fix: str, tried: str) -> str:
    return document(
        "A command in a plan has failed. Mend the cause in the current folder, unattended, so that the same command "
        "succeeds. Conductor runs it again after you, and only that run finishes the task.",
        for_helper(brief, settings),
        section("The failure", fenced(failure)),
        section("The proposed fix", fix),
        section("Already tried", tried),
        "Make the smallest change that is right. Never weaken, skip or delete a test or a check. "
        "End with a line on what you changed.",
        EVIDENCE_ONLY,
    )


def reviewer(brief: Brief, settings: Settings, words: str, work: str, *, finished: bool) -> str:
    stage = (
        "is finished, and counts once you approve it" if finished else "is under way, and its author asks for a review"
    )
    return document(
        f"Review the work on a task that {stage}. The current folder holds that work: read whatever you need.",
        for_helper(brief, settings),
        section("What its author says", fenced(words)),
        section("The change", work or "There is no diff to show. Look at the files themselves."),
        section(
            "Your answer",
            "Reject for what matters: the task is not done or done wrongly, a mandatory item is broken, or a test was "
            "weakened. Do not reject over taste. Say exactly what has to change.",
            EVIDENCE_ONLY,
            answer('{"verdict": "approve" or "reject", "feedback": "..."}'),
        ),
    )


def repetiteur(report: str) -> str:
    return document(
        "You are the Repetiteur. A task is blocked, and the plan itself may be at "
        "fault. Work out why, and revise the plan. The current folder is the task's workspace: "
        "read whatever you need.",
        report.rstrip(),
        section(
            "Your answer",
            bullets(
                [
                    "You may rewrite the blocked task and tasks that have not started, and add tasks: a missing "
                    "prerequisite (put its id in the blocked task's `needs`), smaller steps, or another approach.",
                    "Change how the work is done, never what counts as done. Keep the goal and every mandatory item.",
                    "A task's keys are `id`, `title`, `prompt`, `needs` and `files`. A `revise` entry has the id "
                    "and the keys that change; a list is replaced whole.",
                    "If the cure needs a protected path, add that exact path to the task's `files`, and say "
                    "why in the summary.",
                    "Prefer prompts. A revision waits for a person if it holds a shell command (`run` or `check`), "
                    "changes a task's `files`, removes a task, adds more than ten, or departs from the goal.",
                    'If only a person can unblock it, say "escalate", with one precise question as the summary.',
                ]
            ),
            EVIDENCE_ONLY,
            answer(
                '{"verdict": "revise" or "escalate", "summary": "...", "departs_from_goal": false, '
                '"revise": [{"id": "...", "prompt": "..."}], "add": [{"id": "...", "prompt": "..."}], '
                '"remove": []}'
            ),
        ),
    )
