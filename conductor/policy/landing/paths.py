"""What a file is for, as far as its path tells."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence

from conductor.workspace.files import with_folders

_TEST = re.compile(r"(^|/)(tests?|specs?|__tests__|e2e)/|(^|/)(test_|conftest\.)|[._-](test|spec)s?\.\w+$|Tests?\.\w+$")
_TEST_SETTINGS = re.compile(
    r"(^|/)((jest|vitest|playwright|cypress|karma)\.conf[^/]*|\.(mocharc[^/]*|rspec|coveragerc)|(pytest|tox)\.ini"
    r"|conftest\.py|noxfile\.py|phpunit\.xml[^/]*|(run[-_]?)?tests?(\.(sh|py|js))?)$"
)
_DOCUMENT = re.compile(
    r"\.(md|mdx|markdown|rst|adoc|asciidoc)$"
    r"|(^|/)(README|CHANGELOG|CHANGES|HISTORY|NEWS|NOTES|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTING|TODO)(\.txt)?$"
    r"|(^|/)docs?/.*\.(txt|png|jpe?g|gif|svg|pdf)$",
    re.IGNORECASE,
)
_SOURCE = re.compile(
    r"\.(py|pyi|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kts?|scala|swift|[ch](pp|xx)?|cc|cs|exs?|erl|hs|ml|lua|dart"
    r"|zig|clj|sh|bats|sql)$"
)
_NAMED_AS_TEST = re.compile(r"(^|/)(test[_-][^/]*|tests?\.\w+)$|[._-](test|spec)s?\.\w+$|Tests?\.\w+$")
_TEST_SUPPORT = re.compile(
    r"(^|/)_*(fixtures?|testdata|mocks?|snapshots|helpers?|support|utils?|init|conftest|setup)_*[./]"
)
# These hold much besides the test script, so they count only where a line that speaks of tests has changed.
_MANIFEST = re.compile(r"(^|/)(package\.json|deno\.jsonc?|pyproject\.toml|setup\.cfg|Makefile|[Jj]ustfile)$")
OF_TESTS = "[^a-z]test|^test|pytest|unittest|vitest|jest|mocha|addopts|check|lint|verify"
_VERSION = re.compile(r"""\d+\.\d+[\w.+-]*["'],?$""")
# In a check: the program that a command begins with, or the script that it gives an interpreter.
_SCRIPT = re.compile(r"(?:^|[;&|\n])\s*(?:\w+=\S*\s+)*(?:(?:(?:ba)?sh|python3?|node|ruby)\s+(?:-\S+\s+)*)?([\w./-]+)")
# In Rust and Zig, tests stand at the foot of the source file that they test.
_FIRST_INLINE_TEST = re.compile(r'^[ \t]*(#\[cfg\(test\)\]\s*mod \w+ \{|#\[[\w:]*test\b|test ["{])', re.M)


def is_test_file(path: str) -> bool:
    """A test, or a fixture that lies among the tests."""
    return bool(_TEST.search(path))


def is_test_setting(path: str) -> bool:
    """It starts a test runner, or tells it which tests to run."""
    return bool(_TEST_SETTINGS.search(path))


def is_document(path: str) -> bool:
    """It is there for people to read."""
    return bool(_DOCUMENT.search(path))


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def holds_tests(path: str) -> bool:
    """A test file that is neither data nor a helper."""
    if not is_source(path) or not is_test_file(path):
        return False
    return bool(_NAMED_AS_TEST.search(path)) or not _TEST_SUPPORT.search(path)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))


def may_have_tests_inside(path: str) -> bool:
    return path.endswith((".rs", ".zig"))


def tests_inside(source: str) -> str:
    first = _FIRST_INLINE_TEST.search(source)
    return source[first.start() :].strip() if first else ""


def lines_about_tests(manifest: str) -> str:
    """Without those that only give a dependency's version."""
    lines = (line.strip().rstrip(",") for line in manifest.splitlines() if re.search(OF_TESTS, line))
    return "\n".join(line for line in lines if not _VERSION.search(line))


def part_with_tests(path: str) -> Callable[[str], str] | None:
    """For a file that holds much besides tests: what picks their part from its text."""
    return lines_about_tests if is_manifest(path) else tests_inside if may_have_tests_inside(path) else None


def scripts_in(checks: Iterable[str], workdir: str = ".") -> frozenset[str]:
    """The paths that these commands may run."""
    return frozenset(posixpath.normpath(f"{workdir}/{word}") for check in checks for word in _SCRIPT.findall(check))


def is_named(path: str, files: Sequence[str]) -> bool:
    """A task's `files` allows a path by its name. A glob such as `src/**` allows nothing."""
    return bool(path) and any(posixpath.normpath(name) == path for name in files)


def clashes(added: Iterable[str], present: Collection[str]) -> tuple[tuple[str, str], ...]:
    """Each new file or folder that a disk which ignores case takes for another, with that other."""
    new = set(added)
    old = with_folders(path for path in present if path not in new)
    seen = {_as_on_a_mac(path): path for path in old}
    pairs = ((path, seen.setdefault(_as_on_a_mac(path), path)) for path in sorted(with_folders(new) - old))
    # What lies in two such folders need not be named as well.
    return tuple((path, other) for path, other in pairs if posixpath.basename(path) != posixpath.basename(other))


def _as_on_a_mac(path: str) -> str:
    return unicodedata.normalize("NFD", path).lower()
