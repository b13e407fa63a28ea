"""The manual says what the product does."""

import re

import pytest
import yaml

from conductor.cli.main import COMMANDS
from tests.plan.samples import load
from tests.reference import DOCS, help_of, up_to_date

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def anchors(page):
    return [
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
        for title in re.findall(r"(?m)^#+ (.*)", page.read_text())
    ]


@each_page
def test_what_is_drawn_from_the_code_is_up_to_date(page):
    assert page.read_text() == up_to_date(page), "run scripts/reference"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_each_path_that_the_architecture_names_exists():
    named = re.findall(r"`([\w.-]*/[\w./-]*|\w+\.(?:py|sql))`", (DOCS / "architecture.md").read_text())
    assert "conductor/policy/step.py" in named
    assert [path for path in named if not (DOCS.parent / path).exists()] == []


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(re.findall(r"docs/[\w-]+\.md", PAGES[0].read_text()))


@pytest.mark.parametrize("text", [text for page in PAGES for text in blocks(page, "yaml")], ids=lambda text: text[:30])
def test_every_example_is_a_valid_plan(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/main")
    keys = yaml.safe_load(text)
    assert load(text if "tasks" in keys else text + "tasks: [{id: a, prompt: Do it.}]").tasks


def test_the_public_tables_have_the_columns_that_are_named(project):
    project.plan({"id": "a", "run": "true"})
    project.start()
    rows = re.findall(r"(?m)^\| `(\w+)` \| (`.*`) \|$", (DOCS / "protocol.md").read_text().partition("## Tables")[2])
    assert len(rows) == 7
    for table, columns in rows:
        named = re.findall(r"\w+", columns)
        assert project.column("SELECT name FROM pragma_table_info(?)", table)[: len(named)] == named


def test_the_tutorial_works_as_typed(project):
    script = "".join(blocks(DOCS / "tutorial.md", "sh"))
    done = project.run("sh", "-ec", re.sub(r"(?m)^(.*?) +# exits (\d)$", r"\1 && exit 9 || test $? = \2", script))
    assert done.returncode == 0, done.stdout + done.stderr
    assert (project.root / "greeter/sample.txt").read_text() == "Hello\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example(name):
    assert re.search(rf"Examples?:\s+conductor {name}\b", help_of(name))


def test_the_shell_completes_commands_flags_and_task_ids(project):
    def offers(words):
        variables = [f"COMP_WORDS=conductor {words}", f"COMP_CWORD={len(words.split())}"]
        return project.run("env", "_CONDUCTOR_COMPLETE=bash_complete", *variables, "conductor").stdout.split()

    assert offers("retry s") == []
    project.plan({"id": "schema", "run": "true"}, {"id": "client", "run": "true"})
    project.start()
    assert offers("sta") == ["plain,start", "plain,status"]
    assert offers("start --det") == ["plain,--detach"]
    assert offers("retry s") == offers("show s") == ["plain,schema"]
