"""GitHub, and GitHub Enterprise Server."""

import itertools
from http import HTTPStatus
from typing import Literal
from urllib.parse import quote

from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge, Row, login_of, pull_of, seconds_of
from conductor.forge.records import Job, Labelling, LineComment, Pull, Review

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_PAGE = 100
_VERDICTS: dict[str, Literal["changes", "approval", "comment"]] = {
    "CHANGES_REQUESTED": "changes",
    "APPROVED": "approval",
    "COMMENTED": "comment",
}
# No change to the code would mend a job that was cancelled, or that waits for a person.
_OUTCOMES: dict[str, Literal["passed", "failed"]] = {
    **dict.fromkeys(("success", "neutral", "skipped"), "passed"),
    **dict.fromkeys(("failure", "timed_out", "error"), "failed"),
}


class GitHub(Forge):
    def may_write(self, user: str) -> bool:
        if not user:
            return False
        try:
            row = self._api.get(f"{self._path}/collaborators/{quote(user, safe='')}/permission")
        except ForgeError as error:
            if error.code == HTTPStatus.NOT_FOUND:
                return False
            raise
        return row["permission"] in ("admin", "write")

    def may_be_conductor(self, user: str) -> bool:
        """An app's token posts as a bot, which is no collaborator."""
        return user.endswith("[bot]") or self.may_write(user)

    def labelling(self, number: int, label: str) -> Labelling | None:
        events = self._rows(f"/issues/{number}/events")
        given = [event for event in events if event["event"] == "labeled" and event["label"]["name"] == label]
        last = max(given, key=lambda event: event["id"], default=None)
        return Labelling(login_of(last, "actor"), seconds_of(last["created_at"])) if last else None

    def blockers(self, number: int) -> list[int]:
        try:
            rows = self._rows(f"/issues/{number}/dependencies/blocked_by")
        except ForgeError as error:
            if error.code == HTTPStatus.NOT_FOUND:  # an older Enterprise Server has no dependencies
                return []
            raise
        return [row["number"] for row in rows if row["state"] == "open"]

    def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull:
        keys = {"head": branch, "base": base, "title": title, "body": body, "draft": draft}
        return pull_of(self._api.write("POST", f"{self._path}/pulls", **keys))

    def reviews(self, number: int) -> list[Review]:
        rows = [row for row in self._rows(f"/pulls/{number}/reviews") if row["state"] in _VERDICTS]
        lines: dict[int, list[LineComment]] = {}
        for row in self._rows(f"/pulls/{number}/comments") if rows else ():
            line = LineComment(row["path"], row.get("line") or row.get("original_line"), row["body"])
            lines.setdefault(row["pull_request_review_id"], []).append(line)
        return [
            Review(
                row["id"],
                login_of(row),
                row["body"],
                seconds_of(row["submitted_at"]),
                _VERDICTS[row["state"]],
                tuple(lines.get(row["id"], ())),
            )
            for row in rows
        ]

    def jobs(self, commit: str) -> list[Job]:
        """Actions reports as check runs, and older services as statuses."""
        runs = self._rows(f"/commits/{commit}/check-runs", "check_runs")
        statuses = self._rows(f"/commits/{commit}/status", "statuses")
        return [
            *map(_job_of, runs),
            *(
                Job(row["context"], _OUTCOMES.get(row["state"], "undecided"), row["description"] or "")
                for row in statuses
            ),
        ]

    def _pulls(self, branch: str, state: str) -> list[Row]:
        return self._rows("/pulls", state=state, head=f"{self.repo.partition('/')[0]}:{branch}")

    def _rows(self, path: str, inside: str | None = None, **query: str) -> list[Row]:
        """Reads on while pages are full. `Link` cannot be trusted, since a cached full page keeps its old one."""
        rows: list[Row] = []
        for page in itertools.count(1):
            reply = self._api.get(self._path + path, **query, per_page=_PAGE, page=page)
            found = reply[inside] if inside else reply
            rows += found
            if len(found) < _PAGE:
                break
        return rows


def _job_of(run: Row) -> Job:
    output = run["output"]
    summary = "\n".join(filter(None, (output["title"], output["summary"], output["text"])))
    is_of_actions = (run["app"] or {}).get("slug") == "github-actions"  # then its id is also its job's
    return Job(
        run["name"], _OUTCOMES.get(run["conclusion"], "undecided"), summary, run["id"] if is_of_actions else None
    )
