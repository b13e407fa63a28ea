"""Readers for the plans of other tools.

Each format is a module of that name with `read(source) -> Reading` and `tick(text, mark) -> str`, the file's new text.
A reader only says what its file states. `conductor.plan.importing` turns that into tasks.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from conductor.plan.files import shown
from conductor.plan.problems import PlanError, located
from conductor.value import Value

FORMATS = (
    "speckit",
    "taskmaster",
    "ccpm",
    "lattice",
    "kiro",
    "superpowers",
    "ralph",
    "beads",
    "openspec",
    "gsd",
    "gsd-roadmap",
    "bmad",
    "backlog",
    "features",
    "cursor",
    "gemini-track",
    "checklist",
)


class Source(Value):
    path: Path
    root: Path
    text: str  # empty for a folder
    tag: str | None = None
    is_format_named: bool = False  # by `--format`, and not found from the file

    @property
    def shown(self) -> str:
        return shown(self.path)

    def error(self, message: str, line: int = 0) -> PlanError:
        return PlanError(located(self.shown, line, message))


@dataclass
class Entry:
    """A task as its format states it. Nothing in `text` depends on what is ticked."""

    id: str
    title: str
    text: str
    done: bool = False
    needs: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # those that the plan lists as the task's own
    mentions: list[str] = field(default_factory=list)  # those that are only guessed from its sentences
    priority: float = 0
    optional: bool = False
    expect_red: bool = False
    parallel: bool = False  # in a plan that runs in order, it may run beside its neighbours
    section: str = ""  # what `--group phase` makes one task of
    context: str = ""  # the headings above it, and what they say
    phase: int | None = None
    left_out: str = ""  # why it is not to be run
    file: Path | None = None  # in a plan that is a folder
    line: int = 0
    aliases: tuple[str, ...] = ()  # see `Plan.aliases`

    @property
    def paths(self) -> list[str]:
        return self.files + self.mentions


@dataclass
class Reading:
    entries: list[Entry]
    header: str = ""  # applies to every task
    in_order: bool = False
    name: str = ""
    tag: str | None = None
    statuses: tuple[str, ...] = ()  # see `Plan.statuses`
    notes: list[str] = field(default_factory=list)
    for_a_person: list[str] = field(default_factory=list)  # open steps that go to no agent
    documents: list[Path] = field(default_factory=list)


class Mark(Value):
    """Which entries of a file to tick, or to untick."""

    ids: frozenset[str]
    done: bool
    tag: str | None = None
    statuses: tuple[str, ...] = ()


class Format(Protocol):
    read: Callable[[Source], Reading]
    tick: Callable[[str, Mark], str]


def format_named(name: str) -> Format:
    return cast(Format, import_module(f"{__name__}.{name.replace('-', '_')}"))


def number_repeats(entries: list[Entry]) -> list[str]:
    """Gives each repeat of an id its own, and says so."""
    taken = {entry.id for entry in entries}
    uses: dict[str, int] = {}
    notes = []
    for entry in entries:
        typed = entry.id
        uses[typed] = uses.get(typed, 0) + 1
        if uses[typed] > 1:
            while f"{typed}-{uses[typed]}" in taken:
                uses[typed] += 1
            entry.id = f"{typed}-{uses[typed]}"
            entry.aliases = tuple(f"{alias}-{uses[typed]}" for alias in entry.aliases)
            taken.add(entry.id)
            notes.append(f"The id {typed} is used again; that task is called {entry.id}.")
    return notes


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip("\n").rstrip() for part in parts if part.strip())
