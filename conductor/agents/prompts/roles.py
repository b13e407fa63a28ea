"""What the advisor, the reviewer and the Repetiteur are told, and an agent that mends a command."""

from conductor.agents.prompts.brief import Brief, CheckOutput, Submission
from conductor.agents.prompts.layout import (
    EVIDENCE_ONLY,
    answer,
    bullets,
    document,
    fenced,
    newest_within,
    section,
    shortened,
)
from conductor.agents.prompts.work import for_helper, listed, outline
from conductor.plan.model import Settings

# In characters.
_FAILURE_ROOM, _WORDS_ROOM, _REJECTIONS_ROOM = 24_000, 8000, 12_000


def advisor(brief: Brief, settings: Settings, failure: str, tried: str, words: str, work: str) -> str:
    return document(
        "A task has failed. Find the root cause, and say how to mend it. The current folder is its workspace: read "
        "whatever you need. Your fix goes, word for word, to whoever does the task.",
        for_helper(brief, settings),
        what_failed("The failure", failure),
        last_words(words),
        section("Already tried", tried),
        section("The work so far", work),
        section(
            "Your answer",
            "Give a fix that is concrete (files, names, commands) and unlike those already tried. It may never weaken "
            'a check. Say "escalate" if the cure lies outside this task: in another task, in the architecture, '
            "in a check that is itself wrong, in a protected path, or against a mandatory item.",
            EVIDENCE_ONLY,
            answer('{"verdict": "fix" or "escalate", "root_cause": "...", "fix": "..."}'),
        ),
    )


def mender(brief: Brief, settings: Settings, failure: str, fix: str, tried: str) -> str:
    return document(
        "A command in a plan has failed. Mend the cause in the current folder, unattended, so that the same command "
        "succeeds. Conductor runs it again after you, and only that run finishes the task.",
        for_helper(brief, settings),
        what_failed("The failure", failure),
        section("The proposed fix", fix),
        section("Already tried", tried),
        "Make the smallest change that is right. Never weaken, skip or delete a test or a check. "
        "End with a line on what you changed.",
        EVIDENCE_ONLY,
    )


def reviewer(brief: Brief, settings: Settings, work: Submission) -> str:
    if not work.finished:
        stage = "is under way, and its author asks for a review. The current folder holds that work"
    elif settings.workspace == "worktree":
        stage = "is finished, and lands once you approve it. The current folder holds the branch as it will then be"
    else:
        stage = "is finished, and counts once you approve it. The current folder holds that work"
    ticks = f"Conductor itself ticks the task in {', '.join(work.ticked)}." if work.ticked else ""
    rejections = newest_within([fenced(text) for text in work.rejections], _REJECTIONS_ROOM)
    return document(
        f"Review the work on a task that {stage}: read whatever you need.",
        for_helper(brief, settings),
        outline(brief),
        section("Why you sent it back before (the newest first)", *rejections),
        section("What its author says", fenced(shortened(work.words, _WORDS_ROOM))),
        section("The change", work.change or _no_diff(settings), ticks),
        section("What Conductor found in the change", listed(work.findings)),
        section("The checks on this very tree", *map(_checked, work.checks)),
        section("Your answer", bullets(_how_to_review(work)), EVIDENCE_ONLY, answer(_REVIEW)),
    )


_REVIEW = '{"verdict": "approve" or "reject", "feedback": "...", "followups": []}'


def _no_diff(settings: Settings) -> str:
    if settings.workspace == "worktree":
        return "It changes no file."
    return "There is no diff to show. Look at the files themselves."


def _checked(check: CheckOutput) -> str:
    commands = ", ".join(f"`{command}`" for command in check.commands)
    result = "passed" if check.passed else "failed, as the plan allows for now"
    return document(f"{commands} {result}.", fenced(check.output))


def _how_to_review(work: Submission) -> list[str]:
    points = [
        "Reject for what matters: the task is not done or done wrongly, a mandatory item is broken, or a test was "
        "weakened without the task calling for it. Do not reject over taste. "
        "Say in `feedback` exactly what has to change, and all of it at once."
    ]
    if work.rejections:
        points.append("See whether what you asked for has been done, and do not ask for the opposite now.")
    if work.finished:
        points.append(
            "If you approve, `feedback` goes to the top of the operator's report, in the place of your earlier remarks "
            "on this work. Leave it empty unless there is something that they must hear."
        )
    return [
        *points,
        "`followups` is for faults in this run's own work that lie outside this task, and are no reason to reject it. "
        "Each is a text that says what is wrong and where, and may become a task. Repeat none that has one already.",
    ]


def last_words(words: str) -> str:
    return section("The musician's last words, before this failure", fenced(shortened(words, _WORDS_ROOM)))


def what_failed(heading: str, failure: str) -> str:
    return section(heading, fenced(shortened(failure, _FAILURE_ROOM)))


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
                    "If the task's own `check` is itself wrong, you may propose one that tests the same thing well. "
                    "Only a person can change the plan's `check` or `setup`.",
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
