"""`conductor web`, a headless Chromium, and a plain client."""

import html
import json
import re
import shutil
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from tests.harness import PATIENCE, wait_for

# It resolves no name, so that nothing but the loopback address can be reached.
_OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Site:
    """A project's `conductor web`."""

    def __init__(self, project):
        self.server = project.spawn("conductor", "web", "--port", "0", "--json")
        wait_for(lambda: self.server.log.read_text().endswith("\n"), "the link")
        self.link = json.loads(self.server.log.read_text())["url"]
        self.host, self.port = urlsplit(self.link).netloc, urlsplit(self.link).port
        self.token = self.link.partition("token=")[2]

    def path(self, path, **query):
        return f"{path}?{urlencode({'token': self.token, **query})}"

    def url(self, path, **query):
        return f"http://{self.host}{self.path(path, **query)}"

    def send(self, path, form=None, **headers):
        """Returns the status and the document. With a form, it is a POST."""
        with closing(HTTPConnection(self.host, timeout=PATIENCE)) as connection:
            body = None if form is None else urlencode(form)
            connection.request("GET" if form is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def get(self, path, **query):
        status, document = self.send(self.path(path, **query))
        assert status == 200, self.server.log.read_text() + document[-600:]
        return document


def address_in(document, before):
    """The address in the attribute that follows these characters, or None."""
    found = re.search(rf'{re.escape(before)}[^>]*?(?:href|action)="([^"]*)"', document)
    return found and html.unescape(found[1])


def text_of(document):
    return html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", "", document))


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **options):
    """Fails on any error in the page, and on any request for another address."""
    page, faults = browser.new_page(**options), []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text) if "Policy" in message.text else None)
    page.on("request", lambda sent: urlsplit(sent.url).hostname == "127.0.0.1" or faults.append(sent.url))
    page.on("response", lambda reply: reply.status < 500 or faults.append(reply.url))
    page.on("dialog", lambda dialog: dialog.accept())
    try:
        yield page
    finally:
        page.close()
    assert faults == []
