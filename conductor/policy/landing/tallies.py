"""How many tests passed and were skipped, by the summary lines of the common runners."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from conductor.value import Value

# Each of these has its figures in the form "3 passed".
_SUMMARIES = {
    "pytest": re.compile(
        r"[= ]*(\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|error)[a-z\d ,]* |no tests ran )"
        r"in \d[\d.]*s(?: \([\d:]+\))?[= ]*"
    ),
    "Jest": re.compile(r"Tests: +(.*\d+ total)"),
    "Vitest": re.compile(r" *Tests +(\d+ [a-z].*) \(\d+\)"),
    "Mocha": re.compile(r" +(\d+ passing(?= \(\d+m?[sm]\))|\d+ pending$).*"),
    "cargo test": re.compile(r"test result: \w+\. (.*)"),
}
_FIGURE = re.compile(r"(\d+) ([a-z]+)")
_PASSED = ("passed", "passing", "xpassed", "pass", "PASS")
_SKIPPED = ("skipped", "pending", "ignored", "xfailed", "SKIP")
_NODE = re.compile(r"[#\u2139] (pass|skipped) (\d+)")
_GO_TEST = re.compile(r" *--- (PASS|SKIP): \S+ \(\d.*")
_GO_PACKAGE = re.compile(r"ok +\t\S+\t(?:\(cached\)|\d[\d.]*s)(?!.*no tests to run).*")
_UNITTEST_RAN = re.compile(r"Ran (\d+) tests? in \d[\d.]*s")
_UNITTEST_END = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?")
GO_PACKAGES = "go test, by package"


class Tally(Value):
    runner: str
    passed: int = 0
    skipped: int = 0

    def __str__(self) -> str:
        return f"{self.passed:,} passed and {self.skipped:,} skipped"


def tallies_in(lines: Iterable[str]) -> tuple[Tally, ...]:
    """One for each runner in a check's output, which must hold no escape sequences. Several runs add up."""
    passed: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    for runner, word, count in _figures(lines):
        passed[runner] += count if word in _PASSED else 0
        skipped[runner] += count if word in _SKIPPED else 0
    if "go test" in passed:  # only with -v does it name each test
        del passed[GO_PACKAGES]
    return tuple(Tally(runner, passed[runner], skipped[runner]) for runner in passed)


def _figures(lines: Iterable[str]) -> Iterator[tuple[str, str, int]]:
    ran = None
    for line in (line.rstrip() for line in lines):
        if match := _UNITTEST_RAN.fullmatch(line):
            ran = int(match[1])
        elif ran is not None and (match := _UNITTEST_END.fullmatch(line)):
            others = {word: int(count) for word, count in re.findall(r"(\w[\w ]*)=(\d+)", match[1] or "")}
            yield "unittest", "passed", max(ran - sum(others.values()), 0)
            yield "unittest", "skipped", others.get("skipped", 0) + others.get("expected failures", 0)
            ran = None
        elif match := _NODE.fullmatch(line):
            yield "node", match[1], int(match[2])
        elif match := _GO_TEST.fullmatch(line):
            yield "go test", match[1], 1
        elif _GO_PACKAGE.fullmatch(line):
            yield GO_PACKAGES, "passed", 1
        else:
            yield from _in_summary(line)


def _in_summary(line: str) -> Iterator[tuple[str, str, int]]:
    for runner, pattern in _SUMMARIES.items():
        if match := pattern.fullmatch(line):
            yield runner, "passed", 0
            yield from ((runner, word, int(count)) for count, word in _FIGURE.findall(match[1]))


def declines(before: Sequence[Tally], after: Sequence[Tally]) -> Iterator[tuple[Tally, Tally]]:
    """The pairs in which fewer tests pass, or more are skipped. A runner that only one side has says nothing."""
    for old in before:
        for new in after:
            if new.runner == old.runner and (new.passed < old.passed or new.skipped > old.skipped):
                yield old, new
