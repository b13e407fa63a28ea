"""Checks that look at more than one key: ids, needs, cycles, the names of agents, and what bash must parse."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from conductor.plan.bash.trial import faults_of
from conductor.plan.graph import Node, cycles, waits
from conductor.plan.model import BUILT_IN_AGENTS, Task
from conductor.plan.problems import Location, Problems, Report, quoted

_MAX_CYCLES = 20  # a tangle has more cycles than anyone would read
_MAX_STEPS = 12


def is_reserved(task_id: str) -> bool:
    return task_id == "task-00" or task_id.startswith("fallback-")


def check_chain(
    chain: Sequence[str], agents: Collection[str], at: Location, problems: Problems, report: Report
) -> None:
    for index, name in enumerate(chain):
        if name not in agents and name not in BUILT_IN_AGENTS:
            known = [*BUILT_IN_AGENTS, *agents]
            cure = problems.suggestion(name, known, f"use one of {', '.join(known)}, or add it under agents")
            report((*at, index), f"unknown agent {quoted(name)}{cure}")


def check_tasks(tasks: Mapping[int, Task], agents: Collection[str], problems: Problems, report: Report) -> None:
    """Locations start with a task's key in `tasks`."""
    indexes: dict[str, int] = {}
    for index, task in tasks.items():
        if is_reserved(task.id):
            report((index, "id"), f"the id {quoted(task.id)} is reserved for Conductor; choose another")
        if indexes.setdefault(task.id, index) != index:
            report((index, "id"), f"the id {quoted(task.id)} is used twice; give each task its own")
    for index, task in tasks.items():
        for number, need in enumerate(task.needs):
            if need not in indexes:
                cure = problems.suggestion(need, indexes, "add it, or take it out of needs")
                report((index, "needs", number), f"task {quoted(task.id)} needs the unknown task {quoted(need)}{cure}")
        check_chain(task.agent, agents, (index, "agent"), problems, report)
        for number, alternative in enumerate(task.alternatives):
            check_chain(alternative.agent, agents, (index, "alternatives", number, "agent"), problems, report)
    for cycle in islice(cycles(waits(tasks[index] for index in indexes.values())), _MAX_CYCLES):
        steps = zip(cycle, cycle[1:] + cycle[:1], strict=True)
        needer = next(one for one, other in steps if isinstance(one, str) and isinstance(other, str))
        report((indexes[needer], "needs"), _describe(cycle))


def check_scripts(lists: Mapping[Location, Sequence[str]], report: Report) -> None:
    """`lists` has the commands of checks or `setup`, by their key's location. A fault is told where it first occurs."""
    faults = faults_of(script for scripts in lists.values() for script in scripts)
    for at, scripts in lists.items():
        for number, script in enumerate(scripts):
            if fault := faults.pop(script, None):
                report((*at, number), f"{at[-1]} {quoted(script.strip())}: {fault}")


def check_own_checks(tasks: Mapping[int, Task], report: Report) -> None:
    check_scripts({(index, "check"): task.check for index, task in tasks.items() if task.check}, report)


def _describe(cycle: list[Node]) -> str:
    steps = [node if isinstance(node, str) else f"(start of phase {node:g})" for node in (*cycle, cycle[0])]
    if len(steps) > _MAX_STEPS:
        steps[_MAX_STEPS - 2 : -2] = ["..."]
    path = " -> ".join(step if step.isprintable() else quoted(step) for step in steps)
    if all(isinstance(node, str) for node in cycle):
        return f"a cycle of needs: {path}; take one of them out"
    return f"a cycle of needs and phases: {path}; a task cannot need one from a later phase"
