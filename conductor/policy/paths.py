"""What a file is for, as far as its path tells."""

import re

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


def is_test_file(path: str) -> bool:
    """A test, or a fixture that lies among the tests."""
    return bool(_TEST.search(path))


def is_test_setting(path: str) -> bool:
    """It starts a test runner, or tells it which tests to run."""
    return bool(_TEST_SETTINGS.search(path))


def is_document(path: str) -> bool:
    """It is there for people to read."""
    return bool(_DOCUMENT.search(path))
