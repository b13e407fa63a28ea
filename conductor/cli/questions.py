"""`conductor answer` with no id: a walk through the open questions, on a terminal."""

import sys

import click

from conductor.control.starting import go_on
from conductor.policy import budgets
from conductor.refusal import Refusal
from conductor.run import Run, Steered
from conductor.views.read.overview import Question, questions
from conductor.views.terminal import drawing
from conductor.views.text import whose
from conductor.words import counted, plain

_LATER = "later"
_WITH_NOTE = {"retry": "Words for the musician, if any", "use_alternative": "The new work"}


def walk_through(run: Run, note: str | None, start: bool) -> Steered:
    with run.moment() as now:
        waiting = questions(now)
    if not waiting:
        return {"result": "No question is open."}
    if note is not None or not sys.stdin.isatty():
        listed = ", ".join(f"{question['id']} ({question['task_id']})" for question in waiting)
        raise Refusal(f"Say which question: conductor answer ID CHOICE. These are open: {listed}.")
    answered = sum(_put(run, question) for question in waiting)
    result = f"{answered} of {counted(len(waiting), 'question')} answered"
    return {"result": go_on(run.files, result, start) if answered else result}


def _put(run: Run, question: Question) -> bool:
    """Returns whether it was answered."""
    heading = drawing.paint(f"Question {question['id']}, about {whose(question['task_id'])}", "bold")
    text = drawing.wrap(question["question"], drawing.size().columns)
    click.echo(drawing.for_output(["", heading, *text, ""], 2), err=True, nl=False)
    while _is_open(run, question):
        choices = click.Choice([*question["choices"], _LATER])
        choice = click.prompt("Your answer", type=choices, default=_LATER, err=True)
        if choice == _LATER:
            return False
        is_sum = budgets.needs_sum(question["subject"], choice)
        wanted = "The new sum" if is_sum else _WITH_NOTE.get(choice)
        note = click.prompt(wanted, default="", show_default=False, err=True) if wanted else ""
        try:
            run.answer(question["id"], choice, note or None, question=True)
        except Refusal as refusal:
            click.echo(plain(str(refusal)), err=True)
        else:
            return True
    click.echo("That question has been closed meanwhile.", err=True)
    return False


def _is_open(run: Run, question: Question) -> bool:
    with run.moment() as now:
        return bool(questions(now, question["id"]))
