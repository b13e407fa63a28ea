"""What the inspection sees in one commit, with real git and no daemon."""

import base64
import random
import tracemalloc

import pytest

from conductor.daemon.errands.inspection import inspect
from conductor.plan.model import Settings, Task
from conductor.plan.secrets import Secrets
from conductor.policy.facts import TaskFacts
from conductor.policy.landing import inspection, junk, paths
from conductor.workspace import contents, trees
from conductor.workspace.change import Change
from musician.states import State

VALUE = "q8Zr41-lantern-77xKp"
LETTERS = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
TESTS = "".join(f"def test_{name}():\n    assert {name}() == {len(name)}\n" for name in ("renew", "lend", "fine"))


def private_key(seed, line_end="\n"):
    """Like real ones, two of these begin alike."""
    body = base64.b64encode(b"\1" * 48 + random.Random(seed).randbytes(144)).decode()
    lines = [body[start : start + 64] for start in range(0, len(body), 64)]
    return line_end.join(["-----BEGIN RSA PRIVATE " + "KEY-----", *lines, "-----END RSA PRIVATE " + "KEY-----"])


@pytest.fixture
def remarks(project):
    """Commits each mapping in turn, all but the first as a task. None deletes a file. Says what the last one raises."""

    def on(*commits, files=()):
        project.git("init", "-q")
        for contents_by_name in commits:
            for name, text in contents_by_name.items():
                project.write(name, text) if text is not None else (project.root / name).unlink()
            project.git("add", "-A")
            project.git("commit", "-q", "--allow-empty", "-m", "Work")
        commit, *older = project.git("rev-list", "HEAD").split()
        change = Change(older[0], commit, tuple(trees.differences(project.root, older[0], commit)))
        task = TaskFacts(Task(id="a", prompt="Do it", files=files), State.VERIFYING)
        landed = dict.fromkeys(older[:-1], "other")
        _, seen = inspect(project.root, None, change, task.spec, Secrets({VALUE: "API_TOKEN"}), landed)
        found = inspection.assess(seen, (), task, Settings()).concerns
        return [(concern.finding.kind, concern.finding.path, concern.consequence.name) for concern in found]

    return on


def test_secrets_are_found_in_each_of_their_forms(remarks):
    texts = [private_key(1), private_key(2, "\\n"), private_key(3, "\r\n"), f"\0\1{VALUE}", f"url = 'x:ghp_{LETTERS}@'"]
    texts += ["AKIA" + "Q3ZR7MXKP2WD5TNB", f"sk-ant-api03-{LETTERS * 3}", "sk_live_" + LETTERS, f"npm_{LETTERS}"]
    added = {f"file{number}": text for number, text in enumerate(texts)}
    assert remarks({"old.pem": private_key(0)}, added) == [("secret", name, "REFUSED") for name in added]


def test_a_secret_is_found_in_the_target_of_a_link(remarks, project):
    remarks({}, {})
    (project.root / "link").symlink_to(VALUE)
    assert remarks({}) == [("secret", "link", "REFUSED")]


def test_examples_and_what_the_base_holds_are_no_secrets(remarks):
    header = "if text.startswith('-----BEGIN PRIVATE " + "KEY-----'): pass"
    added = {"a": "AKIA" + "IOSFODNN7EXAMPLE", "b": "ghp_" + "x" * 36, "c": header, "d": private_key(0, "\\n")}
    assert remarks({"old.pem": private_key(0), "sample": VALUE}, {**added, "e": f"token: {VALUE}"}) == []


def test_naming_a_file_allows_a_key_in_it_but_never_the_users_own(remarks):
    found = remarks({}, {"app.py": VALUE, "test.pem": private_key(1)}, files=("app.py", "test.pem"))
    assert found == [("secret", "app.py", "REFUSED"), ("secret", "test.pem", "NOTED")]


def test_a_huge_file_with_no_line_end_is_searched_in_bounded_memory(remarks, project):
    with (project.root / "dump").open("wb") as dump:
        dump.seek(40 * contents.CHUNK - 5)
        dump.write(VALUE.encode())
    (project.root / ".gitignore").write_text("dump")
    tracemalloc.start()
    found = remarks({}, {".gitignore": None})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == [("secret", "dump", "REFUSED"), ("large", "dump", "SENT_BACK")] and peak < 10 * contents.CHUNK


def test_a_file_that_was_large_already_raises_nothing(remarks):
    text = "x" * (inspection.LARGE + 1)
    assert remarks({"a": text, "b": text + "b"}, {"a": text + "more", "b": None, "c": text + "b"}) == []


@pytest.mark.parametrize(
    ("change", "outcomes"),
    [
        ({"tests/test_a.py": None}, ["SENT_BACK"]),
        ({"tests/test_a.py": None, "a.py.off": TESTS}, ["SENT_BACK"]),
        ({"tests/test_a.py": None, "tests/unit/test_c.py": "import a\n" + TESTS}, []),
        ({"tests/test_a.py": None, "tests/test_b.py": "import b\n" + TESTS}, ["NOTED"]),
        ({"tests/fixtures/loan.py": None}, ["NOTED"]),
    ],
)
def test_only_tests_that_are_lost_are_sent_back(remarks, change, outcomes):
    base = {"tests/test_a.py": TESTS, "tests/test_b.py": "import b\n", "tests/fixtures/loan.py": "days = 3\n"}
    assert [outcome for _, _, outcome in remarks(base, change)] == outcomes


@pytest.mark.parametrize(
    ("change", "undoes"),
    [
        ({"a b.py": "import os\n"}, True),
        ({"a b.py": "import os\nprint('another feature')\n"}, True),
        ({"a b.py": "import os\n", "c.py": TESTS}, False),
        ({"a b.py": "import os\n" + TESTS.replace("==", ">=").replace("():", "() -> 1:")}, False),
        ({"a b.py": TESTS}, False),
    ],
)
def test_work_that_is_moved_or_edited_is_not_undone(remarks, change, undoes):
    found = remarks({"a b.py": "import os\n"}, {"a b.py": "import os\n" + TESTS}, change)
    assert found == ([("undoes", "a b.py", "SENT_BACK")] if undoes else [])


def test_what_the_project_keeps_on_purpose_is_no_junk(remarks):
    added = ["kept/node_modules/b.js", "tests/fixtures/app/node_modules/c.js", "lib/venv/create.py", "notes.orig"]
    assert remarks({"kept/node_modules/a.js": "a"}, dict.fromkeys(added, "new")) == []


def test_build_output_is_told_from_a_lost_source_file():
    tracked = ["src/index.ts", "src/loans/renew.ts", "app/main.py"]
    output = [
        "src/index.js",
        "lib/loans/renew.js",
        "lib/index.d.ts",
        "app/_version.py",
        "app/local_settings.py",
        "a.log",
    ]
    assert junk.lost_sources([*output, "src/lib/index.ts"], tracked) == ["src/lib/index.ts"]


def test_paths_clash_by_case_by_unicode_form_and_by_folder():
    old, new = ["docs/a.md", "caf\u00e9", "X", "x"], ["Docs/a.md", "cafe\u0301", "fine"]
    assert paths.clashes(new, old + new) == (("Docs", "docs"), ("cafe\u0301", "caf\u00e9"))


def test_an_approval_that_only_praises_is_no_finding():
    assert not [concern for words in ("", "LGTM", "Looks good to me!") for concern in inspection.of_approval(words)]
    assert list(inspection.of_approval("Looks good, but the retry has no limit."))
