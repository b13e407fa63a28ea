"""What people ask for on the forge, and what Conductor posts there."""

import re
import zlib

from conductor.forge.records import LineComment, News, Remark
from conductor.plan.added import Added
from conductor.plan.keys import short_title
from conductor.plan.model import Task
from conductor.plan.revision import Revision
from conductor.policy import messages, operator
from conductor.policy.actions import Action, Answer, Revise
from conductor.policy.facts import RunFacts
from conductor.policy.forge.facts import REFUSED, AddedTask, Dealings, Desk, OpenQuestion
from conductor.policy.landing.summaries import harmless
from conductor.words import clip, fenced
from musician.states import CONDUCTOR

_ANSWER = re.compile(r"(?s)(?:(\d{1,9})\s+)?(\w+)[.,:!]?(?:\s+(.*))?")
_CHOICES = {"approve", *operator.CHOICES}
_LONGEST_PROBLEM = 8000  # characters


def hear(news: News, dealings: Dealings, desk: Desk, run: RunFacts) -> tuple[list[Action], dict[str, str]]:
    """Returns the actions, and the comments to post by key. A remark counts as dealt with once its reply is posted."""
    thread = news.pull.number if news.pull else run.settings.issue
    waiting = [question for question in desk.questions if question.subject != REFUSED]
    actions: list[Action] = []
    posts: dict[str, str] = {}
    for remark in news.remarks:
        if remark.key in dealings.posted or remark.key in dealings.outbox:
            continue
        if task := desk.tasks.get(remark.key):
            if task.is_settled and (news.is_current or not task.commit):
                posts[remark.key] = _outcome(remark, task)
        elif answer := _as_answer(remark, [each for each in waiting if _was_posted(each, dealings)]):
            given, posts[remark.key] = answer
            if given:
                actions.append(given)
                waiting = [question for question in waiting if question.id != given.question]
        elif obstacle := _obstacle(remark, run):
            posts[remark.key] = obstacle
        elif not remark.withdrawn:
            news_of_it = f"{remark.author} asks for a change, so {remark.key} is added"
            actions.append(Revise(Revision("operator", news_of_it, (_task_for(remark),), added=Added("forge"))))
    for question in waiting:
        if thread and (key := f"{_key_of(question)}{thread}") not in dealings.posted:
            posts[key] = _asking(question)
    return actions, posts


def _key_of(question: OpenQuestion) -> str:
    """The start of the key of the question's comment. It holds a digest, since a fresh run counts from 1 again."""
    return f"question-{question.id}-{zlib.crc32(question.problem.encode(errors='replace')):08x}-"


def _was_posted(question: OpenQuestion, dealings: Dealings) -> bool:
    return any(key.startswith(_key_of(question)) for key in dealings.posted)


def _choices_of(question: OpenQuestion) -> list[str]:
    return [choice for choice in question.choices if not (choice == "use_alternative" and question.of_command)]


def _asking(question: OpenQuestion) -> str:
    about = "the run" if question.task_id == CONDUCTOR else "a task"
    task = "" if question.task_id == CONDUCTOR else f"Task: {question.task_id}"
    choices = _choices_of(question)
    return messages.paragraphs(
        f"**Question {question.id}**, about {about}",
        fenced(messages.paragraphs(task, clip(question.problem, _LONGEST_PROBLEM))),
        f"To answer, comment `/conductor {choices[0]}`, and any words for the musician after it. "
        f"The choices are: {', '.join(f'`{choice}`' for choice in choices)}.",
    )


def _as_answer(remark: Remark, questions: list[OpenQuestion]) -> tuple[Answer | None, str] | None:
    """The answer in a remark, and the reply to post.

    None if it is no answer, as "skip the cache" with no question open.
    """
    said = None if remark.is_review or remark.lines else _ANSWER.fullmatch(remark.text)
    if not said or said[2].lower() not in _CHOICES:
        return None
    number, choice, note = said[1], said[2].lower(), said[3] or ""
    meant = [question for question in questions if not number or question.id == int(number)]
    if not meant:
        return None if note and not number else (None, "No such question is open, so nothing was answered.")
    if len(meant) > 1:
        numbers = ", ".join(str(question.id) for question in meant)
        return None, f"Questions {numbers} are open. Say which, as in `/conductor {meant[0].id} {choice}`."
    [question] = meant
    if choice not in _choices_of(question):
        return None, f"From here, question {question.id} takes one of: {', '.join(_choices_of(question))}."
    return Answer(question.id, choice, note), f"Question {question.id} is answered: {choice}."


def _obstacle(remark: Remark, run: RunFacts) -> str | None:
    if not remark.text and not remark.lines:
        return "That has no words, so nothing was changed. Say what you want after `/conductor`."
    return None if run.settings.agent else "This run has no agent, so it cannot make that change."


def _task_for(remark: Remark) -> Task:
    prompt = messages.paragraphs(
        f"{remark.author} has looked at the work on this branch, and asks for a change.",
        remark.text,
        *map(_on_line, remark.lines),
        "Make that change, and keep the rest of the work.",
    )
    title = harmless(short_title(remark.text or remark.lines[0].text)) or "Make the change that a review asks for"
    return Task(id=remark.key, title=title, prompt=prompt)


def _on_line(comment: LineComment) -> str:
    place = f"{comment.path}, line {comment.line}" if comment.line else comment.path
    return messages.labelled(f"On {place}", comment.text)


def _outcome(remark: Remark, task: AddedTask) -> str:
    what = f"What {remark.author} asked for"
    if not task.is_complete:
        return f"{what} was not done: its task, `{remark.key}`, was skipped."
    return f"{what} is done, in {task.commit}." if task.commit else f"{what} needed no change, by its musician's word."
