"""What the Copyist is told."""

from conductor.agents.prompts.layout import answer, bullets, document, fenced, section


def copyist(text: str) -> str:
    return document(
        "Call this plan into tasks for coding agents. The current folder is the project: read whatever you need.",
        section("The plan", fenced(text)),
        section(
            "Your answer",
            bullets(
                [
                    "Cover all of the plan, and add no work of your own.",
                    "Each task is one session's work, and its prompt must stand alone, with the plan's details.",
                    "`needs` lists the tasks that must have finished first. Tasks with no order between them run at "
                    "once, so keep the plan's order where you are unsure.",
                    "Give prompts only, never a `run` or a `check`.",
                ]
            ),
            answer('{"tasks": [{"id": "short-name", "title": "...", "prompt": "...", "needs": []}]}'),
        ),
    )
