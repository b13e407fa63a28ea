import pytest

from conductor.policy.landing.paths import is_document, is_test_file


@pytest.mark.parametrize("path", ["tests/data/a.json", "src/a.test.ts", "pkg/a_test.go", "test_a.py", "src/ATest.java"])
def test_a_test_is_known_by_its_folder_or_its_name(path):
    assert is_test_file(path)


@pytest.mark.parametrize("path", ["src/latest.py", "contest/a.py", "src/attest_a.py"])
def test_a_word_that_holds_test_makes_no_test(path):
    assert not is_test_file(path)


def test_a_document_is_for_people_to_read():
    assert all(map(is_document, ["README", "a/b.md", "docs/img/a.png", "LICENSE.txt"]))
    assert not any(map(is_document, ["requirements.txt", "docs/conf.py", "src/notes.py"]))
