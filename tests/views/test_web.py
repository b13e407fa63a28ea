import json
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.harness import PATIENCE, until_released
from tests.views.browser import chromium, serve
from tests.views.night import HOSTILE_ID

ROUTES = [("GET", "/"), ("GET", "/api/run"), ("GET", "/api/task?id=red"), ("POST", "/api/steer")]


@pytest.fixture(scope="session")
def link(night):
    return serve(night)


@pytest.fixture
def page(needs):
    """Fails on any error in the page, and on any request for another address."""
    needs("chromium")
    with chromium() as browser:
        opened, faults = browser.new_page(), []
        opened.set_default_timeout(PATIENCE * 1000)
        opened.on("pageerror", faults.append)
        opened.on("console", lambda message: faults.append(message.text) if "Policy" in message.text else None)
        opened.on("request", lambda sent: urlsplit(sent.url).hostname == "127.0.0.1" or faults.append(sent.url))
        yield opened
    assert faults == []


def send(link, method, path, body=None, **headers):
    parts = urlsplit(link)
    headers = {"Authorization": f"Bearer {parts.query.removeprefix('token=')}", **headers}
    with closing(HTTPConnection(parts.netloc, timeout=PATIENCE)) as connection:
        connection.request(method, path, body, {name: value for name, value in headers.items() if value})
        response = connection.getresponse()
        return response.status, response.read().decode()


def task(page, task_id):
    return page.locator(".task").filter(has=page.get_by_text(task_id, exact=True))


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_a_request_without_the_token_or_with_another_host_or_origin_is_refused(link, method, path):
    port = urlsplit(link).port
    assert send(link, method, path, Origin=f"http://127.0.0.1:{port}")[0] == (200 if method == "GET" else 400)
    for headers in (
        {"Authorization": None},
        {"Authorization": "Bearer wrong-é"},
        {"Host": f"other.example:{port}"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        assert send(link, method, path, **headers)[0] == 403, headers


def test_it_listens_on_loopback_alone(night, link):
    sockets = [found for process in night.processes() for found in process.net_connections()]
    listening = [tuple(found.laddr) for found in sockets if found.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(link).port)]


def test_a_port_that_is_taken_is_refused_with_the_cure(night):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in night.conductor("web", "--port", str(taken.getsockname()[1]), expect=2).stderr


@pytest.mark.parametrize("body", ["", "[]", '{"action": "start"}', '{"action": "skip"}', '{"action": []}'])
def test_a_request_that_makes_no_sense_is_told_the_actions(link, body):
    status, said = send(link, "POST", "/api/steer", body)
    assert status == 400 and "answer, tell" in said


def test_a_refusal_reaches_the_page_in_words(link):
    status, said = send(link, "POST", "/api/steer", json.dumps({"action": "answer", "question": 1, "choice": "--help"}))
    assert status == 409 and "takes one of: retry" in said
    assert send(link, "GET", "/api/task?id=nothing")[0] == 409


def test_the_page_follows_a_live_run_answers_its_question_and_the_run_goes_on(project, page):
    project.plan(
        {"id": "first", "run": f"echo compiling; {until_released()}"},
        {"id": "second", "run": 'grep -q "the key" "$CONDUCTOR_FIX"', "needs": "first"},
        {"id": "third", "run": "true", "needs": "second"},
        corrections=0,
        operator_wait="1h",
    )
    daemon = project.launch()
    page.goto(serve(project))
    page.evaluate("window.sameLoad = true")
    expect(task(page, "first")).to_contain_text("compiling")
    expect(page.locator(".node.cyan")).to_contain_text("first")
    project.release()
    expect(page.locator(".node.red")).to_contain_text("second")
    page.get_by_label("A note").fill("Here is the key")
    page.get_by_role("button", name="Retry").press("Enter")
    project.finish(daemon)
    expect(page.locator("#title")).to_contain_text("finished")
    expect(page.locator("#figures")).to_contain_text("3 of 3")
    assert page.evaluate("window.sameLoad")


def test_the_page_steers_a_run(project, page):
    project.plan({"id": "-a", "run": f'cat "$CONDUCTOR_FIX" >> "$OUT/told"; {until_released()}'})
    daemon = project.launch()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(serve(project))
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#title")).to_contain_text("paused")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#title")).to_contain_text("running")
    project.wait_state("-a", "working")
    task(page, "-a").click()
    page.get_by_label("Words for the musician").fill("--use $UUIDs")
    page.get_by_role("button", name="Tell").click()
    assert "--use $UUIDs" in "".join(project.wait_lines("told"))
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Stop", exact=True).click()
    project.finish(daemon, expect=130)
    expect(page.locator("#alerts")).to_contain_text("conductor start")


def test_the_page_reverts_skips_and_retries_a_task_and_drains_the_run(repo, page):
    repo.plan(
        {"id": "landed", "run": 'cat "$CONDUCTOR_FIX" > work; echo ran | tee -a "$OUT/ran" >> work'},
        {"id": "busy", "run": until_released()},
        {"id": "later", "run": "true", "needs": "busy"},
        workspace="worktree",
    )
    daemon = repo.launch()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(serve(repo))
    task(page, "later").click()
    for button, word in (("Skip", "skipped"), ("Retry", "pending")):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("#task-title")).to_contain_text(word)
    page.get_by_role("button", name="Close").click()
    task(page, "landed").click()
    expect(page.locator("#task-title")).to_contain_text("unverified")
    page.get_by_label("Words for the musician").fill("Once more")
    page.get_by_role("button", name="Revert").click()
    repo.wait_lines("ran", 2)
    repo.wait_state("busy", "working")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Drain").click()
    expect(page.locator("#title")).to_contain_text("draining")
    repo.release()
    repo.finish(daemon, expect=130)
    assert (repo.task("busy"), repo.task("later")) == ("complete", "pending") and "Once more" in repo.landed("work")


def test_the_keyboard_reaches_a_tasks_story_diff_and_log(link, page):
    page.goto(link)
    expect(task(page, "schema")).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.dataset.key") == "schema":
            break
    page.keyboard.press("Enter")
    for tab, words in (("Story", "landed as"), ("Diff", "+users"), ("Log", "→ Bash echo hello")):
        page.get_by_role("button", name=tab, exact=True).press("Enter")
        expect(page.locator("#task-body")).to_contain_text(words)


def test_hostile_text_stays_text_and_the_page_fits_a_phone_in_light_and_dark(link, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(link)
    expect(page.locator("#goal")).to_contain_text("<script>pwned=1</script>")
    page.get_by_role("button", name="Timeline").click()
    expect(page.locator(".lane", has_text=HOSTILE_ID)).to_be_visible()
    task(page, HOSTILE_ID).click()
    for tab, words in (("Story", "Blocker report"), ("Diff", "Not landed"), ("Log", "musician")):
        page.get_by_role("button", name=tab, exact=True).click()
        expect(page.locator("#task-body")).to_contain_text(words)
        expect(page.locator("#task-body")).to_contain_text("<script>pwned=1</script>")
        assert page.locator("img").count() == 0 and page.locator("script").count() == 1
        assert page.evaluate("[document.documentElement, drawer].every((part) => part.scrollWidth <= 360)")
    assert page.evaluate("window.pwned") is None and "owned" not in page.locator("#questions").inner_text()
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
