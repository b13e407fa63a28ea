"""What a task's own words say: the files that it names, what it waits for, and whether it is test-first."""

import re
from collections.abc import Callable

_MAX_FILES = 40
_WORD = re.compile(r"(`?)((?>(?:[\w.@+~$:/\[\]-](?<![^\x00-\u2e7f]))+))")
_EXTENSION = re.compile(r"[\w\]]\.([A-Za-z][A-Za-z0-9]{0,11})$")
# Without a folder, a dotted word is a file only with one of these: `user.name` and `e.g` are not.
_SOURCE_FILE = re.compile(
    r"[\w\]]\.(py|[cm]?[jt]sx?|json|ya?ml|toml|md|txt|rs|go|mod|java|kts?|swift|cs|csproj|sln|rb|php|sh|sql|html|s?css|vue"
    r"|svelte|c|h|cpp|hpp|xml|ini|cfg|lock|proto|dart|exs?|tf)$|^(Makefile|Dockerfile|\.gitignore|\.env(\.\w+)?)$"
)
_NOT_CHANGED = re.compile(
    r"(spec|plan|tasks|research|data-model|design|requirements|proposal)\.md|[A-Z]\w*\.js|[\d/.]+"
)
_HANDS_OFF = re.compile(r"(?<![\w/.-])(?:not|never|don't|except|without)\s[^)]*", re.IGNORECASE)
_DEPENDS = re.compile(
    r"(?:(?:^[ \t*_+-]*+|[(*_])(?:dependenc(?:y|ies)|prerequisites?|requires|depends)[*_]*+:"
    r"|(?<![a-z])(?:depends on|blocked by)[*_]*+:?)([^\n]{0,500})",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_WAITING = re.compile(r"\b(none|n/a|nothing|parallel|blocks|not)\b|[)|]", re.IGNORECASE)
_RANGE = re.compile(r"\s*(?:-|\u2013|\.\.|to|through)\s*(?:tasks?\s*)?", re.IGNORECASE)
_WRITES_RED = re.compile(r"\b(write|add|create)\b[^.\n]{0,30}\b(failing|red)\b[^.\n]{0,30}\b(test|spec)", re.IGNORECASE)
_TESTS_FIRST = re.compile(
    r"\btests? first\b|\b(must|should|they|to) fail\b(?! (if|when|with|on))|\bTDD\b", re.IGNORECASE
)
_MAKES_GREEN = re.compile(r"\b(implement|fix|pass(es)?)\b", re.IGNORECASE)


def named_files(text: str) -> list[str]:
    files: dict[str, None] = {}
    for tick, word in _WORD.findall(text):
        if "." not in word and "/" not in word and not word.endswith("file"):
            continue
        path = re.sub(r":[\d,-]*$", "", word[:300].rstrip(".:")).removeprefix("./")
        if path.count("[") != path.count("]") or path.endswith("]"):
            path = path.strip("[]")
        if not path or path[0] in "/~$@-" or ":" in path or ".." in path or _NOT_CHANGED.fullmatch(path):
            continue
        if (tick or path.endswith("/") or _EXTENSION.search(path)) if "/" in path else _SOURCE_FILE.search(path):
            files[path] = None
    return list(files)[:_MAX_FILES]


def listed_files(lines: list[str]) -> tuple[list[str], list[str]]:
    """From lines that list a task's files: those to change, and those that only a warning beside them names."""
    files = named_files(" ".join(_HANDS_OFF.sub("", line) for line in lines))
    return files, [file for file in named_files(" ".join(lines)) if file not in files]


def stated_needs(text: str, pattern: str, span: Callable[[str, str], list[str]]) -> list[str]:
    """The ids after words such as "Depends on", but not those in asides. `span` spells out a range."""
    needs: list[str] = []
    for clause in _DEPENDS.findall(text):
        words = _NOT_WAITING.split(re.sub(r"\([^()]*\)", "", clause))[0]
        before = None
        for found in re.finditer(pattern, words):
            if before and _RANGE.fullmatch(words, before.end(), found.start()):
                needs += span(before[0], found[0])
            needs.append(found[0])
            before = found
    return needs


def spans_of(ids: list[str]) -> Callable[[str, str], list[str]]:
    """Gives the ids that stand between two others in the file."""
    places = {each: place for place, each in enumerate(ids)}
    return lambda first, last: ids[places[first] + 1 : places[last]] if first in places and last in places else []


def is_test_first(title: str, context: str = "") -> bool:
    """Whether a task writes tests that are meant to fail until a later task."""
    if not re.search("test|spec", title, re.IGNORECASE) or _MAKES_GREEN.search(title):
        return False
    nearest = context[context.rfind("\n#") + 1 :]
    return bool(
        _WRITES_RED.search(title) or _TESTS_FIRST.search(f"{title}\n{nearest}") or "# Tests for User" in nearest
    )
