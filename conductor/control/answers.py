"""Answering a question."""

import sqlite3

from conductor.control.requests import opened_to_steer
from conductor.policy import budgets
from conductor.refusal import Refusal, require_storable
from conductor.store.files import RunFiles
from conductor.store.queries import present, steering
from conductor.store.queries.steering import Unclosed
from conductor.views.text import whose


def answer(
    files: RunFiles, which: str, choice: str | None, note: str | None, *, of_question: bool, of_task: bool
) -> str:
    """`which` is a question's number or a task's id. Either flag says which of the two it is."""
    require_storable(which, choice, note)
    if not choice and not (note or "").strip():
        raise Refusal("Give a choice, or the words to retry with as --note. `conductor status` shows the choices.")
    choice = choice or "retry"
    choice = {"skip_task": "skip"}.get(choice.lower(), choice.lower())
    with opened_to_steer(files) as db:
        question = _find(db, which, of_question, of_task)
        name = f"question {question.id}, about {whose(question.task_id)},"
        if choice not in question.choices:
            raise Refusal(f"The {name} takes one of: {', '.join(question.choices)}.")
        is_sum = budgets.needs_sum(question.subject, choice)
        if (is_sum or choice == "use_alternative") and not (note or "").strip():
            raise Refusal(f"The answer {choice} to {name} needs --note, with the new {'sum' if is_sum else 'work'}.")
        if not steering.answer(db, question.id, choice, note):
            raise Refusal(f"The {name} has just been closed. `conductor status` shows the open ones.")
    return f"{name} is answered: {choice}"


def _find(db: sqlite3.Connection, which: str, of_question: bool, of_task: bool) -> Unclosed:
    if of_question == of_task:
        of_question = of_task = True
        other = steering.task_asked_about(db, which)
        if other not in (None, which) and present.state_of(db, which):
            raise Refusal(
                f"{which} could mean the task {which}, or question {which}, which is about {whose(str(other))}. "
                "Nothing was answered. Add --task or --question to say which."
            )
    unclosed = steering.unclosed_questions(db)
    matching = [each for each in unclosed if of_question and str(each.id) == which]
    matching = matching or [each for each in unclosed if of_task and each.task_id == which]
    if len(matching) == 1:
        return matching[0]
    listed = ", ".join(f"{each.id} ({each.task_id})" for each in matching or unclosed)
    problem = f"{which} could mean several questions" if matching else f"No open question is for {which}"
    raise Refusal(f"{problem}. " + (f"Give one of these ids: {listed}." if listed else "None is open."))
