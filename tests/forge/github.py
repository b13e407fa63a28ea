"""A stand-in for one repository on GitHub. Its branches are a bare repository, and the contract judges all traffic.

It has the same methods as `gitea.Site`, for what people do there.
"""

import hashlib
import itertools
import json
import re
import subprocess
import threading
import time
import traceback
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.forge.loopback import Server

TOKEN = "an-invented-token-0123456789"
_REPO = "/repos/{owner}/{repo}"
_RIGHTS = {"owner": "admin", "bot": "write", "outsider": "read"}
_STATES = {"changes": "CHANGES_REQUESTED", "approval": "APPROVED", "comment": "COMMENTED"}


def _user(login):
    return {"login": login}


class Site:
    type, repo = "github", "owner/loans"

    def __init__(self, contract, folder):
        self._contract, self._lock, self._ids = contract, threading.RLock(), itertools.count(1)
        self._server, self._storage = Server(self._answer), Server(self._give_log)
        self.url, self.origin = self._server.url, str(folder / "origin.git")
        self.keys = {"type": "github", "url": self.url, "repo": self.repo}
        self.env = {"GITHUB_TOKEN": TOKEN}
        subprocess.run(["git", "init", "-q", "--bare", self.origin], check=True, env={"HOME": str(folder)})
        self.faults = []  # against the contract
        self.counted = self.requests = 0  # an unchanged reply does not count against the rate limit
        self.waiting = False  # a request is
        self.trouble = None  # a reply for every request
        self._labels, self._threads, self._checks, self._logs, self._replies = [], {}, {}, {}, {}
        self._seconds = itertools.count(int(time.time()) - 3600)
        self._routes = {
            ("GET", ""): lambda: {"default_branch": "main"},
            ("GET", "/labels"): lambda: [{"name": name} for name in self._labels],
            ("GET", "/collaborators/{username}/permission"): self._permission,
            ("GET", "/issues"): self._issues,
            ("GET", "/issues/{issue_number}"): lambda issue_number: self._issue(int(issue_number)),
            ("GET", "/issues/{issue_number}/events"): self._list_of("events"),
            ("GET", "/issues/{issue_number}/comments"): self._list_of("comments"),
            ("POST", "/issues/{issue_number}/comments"): self._post_comment,
            ("GET", "/issues/{issue_number}/dependencies/blocked_by"): self._blockers,
            ("GET", "/pulls"): self._pulls,
            ("POST", "/pulls"): self._post_pull,
            ("GET", "/pulls/{pull_number}"): lambda pull_number: self._pull(int(pull_number)),
            ("PATCH", "/pulls/{pull_number}"): self._patch_pull,
            ("GET", "/pulls/{pull_number}/reviews"): self._list_of("reviews"),
            ("GET", "/pulls/{pull_number}/comments"): self._list_of("lines"),
            ("GET", "/commits/{ref}/check-runs"): lambda ref: {"check_runs": self._checks_of(ref, "name")},
            ("GET", "/commits/{ref}/status"): lambda ref: {"statuses": self._checks_of(ref, "context")},
            ("GET", "/actions/jobs/{job_id}/logs"): lambda job_id: (
                302,
                None,
                {"Location": f"{self._storage.url}/{job_id}"},
            ),
        }

    def close(self):
        self._server.close()
        self._storage.close()
        assert not self.faults, "\n".join(self.faults)

    @contextmanager
    def hanging(self):
        """No request is answered meanwhile."""
        with self._lock:
            yield

    # What people do

    def wait_until_pushed(self):
        pass

    def make_label(self, name):
        self._labels.append(name)

    def open_issue(self, title, body="", by="owner"):
        with self._lock:
            number = len(self._threads) + 1
            facts = {"number": number, "title": title, "body": body, "user": _user(by), "state": "open", "labels": []}
            lists = {name: [] for name in ("events", "comments", "reviews", "lines", "blockers")}
            self._threads[number] = {"facts": facts | {"html_url": f"{self.url}/{number}"}, **lists}
            self._change(number)
            return number

    def edit(self, number, body, by="owner"):
        self._change(number, body=body)

    def label(self, number, name):
        when = self._change(number, labels=[{"name": name}])
        self._threads[number]["events"].append(self._event("labeled", name, when))

    def unlabel(self, number, name):
        self._threads[number]["events"].append(self._event("unlabeled", name, self._change(number, labels=[])))

    def block(self, number, by):
        self._threads[number]["blockers"].append(by)

    def shut(self, number):
        self._change(number, state="closed")

    def merge(self, number):
        self._threads[number]["pull"]["merged_at"] = self._change(number, state="closed")

    def say(self, number, text, by="owner"):
        comment = {"id": next(self._ids), "body": text, "user": _user(by), "created_at": self._change(number)}
        self._threads[number]["comments"].append(comment)
        return comment

    def review(self, number, verdict, text, lines=(), by="owner"):
        with self._lock:
            thread, id = self._threads[number], next(self._ids)
            review = {"id": id, "body": text, "user": _user(by), "state": _STATES[verdict]}
            thread["reviews"].append(review | {"submitted_at": self._change(number)})
            for path, line, words in lines:
                thread["lines"].append({"path": path, "line": line, "body": words, "pull_request_review_id": id})

    def report(self, commit, name, state, description=""):
        self._checks.setdefault(commit, {})[name] = {"context": name, "state": state, "description": description}

    def run_job(self, commit, name, conclusion, log=""):
        id = next(self._ids)
        self._logs[id] = log
        facts = {"id": id, "name": name, "conclusion": conclusion, "app": {"slug": "github-actions"}}
        self._checks.setdefault(commit, {})[name] = facts

    def head(self, branch):
        found = subprocess.run(
            ["git", "rev-parse", "-q", "--verify", branch], cwd=self.origin, env={}, capture_output=True
        )
        return found.stdout.decode().strip()

    def pulls(self):
        return [self._pull(number) for number, thread in list(self._threads.items()) if "pull" in thread]

    def said(self, number, by="bot"):
        return [each["body"] for each in self._threads[number]["comments"] if each["user"] == _user(by)]

    def _event(self, kind, label, when):
        return {
            "id": next(self._ids),
            "event": kind,
            "actor": _user("owner"),
            "label": {"name": label},
            "created_at": when,
        }

    def _change(self, number, **facts):
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(next(self._seconds)))
        self._threads[number]["facts"] |= {**facts, "updated_at": when}
        return when

    # The API. A handler returns the facts of a 200, or a status with facts and headers.

    def _list_of(self, name):
        return lambda **path: self._threads[int(*path.values())][name]

    def _permission(self, username):
        return {"permission": _RIGHTS[username]} if username in _RIGHTS else (404, {"message": "Not Found"}, {})

    def _issue(self, number):
        if number not in self._threads:
            return 404, {"message": "Not Found"}, {}
        thread = self._threads[number]
        return thread["facts"] | ({"pull_request": {}} if "pull" in thread else {})

    def _issues(self, state, labels):
        every = map(self._issue, reversed(self._threads))
        return [each for each in every if each["state"] == state and {"name": labels} in each["labels"]]

    def _blockers(self, issue_number):
        return [self._issue(number) for number in self._threads[int(issue_number)]["blockers"]]

    def _post_comment(self, issue_number, body):
        if len(body) > 65_536:
            return 422, {"message": "Validation Failed"}, {}
        return 201, self.say(int(issue_number), body, by="bot"), {}

    def _pull(self, number):
        thread = self._threads[number]
        facts, pull = thread["facts"], thread["pull"]
        if facts["state"] == "open":
            pull["head"]["sha"] = self.head(pull["head"]["ref"])
        return {key: facts[key] for key in ("number", "title", "body", "state", "html_url")} | pull

    def _pulls(self, state, head):
        return [each for each in self.pulls() if (each["state"], f"owner:{each['head']['ref']}") == (state, head)]

    def _post_pull(self, head, base, title, body, draft):
        if self._pulls("open", f"owner:{head}") or not (self.head(head) and self.head(base)) or len(body) > 65_536:
            return 422, {"message": "Validation Failed"}, {}
        number = self.open_issue(title, body, by="bot")
        ends = {"head": {"ref": head, "repo": {"id": 1}}, "base": {"ref": base, "repo": {"id": 1}}}
        self._threads[number]["pull"] = {**ends, "draft": draft}
        return 201, self._pull(number), {}

    def _patch_pull(self, pull_number, body):
        self._change(int(pull_number), body=body)
        return self._pull(int(pull_number))

    def _checks_of(self, commit, key):
        return [each for each in self._checks.get(commit, {}).values() if key in each]

    def _give_log(self, request):
        if "authorization" in request.headers:
            self.faults.append("the token was sent to the server of logs")
        return 200, {}, self._logs[int(request.path[1:])].encode()

    def _answer(self, request):
        self.waiting = True
        with self._lock:
            self.waiting = False
            self.requests += 1
            if trouble := self.trouble:
                return trouble
            if request.headers.get("authorization") != f"Bearer {TOKEN}":
                return 401, {}, b'{"message": "Bad credentials"}'
            try:
                status, headers, body = self._serve(request)
            except Exception:
                self.faults.append(f"{request.method} {request.path}: {traceback.format_exc()[-1500:]}")
                return 400, {}, b""
            tag = f'W/"{hashlib.sha256(body).hexdigest()}"'
            if request.method == "GET" and status == 200:
                if request.headers.get("if-none-match") == tag:
                    return 304, {}, b""
                headers = {"ETag": tag}
            self.counted += 1
            return status, headers, body

    def _serve(self, request):
        assert request.headers["x-github-api-version"] == "2022-11-28"
        url = urlsplit(request.path)
        template, handler, path = self._route(request.method, url.path.removeprefix("/api/v3"))
        query, body = dict(parse_qsl(url.query)), json.loads(request.body) if request.body else None
        self._contract.check_request(request.method, template, path | query, body)
        size, page = min(int(query.pop("per_page", 30)), 100), int(query.pop("page", 1))
        if f"{path.pop('owner')}/{path.pop('repo')}" == self.repo:
            result = handler(**path, **query, **(body or {}))
        else:
            result = 404, {"message": "Not Found"}, {}
        status, facts, headers = result if isinstance(result, tuple) else (200, result, {})
        if isinstance(facts, list):
            facts = facts[(page - 1) * size : page * size]
        elif paged := {"check_runs", "statuses"}.intersection(facts or ()):
            facts = {key: facts[key][(page - 1) * size : page * size] for key in paged}
        key = json.dumps([request.method, template, status, facts])  # judging the same reply again takes long
        if key not in self._replies:
            self._replies[key] = json.dumps(self._contract.reply(request.method, template, status, facts)).encode()
        return status, headers, self._replies[key]

    def _route(self, method, path):
        for (verb, end), handler in self._routes.items():
            if verb == method and (match := re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", _REPO + end), path)):
                return _REPO + end, handler, {name: unquote(value) for name, value in match.groupdict().items()}
        raise AssertionError("the stand-in has no such call")
