"""Makes the text of a plan file from the Copyist's answer to a goal."""

import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from conductor.plan.copyist import mended_tasks
from conductor.plan.writing import as_yaml
from conductor.value import Value
from conductor.words import plain

_LINE = 116  # of a comment's words


class Choice(Value):
    """Something that the goal leaves open."""

    question: str
    assumption: str = ""  # what the plan goes by until there is an answer
    answer: str = ""

    @property
    def changes_the_plan(self) -> bool:
        return self.answer not in ("", self.assumption)


class Draft(Value):
    keys: Mapping[str, Any]  # of a native plan, in the order in which they are written
    assumptions: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()
    notes: tuple[str, ...] = ()  # slips in the answer that were mended

    @property
    def assumed(self) -> list[str]:
        """A question that nobody answered is an assumption too."""
        unanswered = [each for each in self.choices if not each.answer]
        return [
            *self.assumptions,
            *(f"{each.question} {each.assumption or 'The Copyist chose; see the tasks.'}" for each in unanswered),
        ]

    @property
    def commands(self) -> list[str]:
        """Every one that starting the plan would run."""
        holders = [self.keys, *self.keys["tasks"], *self.keys.get("accept", ())]
        checks = [command for each in holders if isinstance(each, dict) for command in _listed(each.get("check"))]
        return list(dict.fromkeys(map(str, [*_listed(self.keys.get("setup")), *checks])))

    @property
    def text(self) -> str:
        decided = [f"{each.question} {each.answer}" for each in self.choices if each.answer]
        parts = [
            "# The Copyist wrote this plan. Read it before you start it, above all its commands: they run as you.\n",
            "".join(_comment("It assumed this. Where it is wrong, change the tasks and `accept`:", self.assumed)),
            "".join(_comment("You decided:", decided)),
            *(as_yaml({key: value}) for key, value in self.keys.items() if key != "tasks"),
            "tasks:\n" + "\n".join(as_yaml([task]) for task in self.keys["tasks"]),
        ]
        return "\n".join(filter(None, parts))


def draft_from(
    answer: Mapping[str, Any], own_keys: Mapping[str, Any], *, with_commands: bool, configured: Collection[str] = ()
) -> Draft:
    """`own_keys` are Conductor's part of the plan. `configured` names the settings that a config file has already."""
    answer, notes = _visible(answer), list[str]()
    tasks = mended_tasks(answer, notes, as_written=with_commands)
    criteria = [_criterion(each, with_commands) for each in answer.get("accept", ())]
    given = {key: _one_or_more(answer.get(key)) for key in ("setup", "check", "expect_red") if with_commands}
    settings = {key: value for key, value in given.items() if value and key not in configured}
    lists = {"accept": criteria, "for_a_person": answer.get("for_a_person"), "tasks": tasks}
    keys = {**own_keys, **settings, **{key: value for key, value in lists.items() if value}}
    choices = tuple(Choice(each) if isinstance(each, str) else Choice(**each) for each in answer.get("questions", ()))
    return Draft(keys, tuple(answer.get("assumptions", ())), choices, tuple(notes))


def _criterion(given: str | Mapping[str, Any], with_commands: bool) -> object:
    if isinstance(given, str):
        return given
    check = _one_or_more(given.get("check")) if with_commands else None
    return {"text": given["text"], "check": check} if check else given["text"]


def _listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list) else [value] if value else []


def _one_or_more(value: object) -> object:
    filled = [each for each in _listed(value) if each]
    return filled[0] if len(filled) == 1 else filled


def _visible(value: Any) -> Any:
    """Nothing in a command may be invisible, since the user's reading is the only check before a shell runs it."""
    if isinstance(value, dict):
        return {key: _visible(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_visible(each) for each in value]
    if isinstance(value, str):
        return "\n".join(line.rstrip(" ") for line in plain(value).strip().split("\n"))
    return value


def _comment(heading: str, items: Sequence[str]) -> Iterator[str]:
    """No line break in an item may end the comment, or what follows it would be a key of the plan."""
    if items:
        yield f"# {heading}\n"
    for item in items:
        words = "".join(letter for letter in " ".join(item.split()) if letter.isprintable())
        yield textwrap.fill(words, _LINE, initial_indent="# - ", subsequent_indent="#   ") + "\n"
