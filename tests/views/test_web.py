"""The page in a real browser."""

import re
import shutil
import signal

import pytest
from playwright.sync_api import expect

from conductor.views.web.server import VIEWS
from tests.harness import until_released, wait_for
from tests.views import shop
from tests.views.browser import Site, chromium, watched_page
from tests.views.night import HOSTILE_ID

# Each text whose contrast with what is behind it is under 4.5, by the formula of WCAG 2.
FAINT_TEXTS = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminance(layers) {
    for (const colour of ["white", ...layers]) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }
  return [...document.body.querySelectorAll("*")].filter((node) => {
    if (!node.checkVisibility() || ![...node.childNodes].some((child) => child.data?.trim())) return false;
    const grounds = [], isDrawn = node.tagName === "text";
    for (let at = node; at; at = at.parentElement) grounds.unshift(getComputedStyle(at).backgroundColor);
    if (isDrawn) grounds.push(getComputedStyle(node.parentNode.querySelector("rect")).fill);
    const ratio = luminance([...grounds, getComputedStyle(node)[isDrawn ? "fill" : "color"]]) / luminance(grounds);
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((node) => node.outerHTML.slice(0, 120));
}"""
# Clicks whatever is at a point, 480 ms after the first click there. The page's own timer keeps that gap under load.
CLICK_AGAIN = """([x, y]) => {
  window.clickedAgain = new Promise((done) => addEventListener("click", () => setTimeout(() => {
    document.elementFromPoint(x, y).click();
    done();
  }, 480), { once: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        yield None
        return
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, needs):
    needs("chromium")
    with watched_page(browser) as opened:
        yield opened


@pytest.fixture(scope="module")
def site(night):
    site = Site(night)
    yield site
    night.kill(site.server)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True).first


def press(page, name):
    """By keyboard. Buttons are locked for a moment after each action."""
    expect(button(page, name)).to_be_enabled()
    button(page, name).press("Enter")


def click_twice(page, target):
    target.hover()
    expect(target).to_be_enabled()
    box = target.bounding_box()
    page.evaluate(CLICK_AGAIN, [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    target.click()
    page.evaluate("window.clickedAgain")
    expect(page.locator("#notice")).to_have_class("green")
    expect(page.locator("[aria-disabled]")).to_have_count(0)


def test_the_page_follows_a_live_run_keeps_a_draft_and_answers_its_question(project, page):
    project.plan(
        {"id": "first", "run": f"echo compiling; {until_released()}"},
        {"id": "second", "run": 'grep -q "the key" "$CONDUCTOR_FIX"', "needs": "first"},
        {"id": "other", "run": until_released("other")},
        corrections=0,
        operator_wait="1h",
    )
    daemon = project.launch()
    page.goto(Site(project).link)
    page.evaluate("window.sameLoad = true")
    expect(page.locator("#task-first")).to_contain_text("compiling")
    project.release()
    note = page.get_by_label("Your note")
    note.fill("Here is the key")
    expect(page).to_have_title("(1) plan: running")
    project.release("other")
    expect(page.locator("#verdict")).to_contain_text("2 of 3")
    expect(note).to_be_focused()
    press(page, "Retry")
    project.finish(daemon)
    expect(page.locator("#verdict")).to_contain_text("3 of 3")
    expect(page.locator("#first")).to_be_focused()
    assert page.evaluate("window.sameLoad")


def test_two_clicks_make_one_action_on_the_thing_that_was_named(project, page):
    failing = [{"id": name, "run": "false"} for name in ("one", "two")]
    told = f'cat "$CONDUCTOR_FIX" >> "$OUT/told"; {until_released()}'
    project.plan(*failing, {"id": "-a", "run": told}, corrections=0, operator_wait="1h")
    daemon = project.launch()
    first, second = sorted(project.question(name)[0] for name in ("one", "two"))
    site = Site(project)
    page.goto(site.link)
    page.locator(f"#answer-{first} textarea").fill("Not tonight")
    click_twice(page, button(page, "Skip").first)
    assert project.sql("SELECT id, answer, note FROM interventions") == [
        (first, "skip", "Not tonight"),
        (second, None, None),
    ]

    click_twice(page, button(page, "Pause"))
    expect(page.locator("#state")).to_have_text("paused")
    expect(button(page, "Resume")).to_be_focused()
    press(page, "Resume")
    expect(page.locator("#state")).to_have_text("running")

    project.wait_state("-a", "working")
    link(page, "-a").click()
    page.get_by_label("Words for the musician").fill("--use $UUIDs")
    click_twice(page, button(page, "Tell"))
    assert "--use $UUIDs" in "".join(project.wait_lines("told"))
    assert project.column("SELECT action FROM requests") == ["pause", "resume", "tell"]
    button(page, "Stop").click()
    project.finish(daemon, expect=130)
    expect(button(page, "Start the daemon")).to_be_visible()


def test_the_page_skips_retries_and_reverts_a_task_and_drains_the_run(repo, page):
    repo.plan(
        {"id": "landed", "run": 'cat "$CONDUCTOR_FIX" > work; echo ran | tee -a "$OUT/ran" >> work'},
        {"id": "busy", "run": until_released()},
        {"id": "later", "run": "true", "needs": "busy"},
        workspace="worktree",
    )
    daemon, site = repo.launch(), Site(repo)
    page.goto(site.url("/task", id="later"))
    page.get_by_label("Words for the musician").fill("Done by hand")
    press(page, "Skip")
    expect(page.locator("#task-title")).to_contain_text(re.compile("skipped.*Done by hand", re.S))
    press(page, "Retry")
    expect(page.locator("#task-title")).to_contain_text("pending")
    page.goto(site.url("/task", id="landed"))
    page.get_by_label("Ask for a change").fill("Once more")
    press(page, "Revert")
    repo.wait_lines("ran", 2)
    repo.wait_state("busy", "working")
    press(page, "Drain")
    expect(page.locator("#state")).to_have_text("draining")
    repo.release()
    repo.finish(daemon, expect=130)
    assert (repo.task("busy"), repo.task("later")) == ("complete", "pending") and "Once more" in repo.landed("work")


def test_a_night_is_reviewed_revised_started_again_and_shipped(project, page):
    site = Site(shop.play(project))
    page.goto(site.link)
    expect(page.locator("#question-1")).to_contain_text("PAYMENTS_SANDBOX_KEY is not set")
    expect(page.locator("#findings")).to_contain_text("I assumed that a coupon")
    project.release("key")
    press(page, "Retry")
    expect(page.locator("#question-1")).to_have_count(0)

    link(page, "Changes").click()
    page.locator(".rows p", has_text="full = sum").get_by_role("button").click()
    expect(page.locator("#note")).to_contain_text("revises cart")
    page.keyboard.type("Call it subtotal")
    press(page, "Revise")
    expect(page.locator("#note")).to_have_count(0)
    [revision] = project.column("SELECT task_id FROM definitions WHERE added_for = 'cart'")

    project.write("NEWS", "Coupons\n")
    project.git("add", "NEWS")
    project.git("commit", "-qm", "Add news")
    link(page, "Steer").click()
    page.get_by_label("A fact that every musician").fill("Prices are in cents")
    press(page, "Tell all")
    expect(page.locator("#tell-all")).to_contain_text("You: Prices are in cents")
    page.get_by_label("What to do").fill("Add a comment")
    page.get_by_label("Its id").fill("comment")
    page.get_by_label("The tasks that it needs").fill(revision)
    press(page, "Add the task")
    expect(page.locator("#said")).to_contain_text("comment")
    link(page, "coupons").click()
    press(page, "Merge main into it")
    expect(page.locator("#notice")).to_have_class("green")
    press(page, "Start the daemon")
    expect(page.locator("#verdict")).to_contain_text("Read this before you merge")
    expect(page.locator("#criteria .pill")).to_have_text("met")
    prompt = (project.out / revision).read_text()
    assert all(words in prompt for words in ("Call it subtotal", "line 18 of shop/cart.py", "Prices are in cents"))

    link(page, "Ship").click()
    page.get_by_label("Leave out docs").check()
    expect(page.locator("#choice")).to_contain_text("Without docs")
    page.reload()
    press(page, "Build the branch")
    expect(page.locator("#shipped")).to_contain_text("Left out: docs")
    shipped = project.git("ls-tree", "-r", "--name-only", "ship/coupons").split()
    assert {"NEWS", "shop/receipt.py"} <= set(shipped) and "docs/coupons.md" not in shipped

    link(page, "Steer").click()
    press(page, "Clean")
    expect(page.locator("#said")).to_contain_text("deleted:")
    page.goto(site.url("/task/log", id="cart"))
    expect(page.locator("#log")).to_contain_text("Its log has been deleted")


def test_a_growing_log_follows_only_at_its_end(project, page):
    script = f"seq 5000; {until_released('more')}; seq 5001 5100; {until_released('most')}; seq 5101 20000; sleep 600"
    project.plan({"id": "a", "run": script})
    project.launch()
    site, log = Site(project), page.locator("#log")
    wait_for(lambda: "\n5000" in site.get("/task/log", id="a"))
    page.goto(site.url("/task/log", id="a"))
    project.release("more")
    expect(log).to_contain_text("5100")
    assert log.evaluate("(log) => log.scrollHeight - log.scrollTop - log.clientHeight") < 4
    log.evaluate("(log) => log.scrollTop = 1000")
    beginning = log.inner_text()[:2000]
    project.release("most")
    expect(page.locator("#stretch")).to_contain_text("of 108,894")
    assert log.inner_text()[:2000] == beginning and log.evaluate("(log) => log.scrollTop") == 1000
    log.evaluate("(log) => log.scrollTop = log.scrollHeight")
    expect(log).to_contain_text("20000")


def test_a_view_says_when_it_is_not_live_on_a_phone_too(project, page):
    project.plan({"id": "a", "run": until_released()})
    daemon, site = project.launch(), Site(project)
    page.set_viewport_size({"width": 360, "height": 300})
    page.goto(site.url("/task", id="a"))
    page.mouse.wheel(0, 2000)
    site.server.send_signal(signal.SIGSTOP)
    expect(page.locator("#stale")).to_contain_text("Not live")
    expect(page.locator("#stale")).to_be_in_viewport()
    expect(page.locator("#state")).to_be_hidden()
    expect(page).to_have_title("Not live: plan")
    site.server.send_signal(signal.SIGCONT)
    expect(page.locator("#stale")).to_be_hidden()
    project.kill(daemon)
    expect(page.locator("#alarm")).to_contain_text("The daemon is dead")
    project.kill(site.server)
    expect(page.locator("#stale")).to_contain_text("has ended")


def test_the_keyboard_reaches_a_task_and_its_lines_and_back_and_reload_keep_the_place(site, page):
    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    def go_to(selector):
        tab_to(selector)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto(site.link)
    go_to("#task-schema a")
    expect(page.locator("#story")).to_contain_text("landed as")
    go_to("a[href^='/task/log']")
    expect(page.locator("#log .does")).to_have_text("Bash echo hello")
    expect(page.locator("#log .says")).to_have_text("All done.")
    page.go_back()
    page.reload()
    expect(page.locator("h1")).to_have_text("Add a users table.")
    page.goto(site.url("/task/diff", id="tidy"))
    tab_to("button[name=line]")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your note on this line")).to_be_focused()
    assert "line 1 of check.sh:\n\n    exit 0" in page.locator("#note [name=place]").input_value()
    page.reload()
    expect(page.get_by_label("Your note on this line")).to_be_visible()


def test_each_view_fits_a_phone_is_legible_in_light_and_dark_and_keeps_hostile_text_as_text(site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in VIEWS:
        page.goto(site.url(path, id=HOSTILE_ID))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.locator("img, b").count() == 0 and page.locator("script").count() == 1, path
        assert page.evaluate("window.pwned") is None
        if path in ("/", "/task", "/task/diff", "/task/log"):
            assert "<script>pwned=1</script>" in page.locator("main").inner_text(), path
        grounds = set()
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            assert page.evaluate(FAINT_TEXTS) == [], (path, scheme)
        assert len(grounds) == 2


def test_another_run_of_the_project_is_reached_and_steered_from_the_list(project, page):
    for name in ("older", "newer"):
        project.plan({"id": f"of-{name}", "run": "false"}, name=name, corrections=0)
        project.start(expect=1)
    page.goto(Site(project).link)
    link(page, "Runs").click()
    link(page, "older").click()
    press(page, "Skip")
    expect(page.locator("#said")).to_contain_text("about of-older")
    link(page, "of-older").click()
    expect(page.locator("#name")).to_have_text("older")
