"""What the Copyist is told."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from conductor.agents.prompts.layout import answer, bullets, document, fenced, section
from conductor.agents.prompts.work import mandatory
from conductor.plan.drafts import Choice
from conductor.plan.model import Settings

MOST_QUESTIONS = 5


def copyist(text: str) -> str:
    return document(
        "Turn this plan into tasks for coding agents. The current folder is the project: read whatever you need.",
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
                    "A step that only a person can do, such as an approval, is no task: list it under `for_a_person`.",
                ]
            ),
            answer(
                '{"tasks": [{"id": "short-name", "title": "...", "prompt": "...", "needs": []}], "for_a_person": []}'
            ),
        ),
    )


def planner(goal: str, settings: Settings, guessed: Mapping[str, str | None] | None) -> str:
    """`guessed` has the `setup` and `check` that the project's files suggest. With None, no command is asked for."""
    with_commands = guessed is not None
    return document(
        "Plan the work that reaches this goal. The current folder is the project: first read the code that the goal "
        "touches, its tests and its docs. Coding agents will then carry out your plan, unattended.",
        section("The goal", fenced(goal)),
        mandatory(settings),
        section("How a plan runs", bullets(_HOW_IT_RUNS)),
        section("Tasks", bullets([*_TASKS, *([_OWN_CHECK] if with_commands else [])])),
        section("Protected paths: plan no change to these unless the goal needs it", bullets(settings.protect)),
        section("Criteria", bullets([*_CRITERIA, *([_CRITERION_CHECK] if with_commands else [])])),
        section("Commands", bullets(_commands(settings, guessed) if guessed is not None else [_NO_COMMANDS])),
        section("What the goal leaves open", bullets(_OPEN_POINTS)),
        section("Your answer", answer(json.dumps(_shape(with_commands)))),
    )


def with_answers(prompt: str, earlier: Mapping[str, Any], choices: Sequence[Choice]) -> str:
    answered = [f"{each.question}\nThe answer: {each.answer}" for each in choices if each.answer]
    return document(
        prompt.rstrip(),
        section("The plan that you wrote", fenced(json.dumps(earlier, ensure_ascii=False))),
        section(
            "The user has answered your questions",
            bullets(answered),
            "Give the whole plan again, changed where these answers call for it. The agents do not see them, so put "
            "each into the prompts and criteria that it bears on. Ask nothing more.",
        ),
    )


_HOW_IT_RUNS = (
    "Each task goes to a fresh agent, in its own copy of the repository, with the work of the tasks that it `needs`. "
    "The agent sees the goal, the criteria and its own prompt, but nothing of what you have read.",
    "A task's work lands on one branch as one commit, and only if the project's tests pass with it.",
    "At the end a critic runs the product and judges each criterion. One that is unmet leads to a repair.",
)
_TASKS = (
    "Make as few as the goal allows, each of one session's size: a change that a reviewer would take as one commit, "
    "with its tests and its docs. A small goal is one task. Make none that only studies, reviews or runs the tests.",
    "A `prompt` says what must be true afterwards, and gives the files, names and conventions that you found. Where "
    "two tasks share an interface, spell it out in both. The `title` becomes the commit's subject.",
    "`needs` lists only the tasks whose work it builds on. All others may run at the same time.",
    "`files` lists the paths or globs that it will change, tests included. Tasks whose `files` overlap take turns.",
    "Leave out what only a person can do, such as a release or a new account, and list it under `for_a_person`.",
)
_OWN_CHECK = (
    "Give a task a `check` where a command can fail before its work and pass after, such as one that runs a new test "
    "file which its prompt names. It must still pass once the later tasks have landed."
)
_CRITERIA = (
    "`accept` lists what the user would try in order to see that the goal is reached: a few sentences, each about one "
    "behaviour that can be observed. Cover all of the goal, and add no wish of your own.",
    "Say nothing there about how the code is written, or that the tests pass.",
)
_CRITERION_CHECK = (
    "Give a criterion a `check` only if that command settles all of it. The critic then does not judge it, so a test "
    "that the agents have yet to write will not do."
)
_NO_COMMANDS = "Give none: no `run`, `check` or `setup`. The project's own settings have them."
_OPEN_POINTS = (
    "Decide it yourself, in the way that fits the project, and write the decision into the prompts that it bears on.",
    "List under `assumptions` the decisions that the user might not expect.",
    f"Only where a wrong guess would waste much of the work, list it under `questions` instead, {MOST_QUESTIONS} at "
    "most, the weightiest first. Nobody may be there to answer, so each has the `assumption` that your plan goes by.",
)


def _commands(settings: Settings, guessed: Mapping[str, str | None]) -> list[str]:
    meanings = {
        "setup": "prepares a clean copy of the repository, which has no file that git ignores. It runs many times, so "
        "it must be safe to repeat and install nothing outside that folder.",
        "check": "runs all of the project's tests, and must find those that tasks add. It runs for every task, "
        "beside the task's own check. Add a linter only if the project's CI requires it and `setup` installs it.",
    }
    lines = []
    for key, meaning in meanings.items():
        if configured := getattr(settings, key):
            meaning += f" The project has set it already, so leave it out: `{'; '.join(configured)}`"
        elif guessed[key]:
            meaning += f" A guess from the project's files, which you should verify: `{guessed[key]}`"
        lines.append(f"`{key}` {meaning}")
    return [
        *lines,
        "Both must succeed on the repository as it is now. If `check` cannot pass before the first task has landed, "
        'as in an empty project, add `"expect_red": true`.',
        f"Each command runs under bash, in the repository's folder `{settings.workdir}`. An environment that `setup` "
        "activates is not active in a check. The user reads them all first, so keep them short and plain.",
    ]


def _shape(with_commands: bool) -> dict[str, object]:
    check = {"check": ["..."]} if with_commands else {}
    return {
        "tasks": [{"id": "short-name", "title": "...", "prompt": "...", "needs": [], "files": ["..."], **check}],
        "accept": ["...", *([{"text": "...", **check}] if with_commands else [])],
        **({"setup": ["..."], **check} if with_commands else {}),
        "for_a_person": [],
        "assumptions": ["..."],
        "questions": [{"question": "...", "assumption": "..."}],
    }
