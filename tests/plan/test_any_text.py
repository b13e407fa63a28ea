"""Whatever a file holds, reading it gives sound tasks or a refusal that names the file. A seed replays a failure."""

import os
import random
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from rich.cells import cell_len

from conductor.plan.formats import FORMATS
from conductor.plan.graph import waits
from conductor.plan.preview import preview_lines
from conductor.plan.problems import PlanError
from conductor.plan.ticks import tick
from conductor.words import plain
from tests.plan.samples import PATHS, reload, sample, write

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "250"))
NATIVE = {
    "p.yaml": "jobs: 2\nagents: {a: {command: x, env: {K: v}}}\nfixes: [{match: x}]\ntasks:\n- &a {id: a, run: x}\n"
    "- <<: *a\n  id: b\n  needs: [a]\n  phase: 1\n  timeout: 5m\n  alternatives:\n  - prompt: |\n      y\n",
    "p.json": '{"agent": ["claude"],\n"agents": {"a": {"type": "codex"}},\n"tasks": [\n{"id": 1, "run": "x"},\n'
    '{"id": "b", "prompt": "y", "needs": [1]}]}',
    "p.toml": 'jobs = 2\nagents.a = {command = "x", args = ["y"]}\n[[tasks]]\nid = "a"\nrun = """x"""\n'
    "[[tasks.alternatives]]\nrun = 'y'\n[[tasks]]\nid = 2\nprompt = 'y'\nneeds = ['a']\n",
}
PIECES = [
    *"\n\r\t\0\x1b\x85\u2028\ufeff[]{}:,\"'#*&!|>-.=`\\界",
    *(
        "null",
        "true",
        "[]",
        "{}",
        '""',
        "-1",
        "1e999",
        "nan",
        "9" * 5000,
        '"\\ud800"',
        '"\\u0000"',
        "[[1]]",
        '{"a": 1}',
    ),
    *("\n```\n", "\n---\n", "\n- [ ] ", "\n- [x] T001 ", "\n### Task 1\n", "<!--", "task-00", "1979-05-27", "[{}]"),
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        parts = re.findall(rng.choice([r'"[^"\n]*"|\w+|\W', r".*\n?", r"\[[^\[\]]*\]|\{[^{}]*\}|\w+|\W"]), text) or [""]
        at, other = rng.randrange(len(parts)), rng.choice(parts)
        parts[at] = rng.choice(["", other, parts[at] + other, rng.choice(PIECES), rng.choice(PIECES)])
        text = "".join(parts)
    return text


@pytest.mark.parametrize("seed", [*PATHS, *NATIVE])
def test_a_damaged_plan_gives_tasks_or_a_refusal(seed):
    rng = random.Random(seed)
    path = PATHS.get(seed, seed)
    names = sample(seed).sources if seed in PATHS else [write(seed, NATIVE[seed])]
    originals = {name: Path(name).read_text() for name in names}
    read = 0
    for _ in range(ROUNDS):
        name = rng.choice(names)
        write(name, mutated(originals[name], rng))
        options = rng.choice([{}, {}, {}, {}, {"group": "phase"}, {"format": rng.choice([*FORMATS, "native"])}])
        try:
            plan = reload(path, **options)
        except PlanError as error:
            assert all(line.startswith(str(Path(path).parts[0])) for line in error.problems), error
        else:
            read += 1
            ids = [task.id for task in plan.tasks]
            assert len(set(ids)) == len(ids)
            assert all(need in ids for task in plan.tasks for need in task.needs)
            TopologicalSorter(waits(plan.tasks)).prepare()
            assert [line for line in preview_lines(plan, plain) if cell_len(line) > 80] == []
            for task_id in ids[-1:]:
                tick(plan, task_id, lambda name: Path(name).read_bytes() if Path(name).is_file() else None)
        write(name, originals[name])
    assert read
