"""`conductor web` and a headless Chromium."""

import json
import shutil
from contextlib import contextmanager

from tests.harness import PATIENCE, wait_for

# It resolves no name, so that nothing but the loopback address can be reached.
_OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def serve(project):
    """Returns the link."""
    server = project.spawn("conductor", "web", "--port", "0", "--json")
    wait_for(lambda: server.log.read_text().endswith("\n"), "the link")
    return json.loads(server.log.read_text())["url"]


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)
        yield browser
        browser.close()
