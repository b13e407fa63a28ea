"""Follows lines through a change: those of other tasks that it takes back, and those that it only moves."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from conductor.workspace.contents import NO_INDEX
from conductor.workspace.git import GitError, streamed
from conductor.workspace.inspected import Undoing

# A file over this size is compared whole, as a binary one is. A patch is read no further than so many lines.
_LARGEST_FILE, _MOST_LINES, _LONGEST_LINE = "256k", 20_000, 500
RECENT = 50  # landings that a change is compared with
_WORD = re.compile(r"\w+")

# For each file, how often each line was added (above 0) or removed (below 0).
Lines = Mapping[str, Counter[str]]


def undoings(
    root: Path, base: str, commit: str, touched: Collection[str], landed: Mapping[str, str]
) -> Iterator[Undoing]:
    """`landed` has the task of each commit to compare with. Git is asked once about each, and then only on overlap."""
    if not touched:
        return
    landed = {each: landed[each] for each in landed if any(path in touched for path in _landed_lines(root, each))}
    if not landed:
        return
    change = _lines(root, base, commit)
    balance = _balance(change)
    for landing, task_id in landed.items():
        theirs = _landed_lines(root, landing)
        their_balance = _balance(theirs)
        total = sum(map(abs, their_balance.values()))
        undone = {
            path: _undone(theirs[path], change[path], their_balance, balance) for path in theirs if path in change
        }
        if any(undone.values()):
            yield Undoing(task_id, tuple(path for path in undone if undone[path]), min(sum(undone.values()) / total, 1))


def absorbed(root: Path, base: str, commit: str, deleted: Collection[str]) -> Iterator[str]:
    """The deleted files whose lines have mostly moved into other files."""
    change = _lines(root, base, commit) if deleted else {}
    added = {line for counts in change.values() for line, count in counts.items() if count > 0}
    for path in deleted:
        lines = change.get(path, ())
        if 2 * sum(line in added for line in lines) > len(lines):
            yield path


def _undone(theirs: Counter[str], ours: Counter[str], their_balance: Counter[str], balance: Counter[str]) -> int:
    """A line that either change only moved does not count, nor one that lives on in other words."""
    new_words = {
        word for line, count in ours.items() if count > 0 and line not in theirs for word in _WORD.findall(line)
    }
    undone = 0
    for line, count in theirs.items():
        sign = 1 if count > 0 else -1
        if count < 0 or not _lives_on(line, new_words):
            undone += max(0, min(sign * count, sign * their_balance[line], -sign * ours[line], -sign * balance[line]))
    return undone


def _lives_on(line: str, new_words: Collection[str]) -> bool:
    words = _WORD.findall(line)
    return 2 * sum(word in new_words for word in words) > len(words)


def _balance(lines: Lines) -> Counter[str]:
    balance: Counter[str] = Counter()
    for counts in lines.values():
        balance.update(counts)
    return balance


@lru_cache(maxsize=2 * RECENT)
def _landed_lines(root: Path, commit: str) -> Lines:
    try:
        return _lines(root, f"{commit}^", commit)
    except GitError:  # someone has rewritten the branch
        return {}


def _lines(root: Path, old: str, new: str) -> Lines:
    options = ("-r", "-p", "-U0", "-M40%", "-l200", "--no-prefix", "--full-index")
    limit = ("-c", f"core.bigFileThreshold={_LARGEST_FILE}")
    with streamed(root, *limit, "diff-tree", *options, old, new, env=NO_INDEX) as output:
        return _parsed(line[:_LONGEST_LINE].decode(errors="replace") for line in output)


def _parsed(patch: Iterable[str]) -> Lines:
    lines: defaultdict[str, Counter[str]] = defaultdict(Counter)
    path, ids, in_hunk = "", ["", ""], False
    for number, line in enumerate(patch):
        if line.startswith("diff --git "):
            names = line.removeprefix("diff --git ").rstrip("\n")
            path, in_hunk = names[: len(names) // 2], False  # the same name twice, unless it was moved
        elif in_hunk or line.startswith("@@"):
            in_hunk = True
            if number < _MOST_LINES and line[0] in "+-" and _WORD.search(line):
                lines[path][line[1:].strip()] += 1 if line[0] == "+" else -1
        elif line.startswith("rename from "):
            path = line.removeprefix("rename from ").rstrip("\n")
        elif line.startswith("index "):
            ids = line.split()[1].split("..")
        elif line.startswith("Binary files "):
            lines[path].update({blob: sign for blob, sign in zip(ids, (-1, 1), strict=True) if blob.strip("0")})
    return dict(lines)
