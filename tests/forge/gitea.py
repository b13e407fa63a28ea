"""A real Gitea on loopback, with three people: the `owner`, a `bot` that may write, and an `outsider`."""

import http.client
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import httpx

from tests.forge.loopback import Server
from tests.harness import PATIENCE, wait_for

INSTALLED = Path(__file__).parents[2] / ".tools/gitea/bin/gitea"
_PASSWORD = "an-invented-password"
_LEAST_SCOPES = ["write:repository", "write:issue"]  # as docs/forges.md has them
_EVENTS = {"changes": "REQUEST_CHANGES", "approval": "APPROVED", "comment": "COMMENT"}
_SETTINGS = """
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 4 ; so that short lists have several pages
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, program):
        self._folder = folder = Path(tempfile.mkdtemp(prefix="gitea-"))
        user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())  # it refuses root
        self._as_user = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": user.pw_name}}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (folder / "app.ini").write_text(_SETTINGS.format(user=user.pw_name, folder=folder, port=self.port))
        if os.getuid() == 0:
            self._as_user |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (folder, folder / "app.ini"):
                os.chown(path, user.pw_uid, user.pw_gid)
            if not all(parent.stat().st_mode & 1 for parent in Path(program).resolve().parents):
                program = shutil.copy(program, folder)
        self._command = [program, "--config", str(folder / "app.ini")]
        self._client = httpx.Client(base_url=f"http://127.0.0.1:{self.port}/api/v1", timeout=PATIENCE, trust_env=False)
        self._process, self.tokens, self.names = None, {}, itertools.count(1)

    def start(self):
        with open(self._folder / "log", "w") as log:
            self._process = subprocess.Popen([*self._command, "web"], stdout=log, stderr=log, **self._as_user)
        wait_for(self._is_up, "Gitea")
        admin = ["--username", "root1", "--email", "root@example.com", "--password", _PASSWORD, "--admin"]
        create = [*self._command, "admin", "user", "create", *admin, "--access-token"]
        self.tokens["root"] = subprocess.check_output(create, text=True, **self._as_user).split("...")[-1].split()[0]
        for name in ("owner", "bot", "outsider"):
            keys = {"username": name, "email": f"{name}@example.com", "password": _PASSWORD}
            self.call("root", "POST", "/admin/users", **keys, must_change_password=False)
            self.tokens[name] = self.token(name, _LEAST_SCOPES if name == "bot" else ["all"])

    def token(self, user, scopes):
        keys = {"name": f"token-{next(self.names)}", "scopes": scopes}
        return self._client.post(f"/users/{user}/tokens", auth=(user, _PASSWORD), json=keys).json()["sha1"]

    def call(self, user, method, path, /, **keys):
        headers = {"Authorization": f"Bearer {self.tokens[user]}"}
        reply = self._client.request(method, path, headers=headers, json=keys or None)
        if not reply.is_success:
            raise httpx.HTTPError(f"{method} {path}: {reply.status_code} {reply.text}")
        return reply.json() if reply.content else None

    def close(self):
        self._client.close()
        if self._process:
            self._process.kill()
            self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _is_up(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        time.sleep(0.1)
        with suppress(httpx.HTTPError):
            return self._client.get("/version").is_success


class Site:
    """One repository. Conductor reaches it through a relay, where a test can step in."""

    type = "gitea"

    def __init__(self, gitea, organisation=False):
        self.gitea, name = gitea, f"loans-{next(gitea.names)}"
        if organisation:
            gitea.call("owner", "POST", "/orgs", username=name)
        made = gitea.call("owner", "POST", f"/orgs/{name}/repos" if organisation else "/user/repos", name=name)
        self.repo = made["full_name"]
        self.call("PUT", "/collaborators/bot", permission="write")
        self.between = lambda request, forward: forward()
        self._relay = Server(lambda request: self.between(request, lambda: self._forward(request)))
        self.url, self.keys, self.env = self._relay.url, {}, {"GITEA_TOKEN": gitea.tokens["bot"]}
        # Git's credentials are not the token's.
        self.origin = f"{self.url}/{self.repo}.git".replace("://", f"://owner:{gitea.tokens['owner']}@")
        self.direct = f"http://owner:{gitea.tokens['owner']}@127.0.0.1:{gitea.port}/{self.repo}.git"
        self._labels = {}

    def close(self):
        self._relay.close()

    def call(self, method, path, by="owner", **keys):
        return self.gitea.call(by, method, f"/repos/{self.repo}{path}", **keys)

    def _forward(self, request):
        with closing(http.client.HTTPConnection("127.0.0.1", self.gitea.port)) as connection:
            connection.request(request.method, request.path, request.body, request.headers)
            reply = connection.getresponse()
            headers = {
                name: value
                for name, value in reply.getheaders()
                if name.lower() not in ("content-length", "transfer-encoding")
            }
            return reply.status, headers, reply.read()

    def wait_until_pushed(self):
        wait_for(lambda: not self.call("GET", "")["empty"], "Gitea to digest the first push")

    def make_label(self, name):
        self._labels[name] = self.call("POST", "/labels", name=name, color="#112233")["id"]

    def open_issue(self, title, body="", by="owner"):
        return self.call("POST", "/issues", by, title=title, body=body)["number"]

    def edit(self, number, body, by="owner"):
        self._await_next_second()
        self.call("PATCH", f"/issues/{number}", by, body=body)

    def label(self, number, name):
        """Early in a second, since Gitea reads its clock twice for it."""
        self._await_next_second()
        self.call("POST", f"/issues/{number}/labels", labels=[name])

    def unlabel(self, number, name):
        self.call("DELETE", f"/issues/{number}/labels/{self._labels[name]}")

    def _await_next_second(self):
        now = int(time.time())
        wait_for(lambda: int(time.time()) > now)

    def block(self, number, by):
        owner, repo = self.repo.split("/")
        self.call("POST", f"/issues/{number}/dependencies", owner=owner, repo=repo, index=by)

    def shut(self, number):
        self.call("PATCH", f"/issues/{number}", state="closed")

    def merge(self, number):
        def is_merged():
            time.sleep(0.1)
            with suppress(httpx.HTTPError):  # refused while Gitea is still looking for conflicts
                self.call("POST", f"/pulls/{number}/merge", Do="merge")
                return True

        wait_for(is_merged, "the merge")

    def say(self, number, text, by="owner"):
        return self.call("POST", f"/issues/{number}/comments", by, body=text)

    def review(self, number, verdict, text, lines=(), by="owner"):
        comments = [{"path": path, "new_position": line, "body": words} for path, line, words in lines]
        self.call("POST", f"/pulls/{number}/reviews", by, event=_EVENTS[verdict], body=text, comments=comments)

    def report(self, commit, name, state, description=""):
        self.call("POST", f"/statuses/{commit}", context=name, state=state, description=description)

    def fail_next_job(self, log):
        """Plays a runner of Actions, which takes the next job and reports that it failed."""

        def call(name, /, **keys):
            url = f"http://127.0.0.1:{self.gitea.port}/api/actions/runner.v1.RunnerService/{name}"
            return (
                httpx.post(url, json=keys, headers=headers, timeout=PATIENCE, trust_env=False).raise_for_status().json()
            )

        headers, token = {}, self.call("POST", "/actions/runners/registration-token")["token"]
        runner = call("Register", name="test", token=token, labels=["host"])["runner"]
        headers = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}
        task = wait_for(lambda: call("FetchTask").get("task"), "a job")
        call("UpdateLog", taskId=task["id"], rows=[{"time": "2026-01-01T00:00:00Z", "content": log}], noMore=True)
        call("UpdateTask", state={"id": task["id"], "result": "RESULT_FAILURE"})

    def head(self, branch):
        with suppress(httpx.HTTPError):
            return self.call("GET", f"/git/refs/heads/{branch}")[0]["object"]["sha"]
        return ""

    def pulls(self):
        return sorted(self.call("GET", "/pulls?state=all"), key=lambda pull: pull["number"])

    def said(self, number, by="bot"):
        return [each["body"] for each in self.call("GET", f"/issues/{number}/comments") if each["user"]["login"] == by]
