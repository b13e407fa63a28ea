"""The page as a plain client sees it: its guards, its addresses, and the size of its replies."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from conductor.views.html.wording import run_look
from conductor.views.read.patches import patch_of
from conductor.views.read.windows import Log
from conductor.views.web.highlighting import highlighted
from conductor.views.web.server import VIEWS
from tests.harness import until_released, wait_for
from tests.views.browser import Site, address_in, text_of
from tests.views.night import HOSTILE_ID, RECORDING

LARGEST_REPLY = 200_000


@pytest.fixture(scope="module")
def site(night):
    site = Site(night)
    yield site
    night.kill(site.server)


@pytest.mark.parametrize("path", [*VIEWS, "/do/pause"])
def test_a_request_without_the_token_or_with_another_host_or_origin_is_refused(site, path):
    form, address = None if path in VIEWS else {}, site.path(path, id="red")
    assert site.send(address, form, Origin=f"http://{site.host}")[0] == (200 if path in VIEWS else 409)
    assert site.send(path, form)[0] == site.send(site.path(path, token="wrong-é"), form)[0] == 403
    for headers in (
        {"Host": f"other.example:{site.port}"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{site.port + 1}"},
        {"Origin": "null"},
    ):
        status, document = site.send(address, form, **headers)
        assert status == 403 and site.token not in document, headers


def test_it_listens_on_loopback_alone(site):
    sockets = psutil.Process(site.server.pid).net_connections()
    assert [tuple(found.laddr) for found in sockets if found.status == psutil.CONN_LISTEN] == [("127.0.0.1", site.port)]


def test_a_port_that_is_taken_is_refused_with_the_cure(night):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in night.conductor("web", "--port", str(taken.getsockname()[1]), expect=2).stderr


@pytest.mark.parametrize(
    ("path", "query", "status", "words"),
    [
        ("/api/run", {}, 404, "Nothing is at /api/run"),
        ("/task", {"id": "shema"}, 404, "Did you mean 'schema'"),
        ("/task/diff", {"id": "\0"}, 404, "NUL"),
        ("/task/log", {"id": "red", "session": "../x"}, 404, "no session '../x'"),
        ("/task/log", {"id": "red", "log": "prompt.md"}, 404, "It has: output"),
        ("/", {"run": "../plan"}, 404, "no run '../plan'"),
        ("/tasks", {"page": "-1"}, 400, "whole number"),
        ("/task/log", {"id": "red", "at": "9" * 30}, 400, "whole number"),
        ("/do/stop", {}, 405, "no such page"),
    ],
)
def test_an_unknown_address_gets_a_page_that_says_so_and_leads_back(site, path, query, status, words):
    found, document = site.send(site.path(path, **query))
    assert found == status and words in text_of(document)
    assert site.send(address_in(document, "<p><a"))[0] == 200


def test_every_link_of_every_view_leads_to_a_view(site):
    first = [site.get(path, id=HOSTILE_ID) for path in VIEWS] + [site.get("/task", id="task-00")]
    links = {link.replace("&amp;", "&") for page in first for link in re.findall(r'href="(/[^"#]*)', page)}
    assert len(links) > 25
    assert {link: status for link in links if (status := site.send(link)[0]) != 200} == {}


def test_a_task_that_deleted_a_test_is_shown_with_that_the_branch_and_the_checks_name(site):
    first, task = text_of(site.get("/")), text_of(site.get("/task", id="tidy"))
    assert "tests changed or deleted in 5 files" in first and "git merge conductor/plan" in first
    for text in (first, task):
        assert "tests/test_old.py" in text and "sh check.sh" in text


def test_a_failed_check_is_shown_with_its_output(site):
    assert re.search(
        r"failed\s+echo 2 tests fail; false\s+its own.*?\s+2 tests fail", text_of(site.get("/task", id="red"))
    )


@pytest.mark.parametrize("task", ["schema", "flaky", "red", "extra", HOSTILE_ID])
def test_each_row_of_a_story_is_in_words(site, task):
    rows = re.findall(r'(?s)<li class="step">.*?</strong>(.*?)</li>', site.get("/task", id=task))
    assert rows and all(re.search("[a-z]{4}", text_of(row)) for row in rows), rows


def test_a_form_acts_once_and_only_on_what_was_shown(project):
    project.plan({"id": "a", "run": until_released()}, {"id": "b", "run": "true", "needs": "a"})
    project.launch()
    site = Site(project)
    steer = address_in(site.get("/task", id="b"), '<form id="steer"')
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: site.send(steer, {"choice": "tell", "note": "Mind\r\nit"}), range(4)))
    assert [status for status, _ in replies] == [200] * 4
    assert sum("done already" in document for _, document in replies) == 3
    assert project.sql("SELECT action, argument FROM requests") == [("tell", "Mind\nit")]

    steer = address_in(site.get("/task", id="b"), '<form id="steer"')
    status, document = site.send(steer, {"choice": "tell"})
    assert status == 409 and "no words to tell" in document
    assert site.send(steer, {"choice": "tell", "note": "x" * 1_000_001})[0] == 413
    project.conductor("skip", "b")
    status, document = site.send(steer, {"choice": "retry"})
    assert status == 409 and "b has changed since" in document and project.task("b") == "skipped"

    project.plan({"id": "a", "run": until_released()}, {"id": "c", "run": "true"})
    assert site.send(address_in(site.get("/steer"), '<form id="amend"'), {})[0] == 200
    project.wait_state("c", "complete")


def test_the_verdict_is_ready_only_while_nothing_speaks_against_it(repo):
    def verdict():
        return " ".join(text_of(re.search(r'(?s)<header id="verdict".*?</header>', site.get("/"))[0]).split())

    repo.plan({"id": "a", "run": "echo 1 > a"}, workspace="worktree", check="true")
    repo.start()
    site = Site(repo)
    assert verdict() == "Ready to merge 1 of 1 task landed, all verified. Nothing needs you."
    repo.git("commit", "-q", "--allow-empty", "-m", "Move on")
    assert verdict() == "Read this before you merge 1 of 1 task landed, all verified; main has moved on."
    repo.git("merge", "-q", "--no-edit", "conductor/plan")
    assert verdict().startswith("Merged") and "git merge" not in site.get("/")
    repo.git("branch", "-qd", "conductor/plan")
    assert "is gone" in site.get("/changes") and not verdict().startswith("Ready")


def test_with_no_daemon_up_a_task_is_forced_past_its_checks_and_another_is_run_again(repo):
    def redo(task, form):
        assert site.send(address_in(site.get("/task", id=task), '<form id="redo"'), form)[0] == 200
        wait_for(lambda: 'id="redo"' in site.get("/task", id="a"), "the daemon to end")

    counting = 'echo ran >> "$OUT/ran"; cp "$OUT/ran" a'
    repo.plan(
        {"id": "a", "run": counting},
        {"id": "b", "run": "touch b", "check": "false"},
        workspace="worktree",
        corrections=0,
    )
    repo.start(expect=1)
    site = Site(repo)
    redo("b", {"choice": "force"})
    assert repo.landings() == ["a", "b"] and "forced" in text_of(site.get("/task", id="b"))
    redo("a", {})
    assert repo.landed("a") == "ran\nran"


def test_a_daemon_whose_heartbeat_has_stopped_is_not_called_running():
    def word(seconds_ago):
        heartbeat = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(time.time() - seconds_ago))
        return run_look({"state": "running", "holds": [], "daemon": {"last_heartbeat": heartbeat}}).word

    assert (word(-60), word(60)) == ("running", "daemon silent")


def test_one_stuck_task_among_many_comes_first_and_no_reply_grows_with_the_plan(project):
    project.write(
        "conductor.toml", 'agent = "mine"\noperator_wait = 0\ncorrections = 0\n[agents.mine]\ncommand = "false"\n'
    )
    project.write("plan.md", "".join(f"- [x] Step {n} of a long plan\n" for n in range(2000)) + "- [ ] The last\n")
    project.start(plan="plan.md", expect=1)
    [stuck] = project.column("SELECT task_id FROM open_questions")
    site = Site(project)
    assert max(len(site.get(path, id=stuck).encode()) for path in VIEWS) < LARGEST_REPLY
    for path in ("/", "/tasks"):
        first, *rest = re.findall(r'<li class="task".*?class="pill ([^"]*)">([^<]*)', site.get(path))
        assert first == ("red solid", "needs you") and set(rest) == {("yellow", "unverified")}
    assert address_in(site.get("/"), "Question 1, about <a") == f"/task?id={stuck}&token={site.token}"
    assert "Step 1999 " in site.get("/tasks", page=999) and "Step 77 " in site.get("/tasks", q="step 77 ")
    assert stuck in site.get("/graph", page=7)


def test_all_of_a_long_diff_and_a_long_log_can_be_reached(repo):
    script = "seq -f 'n = %g' 3000 > long.py; seq -f 'line %g' 20000; echo '<oops>' >&2; echo the end"
    repo.plan({"id": "a", "run": script}, workspace="worktree")
    repo.start()
    site = Site(repo)

    def follow(document, relation):
        while True:
            assert len(document.encode()) < LARGEST_REPLY
            yield text_of(document)
            if not (address := address_in(document, f'rel="{relation}"')):
                return
            document = site.send(address)[1]

    for first in (site.get("/task/diff", id="a"), site.get("/changes")):
        pages = list(follow(first, "next"))
        assert len(pages) > 2 and re.findall(r"n = (\d+)", "".join(pages)) == [str(n) for n in range(1, 3001)]
    forwards = "".join(follow(site.get("/task/log", id="a", at=0), "next"))
    assert re.findall(r"line (\d+)\n", forwards) == [str(n) for n in range(1, 20001)]
    end, *earlier = follow(site.get("/task/log", id="a"), "prev")
    assert "<oops>\nthe end" in end and " of 208," in end
    assert len(set(re.findall(r"line (\d+)\n", "".join([end, *earlier])))) == 20000
    assert "<mark>line 7777</mark>" in site.get("/task/log", id="a", find="line 7777")
    assert "No match" in site.get("/task/log", id="a", find="line 0")


def test_windows_cut_a_line_that_has_no_end_between_characters(tmp_path):
    text = "é€😀" * 20_000
    (tmp_path / "log").write_text(text)
    log, at, read = Log(tmp_path / "log", {}, narrated=False), 0, []
    while at is not None:
        window = log.window(at)
        at, read = window.later, [*read, window.passages[0].text]
    assert len(read) > 5 and "".join(read) == text


def test_a_huge_remark_is_cut_and_says_where_it_goes_on(tmp_path):
    events = RECORDING.read_text().replace('"content":"hello"', f'"content":"{"x" * 500_000}"')
    (tmp_path / "log").write_text(events)
    log = Log(tmp_path / "log", {"adapter": "claude", "role": "musician"}, narrated=True)
    window = log.window(0)
    does, result = window.passages
    assert does.goes_on_at is None and len(result.text) < 20_000
    assert events[result.goes_on_at :].startswith('{"type":"user"')
    assert [passage.text for passage in log.window(window.later).passages] == ["All done."]


def test_a_diff_is_read_as_git_wrote_it(repo):
    names = ["with space b/c.txt", 'quo"te\té.txt', "plain.py"]
    repo.write("moved.txt", "one\ntwo\nthree\n")
    repo.write("plain.py", "-- a\nb\n")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "More")
    repo.git("mv", "moved.txt", "there.txt")
    for name in names:
        repo.write(name, "++ b\ndiff --git a/x b/x\n@@ -1 +1 @@\n" + "w" * 5000)
    (repo.root / "picture").write_bytes(b"\0\1")
    repo.git("add", "-A")
    files = {file.path: file for file in patch_of(repo.git("diff", "--cached", "-M")).files}
    assert files.keys() == {*names, "there.txt", "picture"}
    assert (files["there.txt"].remarks, files["picture"].remarks) == (["moved from moved.txt"], ["added", "binary"])
    plain = files["plain.py"]
    assert (plain.added, plain.deleted) == (4, 2) and plain.lines()[1:4:2] == [
        ("-", 1, None, "-- a"),
        ("+", None, 1, "++ b"),
    ]
    assert "".join(line.text for line in plain.lines() if line.text.startswith("w")) == "w" * 5000


def test_highlighting_keeps_each_line_and_shows_characters_that_hide_code():
    code = ['text = """', "<b>if</b>", '"""', "if x:  # \u202eok", ""]
    [file] = patch_of("diff --git a/a.py b/a.py\n@@ -0,0 +1,5 @@\n" + "".join(f"+{line}\n" for line in code)).files
    marked = highlighted(file.path, file.lines())[1:]
    assert [text_of(line) for line in marked] == [line.replace("\u202e", "<U+202E>") for line in code]
    assert marked[1] == "<i class=s>&lt;b&gt;if&lt;/b&gt;</i>" and marked[3].startswith("<i class=k>if</i>")


def test_a_line_has_its_numbers_on_whatever_page_it_is():
    hunks = "@@ -1,2000 +1,1000 @@\n" + " same\n-gone\n" * 1000 + "@@ -5000 +4000 @@\n+last\n"
    patch = patch_of(f"diff --git a/a b/a\n{hunks}")
    lines = [line for page in patch.pages for part in page for line in part.lines]
    assert len(patch.pages) > 1 and lines == patch.files[0].lines()
    assert (lines[-4], lines[-1]) == ((" ", 1999, 1000, "same"), ("+", None, 4000, "last"))
