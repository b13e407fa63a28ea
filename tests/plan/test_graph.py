import random

import pytest

from conductor.plan.graph import chain_lengths, cycles, longest_chain, matches, overlap, waits
from conductor.plan.model import Task


def test_a_chain_counts_the_tasks_behind():
    tasks = [Task(id="a"), Task(id="b", needs="a"), Task(id="c", needs=("a", "b", "gone")), Task(id="d")]
    assert chain_lengths(tasks) == {"a": 2, "b": 1, "c": 0, "d": 0}


def test_the_longest_chain_follows_phases_too():
    tasks = [Task(id="a", phase=1), Task(id="b", phase=2), Task(id="c", needs="b"), Task(id="d")]
    assert longest_chain(tasks) == ["a", "b", "c"]


def test_a_long_chain_needs_no_recursion():
    tasks = [Task(id=str(number), needs=(str(number + 1),)) for number in range(20_000)]
    assert chain_lengths(tasks)["19999"] == 19_999
    assert len(longest_chain(tasks)) == 20_000
    assert not any(cycles(waits(tasks)))


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("src", "src/a/b.py", True),
        ("./src/", "src/a.py", True),
        ("src", "src2/a.py", False),
        ("*.py", "src/a.py", False),
        ("**/*.py", "a.py", True),
        ("src/**/b.py", "src/a/a/b.py", True),
        ("src/**/b.py", "src/a/c.py", False),
        ("app/[id].tsx", "app/[id].tsx", True),
    ],
)
def test_globs_start_at_the_root_and_cover_folders(glob, path, expected):
    assert matches([glob], path) == expected


@pytest.mark.parametrize(("a", "b"), [("a.py", "b.py"), ("src/**", "docs/**"), ("*.py", "*.md"), ("a/*.py", "a/b.md")])
def test_plainly_different_files_do_not_overlap(a, b):
    assert not overlap([a], [b])


def test_globs_that_share_a_file_always_overlap():
    rng = random.Random(1)
    shared = 0
    for _ in range(5000):
        a, b = (
            "/".join(rng.choices(["a", "ab", "*", "**", "a*", "*b", "?", "[ab]"], k=rng.randint(1, 3))) for _ in "ab"
        )
        path = "/".join(rng.choices(["a", "b", "ab"], k=rng.randint(1, 4)))
        if matches([a], path) and matches([b], path):
            shared += 1
            assert overlap([a], [b]), (a, b, path)
    assert shared > 200
