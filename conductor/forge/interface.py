"""All that Conductor asks of a forge. The calls that GitHub and Gitea share are made here."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from conductor.forge.errors import ForgeError
from conductor.forge.records import Comment, Issue, Job, Labelling, Pull, Review
from conductor.words import some

if TYPE_CHECKING:
    from conductor.forge.http import Api

Row = dict[str, Any]


class Forge(ABC):
    """One repository. Each method may raise `ForgeError`."""

    def __init__(self, api: "Api", repo: str) -> None:
        self.repo = repo
        self._api = api
        self._path = f"/repos/{repo}"

    def close(self) -> None:
        self._api.close()

    # The repository and its people

    def default_branch(self) -> str:
        with _named(f"There is no repository {self.repo} that the token can see. Check `forge.repo`, and the token."):
            return str(self._api.get(self._path)["default_branch"])

    @abstractmethod
    def may_write(self, user: str) -> bool: ...

    def may_be_conductor(self, user: str) -> bool:
        """Whether a comment by this user can be one that Conductor posted."""
        return self.may_write(user)

    # Issues

    def issue(self, number: int) -> Issue:
        with _named(f"{self.repo} has no issue {number}. Check the number."):
            row = self._api.get(f"{self._path}/issues/{number}")
        if row.get("pull_request"):
            raise ForgeError(f"Number {number} of {self.repo} is a pull request. Give the number of an issue.")
        return issue_of(row)

    def issues(self, label: str) -> list[Issue]:
        """The open ones that have this label, oldest first."""
        labels = [row["name"] for row in self._rows("/labels")] + self._more_labels()
        if label not in labels:
            others = f", or use one of: {some(labels, 20)}" if labels else ""
            raise ForgeError(f"{self.repo} has no label {label!r}. Make it{others}.")
        rows = self._rows("/issues", state="open", labels=label)
        found = (issue_of(row) for row in rows if not row.get("pull_request"))
        return sorted((issue for issue in found if label in issue.labels), key=lambda issue: issue.number)

    @abstractmethod
    def labelling(self, number: int, label: str) -> Labelling | None:
        """The last time that the issue was given this label."""

    @abstractmethod
    def blockers(self, number: int) -> list[int]:
        """The open issues that must be closed before this one."""

    # Conversation, on an issue or a pull request

    def comments(self, number: int) -> list[Comment]:
        rows = self._rows(f"/issues/{number}/comments")
        return [Comment(row["id"], login_of(row), row.get("body") or "", seconds_of(row["created_at"])) for row in rows]

    def comment(self, number: int, text: str) -> None:
        self._api.write("POST", f"{self._path}/issues/{number}/comments", body=text)

    # Pull requests

    def pull(self, number: int) -> Pull:
        return pull_of(self._api.get(f"{self._path}/pulls/{number}"))

    def newest_pull(self, branch: str, state: str) -> Pull | None:
        """`state` is open or closed. A fork's branch of the same name does not count."""
        rows = [row for row in self._pulls(branch, state) if row["head"]["ref"] == branch and _is_from_its_base(row)]
        return pull_of(max(rows, key=lambda row: row["number"])) if rows else None

    @abstractmethod
    def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull: ...

    def set_body(self, number: int, body: str) -> None:
        self._api.write("PATCH", f"{self._path}/pulls/{number}", body=body)

    @abstractmethod
    def reviews(self, number: int) -> list[Review]: ...

    # CI

    @abstractmethod
    def jobs(self, commit: str) -> list[Job]:
        """The newest result of each."""

    def log(self, job: Job) -> str:
        """Its end, or nothing if the forge does not give it."""
        return self._api.end_of_text(f"{self._path}/actions/jobs/{job.log_id}/logs") if job.log_id else ""

    # For the two kinds

    @abstractmethod
    def _rows(self, path: str, inside: str | None = None, **query: str) -> list[Row]:
        """Every page of a list, which each reply is, or holds under the key `inside`."""

    @abstractmethod
    def _pulls(self, branch: str, state: str) -> list[Row]:
        """At least those of this branch."""

    def _more_labels(self) -> list[str]:
        return []


@contextmanager
def _named(problem: str) -> Iterator[None]:
    try:
        yield
    except ForgeError as error:
        if error.code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            raise ForgeError(problem, code=error.code) from None
        raise


def _is_from_its_base(pull: Row) -> bool:
    return bool((pull["head"].get("repo") or {}).get("id") == pull["base"]["repo"]["id"])


def login_of(row: Row, key: str = "user") -> str:
    """Empty for an account that was deleted."""
    return str((row.get(key) or {}).get("login", ""))


def seconds_of(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def issue_of(row: Row) -> Issue:
    return Issue(
        row["number"],
        row["title"],
        row.get("body") or "",
        login_of(row),
        row["html_url"],
        is_open=row["state"] == "open",
        labels=tuple(label if isinstance(label, str) else label["name"] for label in row["labels"]),
        updated_at=seconds_of(row["updated_at"]),
    )


def pull_of(row: Row) -> Pull:
    return Pull(
        row["number"],
        row["html_url"],
        "merged" if row.get("merged_at") else row["state"],
        row["head"]["sha"],
        row["base"]["ref"],
        row.get("body") or "",
        may_conflict=row.get("mergeable") is False,
    )
