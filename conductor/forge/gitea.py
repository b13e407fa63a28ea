"""Gitea, whose calls Forgejo shares."""

import itertools
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from http import HTTPStatus
from typing import Literal
from urllib.parse import quote

from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge, Row, login_of, pull_of, seconds_of
from conductor.forge.records import Job, Labelling, LineComment, Pull, Review

_PAGE = 50
_VERDICTS: dict[str, Literal["changes", "approval", "comment"]] = {
    "REQUEST_CHANGES": "changes",
    "APPROVED": "approval",
    "COMMENT": "comment",
}
_OUTCOMES: dict[str, Literal["passed", "failed"]] = {
    **dict.fromkeys(("success", "warning", "skipped"), "passed"),
    **dict.fromkeys(("failure", "error"), "failed"),
}


class Gitea(Forge):
    def may_write(self, user: str) -> bool:
        """Gitea tells another's rights only to an administrator of the repository."""
        if not user:
            return False
        if self._api.get(self._path)["permissions"]["admin"]:
            return self._permission_of(user) in ("owner", "admin", "write")
        if self._is_of_organisation:  # its assignees include teams that may only read
            raise ForgeError(
                f"Gitea says who may write to {self.repo} only to its administrators. Make the token's user one."
            )
        return any(row["login"] == user for row in self._api.get(f"{self._path}/assignees"))

    def _permission_of(self, user: str) -> str:
        try:
            return str(self._api.get(f"{self._path}/collaborators/{quote(user, safe='')}/permission")["permission"])
        except ForgeError as error:
            if error.code == HTTPStatus.NOT_FOUND:
                return "none"
            raise

    @cached_property
    def _is_of_organisation(self) -> bool:
        try:
            self._api.get(f"{self._path}/teams")
        except ForgeError as error:
            if error.trouble != "refused" or error.code == HTTPStatus.UNAUTHORIZED:
                raise
            return error.code != HTTPStatus.METHOD_NOT_ALLOWED
        return True

    def labelling(self, number: int, label: str) -> Labelling | None:
        events = [event for event in self._rows(f"/issues/{number}/timeline") if event["type"] == "label"]
        # The body of a label that was taken off is empty.
        given = [event for event in events if event["body"] and (event["label"] or {}).get("name") == label]
        return Labelling(login_of(given[-1]), seconds_of(given[-1]["created_at"])) if given else None

    def blockers(self, number: int) -> list[int]:
        try:
            rows = self._rows(f"/issues/{number}/dependencies")
        except ForgeError as error:
            if error.code == HTTPStatus.NOT_FOUND:  # they can be turned off
                return []
            raise
        return [row["number"] for row in rows if row["state"] == "open"]

    def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull:
        keys = {"head": branch, "base": base, "title": f"WIP: {title}" if draft else title, "body": body}
        return pull_of(self._api.write("POST", f"{self._path}/pulls", **keys))

    def reviews(self, number: int) -> list[Review]:
        """Gitea also calls a review dismissed once its author has given another verdict, and that one stands."""
        path = f"/pulls/{number}/reviews"
        rows = [row for row in self._rows(path) if row["state"] in _VERDICTS]
        newest = {login_of(row): row["id"] for row in rows if row["state"] != "COMMENT"}
        return [
            Review(
                row["id"],
                login_of(row),
                row["body"],
                seconds_of(row["submitted_at"]),
                _VERDICTS[row["state"]],
                self._lines(f"{path}/{row['id']}/comments") if row["comments_count"] else (),
            )
            for row in rows
            if not (row["dismissed"] and newest.get(login_of(row)) == row["id"])
        ]

    def _lines(self, path: str) -> tuple[LineComment, ...]:
        rows = sorted(self._api.get(self._path + path), key=lambda row: row["id"])
        return tuple(LineComment(row["path"], row["position"] or row["original_position"], row["body"]) for row in rows)

    def jobs(self, commit: str) -> list[Job]:
        """Actions reports as statuses too."""
        rows = self._rows(f"/commits/{commit}/status", "statuses")
        jobs = [Job(row["context"], _OUTCOMES.get(row["status"], "undecided"), row["description"]) for row in rows]
        links = [row["target_url"] for row in rows]
        has_logs = any(
            job.outcome == "failed" and "/actions/runs/" in link for job, link in zip(jobs, links, strict=True)
        )
        ids = self._failed_actions(commit) if has_logs else {}
        return [
            replace(job, log_id=next((id for end, id in ids.items() if link.endswith(end)), None))
            for job, link in zip(jobs, links, strict=True)
        ]

    def _failed_actions(self, commit: str) -> dict[str, int]:
        """The id of each job, by the end of its link. Empty where Gitea will not list them."""
        try:
            rows = self._rows("/actions/jobs", "jobs", status="failure")
        except ForgeError as error:
            if error.trouble != "refused":
                raise
            return {}
        return {
            "".join(row["html_url"].partition("/actions/runs/")[1:]): row["id"]
            for row in rows
            if row["head_sha"] == commit
        }

    def _pulls(self, branch: str, state: str) -> list[Row]:
        return self._rows("/pulls", state=state)

    def _more_labels(self) -> list[str]:
        """An organisation's labels serve all of its repositories."""
        with suppress(ForgeError):
            return [row["name"] for row in self._pages(f"/orgs/{self.repo.partition('/')[0]}/labels")]
        return []

    def _rows(self, path: str, inside: str | None = None, **query: str) -> list[Row]:
        return self._pages(self._path + path, inside, **query)

    def _pages(self, path: str, inside: str | None = None, **query: str) -> list[Row]:
        """Until a page brings nothing new: a server may have shorter pages, and some lists come whole on each."""
        rows: dict[tuple[int, str], Row] = {}
        for page in itertools.count(1):
            reply, known = self._api.get(path, **query, limit=_PAGE, page=page), len(rows)
            found = (reply[inside] if inside else reply) or ()
            rows |= {(row["id"], row.get("context", "")): row for row in found}
            if len(rows) == known:
                break
        return list(rows.values())
