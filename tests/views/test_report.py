import json
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tests.harness import agent, answers
from tests.views.night import HOSTILE_ID


class Page(HTMLParser):
    """Its tags, and the rows of the tables under each heading."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self.text, self._heading, self._inside = set(), {}, "", "", None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self._row = []
        elif tag == "td":
            if not self._row:
                self.rows.setdefault(self._heading, []).append(self._row)
            self._row.append("")
        self._inside = tag if tag in ("td", "h2") else self._inside

    def handle_endtag(self, tag):
        self._inside = None if tag == self._inside else self._inside

    def handle_data(self, data):
        self.text += data
        if self._inside == "h2":
            self._heading = data
        elif self._inside == "td":
            self._row[-1] += data


def rendered(project, *flags):
    """As a forge would, which lets HTML through."""
    markdown = project.conductor("report", *flags).stdout
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


@pytest.fixture(scope="module")
def report(night):
    return rendered(night)


def test_it_opens_with_what_landed_what_needs_you_and_the_cost(report):
    opening = report.text.partition("Question")[0]
    assert "Landed: 4 of 8 tasks on conductor/plan, all verified." in opening
    assert (
        "Needs you: 2 questions; 4 findings." in opening and "Cost: $1.26" in opening and "Degraded: extra" in opening
    )


def test_each_landing_has_its_commit_diffstat_and_checks(night, report):
    commit = night.task("schema", "landing")[:10]
    row = ["schema Add a users table.", commit, "1 file, +1 -0", "test -s schema.sql, sh check.sh"]
    assert row in report.rows["What landed"] and len(report.rows["What landed"]) == 4


def test_deleted_tests_changed_tests_and_a_narrowed_test_script_are_shown(report):
    assert report.rows["Tests that were deleted or changed"] == [
        ["tests/test_old.py", "deleted", "tidy"],
        ["check.sh", "changed", "tidy"],
        ["jest.config.js", "changed", "tidy"],
        ["package.json", "changed", "tidy"],
        ["tests/test_sums.py", "changed", "tidy"],
    ]


def test_no_limit_hides_a_test_nor_does_moving_it_or_merging_the_branch(repo):
    for n in range(60):
        repo.write(f"tests/test_{n}.py", f"assert {n}\n")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Add tests")
    repo.plan(
        {"id": "adds", "run": "echo 'assert False' > sum_test.go"},
        {"id": "drops", "run": "mv tests/test_0.py unused.txt; rm -r tests sum_test.go", "needs": "adds"},
        workspace="worktree",
    )
    repo.start()
    repo.git("merge", "conductor/plan")
    report = rendered(repo)
    rows = report.rows["Tests that were deleted or changed"]
    assert len(rows) == 61
    assert ["tests/test_0.py", "moved", "drops"] in rows and ["sum_test.go", "deleted", "drops"] in rows
    assert [row[-1] for row in report.rows["What landed"]] == ["unverified"] * 2


def test_tests_inside_a_source_file_count_and_the_code_beside_them_does_not(project):
    source = "fn two() -> u8 { 2 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_two() { assert!(false) }\n}\n"
    project.init_git({**{f"src/{name}.rs": source for name in ("eased", "gone", "mended")}, "src/bare.rs": "//\n"})
    edits = """cd src; edit() { sed "$1" $2 > draft; mv draft $2; }
        edit s/false/true/ eased.rs; edit s/u8/u16/ mended.rs; cp gone.rs bare.rs; rm gone.rs"""
    project.plan({"id": "a", "run": edits}, workspace="worktree")
    project.start()
    rows = rendered(project).rows["Tests that were deleted or changed"]
    assert rows == [["src/gone.rs", "deleted", "a"], ["src/eased.rs", "changed", "a"]]


def test_a_task_that_came_ticked_is_not_passed_off_as_the_runs_work(repo):
    repo.write("plan.md", "- [x] Old work\n- [ ] New work\n")
    repo.write("conductor.toml", 'agent = "mine"\n[agents.mine]\ncommand = "echo 1 > work"\n')
    repo.start(plan="plan.md")
    new, old = rendered(repo).rows["What landed"]
    assert "New work" in new[0] and old[1:3] == ["none", "ticked in the plan"]


def test_it_lists_what_was_skipped_left_revised_and_spent(report):
    assert ["extra", "optional"] in [row[:2] for row in report.rows["Skipped"]]
    assert report.rows["Not finished"] == [["after", "pending", "red"]]
    assert [row[:2] for row in report.rows["Revisions of the plan"]] == [["rescued", "alternative"]]
    assert ["mine", "musician", "1", "$1.25"] in report.rows["Cost"]
    assert [report.rows["Timeline"][n][2] for n in (0, -1)] == ["run started", "run ended"]


def test_it_names_a_fallback_and_what_a_shared_workspace_hides(project):
    tired = agent(answers(error="RateLimitExceeded", retry_after=3600))
    project.plan({"id": "a", "prompt": "Work."}, agent=["tired", "spare"], agents={"tired": tired, "spare": agent(":")})
    project.start()
    report = rendered(project)
    assert report.rows["Fallbacks"] == [["a", "moved from tired to spare"]]
    assert "a changed or deleted test would not show" in report.text


def test_hostile_text_makes_no_markup_and_breaks_no_table(report):
    assert not report.tags & {"script", "img", "b", "a", "em"}
    (row,) = (row for row in report.rows["Skipped"] if row[0].startswith(HOSTILE_ID))
    assert "<b>**title**</b> | [red]x[/red]" in row[0] and row[1] == "unanswered"
    assert "@someone" not in row[0] and not re.search("[\x1b\x07\u202e]", report.text)


def test_the_html_report_is_one_file_that_loads_nothing(night, report, tmp_path):
    night.conductor("report", "--html", str(tmp_path / "report.html"))
    html = (tmp_path / "report.html").read_text()
    page = Page(html)
    assert (
        "2 questions need you" in page.text
        and "conductor answer" in page.text
        and "git merge conductor/plan" in page.text
    )
    assert len(page.rows["Timeline"]) == len(report.rows["Timeline"])
    for heading in ("What landed", "Tests that were deleted or changed", "Not finished", "Revisions of the plan"):
        assert all(row[0].split()[0] in page.text for row in report.rows[heading])
    assert HOSTILE_ID in page.text and not re.search("[\x1b\x07\u202e]", html)
    assert not Page(html).tags & {"script", "img", "link", "a", "b"} and not re.search(r"https?:|url\(|@import", html)


def test_an_html_file_that_cannot_be_written_is_named(night, tmp_path):
    assert "gone/r.html" in night.conductor("report", "--html", str(tmp_path / "gone/r.html"), expect=2).stderr


def test_as_json_it_is_one_object(night):
    facts = json.loads(night.conductor("report", "--json").stdout)
    (tidy,) = (task for task in facts["landed"] if task["id"] == "tidy")
    assert tidy["diffstat"]["files"] == 7 and tidy["diffstat"]["tests"]["tests/test_old.py"] == "deleted"


def test_after_a_refused_base_no_view_speaks_of_a_branch(repo):
    repo.plan({"id": "a", "run": "true"}, workspace="worktree", check="false")
    repo.start(expect=2)
    assert not re.search(
        "(on `|branch |refs/)conductor/", repo.conductor("report").stdout + repo.conductor("clean").stdout
    )


def test_without_its_branch_it_says_that_git_could_not_be_read(repo):
    repo.plan({"id": "a", "run": "echo 1 > work"}, workspace="worktree")
    repo.start()
    repo.git("branch", "-D", "conductor/plan")
    assert "Git could not be read: The branch conductor/plan is gone" in rendered(repo).text
