"""A commit's subject and body, made from what the task's musicians said as they finished.

Git and forges act on some words in a message. A musician's words are rewritten so that they only inform.
"""

import re

from conductor.plan.added import Added
from conductor.plan.keys import TITLE_LENGTH, default_title
from conductor.plan.model import Settings, Task
from conductor.words import plain, without_closing_words

_TITLED_BY_AGENT = ("followup", "repetiteur")
_LONGEST_SUBJECT = 100  # characters; a whole sentence is worth going over TITLE_LENGTH for
_ENDINGS = (re.compile(r"(?<=[.!?])\s"), re.compile(r"[,;:] | \(| - "))  # of a sentence, and of a clause
_DECORATION = re.compile(r"^(#+ |\*\*)?((commit )?subject:(\*\*)? *)?|\*\*$", re.IGNORECASE)
_NO_SUBJECT = re.compile(r"\W|(fixup|squash|amend)!|.*:$|\S+$")
_TRAILER = re.compile(r"(?im)(^\W*[a-z]\w*(?:-\w+)+|\bConductor-\w+)[ \t]*:")
_SKIPS_CI = re.compile(r"\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]", re.IGNORECASE)
# At the start of a line, git takes these for the end of the message, and then finds no trailers.
_ENDS_MESSAGE = re.compile(r"(?m)^(?=---|\S -+ >8|diff -|Index: )")


def wants_subject(task: Task, added: Added, settings: Settings) -> bool:
    """Whether the commit would otherwise be named by the first words of a prompt."""
    untitled = task.title == default_title(task) or task.title.endswith("...") or added.by == "revise"
    named_by_title = settings.workspace == "worktree" and "{title}" in settings.commit_message
    return bool(task.prompt) and untitled and named_by_title and added.by != "sync"


def message(task: Task, added: Added, summary: str, settings: Settings) -> str:
    """All of a commit's message but its trailers."""
    title, body = title_of(task, added), harmless(summary)
    if wants_subject(task, added, settings):
        first_line, _, rest = body.partition("\n")
        if written := _subject_in(first_line):
            title, body = written, rest.lstrip("\n")
        elif title.endswith("..."):
            title = _uncut(task, added)
    # A title that holds `{id}` keeps it.
    subject = task.id.join(part.replace("{title}", title) for part in settings.commit_message.split("{id}"))
    return f"{subject}\n\n{body}".strip()


def _uncut(task: Task, added: Added) -> str:
    """For a title that was cut from a text: that text's first sentence or clause, or else the task's name."""
    text = _first_line_from(task.title.removesuffix("..."), task.prompt or "")
    for ending in _ENDINGS:
        part = ending.split(text)[0].removesuffix(".")
        if len(part) <= _LONGEST_SUBJECT and " " in part and not part.endswith(".."):
            return harmless(part) if added.by in _TITLED_BY_AGENT else part
    return f"Revise {added.revises}" if added.revises else f"Do the task {task.id}"


def _first_line_from(start: str, prompt: str) -> str:
    lines = (" ".join(line.split()) for line in plain(prompt).splitlines())
    return next((line[line.index(start) :] for line in lines if start in line), f"{start}...")


def title_of(task: Task, added: Added) -> str:
    """A title that the user wrote may close an issue."""
    return harmless(task.title) if added.by in _TITLED_BY_AGENT else task.title


def harmless(text: str) -> str:
    """So that it adds no trailer, closes no issue and turns off no CI."""
    text = _TRAILER.sub(r"\1 -", "\n".join(line.rstrip() for line in text.splitlines()))
    return _ENDS_MESSAGE.sub(" ", _SKIPS_CI.sub(r"(\1)", without_closing_words(text)))


def _subject_in(line: str) -> str:
    """Empty for a line that cannot be one, such as "Done." or "Here is what I did:"."""
    subject = " ".join(_DECORATION.sub("", line.strip()).split()).removesuffix(".")
    is_fit = len(subject) <= TITLE_LENGTH and not _NO_SUBJECT.match(subject.removeprefix("`"))
    return harmless(subject) if is_fit else ""
