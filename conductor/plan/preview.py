"""What `conductor plan` says about a plan."""

from collections.abc import Callable, Iterator
from typing import Any

from rich.cells import cell_len, chop_cells, set_cell_size

from conductor.plan.graph import longest_chain
from conductor.plan.model import Plan, Task

_WIDTH = 80
_MAX_ID_WIDTH = 28
_MAX_CHAIN = 12


def preview_json(plan: Plan) -> dict[str, Any]:
    def described(task: Task) -> dict[str, Any]:
        phase = int(task.phase) if task.phase is not None and task.phase.is_integer() else task.phase
        return {"id": task.id, "title": task.title, "done": task.id in plan.done, "needs": task.needs, "phase": phase}

    tasks = [*map(described, plan.tasks), *(described(task) | {"left_out": why} for task, why in plan.left_out)]
    return {"name": plan.settings.name, "format": plan.format, "tasks": tasks, "notes": plan.notes}


def preview_lines(plan: Plan, plain: Callable[[str], str]) -> Iterator[str]:
    """Lines of up to 80 columns. `plain` makes a plan's text safe for a terminal."""

    def wrapped(text: str, indent: str = "") -> Iterator[str]:
        return _wrapped(plain(text), indent)

    count = f"{len(plan.tasks)} task{'' if len(plan.tasks) == 1 else 's'}"
    yield from wrapped(f"{plan.settings.name} ({plan.format}): {count}, {len(plan.done)} done")
    width = min(max((cell_len(task.id) for task in plan.tasks), default=0), _MAX_ID_WIDTH)
    heading = None
    phased = any(task.phase is not None for task in plan.tasks)
    for task in sorted(plan.tasks, key=lambda task: (task.phase is not None, task.phase or 0)):
        own = "" if not phased else "Any time" if task.phase is None else f"Phase {task.phase:g}"
        if own != heading:
            heading = own
            yield from ("", own) if own else ("",)
        name, title = (" ".join(plain(text).split()) for text in (task.id, _what(task)))
        padding = " " * (width - cell_len(name))
        yield _cut(f"  [{'x' if task.id in plan.done else ' '}] {name}{padding}  {title}")
        if task.id not in plan.done and (details := _details(task)):
            yield from wrapped(details, " " * (width + 8))
    if chain := longest_chain(task for task in plan.tasks if task.id not in plan.done):
        steps = chain if len(chain) <= _MAX_CHAIN else [*chain[: _MAX_CHAIN - 3], "...", *chain[-2:]]
        yield ""
        yield from wrapped(f"Longest chain ({len(chain)}): {' -> '.join(steps)}")
    if plan.notes:
        yield ""
    for note in plan.notes:
        yield from wrapped(f"Note: {note}")


def _what(task: Task) -> str:
    return f"$ {task.run}" if task.run and task.title == task.id else task.title


def _details(task: Task) -> str:
    flags = [key for key in ("external", "optional", "once", "expect_red") if getattr(task, key)]
    return "; ".join([f"after {', '.join(task.needs)}", *flags] if task.needs else flags)


def _cut(line: str) -> str:
    return line if cell_len(line) <= _WIDTH else set_cell_size(line, _WIDTH - 3) + "..."


def _wrapped(text: str, indent: str) -> Iterator[str]:
    """Unlike textwrap, this counts a wide character as two columns."""
    line = ""
    for word in (piece for whole in text.split() for piece in chop_cells(whole, _WIDTH - len(indent) - 2)):
        if line and cell_len(f"{line} {word}") > _WIDTH:
            yield line
            line = f"{indent}  {word}"
        else:
            line = f"{line} {word}" if line else indent + word
    yield line
