"""What is wrong with a plan, and where."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from conductor.refusal import Refusal

if TYPE_CHECKING:
    from conductor.plan.model import Settings

Location = tuple[str | int, ...]  # the keys and indexes that lead to a value
Report = Callable[[Location, str], None]

_COMPARISONS = 100_000  # about a second of difflib, after which unknown names get no suggestion


class PlanError(Refusal):
    """One or more problems, a line each."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class Prose(PlanError):
    """No reader fits the file, but the Copyist could turn its text into tasks."""

    def __init__(self, problem: str, path: Path, text: str, settings: "Settings") -> None:
        super().__init__(problem)
        self.path = path
        self.text = text
        self.settings = settings


class Problems:
    """Gathers problems, so that a user hears all of them at once."""

    def __init__(self) -> None:
        self._found: list[tuple[str, int, str]] = []
        self._comparisons = 0

    def add(self, source: str, line: int, message: str) -> None:
        """Line 0 stands for a source that has no lines."""
        self._found.append((source, line, message))

    def include(self, error: PlanError) -> None:
        self._found += [("", 0, problem) for problem in error.problems]

    def at(self, source: str) -> Report:
        return lambda _, message: self.add(source, 0, message)

    def suggestion(self, word: str, names: Collection[str], otherwise: str = "") -> str:
        """The end of a sentence about an unknown name."""
        if self._comparisons < _COMPARISONS:
            import difflib

            self._comparisons += len(names)
            folded = {name.lower(): name for name in names}
            if nearest := difflib.get_close_matches(word[:200].lower(), folded, n=1):
                return f"; did you mean {folded[nearest[0]]!r}?"
        return f"; {otherwise}" if otherwise else ""

    def refuse(self) -> None:
        """Raises PlanError if there is any problem."""
        if found := sorted(dict.fromkeys(self._found), key=lambda problem: problem[:2]):
            raise PlanError(*(located(*problem) for problem in found))


def located(source: str, line: int, message: str) -> str:
    place = f"{source}:{line}" if line else source
    return f"{place}: {message}" if place else message


def quoted(text: object) -> str:
    """A user's word, safe to print and of bounded length."""
    word = str(text)
    return repr(word if len(word) <= 80 else word[:77] + "...")
